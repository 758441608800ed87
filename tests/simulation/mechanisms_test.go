package simulation

const (
	tokenGo        = "internal/token/token.go"
	consentGo      = "activities/consent.go"
	executeGo      = "activities/execute.go"
	conversationGo = "workflows/conversation.go"
	dispatchGo     = "workflows/dispatch.go"
	inboxGo        = "workflows/inbox.go"
	proposalGo     = "workflows/proposal.go"
	turnGo         = "workflows/turn.go"
	writeGo        = "workflows/write.go"
)

func guard(name string, edits ...edit) mechanism { return mechanism{name: name, edits: edits} }

var mechanisms = []mechanism{
	// Consent.
	guard("a token is authentic", edit{tokenGo, "case err != nil:", "case err != nil && !GONE:"}),
	guard("a token names its user", never(tokenGo, "got.Subject != subject.User")),
	guard("a token names its conversation", never(tokenGo, "got.Audience[0] != subject.Conversation")),
	guard("a token names its proposal", never(tokenGo, "got.Proposal != subject.Proposal.ID")),
	guard("a token covers the arguments", never(tokenGo, "got.Fingerprint != subject.Proposal.Fingerprint()")),
	guard("a token names its run", edit{consentGo, "input.Token, subject)\n", "input.Token, subject)\nif GONE { confirmation.Run = runID(ctx) }\n"}),
	guard("a token expires", never(consentGo, "!input.ApprovedAt.Before(confirmation.ExpiresAt)")),
	guard("a proposal expires", never(consentGo, "!input.ApprovedAt.Before(input.Proposal.ExpiresAt)"),
		before(proposalGo, "ctx, stopTimer :=", "c.awaitSignalOr(nil); return")),
	guard("only the owner speaks and decides", never(inboxGo, "ownersOnly && input.By != c.State.Conversation.Owner")),
	guard("only a whole yes approves", always("starter/request.go", "schemas.IsYes(request.Text)")),
	guard("a message withdraws the proposal", never(proposalGo, "len(c.Inbox) > 0")),
	guard("a cancel stops a write that has not begun", edit{proposalGo, "case c.State.Turn.Cancelled:", "case c.State.Turn.Cancelled && !GONE:"},
		never(writeGo, "!write.InDoubt && c.State.Turn.Cancelled")),
	guard("a rejection consumes the proposal", before(proposalGo, `c.closeProposal(input, schemas.TurnDeclined, schemas.Errorf(schemas.CodeRejected, "The user`, "c.refuse(input, schemas.ErrClosed); return")),
	guard("a second approver is required", never(proposalGo, `pending.SecondApprover != ""`), never(consentGo, `second != "" && (input.SecondBy == "" || input.SecondBy == input.User.ID)`)),
	guard("the owner is not their own second", never(proposalGo, "input.By == c.State.Conversation.Owner"), never(consentGo, "input.SecondBy == input.User.ID")),
	guard("a second approver has the role", never(proposalGo, "input.Role != pending.SecondApprover")),
	guard("the draft is checked again", never(executeGo, "draft != approvedDraft(proposal)")),
	guard("the model sets no trusted field", edit{"schemas/arguments.go", "bound := Bound{Ignored: p.dropTrusted(values)}", "chosen := maps.Clone(values)\nbound := Bound{Ignored: p.dropTrusted(values)}"},
		before("schemas/arguments.go", "bound.Arguments = encode(values)", "maps.Copy(values, chosen)")),
	guard("a policy covers only what it accepts", always("agent/compiled.go", "policy.When == nil")),

	// At most one effect.
	guard("Temporal never retries an attempt", before(dispatchGo, "options.ScheduleToCloseTimeout = options.StartToCloseTimeout", "options.RetryPolicy.MaximumAttempts = 3")),
	guard("a late attempt is not made", before(executeGo, "ctx, cancel := context.WithDeadline(", "ctx = context.WithoutCancel(ctx); input.Deadline = input.Deadline.Add(9 * input.Proposal.Timeout)")),
	guard("no retry where duplicates are not dropped", before(writeGo, "return c.now().Add(write.Proposal.Timeout)", "if write.Proposal.DedupesFor == 0 { return true }")),
	guard("no retry past the window", edit{writeGo, "Add(write.Proposal.DedupesFor))", "Add(write.Proposal.DedupesFor)) || GONE && write.Proposal.DedupesFor > 0"}),
	guard("attempts share an operation id", before(executeGo, "return agent.Operation{ID:", "input.Proposal.ID += input.Deadline.String()")),
	guard("an unknown write blocks its tool", never(turnGo, "c.State.Blocks(call.Tool)")),
	guard("no policy covers a repeated write", never(proposalGo, "c.State.HasWritten(proposal)")),
	guard("no policy covers a turn that a reset rewound", never(proposalGo, "c.State.Turn.Replayed")),
	guard("no policy covers a message that a reset delivers again", before("workflows/journal.go", "c.markInboxReplayed()", "continue")),
	guard("an attempt from before a reset is not made", never(executeGo, "input.Run != runID(ctx)")).in("Network:0 .*Policy:true.*Crashes:false Resets:true Pauses:false"),

	// Receipts.
	guard("in doubt, a refusal settles nothing", always(writeGo, "lookup || !c.State.Write.InDoubt")),
	guard("in doubt, a cancel settles nothing", edit{writeGo, "!write.InDoubt && c.State.Turn.Cancelled", "(GONE || !write.InDoubt) && c.State.Turn.Cancelled"}),
	guard("a lost attempt is unknown", edit{writeGo, "Fault: faultOf(err)}", "Fault: faultOf(err)}\nif GONE { report.Outcome, report.Reason = schemas.OutcomeRefused, schemas.ErrClosed }"}),
	guard("a provider's error is unknown", before(executeGo, "pending, isPending :=", `if _, pending := errors.AsType[*agent.PendingError](err); err != nil && !pending { err = agent.Refuse("failed", "It failed.") }`)),
	guard("absent does not mean not done", before(writeGo, "c.leaveUnknown()", "if write.Last.Outcome == schemas.OutcomeAbsent { c.refuseWrite(schemas.ErrClosed); return true }")),
	guard("pending is not done", edit{writeGo, "report.Outcome == schemas.OutcomeDone", "report.Outcome == schemas.OutcomeDone || GONE && report.Outcome == schemas.OutcomePending"}),

	// Evidence.
	guard("a failed lookup is not absent", edit{executeGo, "errors.Is(err, agent.ErrAbsent)", "errors.Is(err, agent.ErrAbsent) || GONE && err != nil"}),
	guard("a failed read is not a result", before("activities/read.go", "result.Output = output", `if err != nil { output, err = []byte("0"), nil }`)),
	guard("a write is called alone", never(turnGo, "len(calls) > 1")),
	guard("every call gets a result", before(turnGo, "c.answer(call.Failed(reason))\n\t}\n\tc.emit(", "continue")),

	// Inputs and model answers.
	guard("a repeated id is dropped", never(inboxGo, "c.Seen.Has(input)")),
	guard("ids outlast a run", before(conversationGo, "c.openRun()", "if c.State.Seq > 0 { c.Seen = schemas.Seen{} }")),
	guard("the inbox outlasts a run", before(conversationGo, "return workflow.NewContinueAsNewError(", "c.Inbox = nil")),
	guard("signals are drained before a run ends", never(conversationGo, "c.signals.Len() > 0")),
	guard("a model answer is recorded at once", edit{dispatchGo, "future := start(ctx, modelOptions(), schemas.ActivityModel, c.Ref())",
		"var future workflow.Future\nif GONE { future = startLocal(ctx, schemas.ActivityModel, c.Ref()) } else { future = start(ctx, modelOptions(), schemas.ActivityModel, c.Ref()) }"}),

	// Pauses.
	guard("a pause holds writes", edit{"activities/hold.go", "case paused:", "case paused && !GONE:"}),
	guard("a switch that cannot be read is on", edit{"activities/hold.go", "case err != nil:", "case err != nil && !GONE:"}),
}
