package web

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/assent/assent/schemas"
)

const eventsPerPage = 120

// turns is a stretch of whole turns.
type turns struct {
	Blocks []*block
	// Earlier, if set, is the address of the stretch before.
	Earlier string
	// Resume is the event after which a stream takes over.
	Resume int64
}

// readTurns reads whole turns, since a proposal's card needs the events on both sides of it.
func (s *site) readTurns(ctx context.Context, room *room, cursor string) (turns, error) {
	window, err := room.chat.Window(ctx, cursor, eventsPerPage)
	if err != nil && !errors.Is(err, schemas.CodeNotFound) {
		return turns{}, err
	}
	t := s.newTranscript(room, 0)
	for _, e := range window.Events {
		t.add(e)
	}
	return turns{Blocks: t.takeChanged(), Resume: t.resumePoint(), Earlier: pageAt(pathOf(room.now.Conversation.Key)+"/earlier", nil, window.Earlier)}, nil
}

// pageAt is the address of the page at a cursor. With no cursor there is no such page.
func pageAt(path string, query url.Values, cursor string) string {
	if cursor == "" {
		return ""
	}
	paged := url.Values{}
	maps.Copy(paged, query)
	paged.Set("cursor", cursor)
	return path + "?" + paged.Encode()
}

func (s *site) earlierTurns(w http.ResponseWriter, r *http.Request, who viewer) error {
	room, err := s.open(r, who)
	if err != nil {
		return err
	}
	found, err := s.readTurns(r.Context(), room, r.FormValue("cursor"))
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
