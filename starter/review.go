package starter

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/schemas"
)

// Conversation is where a conversation stands, read from history alone.
type Conversation struct {
	schemas.State
	// Queued holds the requests that are stored and not yet taken up.
	Queued []schemas.Input
}

// Status counts a queued request as work.
func (c Conversation) Status() schemas.Status {
	if len(c.Queued) > 0 && !c.Closed {
		return schemas.StatusWorking
	}
	return c.State.Status()
}

// Get reads where the conversation stands. Before its first message, the error is
// [schemas.CodeNotFound].
func (c *Chat) Get(ctx context.Context) (Conversation, error) {
	run, err := c.client.link.History.Run(ctx, c.id, "")
	if err != nil {
		return Conversation{}, err
	}
	return Conversation{State: run.State, Queued: run.Queued}, nil
}

// Events reads the events numbered above after, across all runs.
func (c *Chat) Events(ctx context.Context, after int64) ([]schemas.Event, error) {
	return c.client.link.History.Since(ctx, c.id, after)
}

// Page is a stretch of a conversation's events, in order.
type Page struct {
	Events []schemas.Event
	// Earlier, if set, is the cursor of the page before this one.
	Earlier string
}

// Page reads up to limit events, ending with the latest or, given a cursor, just before the page
// that gave it. Its cost does not grow with the conversation.
func (c *Chat) Page(ctx context.Context, cursor string, limit int) (Page, error) {
	from, before, err := parseCursor(cursor)
	if err != nil || limit < 1 {
		return Page{}, errBadPage
	}
	var page Page
	for run, err := range c.client.link.History.Back(ctx, c.id, from) {
		if err != nil {
			return Page{}, err
		}
		events := run.Events[:len(run.Events)-len(history.After(run.Events, before-1))]
		page.Events = slices.Concat(events[max(0, len(events)+len(page.Events)-limit):], page.Events)
		if len(page.Events) == limit {
			if first := page.Events[0].Seq; first > 1 {
				page.Earlier = fmt.Sprintf("%s.%d", run.ID, first)
			}
			break
		}
	}
	return page, nil
}

var errBadPage = schemas.Errorf(schemas.CodeInvalidInput, "A page needs a limit of 1 or more, and no cursor or one from another page.")

func parseCursor(cursor string) (run string, before int64, err error) {
	if cursor == "" {
		return "", math.MaxInt64, nil
	}
	run, number, _ := strings.Cut(cursor, ".")
	before, err = strconv.ParseInt(number, 10, 64)
	return run, before, errors.Join(err, uuid.Validate(run))
}
