package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/bus"
	"github.com/assent/assent/schemas"
)

const (
	// modelAttempts is how often a transient failure is tried.
	modelAttempts = 4
	// longestRetryWait is the most that a user is kept waiting on a provider's Retry-After.
	longestRetryWait = time.Minute
)

var errTurnCancelled = errors.New("the user cancelled the turn")

// Model makes one model call for the transcript that ref names: the next answer, or a summary
// if the transcript has grown too long. It returns an error only to be retried.
func (a *Activities) Model(ctx context.Context, ref schemas.TranscriptRef) (schemas.ModelResult, error) {
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	defer a.link.Bus.Subscribe(conversationID(ctx), func(notice bus.Notice) {
		// A heartbeat would bring the cancel too, but seconds later.
		if slices.ContainsFunc(notice.Events, func(e schemas.Event) bool { return e.Type == schemas.EventCancelled && e.Seq > ref.Seq }) {
			stop(errTurnCancelled)
		}
	})()
	snapshot, err := a.snapshot(ctx, ref)
	if err != nil {
		return schemas.ModelResult{}, err
	}
	config, unknown := a.agent(cmp.Or(snapshot.State.Conversation.Agent, a.first))
	if unknown != nil {
		return schemas.ModelResult{Error: unknown}, nil
	}
	user, err := config.WithProfile(ctx, snapshot.State.User())
	if err != nil {
		return retryOrFail(ctx, schemas.ModelResult{}, err)
	}
	model, fallback := config.Model, config.Fallback
	if snapshot.State.Turn.FellBack && fallback != nil {
		model, fallback = fallback, nil
	}
	var result schemas.ModelResult
	settings := config.Settings(user)
	if settings.Model = model.Name(); settings.Hash() != snapshot.Transcript.SettingsHash {
		result.Settings, snapshot.Transcript.Settings = &settings, settings
	}
	if result.Error = settings.Budget.Check(&snapshot.State); result.Error != nil {
		return result, nil
	}
	release, err := a.slots.forModel(ctx, config, model.Name())
	if err != nil {
		return schemas.ModelResult{}, err
	}
	defer release()
	call := modelCall{bus: &a.link.Bus, model: a.observeModel(ctx, config, model, snapshot.State.Turn), price: config.Prices[model.Name()], contextTokens: config.ContextTokens, snapshot: snapshot}
	result.Answer, result.Compaction, err = call.run(ctx)
	if err != nil {
		result.Answer, result.HasFallback = nil, fallback != nil && !errors.Is(err, schemas.CodeOverBudget)
		return retryOrFail(ctx, result, err)
	}
	return result, nil
}

// retryOrFail asks Temporal for another attempt, or gives the result the error that ends the turn.
func retryOrFail(ctx context.Context, result schemas.ModelResult, err error) (schemas.ModelResult, error) {
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	if spent, ok := errors.AsType[*schemas.Error](err); ok && spent.Code == schemas.CodeOverBudget {
		result.Error = spent
		return result, nil
	}
	failure := classify(err)
	if failure.Kind == agent.Transient && activity.GetInfo(ctx).Attempt < modelAttempts && failure.RetryAfter <= longestRetryWait {
		return result, temporal.NewApplicationErrorWithOptions(faultOf(err), string(schemas.CodeModelFailed), temporal.ApplicationErrorOptions{NextRetryDelay: failure.RetryAfter})
	}
	result.Error = schemas.Errorf(schemas.CodeModelFailed, "The model did not answer: %v", err)
	return result, nil
}

func classify(err error) *agent.ModelError {
	if failure, ok := errors.AsType[*agent.ModelError](err); ok {
		return failure
	}
	return &agent.ModelError{Kind: agent.Transient, Err: err}
}

// modelCall is one attempt at a step.
type modelCall struct {
	bus           *bus.Bus
	model         agent.Model
	price         agent.Price
	contextTokens int
	snapshot      schemas.Snapshot
}

// run returns an answer, a compaction or an error.
func (m modelCall) run(parent context.Context) (*schemas.Answer, *schemas.Compaction, error) {
	budget := m.snapshot.Transcript.Settings.Budget.Time
	ctx, cancel := context.WithTimeout(parent, budget-m.snapshot.State.Turn.Worked)
	defer cancel()
	answer, compaction, err := m.answerOrCompact(ctx)
	if err != nil && ctx.Err() != nil && parent.Err() == nil {
		err = schemas.OverBudget(budget.String())
	}
	return answer, compaction, err
}

func (m modelCall) answerOrCompact(ctx context.Context) (*schemas.Answer, *schemas.Compaction, error) {
	if removed := m.cutAheadOfLimit(); removed > 0 {
		compaction, err := m.compact(ctx, removed)
		return nil, compaction, err
	}
	answer, err := m.answer(ctx)
	if err != nil && classify(err).Kind == agent.Overflow {
		if removed := m.cutAfterOverflow(); removed > 0 {
			compaction, err := m.compact(ctx, removed)
			return nil, compaction, err
		}
	}
	return answer, nil, err
}

func (m modelCall) answer(ctx context.Context) (*schemas.Answer, error) {
	var shown strings.Builder
	seq, started := m.snapshot.State.Seq, time.Now()
	answer := &schemas.Answer{Attempt: int(activity.GetInfo(ctx).Attempt)}
	conversation := conversationID(ctx)
	response, err := m.model.Generate(ctx, agent.NewRequest(m.snapshot.Transcript), func(text string) {
		if ctx.Err() == nil && shown.Len() < schemas.MaxAnswerBytes {
			m.bus.Publish(conversation, bus.Notice{Live: &schemas.Live{Seq: seq, Attempt: answer.Attempt, Offset: shown.Len(), Text: text}})
			shown.WriteString(text)
		}
	})
	answer.Took = time.Since(started)
	if cause := context.Cause(ctx); err != nil && (errors.Is(cause, errTurnCancelled) || temporal.IsCanceledError(cause)) {
		response, err, answer.Partial = agent.Response{Text: shown.String()}, nil, true
	}
	if err != nil {
		return nil, err
	}
	answer.Text, answer.Opaque, answer.Usage = response.Text, response.Opaque, m.price.Charge(response.Usage)
	for i, call := range response.Calls {
		call.ID = fmt.Sprintf("%d.%d", seq, i)
		answer.Calls = append(answer.Calls, call)
	}
	return answer, checkAnswer(answer)
}

// maxCalls bounds the calls in one answer, each of which needs a recorded result.
const maxCalls = 128

func checkAnswer(answer *schemas.Answer) error {
	encoded, err := json.Marshal(answer)
	switch {
	case err != nil:
	case len(encoded) > schemas.MaxAnswerBytes:
		err = fmt.Errorf("its answer is %d bytes, and the limit is %d", len(encoded), schemas.MaxAnswerBytes)
	case len(answer.Calls) > maxCalls:
		err = fmt.Errorf("it made %d calls at once, and the limit is %d", len(answer.Calls), maxCalls)
	default:
		return nil
	}
	return &agent.ModelError{Kind: agent.Permanent, Err: err}
}
