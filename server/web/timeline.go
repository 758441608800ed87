package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// reviewed returns the conversation that the address names, in the viewer's tenant.
func (s *site) reviewed(r *http.Request, who viewer) (*starter.Chat, schemas.Identity) {
	named := schemas.Identity{Tenant: who.Tenant, Owner: r.FormValue("user"), Key: r.FormValue("key")}
	return s.Client.Chat(schemas.User{Tenant: named.Tenant, ID: named.Owner}, named.Key), named
}

type timelinePage struct {
	staffFrame
	Record   record
	Tasks    []task
	Timeline timeline
}

// timeline is a stretch of turns, the latest first. Earlier, if set, is the address of the next.
type timeline struct {
	Turns   []chart
	Earlier string
}

func (s *site) timelinePage(w http.ResponseWriter, r *http.Request, who viewer) error {
	chat, _ := s.reviewed(r, who)
	now, err := chat.Get(r.Context())
	if err != nil {
		return err
	}
	page := timelinePage{Record: recordOf(now), Tasks: slices.Concat(approvalsOf(now, who), unknownsOf(now, who))}
	page.staffFrame = s.staffFrame(who, page.Record.Title, "")
	if page.Timeline, err = s.readTimeline(r, who); err != nil {
		return err
	}
	return respond(w, http.StatusOK, "timeline-page", page)
}

func (s *site) earlierTimeline(w http.ResponseWriter, r *http.Request, who viewer) error {
	found, err := s.readTimeline(r, who)
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "timeline", found)
}

func (s *site) readTimeline(r *http.Request, who viewer) (timeline, error) {
	chat, named := s.reviewed(r, who)
	window, err := chat.Window(r.Context(), r.FormValue("cursor"), eventsPerPage)
	found := timeline{Earlier: pageAt(earlierPath, queryOf(named), window.Earlier)}
	for _, turn := range slices.Backward(review.Turns(window.Before, window.Events)) {
		found.Turns = append(found.Turns, chartOf(turn, named))
	}
	return found, err
}

func sentAddress(c schemas.Identity, seq int64) string {
	query := queryOf(c)
	query.Set("seq", strconv.FormatInt(seq, 10))
	return sentPath + "?" + query.Encode()
}

// request is what a model was sent, and the API's address for it.
type request struct {
	review.Sent
	Address string
}

func (s *site) sentToModel(w http.ResponseWriter, r *http.Request, who viewer) error {
	seq, err := parseSeq(r.FormValue("seq"))
	if err != nil {
		return err
	}
	chat, named := s.reviewed(r, who)
	before, event, err := chat.Step(r.Context(), seq)
	if err != nil {
		return err
	}
	sent, err := review.SentAt(before, event)
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "sent", request{sent, apiAddress(named, fmt.Sprintf("/trace/%d/sent", seq))})
}
