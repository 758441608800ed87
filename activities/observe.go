package activities

import (
	"context"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/telemetry"
	"github.com/assent/assent/schemas"
)

// unlisted stands for a name that this worker does not know, which a model may have made up.
const unlisted = "_unknown"

// observedModel reports each call, for an answer or a summary, as a step.
type observedModel struct {
	agent.Model
	hooks *telemetry.Hooks
	step  telemetry.Step
	price agent.Price
}

func (a *Activities) observeModel(ctx context.Context, config *agent.Compiled, model agent.Model, turn schemas.Turn) agent.Model {
	if !a.link.Telemetry.WatchSteps() {
		return model
	}
	return observedModel{Model: model, hooks: &a.link.Telemetry, price: config.Prices[model.Name()], step: telemetry.Step{
		Activity: schemas.ActivityModel, Trace: turn.Trace, Conversation: conversationID(ctx), Agent: config.Name, Name: model.Name(),
	}}
}

func (m observedModel) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	var result telemetry.Result
	ctx, end := m.hooks.Begin(ctx, m.step)
	started := time.Now()
	response, err := m.Model.Generate(ctx, request, func(text string) {
		if result.FirstText == 0 {
			result.FirstText = time.Since(started)
		}
		onText(text)
	})
	if result.Usage = m.price.Charge(response.Usage); err != nil {
		result.Failure = telemetry.KindOf(err)
	}
	end(result)
	return response, err
}

// observeCall runs a read or a proposal as a step.
func (a *Activities) observeCall(ctx context.Context, input schemas.CallInput, kind schemas.ToolKind, step callStep) (schemas.ToolResult, error) {
	if !a.link.Telemetry.WatchSteps() {
		return a.call(ctx, input, kind, step)
	}
	observed := a.toolStep(ctx, input.Agent, input.Call.Tool, kind)
	observed.Activity, observed.Trace, observed.CallID = schemas.ActivityRead, input.Trace, input.Call.ID
	if kind == schemas.KindWrite {
		observed.Activity = schemas.ActivityPropose
	}
	ctx, end := a.link.Telemetry.Begin(ctx, observed)
	result, err := a.call(ctx, input, kind, step)
	end(telemetry.Result{Failure: failureOf(result.Error, err)})
	return result, err
}

// observeWrite runs an attempt or a lookup as a step.
func (a *Activities) observeWrite(ctx context.Context, name string, input schemas.WriteInput, run func(context.Context, schemas.WriteInput) (schemas.Report, error)) (schemas.Report, error) {
	if !a.link.Telemetry.WatchSteps() {
		return run(ctx, input)
	}
	observed := a.toolStep(ctx, input.Agent, input.Proposal.Tool, schemas.KindWrite)
	observed.Activity, observed.Trace, observed.CallID, observed.Proposal = name, input.Trace, input.Proposal.CallID, new(input.Proposal)
	ctx, end := a.link.Telemetry.Begin(ctx, observed)
	report, err := run(ctx, input)
	result := telemetry.Result{Outcome: report.Outcome}
	switch report.Outcome {
	case schemas.OutcomeUnknown:
		result.Failure = string(schemas.CodeOutcomeUnknown)
	case schemas.OutcomeRefused, "":
		result.Failure = failureOf(report.Reason, err)
	}
	end(result)
	return report, err
}

func (a *Activities) toolStep(ctx context.Context, agentName, toolName string, kind schemas.ToolKind) telemetry.Step {
	step := telemetry.Step{Conversation: conversationID(ctx), Agent: unlisted, Name: unlisted}
	if config := a.agents[agentName]; config != nil {
		step.Agent = agentName
		if _, missing := config.Handler(toolName, kind); missing == nil {
			step.Name = toolName
		}
	}
	return step
}

func failureOf(reason *schemas.Error, err error) string {
	switch {
	case reason != nil:
		return telemetry.KindOf(reason)
	case err != nil:
		return telemetry.KindOf(err)
	}
	return ""
}
