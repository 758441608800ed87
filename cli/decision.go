package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

var errModelWanted = errors.New("the turn needs a model")

// decide sends a decision, sees that a worker takes it up, and shows what comes of it.
func (s *session) decide(ctx context.Context, chat *starter.Chat, view *screen.Transcript, request starter.Request) (starter.Turn, error) {
	tookOver, err := s.work(ctx)
	if err != nil {
		return starter.Turn{}, err
	}
	if tookOver != nil {
		view.Note(joinedNotice)
	}
	ticket, err := chat.Submit(ctx, request)
	if err != nil {
		return starter.Turn{}, err
	}
	view.Sent(ticket.ID)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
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

func (s *session) stopIfModelWanted(ctx context.Context, stop context.CancelCauseFunc) {
	select {
	case <-s.agents.absent.wanted:
		stop(errModelWanted)
	case <-ctx.Done():
	}
}
