package server

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/internal/sse"
	"github.com/assent/assent/starter"
)

type eventsInput struct {
	Address
	After       int64 `query:"after" minimum:"0" doc:"Start after this event. The default is the beginning."`
	LastEventID int64 `header:"Last-Event-ID" minimum:"0" doc:"As after, and takes precedence"`
}

func (s *server) events(ctx context.Context, in *eventsInput) (*huma.StreamResponse, error) {
	chat, err := s.chat(ctx, in.Address, auth.Read, nil)
	if err != nil {
		return nil, err
	}
	conversation, err := chat.Get(ctx)
	if err != nil {
		return nil, err
	}
	after := cmp.Or(in.LastEventID, in.After)
	if after > conversation.Seq {
		return nil, schemas.NoSuchEvent(after)
	}
	over := conversation.Closed && after == conversation.Seq
	return &huma.StreamResponse{Body: func(response huma.Context) {
		_, w := humago.Unwrap(response)
		if over {
			w.WriteHeader(http.StatusNoContent) // This stops a browser from reconnecting.
			return
		}
		s.stream(ctx, w, chat, after)
	}}, nil
}

// stream ends when the conversation closes, the reader leaves, or their credential expires.
func (s *server) stream(ctx context.Context, w http.ResponseWriter, chat *starter.Chat, after int64) {
	caller := principalOf(ctx)
	ctx, cancel := context.WithDeadline(ctx, caller.ExpiresAt)
	defer cancel()
	stream, err := sse.Open(w)
	if err != nil {
		return
	}
	defer stream.Close()
	for update, err := range chat.Watch(ctx, after) {
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			err = stream.Send(0, "problem", s.problemOf(ctx, err))
		case update.Event != nil:
			err = stream.Send(update.Event.Seq, string(update.Event.Type), visible(caller, *update.Event))
		case update.Live.Tool != "":
			err = stream.Send(0, "tool_started", update.Live)
		default:
			err = stream.Send(0, "text", update.Live)
		}
		if err != nil {
			return
		}
	}
}
