package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// uptakeWait is how long a command waits for a cluster's worker to take its request up.
const uptakeWait = 30 * time.Second

var errModelWanted = errors.New("the turn needs a model")

// needsToDecide builds no agents on a cluster: a worker that came and went, perhaps with no model
// and other settings, would take every conversation's tasks from the lasting ones.
func needsToDecide() needs { return needs{agents: !onCluster()} }

// decide sends a decision, sees that a worker takes it up, and shows what comes of it.
func (s *session) decide(ctx context.Context, chat *starter.Chat, view *screen.Transcript, request starter.Request) (starter.Turn, error) {
	ticket, err := s.deliver(ctx, chat, view, request)
	if err != nil {
		return starter.Turn{}, err
	}
	view.Sent(ticket.ID)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if request.Kind == schemas.InputClose {
		go s.stopIfModelWanted(ctx, stop) // The turn under way comes first.
	}
	turn, err := chat.Await(ctx, ticket, func(update starter.Update) {
		if update.Live != nil {
			view.Live(*update.Live)
			return
		}
		view.Event(*update.Event)
		if kind := update.Event.Type; kind == schemas.EventReceipt || kind == schemas.EventWriteRefused {
			go s.stopIfModelWanted(ctx, stop)
		}
	})
	view.Settle()
	if err != nil && errors.Is(context.Cause(ctx), errModelWanted) {
		view.Note("No model is set here, so the agent will go on in the next chat.")
		err = nil
	}
	if _, shown := errors.AsType[*schemas.Error](err); shown && len(turn.Events) > 0 {
		err = errReported
	}
	return turn, cmp.Or(view.Err(), err)
}

func (s *session) deliver(ctx context.Context, chat *starter.Chat, view *screen.Transcript, request starter.Request) (starter.Ticket, error) {
	if s.agents == nil {
		return deliverToCluster(ctx, chat, view, request)
	}
	tookOver, err := s.work(ctx)
	if err != nil {
		return starter.Ticket{}, err
	}
	if tookOver != nil {
		view.Note(joinedNotice)
	}
	return chat.Submit(ctx, request)
}

func deliverToCluster(ctx context.Context, chat *starter.Chat, view *screen.Transcript, request starter.Request) (starter.Ticket, error) {
	ticket, err := chat.Submit(ctx, request)
	if err != nil {
		return ticket, err
	}
	view.Note("Stored, for one of the cluster's workers.")
	ctx, stop := context.WithTimeout(ctx, uptakeWait)
	defer stop()
	// Any other error comes again to whoever awaits the ticket.
	if err := chat.Accepted(ctx, ticket); err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ticket, fmt.Errorf("no worker has taken the request up in %s. It is stored, and waits for one: start `serve` or `worker`", uptakeWait)
	}
	return ticket, nil
}

func (s *session) stopIfModelWanted(ctx context.Context, stop context.CancelCauseFunc) {
	if s.agents == nil {
		return
	}
	select {
	case <-s.agents.absent.wanted:
		stop(errModelWanted)
	case <-ctx.Done():
	}
}
