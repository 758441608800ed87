package bench

import (
	"context"
	"testing"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
)

type dbosInput struct {
	Conversation string
	SentAt       time.Time
}

// startDBOS runs the usual loop as one DBOS workflow per flow, each model turn and tool a step.
func startDBOS(b *testing.B, url string, planner agent.Agent) side {
	engine := must(dbos.NewContext(context.Background(), dbos.Config{AppName: "bench", DatabaseURL: url, Logger: quiet}))
	flow := dbos.Workflow[dbosInput, bool](steps{must(planner.Compile())}.dbosFlow)
	dbos.RegisterWorkflow(engine, flow)
	if err := dbos.Launch(engine); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = dbos.Shutdown(engine, time.Second) })
	return func(_ context.Context, conversation string) (func() error, error) {
		handle, err := dbos.RunWorkflow(engine, flow, dbosInput{conversation, time.Now()}, dbos.WithWorkflowID(conversation))
		if err == nil {
			_, err = dbos.GetEvent[bool](engine, conversation, "proposed", time.Minute)
		}
		return func() error {
			if err := dbos.Send(engine, conversation, true, "approval"); err != nil {
				return err
			}
			_, err := handle.GetResult()
			return err
		}, err
	}
}

func (s steps) dbosFlow(ctx dbos.Context, in dbosInput) (bool, error) {
	l := newLoop(s, in.Conversation)
	l.ask = func(request agent.Request) (agent.Response, error) {
		return dbos.RunAsStep(ctx, func(ctx context.Context) (agent.Response, error) { return s.model(ctx, request) })
	}
	l.run = func(inputs []toolInput) (outputs []string, err error) {
		for _, input := range inputs {
			output, err := dbos.RunAsStep(ctx, func(ctx context.Context) (string, error) { return s.tool(ctx, input) })
			if err != nil {
				return nil, err
			}
			outputs = append(outputs, output)
		}
		return outputs, nil
	}
	if waiting, err := l.say(demo.FirstMessage, in.SentAt); err != nil || !waiting {
		return false, err
	}
	if err := dbos.SetEvent(ctx, "proposed", true); err != nil {
		return false, err
	}
	if _, err := dbos.Recv[bool](ctx, "approval", time.Hour); err != nil {
		return false, err
	}
	return true, l.approve()
}
