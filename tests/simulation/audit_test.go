package simulation

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

// audit holds the conversation's final record against the ledger.
func (l *ledger) audit(events []schemas.Event) {
	l.enter(func() {
		l.auditWrites(events)
		l.auditTurns(events)
		l.auditInputs(events)
		for _, e := range events {
			l.require(!l.setup.Listener || e.Type != schemas.EventWriteUnknown || l.notifications[e.Seq], receipts, "the listener never heard of event %d, an unknown write", e.Seq)
		}
	})
}

func (l *ledger) auditWrites(events []schemas.Event) {
	proposed, reported := map[string]bool{}, map[string]bool{}
	for _, e := range events {
		switch e.Type {
		case schemas.EventProposed:
			proposed[e.Proposal.OperationID()] = true
		case schemas.EventReceipt:
			var p payment
			made := json.Unmarshal(e.Receipt.Result, &p) == nil && slices.Contains(l.account(e.Receipt.OperationID).payments, p)
			l.require(made && e.Receipt.Text == p.String(), receipts, "event %d is a receipt for a payment that the bank did not make", e.Seq)
			l.require(!reported[e.Receipt.OperationID], receipts, "event %d is a second receipt", e.Seq)
			reported[e.Receipt.OperationID] = true
		case schemas.EventWriteUnknown:
			reported[operationOf(e.Notice)] = true
		case schemas.EventWriteRefused, schemas.EventProposalClosed:
			if strings.Contains(e.Notice.Reason.Message, "may have been done") {
				reported[operationOf(e.Notice)] = true
				continue
			}
			l.require(len(l.account(operationOf(e.Notice)).payments) == 0, receipts, "event %d says %q of a payment that was made", e.Seq, e.Notice.Reason.Message)
		}
	}
	for _, operation := range slices.Sorted(maps.Keys(l.accounts)) {
		a := l.accounts[operation]
		rewound := !proposed[operation] && !l.resetAt.IsZero()
		l.require(len(a.payments) == 0 || reported[operation] || rewound, receipts, "payment %v has no receipt, and was not reported unknown", a.payments)
	}
}

func operationOf(n *schemas.Notice) string { return schemas.Proposal{ID: n.ProposalID}.OperationID() }

func (l *ledger) auditTurns(events []schemas.Event) {
	open, unknown := map[string]bool{}, 0
	var written []string
	for _, e := range events {
		switch e.Type {
		case schemas.EventAnswer:
			l.require(len(open) == 0, evidence, "the model gave event %d before its calls had results", e.Seq)
			for _, call := range e.Answer.Calls {
				open[call.ID] = true
			}
		case schemas.EventToolResult:
			r := e.Result
			l.require(open[r.CallID], evidence, "event %d answers no open call", e.Seq)
			l.require(r.Error != nil || r.Tool == "refund" || l.balances[string(r.Output)], evidence, "event %d holds a balance that the bank did not give", e.Seq)
			delete(open, r.CallID)
		case schemas.EventProposed:
			l.require(len(open) == 1, evidence, "event %d proposes a write that was chosen beside other calls", e.Seq)
			l.require(unknown == 0, once, "event %d proposes a write while another is unknown", e.Seq)
		case schemas.EventWriteUnknown:
			unknown++
		case schemas.EventWriteResolved:
			unknown--
		case schemas.EventReceipt:
			written = append(written, e.Receipt.Text)
		case schemas.EventTurnEnded:
			l.require(len(open) == 0, evidence, "event %d ends a turn with calls open", e.Seq)
			l.require(slices.Equal(e.End.Writes, written), receipts, "event %d lists %q, and the receipts are %q", e.Seq, e.End.Writes, written)
			written = nil
		}
	}
}

func (l *ledger) auditInputs(events []schemas.Event) {
	for _, e := range events {
		refused := e.Type == schemas.EventInputRefused || e.Type == schemas.EventInputRepeated
		l.require(e.By != stranger || refused, consent, "event %d is a stranger's %s", e.Seq, e.Type)
	}
	var previous int64
	for _, r := range l.acknowledged {
		var answered int
		var applied []int64
		for _, e := range events {
			if e.By != r.by || e.InputID != r.id || e.Type == schemas.EventQueued || e.Type == schemas.EventInputRepeated {
				continue
			}
			if answered++; e.Type != schemas.EventInputRefused {
				applied = append(applied, e.Seq)
			}
		}
		l.require(answered > 0, inputs, "%s %s was acknowledged and lost", r.kind, r.id)
		l.require(len(applied) < 2, inputs, "%s %s was applied as events %v", r.kind, r.id, applied)
		if r.kind == schemas.InputMessage && r.by == owner {
			l.require(len(applied) > 0 && applied[0] > previous, inputs, "message %s was refused, or taken out of order", r.id)
			previous = slices.Max(append(applied, previous))
		}
	}
}
