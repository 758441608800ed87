package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"go.temporal.io/sdk/client"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/starter"
)

// On a cluster, these keep the demo's conversations and its stand-in worker apart from real ones.
const (
	demoTenant    = "demo"
	demoTaskQueue = "assent-demo"
)

// errNoStore means that the data folder holds no conversations, and was left as it is.
var errNoStore = errors.New("there are no conversations yet")

func onCluster() bool { return os.Getenv("TEMPORAL_ADDRESS") != "" }

// needs says what a command needs of its session.
type needs struct {
	// store creates the data folder's store if there is none. Without it, that is errNoStore.
	store bool
	// agents builds the agents, so that the command may call [session.work].
	agents bool
	// modelFor names an agent that must have a model.
	modelFor string
	// watched means that a person is reading along.
	watched bool
}

// session is a command's connection to the conversations.
type session struct {
	client *starter.Client
	folder dataFolder
	agents *agents
	// folderID is set on a cluster, for a command that may run a worker.
	folderID string
	// fail ends the command's context, when the server or the worker stops.
	fail    context.CancelCauseFunc
	closers []func() error
}

// inSession opens a session, runs the command in it, and closes it.
func (p *program) inSession(parent context.Context, need needs, run func(context.Context, *session) error) error {
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	s := &session{folder: p.settings.folder(), fail: fail}
	defer logTo(logFile(s.folder.log()), slog.LevelInfo)()
	err := p.open(ctx, s, need)
	if err == nil {
		err = run(ctx, s)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// open checks everything that can be checked before it starts a server.
func (p *program) open(ctx context.Context, s *session, need needs) error {
	if !need.store && !onCluster() {
		if err := p.requireStore(); err != nil {
			return err
		}
	}
	traces, err := s.startTracing(ctx, p.name)
	if err != nil {
		return err
	}
	if need.agents {
		if err := p.prepareAgents(ctx, s, need); err != nil {
			return err
		}
	}
	config, err := p.temporalConfig(ctx, s)
	if err != nil {
		return err
	}
	config.Keep, config.Logger = p.settings.keep.duration, slog.Default()
	if s.client, err = starter.Connect(ctx, config); err != nil {
		return err
	}
	s.onClose(s.client.Close)
	return p.observe(ctx, s, traces)
}

func (p *program) requireStore() error {
	folder := p.settings.folder()
	stored, err := folder.hasStore()
	if err == nil && !stored {
		err = fmt.Errorf("%w in %s%s", errNoStore, folder, p.demoHint())
	}
	return err
}

func (p *program) prepareAgents(ctx context.Context, s *session, need needs) (err error) {
	if s.agents, err = p.buildAgents(ctx, p.apps, need.watched); err != nil {
		return err
	}
	s.onClose(s.agents.close)
	if need.modelFor != "" && isAbsent(s.agents.named(need.modelFor).Model) {
		return p.noModelError()
	}
	if err := s.agents.skipConfirmation(p.settings.skipConfirmation); err != nil {
		return err
	}
	return s.folder.create()
}

// temporalConfig points at the cluster, or else starts or joins the folder's own server.
func (p *program) temporalConfig(ctx context.Context, s *session) (config starter.Config, err error) {
	if onCluster() {
		return p.clusterConfig(s)
	}
	if config.Keys, err = s.folder.loadKeys(); err != nil {
		return config, err
	}
	server, err := embedded.Open(ctx, s.folder.temporal(), embedded.Options{Logger: slog.Default()})
	if err != nil {
		return config, err
	}
	s.closers = append(s.closers, server.Close)
	go s.failOn(ctx, "Temporal", server.Failed())
	config.Temporal = client.Options{HostPort: server.Address(), Namespace: embedded.Namespace}
	return config, nil
}

func (p *program) clusterConfig(s *session) (config starter.Config, err error) {
	if config.Keys, err = clusterKeys(); err != nil {
		return config, err
	}
	if config.NATS = variable("ASSENT_NATS_URL"); p.settings.demo {
		config.TaskQueue = demoTaskQueue
	}
	if s.agents != nil {
		s.folderID, err = s.folder.id()
		config.Temporal.Identity = s.identity()
	}
	return config, err
}

func (s *session) onClose(closer func()) {
	s.closers = append(s.closers, func() error { closer(); return nil })
}

func (s *session) failOn(ctx context.Context, what string, failed <-chan error) {
	select {
	case err := <-failed:
		s.fail(fmt.Errorf("%s stopped: %w; see %s, and run the command again", what, err, s.folder.log()))
	case <-ctx.Done():
	}
}

// demoHint helps someone who chatted with --demo and then left it out.
func (p *program) demoHint() string {
	inDemo := settings{data: p.settings.data, demo: true}
	if stored, _ := inDemo.folder().hasStore(); stored && !p.settings.demo {
		return "; add --demo for those of the demo"
	}
	return ""
}
