package web

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

const eventsPerPage = 120

// place is a point in a conversation: the events numbered below before, found from a cursor
// of [starter.Chat.Page].
type place struct {
	cursor string
	before int64
}

var latest = place{before: math.MaxInt64}

// turns is a stretch of whole turns.
type turns struct {
	Blocks []*block
	// Earlier, if set, is the address of the stretch before.
	Earlier string
	// Resume is the event after which a stream takes over.
	Resume int64
}

func (s *site) readTurns(ctx context.Context, room *room, end place) (turns, error) {
	events, earlier, err := wholeTurns(ctx, room.chat, end)
	if err != nil && !errors.Is(err, schemas.CodeNotFound) {
		return turns{}, err
	}
	t := s.newTranscript(room, 0)
	for _, e := range events {
		t.add(e)
	}
	found := turns{Blocks: t.takeChanged(), Resume: t.resumePoint()}
	if earlier != nil {
		query := url.Values{"cursor": {earlier.cursor}, "before": {strconv.FormatInt(earlier.before, 10)}}
		found.Earlier = pathOf(room.now.Conversation.Key) + "/earlier?" + query.Encode()
	}
	return found, nil
}

// wholeTurns reads about a page of events that starts with a turn's first, since a proposal's
// card needs the events on both sides of it. It also returns the place of any before them.
func wholeTurns(ctx context.Context, chat *starter.Chat, end place) (events []schemas.Event, earlier *place, err error) {
	for cursor := end.cursor; ; {
		page, err := chat.Page(ctx, cursor, eventsPerPage)
		if err != nil {
			return nil, nil, err
		}
		events = append(slices.DeleteFunc(page.Events, func(e schemas.Event) bool { return e.Seq >= end.before }), events...)
		if page.Earlier == "" {
			return events, nil, nil
		}
		if i := slices.IndexFunc(events, func(e schemas.Event) bool { return e.Type == schemas.EventMessage }); i >= 0 {
			return events[i:], &place{cursor, events[i].Seq}, nil
		}
		cursor = page.Earlier
	}
}

func (s *site) earlierTurns(w http.ResponseWriter, r *http.Request, who viewer) error {
	before, err := parseSeq(r.FormValue("before"))
	if err != nil {
		return err
	}
	room, err := s.open(r, who)
	if err != nil {
		return err
	}
	found, err := s.readTurns(r.Context(), room, place{r.FormValue("cursor"), before})
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "earlier-turns", found)
}

func parseSeq(text string) (int64, error) {
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 0 {
		return 0, schemas.Errorf(schemas.CodeInvalidInput, "The address needs the number of an event. Reload the conversation.")
	}
	return seq, nil
}
