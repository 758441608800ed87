package server

import (
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

// visible returns the event as the caller may see it. For users and services it copies the fields
// that are named here, so a new field is for staff until it is added.
func visible(caller auth.Principal, e schemas.Event) schemas.Event {
	if caller.IsStaff() {
		return e
	}
	return schemas.Event{
		Seq: e.Seq, Type: e.Type, Time: e.Time, InputID: e.InputID, By: e.By, Via: e.Via,
		Run: e.Run, Attempt: e.Attempt, Receipt: e.Receipt, Notice: e.Notice, Resolution: e.Resolution, End: e.End, Refusal: e.Refusal,
		Settings: part(e.Settings, func(s schemas.Settings) schemas.Settings {
			return schemas.Settings{Agent: s.Agent, Model: s.Model, Budget: s.Budget, Timezone: s.Timezone}
		}),
		Message: part(e.Message, func(m schemas.UserMessage) schemas.UserMessage {
			return schemas.UserMessage{Text: m.Text, SentAt: m.SentAt}
		}),
		Answer: part(e.Answer, visibleAnswer),
		Result: part(e.Result, func(r schemas.ToolResult) schemas.ToolResult {
			return schemas.ToolResult{CallID: r.CallID, Tool: r.Tool, Output: r.Output, Error: r.Error, StartedAt: r.StartedAt, Took: r.Took}
		}),
		Proposal: part(e.Proposal, func(p schemas.Proposal) schemas.Proposal {
			return schemas.Proposal{
				ID: p.ID, CallID: p.CallID, Tool: p.Tool, Arguments: p.Arguments, Target: p.Target, Summary: p.Summary,
				ExpiresAt: p.ExpiresAt, Policy: p.Policy, SecondApprover: p.SecondApprover, Warning: p.Warning,
			}
		}),
		Approval: part(e.Approval, visibleApproval),
		Report: part(e.Report, func(r schemas.Report) schemas.Report {
			return schemas.Report{Lookup: r.Lookup, Outcome: r.Outcome, Reason: r.Reason}
		}),
		Compaction: part(e.Compaction, func(c schemas.Compaction) schemas.Compaction {
			return schemas.Compaction{Removed: c.Removed, Usage: c.Usage}
		}),
	}
}

func visibleAnswer(a schemas.Answer) schemas.Answer {
	shown := schemas.Answer{Text: a.Text, Usage: a.Usage, Attempt: a.Attempt, Took: a.Took, Partial: a.Partial}
	for _, call := range a.Calls {
		shown.Calls = append(shown.Calls, schemas.Call{ID: call.ID, Tool: call.Tool, Arguments: call.Arguments})
	}
	return shown
}

func visibleApproval(a schemas.Approval) schemas.Approval {
	return schemas.Approval{
		ProposalID: a.ProposalID, Fingerprint: a.Fingerprint, Run: a.Run, Policy: a.Policy, Text: a.Text,
		Second: part(a.Second, func(c schemas.Countersignature) schemas.Countersignature {
			return schemas.Countersignature{By: c.By, Role: c.Role}
		}),
	}
}

func part[T any](whole *T, keep func(T) T) *T {
	if whole == nil {
		return nil
	}
	return new(keep(*whole))
}
