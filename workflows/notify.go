package workflows

import (
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

const (
	deliveryTimeout = 30 * time.Second
	deliverFor      = 3 * 24 * time.Hour
)

// notify hands each notable event to a workflow of its own, which outlives this run. Its id
// starts with the conversation's, so that deleting the conversation finds it.
func (c *conversation) notify(events []schemas.Event) {
	listeners := c.Transcript.Settings.Listeners
	if len(listeners) == 0 {
		return
	}
	var starts []workflow.Future
	for _, e := range events {
		if notification, notable := c.Notification(e); notable {
			ctx := workflow.WithChildOptions(c.ctx, workflow.ChildWorkflowOptions{
				WorkflowID:        workflow.GetInfo(c.ctx).WorkflowExecution.ID + "-" + notification.ID,
				ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
			})
			child := workflow.ExecuteChildWorkflow(ctx, schemas.WorkflowNotify, schemas.Delivery{Listeners: listeners, Notification: notification})
			starts = append(starts, child.GetChildWorkflowExecution())
		}
	}
	for _, started := range starts {
		// A child that has not started when this run ends never will. The only failure is that
		// it exists already.
		_ = started.Get(c.ctx, nil)
	}
}

// Notify is the workflow that delivers one notification to every listener.
func Notify(ctx workflow.Context, delivery schemas.Delivery) error {
	options := activityOptions(deliveryTimeout, 0)
	options.ScheduleToCloseTimeout, options.RetryPolicy.MaximumInterval = deliverFor, 30*time.Minute
	var deliveries []workflow.Future
	for _, listener := range delivery.Listeners {
		deliveries = append(deliveries, start(ctx, options, schemas.ActivityNotify, schemas.Delivery{Listeners: []string{listener}, Notification: delivery.Notification}))
	}
	var failures []error
	for _, delivered := range deliveries {
		failures = append(failures, delivered.Get(ctx, nil))
	}
	return errors.Join(failures...)
}
