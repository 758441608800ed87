package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

// pageStream reads a page's stream without a browser.
type pageStream struct {
	t     testing.TB
	lines *bufio.Scanner
	// id is the last event id.
	id string
}

type pageUpdate struct{ Blocks, Status, HTML string }

func (s *webSite) follow(path, token string, headers ...string) *pageStream {
	response, err := http.DefaultClient.Do(s.request(http.MethodGet, path, token, "", headers...))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 4<<20)
	return &pageStream{t: s.t, lines: lines}
}

func (p *pageStream) next(name string) (update pageUpdate) {
	p.t.Helper()
	for event := ""; p.lines.Scan(); {
		switch field, value, _ := strings.Cut(p.lines.Text(), ": "); {
		case field == "id":
			p.id = value
		case field == "event":
			event = value
		case field == "data" && event == name:
			equal(p.t, "decoding", json.Unmarshal([]byte(value), &update), nil)
			return update
		}
	}
	p.t.Fatalf("the stream ended before a %s event: %v", name, p.lines.Err())
	return update
}

func TestPagesStreamResumesAtTheOpenTurn(t *testing.T) {
	s := newWebSite(t, support(assenttest.Script(assenttest.Say("First answer."), callRefund(500)), new(bank).refund(0)))
	s.send("Hi")
	proposal := s.propose()
	before := s.follow("/c/main/stream?after=0", s.token())
	equal(t, "status", before.next("changes").Status, "awaiting_approval")
	s.approve(proposal)

	blocks := s.follow("/c/main/stream?after=0", s.token(), "Last-Event-ID", before.id).next("changes").Blocks
	for part, want := range map[string]int{"First answer.": 0, `data-state="pending"`: 0, `data-state="approved"`: 1, "Refunded 500 cents": 1} {
		equal(t, part, strings.Count(blocks, part), want)
	}
	s.follow("/c/main/stream?after=9999", s.token()).next("reload")
}

func TestPagesReloadAfterAReset(t *testing.T) {
	s := newWebSite(t, refunder(new(bank).refund(0)))
	proposal := s.propose()
	tasks := s.completedTasks()
	s.ok(s.Reject(s.ctx, proposal))
	stream := s.follow("/c/main/stream?after=0", s.token())
	stream.next("changes")
	s.reset(tasks[len(tasks)-1], enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL)
	stream.next("reload")
	s.eventually("the page shows the proposal again", func() bool {
		page := s.get("/c/main", s.token()).body
		return strings.Contains(page, "An operator rewound") && strings.Contains(page, `data-state="pending"`)
	})
}

func TestPagesStreamEndsWithItsToken(t *testing.T) {
	s := newChattySite(t)
	stream := s.follow("/c/main/stream?after=0", must(s.tokens.Issue(auth.Principal{ID: s.user.ID, Role: auth.User, ExpiresAt: time.Now().Add(5 * time.Second)})))
	stream.next("changes")
	for open := true; open; {
		open = stream.lines.Scan()
	}
	equal(t, "how the stream ended", stream.lines.Err(), nil)
}

// A slow machine only lengthens the pauses, so this bound cannot fail by chance.
func TestPagesStreamRendersLongTextLessOften(t *testing.T) {
	const renderings, mostBytesPerSecond = 5, 100_000
	opening, pieces := strings.Repeat("many words ", 2000), make(chan string, renderings+1)
	defer close(pieces)
	s := newWebSite(t, support(assenttest.Always(func(_ context.Context, _ agent.Request, onText func(string)) (agent.Response, error) {
		for piece := range pieces {
			onText(piece)
		}
		return agent.Response{Text: "The end."}, nil
	})))
	stream := s.follow("/c/main/stream?after=0", s.token())
	s.submit(starter.Request{Kind: schemas.InputMessage, Text: "Go on"})
	s.waitFor(schemas.EventMessage, 0)
	started := time.Now()
	pieces <- opening
	stream.next("draft")
	for i := 1; i <= renderings; i++ {
		pieces <- "more "
		equal(t, "pieces shown", strings.Count(stream.next("draft").HTML, "more"), i)
	}
	if rate := float64(renderings*len(opening)) / time.Since(started).Seconds(); rate > mostBytesPerSecond {
		t.Errorf("the stream rendered %.0f bytes of Markdown a second; the limit is %d", rate, mostBytesPerSecond)
	}
}

func TestPagesBrokenViewCostsOnlyItsPicture(t *testing.T) {
	a, from := refunder(new(bank).refund(0)), time.Date(2030, 1, 1, 8, 0, 0, 0, time.UTC)
	drawing := func(title string, length time.Duration, err error) schemas.View {
		return func(schemas.Scene) (*schemas.Timeline, error) {
			mark := schemas.Mark{From: from.Add(time.Hour), To: from.Add(9 * time.Hour), Tone: schemas.ToneTaken, Label: "Busy"}
			return &schemas.Timeline{Title: title, From: from, To: from.Add(length), Rows: []schemas.TimelineRow{{Label: "Van", Marks: []schemas.Mark{mark}}}}, err
		}
	}
	s := serveWeb(newRig(t, a), []agent.Agent{a}, func(schemas.Scene) (*schemas.Timeline, error) { panic("broken") },
		drawing("Failed", time.Hour, errors.New("broken")), drawing("Empty", 0, nil), drawing("Sound", 4*time.Hour, nil))
	s.propose()
	page := s.get("/c/main", s.token()).body
	for part, want := range map[string]int{"<figure": 1, "Sound": 1, `x="25.00%" width="75.00%"`: 1, "Van: Busy 09:00 to 17:00.": 1, "Refund 500 cents": 1} {
		equal(t, fmt.Sprintf("count of %q", part), strings.Count(page, part), want)
	}
}
