package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/internal/sse"
	"github.com/assent/assent/starter"
)

// errRewound means that the page shows events that the conversation no longer has.
var errRewound = schemas.Errorf(schemas.CodeStale, "The conversation was rewound.")

// stream sends a page its changes as HTML. An event's id is the start of the open turn, so
// a stream that resumes folds that turn again, and the page skips the blocks that it has.
func (s *site) stream(w http.ResponseWriter, r *http.Request, who viewer) error {
	after, err := parseSeq(cmp.Or(r.Header.Get("Last-Event-ID"), r.FormValue("after")))
	if err != nil {
		return err
	}
	room, err := s.open(r, who)
	if err != nil {
		return err
	}
	out, err := sse.Open(w)
	if err == nil {
		defer out.Close()
		pump := &relay{site: s, room: room, out: out, transcript: s.newTranscript(room, after)}
		err = pump.runUntilExpiry(r.Context())
	}
	if errors.Is(err, schemas.CodeNotFound) || errors.Is(err, schemas.CodeStale) {
		err = out.Send(0, "reload", struct{}{})
	}
	if err != nil {
		s.logFailure(r, err)
	}
	return nil
}

func (r *relay) runUntilExpiry(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if expiry := r.room.Viewer.ExpiresAt; !expiry.IsZero() {
		defer time.AfterFunc(time.Until(expiry), stop).Stop()
	}
	if err := r.run(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

// relay carries one conversation to one page.
type relay struct {
	site       *site
	room       *room
	out        *sse.Stream
	transcript *transcript
	draft      draft
	// sent means that the page has every event so far.
	sent bool
}

type watched struct {
	starter.Update
	err error
}

// watch turns the watch into a channel, which can be awaited beside a timer.
func (r *relay) watch(ctx context.Context) <-chan watched {
	const burst = 16
	updates, source := make(chan watched, burst), r.room.chat.Watch(ctx, r.transcript.seq)
	go func() {
		defer close(updates)
		for update, err := range source {
			select {
			case updates <- watched{update, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return updates
}

func (r *relay) run(ctx context.Context) error {
	for updates := r.watch(ctx); ; {
		if len(updates) == 0 {
			if err := r.flush(); err != nil {
				return err
			}
		}
		var due <-chan time.Time
		if r.draft.unsent && r.caughtUp() {
			due = time.After(time.Until(r.draft.due()))
		}
		select {
		case <-due:
		case update, open := <-updates:
			if !open {
				return r.flush()
			}
			if err := r.take(update); err != nil {
				return err
			}
		}
	}
}

func (r *relay) take(update watched) error {
	if update.err != nil {
		return update.err
	}
	if update.Live != nil {
		r.draft.add(*update.Live)
		return nil
	}
	e := *update.Event
	if known := r.room.now.Seq; e.Seq > known {
		if e.Seq != known+1 || e.Type == schemas.EventRunReset {
			return errRewound
		}
		r.room.advance(e)
	}
	if e.Type == schemas.EventRunStarted {
		r.room.Agent = r.site.agent(e.Run.Conversation.Agent)
		r.transcript.agent = r.room.Agent
	}
	r.transcript.add(e)
	r.draft.note(e)
	r.sent = false
	return nil
}

// caughtUp is false while older events are being folded, when a decided card would look pending.
func (r *relay) caughtUp() bool { return r.transcript.seq >= r.room.now.Seq }

func (r *relay) flush() error {
	if !r.caughtUp() {
		return nil
	}
	if !r.sent {
		if err := r.sendChanges(); err != nil {
			return err
		}
	}
	if r.draft.unsent && !time.Now().Before(r.draft.due()) {
		return r.sendDraft()
	}
	return nil
}

func (r *relay) sendChanges() error {
	standing := r.site.standingOf(r.room)
	blocks, blocksErr := render("blocks", r.transcript.takeChanged())
	regions, regionsErr := render("standing", standing)
	if err := errors.Join(blocksErr, regionsErr); err != nil {
		return err
	}
	r.sent = true
	return r.out.Send(r.transcript.resumePoint(), "changes", struct {
		Blocks       string         `json:"blocks"`
		Regions      string         `json:"regions"`
		Status       schemas.Status `json:"status"`
		Begun        bool           `json:"begun"`
		DraftEndedAt int64          `json:"draft_ended_at"`
	}{blocks, regions, standing.Entry.Status, standing.Begun, r.draft.endedAt})
}

func (r *relay) sendDraft() error {
	html, err := render("prose", prose{Agent: r.room.Agent.Name, Text: r.draft.take()})
	if err != nil {
		return err
	}
	return r.out.Send(0, "draft", struct {
		HTML  string `json:"html"`
		After int64  `json:"after"`
	}{html, r.draft.after})
}
