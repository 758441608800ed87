package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/input"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

// A resumed chat shows up to recapTurns turns, from among the last recapEvents events.
const (
	recapTurns  = 3
	recapEvents = 120
)

type chatOptions struct {
	agent          string
	key            name
	json, noWorker bool
}

func (p *program) chatCommand() *cobra.Command {
	var options chatOptions
	cmd := p.workingCommand(&cobra.Command{
		Use:   "chat",
		Short: "Talk to an agent, or pick a conversation up where it was",
		Long: "Talk to an agent, or pick a conversation up where it was.\n\n" +
			"Piped, each line is a message, sent once the last has been answered.",
		Args: cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error { return p.chat(ctx, options) })
	cmd.Flags().StringVar(&options.agent, "agent", "", "the `NAME` of the agent (default "+p.apps[0].Name+")")
	cmd.Flags().Var(&options.key, "conversation", "the conversation's `KEY` (default: the agent's name)")
	cmd.Flags().BoolVar(&options.json, "json", false, "print only events, one JSON line each")
	cmd.Flags().BoolVar(&options.noWorker, "no-worker", false, noWorkerUsage)
	return cmd
}

func (p *program) chat(ctx context.Context, options chatOptions) error {
	app, err := p.app(options.agent)
	if err != nil {
		return err
	}
	options.key = cmp.Or(options.key, name(app.Name))
	d := &dialogue{interactive: input.Terminal(p.stdin) != nil, view: p.transcript(string(options.key))}
	d.view.HowToAnswer = "Answer yes to approve. Anything else withdraws it."
	if options.json {
		d.view.Screen, d.json = screen.New(p.stderr), p.stdout
	}
	// Input is opened first, so that what is typed during start-up is known to precede any card.
	closeInput, err := p.openInput(ctx, d)
	if err != nil {
		return err
	}
	need := needs{store: true, agents: true, watched: d.editing}
	if !options.noWorker {
		need.modelFor = app.Name
	}
	return errors.Join(p.inSession(ctx, need, func(ctx context.Context, s *session) error {
		if err := p.resume(ctx, s, d, options); err != nil {
			return err
		}
		interrupts, release := p.interrupts.claim()
		defer release()
		return d.run(ctx, interrupts)
	}), closeInput())
}

func (p *program) openInput(ctx context.Context, d *dialogue) (closeInput func() error, err error) {
	switch out := d.view.Terminal(); {
	case !d.interactive:
		d.source = input.Lines(ctx, input.Decode(p.stdin))
	case out == nil || d.json != nil:
		d.source = input.Lines(ctx, p.stdin)
	default:
		editor, err := input.OpenEditor(input.Terminal(p.stdin), out, d.view.Paint(screen.Asking, ">")+" ", p.interrupts.raise)
		if err != nil {
			return nil, err
		}
		d.view.Through(editor)
		d.source, d.editing = editor, true
		return editor.Close, nil
	}
	return func() error { return nil }, nil
}

// resume finds where the conversation stands, starts the worker, and shows the opening screen.
func (p *program) resume(ctx context.Context, s *session, d *dialogue, options chatOptions) error {
	d.chat = s.client.Chat(s.agents.env.User, string(options.key))
	found, err := d.chat.Get(ctx)
	if err != nil && !errors.Is(err, schemas.CodeNotFound) {
		return err
	}
	app, err := p.app(cmp.Or(found.Conversation.Agent, options.agent))
	switch {
	case err != nil:
		return err
	case found.Closed:
		return fmt.Errorf("the conversation %q is closed: start another with --conversation KEY", options.key)
	case options.agent != "" && options.agent != app.Name:
		return fmt.Errorf("the conversation %q is with the agent %s: give %s another --conversation", options.key, app.Name, options.agent)
	case !options.noWorker && isAbsent(s.agents.named(app.Name).Model):
		return p.noModelError()
	}
	user, err := s.agents.named(app.Name).WithProfile(ctx, s.agents.env.User) // The agent may have a store of its own.
	if err != nil {
		return err
	}
	d.chat, s.agents.env.Profile = d.chat.WithAgent(app.Name), user.Profile
	recent, err := d.recentEvents(ctx, found.Seq)
	if err != nil {
		return err
	}
	if !options.noWorker {
		if d.tookOver, err = s.work(ctx); err != nil {
			return err
		}
	}
	if d.json == nil {
		p.banner(d, s, app, options, found.Seq == 0 && len(found.Queued) == 0)
	}
	if d.tookOver != nil {
		d.view.Note(joinedNotice)
	}
	d.resume(found, recent)
	return nil
}

// recentEvents returns the last few turns, up to the event numbered last.
func (d *dialogue) recentEvents(ctx context.Context, last int64) ([]schemas.Event, error) {
	if last == 0 {
		return nil, nil
	}
	events, err := d.chat.Events(ctx, max(0, last-recapEvents))
	if err != nil {
		return nil, err
	}
	events = slices.DeleteFunc(events, func(e schemas.Event) bool { return e.Seq > last })
	start, turns := 0, 0
	for i, e := range slices.Backward(events) {
		if e.Type == schemas.EventMessage && turns < recapTurns {
			start, turns = i, turns+1
		}
	}
	return events[start:], nil
}

// transcript returns a view of the conversation on standard output.
func (p *program) transcript(key string) *screen.Transcript {
	return &screen.Transcript{
		Screen: screen.New(p.stdout), Zone: p.settings.displayZone(), CancelCommand: p.commandLine("cancel", key),
		ResolveCommand: func(proposalID string) string {
			return p.commandLine("resolve", key, screen.ShortID(proposalID))
		},
	}
}
