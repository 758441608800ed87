package tests

import (
	"slices"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// addedStep stands for a build whose workflow waits on a timer before every activity.
type addedStep struct {
	interceptor.InterceptorBase
	versioned bool
}

func (a *addedStep) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &addedStepIn{interceptor.WorkflowInboundInterceptorBase{Next: next}, a.versioned}
}

type addedStepIn struct {
	interceptor.WorkflowInboundInterceptorBase
	versioned bool
}

func (a *addedStepIn) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return a.Next.Init(&addedStepOut{interceptor.WorkflowOutboundInterceptorBase{Next: next}, a.versioned})
}

type addedStepOut struct {
	interceptor.WorkflowOutboundInterceptorBase
	versioned bool
}

func (a *addedStepOut) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	if !a.versioned || workflow.GetVersion(ctx, "before-"+name, workflow.DefaultVersion, 1) == 1 {
		_ = workflow.Sleep(ctx, time.Millisecond) // Nothing cancels it.
	}
	return a.Next.ExecuteActivity(ctx, name, args...)
}

func (r *rig) historyHas(kind enums.EventType) bool {
	return slices.ContainsFunc(r.history("").GetEvents(), func(e *historypb.HistoryEvent) bool { return e.GetEventType() == kind })
}

func TestAVersionedStepIsAddedUnderAWaitingProposal(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	r.config.Temporal.Interceptors = []interceptor.ClientInterceptor{&addedStep{versioned: true}}
	r = r.redeploy(refunder(b.refund(0)))
	equal(t, "receipts", len(r.approve(proposal).Receipts), 1)
	r = r.redeploy(refunder(b.refund(0)))
	r.propose()
	equal(t, "the step ran", r.historyHas(enums.EVENT_TYPE_TIMER_FIRED), true)
	equal(t, "requests, and receipts in history", []int{b.requested(), len(only(r.events(), schemas.EventReceipt))}, []int{1, 1})
}

func TestAnUnversionedStepWritesNothingUntilItIsRolledBack(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	r.config.Temporal.Interceptors = []interceptor.ClientInterceptor{&addedStep{}}
	r = r.redeploy(refunder(b.refund(0)))
	ticket := r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID})
	r.eventually("the task fails", func() bool { return r.historyHas(enums.EVENT_TYPE_WORKFLOW_TASK_FAILED) })
	equal(t, "requests under the faulty build", b.requested(), 0)

	r.config.Temporal.Interceptors = nil
	r = r.redeploy(refunder(b.refund(0)))
	equal(t, "receipts and requests", []int{len(r.ok(r.Await(r.ctx, ticket, nil)).Receipts), b.requested()}, []int{1, 1})
}
