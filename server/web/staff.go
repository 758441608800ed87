package web

import (
	"cmp"
	"net/url"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// The staff's pages name a conversation in the query, where any key is safe.
const (
	reviewPath   = "/review"
	resultsPath  = "/review/results"
	inboxPath    = "/review/inbox"
	timelinePath = "/review/timeline"
	earlierPath  = "/review/timeline/earlier"
	sentPath     = "/review/timeline/sent"
)

// staffFrame is what the layout of each of the staff's pages shows.
type staffFrame struct {
	frame
	Viewer viewer
	// Place is the sidebar's current link, if any.
	Place string
}

func (s *site) staffFrame(who viewer, title, place string) staffFrame {
	return staffFrame{frame: s.frame(title), Viewer: who, Place: place}
}

// record is a conversation as staff see it from outside.
type record struct {
	schemas.Identity
	Title     string
	Status    schemas.Status
	UpdatedAt time.Time
	Usage     schemas.Usage
}

func recordOf(c starter.Conversation) record {
	return record{Identity: c.Conversation, Title: cmp.Or(c.Title, "New conversation"), Status: statusOf(c), UpdatedAt: c.UpdatedAt, Usage: c.Usage}
}

// ID is the same on every page of a list.
func (r record) ID() string { return "record-" + r.WorkflowID() }

// Timeline is the address of its timeline.
func (r record) Timeline() string { return timelinePath + "?" + queryOf(r.Identity).Encode() }

func queryOf(c schemas.Identity) url.Values { return url.Values{"user": {c.Owner}, "key": {c.Key}} }

// apiAddress is that of something in a conversation, for one who need not be its owner.
func apiAddress(c schemas.Identity, path string) string {
	return "/v1/conversations/" + url.PathEscape(c.Key) + path + "?" + url.Values{"user": {c.Owner}}.Encode()
}
