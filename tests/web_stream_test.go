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
	// id is the last event id, and read the bytes so far.
	id   string
	read int
}

type pageUpdate struct{ Blocks, Status, HTML string }

func (s *webSite) follow(path, token string, headers ...string) *pageStream {
	response, err := http.DefaultClient.Do(s.request(http.MethodGet, path, token, "", headers...)) //nolint:bodyclose // The cleanup closes it.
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
		p.read += len(p.lines.Bytes())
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

func TestPagesStreamEndsWithItsToken(t *testing.T) {
	s := newChattySite(t)
	stream := s.follow("/c/main/stream?after=0", must(s.tokens.Issue(auth.Principal{ID: s.user.ID, Role: auth.User, ExpiresAt: time.Now().Add(5 * time.Second)})))
	stream.next("changes")
	for stream.lines.Scan() {
	}
	equal(t, "how the stream ended", stream.lines.Err(), nil)
}

func TestPagesStreamCoalescesText(t *testing.T) {
	const pieces, piece = 2000, "many words "
	var s *webSite
	s = newWebSite(t, support(assenttest.Always(func(ctx context.Context, _ agent.Request, onText func(string)) (agent.Response, error) {
		// Each piece waits until a watcher has had it, so none are merged before the stream sees them.
		onText(piece)
		sent := 1
		for update, err := range s.Watch(ctx, 0) {
			if err != nil || sent == pieces {
				break
			}
			if update.Live != nil {
				onText(piece)
				sent++
			}
		}
		return agent.Response{Text: strings.Repeat(piece, pieces) + "The end."}, nil
	})))
	stream := s.follow("/c/main/stream?after=0", s.token())
	stream.next("changes")
	s.submit(starter.Request{Kind: schemas.InputMessage, Text: "Go on"})
	for !strings.Contains(stream.next("changes").Blocks, "The end.") {
	}
	if everyPiece := len(piece) * pieces * pieces / 2; stream.read > everyPiece/10 {
		t.Errorf("the stream took %d bytes; rendering at every piece takes %d", stream.read, everyPiece)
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
