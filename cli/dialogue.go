package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/assent/assent/cli/internal/input"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// dialogue is a running chat. One watch shows all that happens, from here or elsewhere, and
// a line is asked for whenever the conversation is ready for one.
type dialogue struct {
	chat   *starter.Chat
	source input.Source
	view   *screen.Transcript
	// json, if set, receives the events, and view only the client's own notices.
	json    io.Writer
	jsonErr error
	// interactive means that a person types the lines, and editing that they do so at a prompt.
	interactive, editing bool
	tookOver             <-chan struct{}

	state schemas.State
	// unanswered holds the ids of the inputs that are stored and have no event yet.
	unanswered []string
	// line is set while one has been asked for.
	line <-chan input.Line
	// shownAt is when the pending proposal was shown. It is zero if no yes may approve it.
	shownAt time.Time
	// paused is true while a pause holds the approved write, which may be for days.
	paused bool
	// cancelling is true from a Ctrl-C until the conversation is ready again.
	cancelling bool
	failed     bool
}

// resume shows the recent events, and whatever is waiting for the user.
func (d *dialogue) resume(found starter.Conversation, recent []schemas.Event) {
	d.state, d.paused = found.State, screen.Pause(recent...) != nil
	for _, queued := range found.Queued {
		if !d.paused {
			d.unanswered = append(d.unanswered, queued.ID)
		}
	}
	if d.json == nil {
		d.view.Resume(found.State, recent)
	} else if found.Turn.Active() {
		for _, e := range recent {
			if e.Seq >= found.Turn.Seq {
				d.show(e)
			}
		}
	}
	d.shownAt = time.Now()
}

func (d *dialogue) run(ctx context.Context, interrupts <-chan struct{}) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer d.view.Settle()
	updates := watch(ctx, d.chat, d.state.Seq)
	var err error
	for err == nil {
		if err = d.prompt(); err != nil {
			break
		}
		select {
		case next := <-updates:
			if err = next.err; err == nil {
				d.update(next.Update)
			}
		case line := <-d.line:
			d.line = nil
			err = d.take(ctx, line)
		case <-interrupts:
			err = d.interrupt(ctx)
		case <-d.tookOver:
			d.tookOver = nil
			d.view.Note(tookOverNotice)
		case <-ctx.Done():
			err = ctx.Err()
		}
		err = cmp.Or(d.jsonErr, d.view.Err(), err)
	}
	return d.outcome(err)
}

func (d *dialogue) outcome(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case d.failed && !d.interactive:
		return errReported
	}
	return nil
}

// ready reports whether the conversation is idle, or waits for a person.
func (d *dialogue) ready() bool {
	pending, turn := d.state.Pending, d.state.Turn
	waits := d.paused || d.state.Consent != nil || pending != nil && pending.Policy == ""
	return len(d.unanswered) == 0 && (!turn.Active() || waits && !turn.Cancelled)
}

// prompt asks for a line if the conversation is ready, and otherwise shows what it is doing.
func (d *dialogue) prompt() error {
	switch {
	case !d.ready():
		if !d.editing {
			d.line = nil // Another client has begun a turn. The line keeps until it has ended.
		}
		if d.line == nil && d.json == nil {
			d.view.Progress(d.state)
		}
	case d.cancelling && !d.interactive:
		return errInterrupted
	case d.line == nil:
		if d.view.Settle(); d.editing {
			d.view.Space()
		}
		d.line, d.cancelling = d.source.Ask(), false
	}
	return nil
}

func (d *dialogue) update(update starter.Update) {
	if update.Live != nil {
		// Only whole lines can go above a prompt, so there the text waits for its event.
		if d.json == nil && d.line == nil {
			d.view.Live(*update.Live)
		}
		return
	}
	e := *update.Event
	d.state.Apply(e)
	d.paused = d.state.Write.Held && (d.paused || screen.Pause(e) != nil)
	d.show(e)
	if i := slices.Index(d.unanswered, e.InputID); i >= 0 {
		d.unanswered = slices.Delete(d.unanswered, i, i+1)
		d.failed = d.failed || e.Type == schemas.EventInputRefused
	}
	switch e.Type {
	case schemas.EventProposed:
		d.shownAt = time.Now()
	case schemas.EventTurnEnded:
		d.failed = d.failed || e.End.Outcome == schemas.TurnFailed || e.End.Outcome == schemas.TurnUnknown
	}
}

func (d *dialogue) show(e schemas.Event) {
	if d.json == nil {
		d.view.Event(e)
	} else if d.jsonErr == nil {
		d.jsonErr = screen.WriteJSON(d.json, e)
	}
}

// take sends a line. One that is refused is reported, and the chat goes on.
func (d *dialogue) take(ctx context.Context, line input.Line) error {
	err := line.Err
	if err == nil && line.Text != "" {
		err = d.send(ctx, line)
	}
	refusal, refused := errors.AsType[*schemas.Error](err)
	if !refused {
		return err
	}
	d.view.Problem("Not sent. " + refusal.Message)
	if d.failed = true; !d.interactive {
		// The line would have withdrawn the proposal, so a yes further down was meant for another.
		d.shownAt = time.Time{}
	}
	return nil
}

func (d *dialogue) send(ctx context.Context, line input.Line) error {
	if d.editing {
		d.view.Typed()
	} else if d.json == nil {
		d.view.Said(line.Text)
	}
	request := starter.Request{Kind: schemas.InputMessage, Text: line.Text}
	if pending := d.state.Pending; pending != nil && schemas.IsYes(line.Text) {
		switch {
		case d.shownAt.IsZero():
			return schemas.Errorf(schemas.CodeStale, "A line before this yes was refused, so it may mean something else. The proposal is still waiting.")
		case line.TypedBefore(d.shownAt):
			return schemas.Errorf(schemas.CodeStale, "You typed that before the proposal was shown. Read it, then answer again.")
		}
		request.ProposalID = pending.ID
	}
	id, err := d.submit(ctx, request)
	d.view.Sent(id)
	return err
}

func (d *dialogue) submit(ctx context.Context, request starter.Request) (inputID string, err error) {
	ticket, err := d.chat.Submit(ctx, request)
	if err == nil {
		d.unanswered = append(d.unanswered, ticket.ID)
	}
	return ticket.ID, err
}

// interrupt cancels the turn under way. At the prompt, or a second time, it quits.
func (d *dialogue) interrupt(ctx context.Context) error {
	switch atPrompt := d.line != nil; {
	case atPrompt && d.interactive:
		return io.EOF
	case atPrompt || d.cancelling:
		return errInterrupted
	}
	d.cancelling = true
	_, err := d.submit(ctx, starter.Request{Kind: schemas.InputCancel})
	return err
}

// watched is an update, or the end of the watch: io.EOF if the conversation has closed.
type watched struct {
	starter.Update
	err error
}

// watch puts a conversation's updates on a channel, until ctx ends.
func watch(ctx context.Context, chat *starter.Chat, after int64) <-chan watched {
	updates := make(chan watched)
	deliver := func(next watched) {
		select {
		case updates <- next:
		case <-ctx.Done():
		}
	}
	go func() {
		for update, err := range chat.Watch(ctx, after) {
			deliver(watched{update, err})
		}
		deliver(watched{err: io.EOF})
	}()
	return updates
}
