package inmemory

import (
	"fmt"
	"slices"
	"time"

	commandpb "go.temporal.io/api/command/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
)

// obey records one command of a completed workflow task, and carries it out.
func (r *run) obey(command *commandpb.Command) {
	switch command.GetCommandType() {
	case enums.COMMAND_TYPE_RECORD_MARKER:
		c := command.GetRecordMarkerCommandAttributes()
		r.record(&historypb.MarkerRecordedEventAttributes{MarkerName: c.GetMarkerName(), Details: c.GetDetails(), Header: c.GetHeader(), Failure: c.GetFailure()})
	case enums.COMMAND_TYPE_UPSERT_WORKFLOW_SEARCH_ATTRIBUTES:
		r.record(&historypb.UpsertWorkflowSearchAttributesEventAttributes{SearchAttributes: command.GetUpsertWorkflowSearchAttributesCommandAttributes().GetSearchAttributes()})
	case enums.COMMAND_TYPE_MODIFY_WORKFLOW_PROPERTIES:
		r.record(&historypb.WorkflowPropertiesModifiedEventAttributes{UpsertedMemo: command.GetModifyWorkflowPropertiesCommandAttributes().GetUpsertedMemo()})
	case enums.COMMAND_TYPE_START_TIMER:
		c := command.GetStartTimerCommandAttributes()
		r.startTimer(r.record(&historypb.TimerStartedEventAttributes{TimerId: c.GetTimerId(), StartToFireTimeout: c.GetStartToFireTimeout()}))
	case enums.COMMAND_TYPE_CANCEL_TIMER:
		id := command.GetCancelTimerCommandAttributes().GetTimerId()
		r.stopTimer(id)
		r.buffered = slices.DeleteFunc(r.buffered, func(e *event) bool { return e.GetTimerFiredEventAttributes().GetTimerId() == id })
		r.record(&historypb.TimerCanceledEventAttributes{TimerId: id})
	case enums.COMMAND_TYPE_SCHEDULE_ACTIVITY_TASK:
		c := command.GetScheduleActivityTaskCommandAttributes()
		r.scheduleActivity(r.record(&historypb.ActivityTaskScheduledEventAttributes{
			ActivityId: c.GetActivityId(), ActivityType: c.GetActivityType(), TaskQueue: c.GetTaskQueue(), Header: c.GetHeader(), Input: c.GetInput(),
			ScheduleToCloseTimeout: c.GetScheduleToCloseTimeout(), StartToCloseTimeout: c.GetStartToCloseTimeout(),
			HeartbeatTimeout: c.GetHeartbeatTimeout(), RetryPolicy: c.GetRetryPolicy(),
		}))
	case enums.COMMAND_TYPE_REQUEST_CANCEL_ACTIVITY_TASK:
		id := command.GetRequestCancelActivityTaskCommandAttributes().GetScheduledEventId()
		r.record(&historypb.ActivityTaskCancelRequestedEventAttributes{ScheduledEventId: id})
		if a := r.activities[id]; a != nil {
			a.requestCancel()
		}
	case enums.COMMAND_TYPE_START_CHILD_WORKFLOW_EXECUTION:
		r.startChild(command.GetStartChildWorkflowExecutionCommandAttributes())
	case enums.COMMAND_TYPE_CONTINUE_AS_NEW_WORKFLOW_EXECUTION:
		next := r.server.open(r.workflow, command.GetContinueAsNewWorkflowExecutionCommandAttributes())
		next.started.ContinuedExecutionRunId, next.started.FirstExecutionRunId = r.id, r.started.GetFirstExecutionRunId()
		r.close(&historypb.WorkflowExecutionContinuedAsNewEventAttributes{NewExecutionRunId: next.id})
		next.scheduleTask()
	case enums.COMMAND_TYPE_COMPLETE_WORKFLOW_EXECUTION:
		r.close(&historypb.WorkflowExecutionCompletedEventAttributes{Result: command.GetCompleteWorkflowExecutionCommandAttributes().GetResult()})
	case enums.COMMAND_TYPE_FAIL_WORKFLOW_EXECUTION:
		r.close(&historypb.WorkflowExecutionFailedEventAttributes{Failure: command.GetFailWorkflowExecutionCommandAttributes().GetFailure()})
	default:
		r.server.failures = append(r.server.failures, fmt.Errorf("the in-memory Temporal has no command %s", command.GetCommandType()))
	}
}

func (r *run) startTimer(started *event) {
	timer := started.GetTimerStartedEventAttributes()
	due := started.GetEventTime().AsTime().Add(timer.GetStartToFireTimeout().AsDuration())
	r.timers[timer.GetTimerId()] = r.server.after(time.Until(due), func() {
		delete(r.timers, timer.GetTimerId())
		r.deliver(&historypb.TimerFiredEventAttributes{TimerId: timer.GetTimerId(), StartedEventId: started.GetEventId()})
	})
}

func (r *run) stopTimer(id string) {
	if stop := r.timers[id]; stop != nil {
		stop()
		delete(r.timers, id)
	}
}

// startChild tells the parent of the child's start, and not of its end: assent abandons its children.
func (r *run) startChild(c *commandpb.StartChildWorkflowExecutionCommandAttributes) {
	initiated := r.record(&historypb.StartChildWorkflowExecutionInitiatedEventAttributes{
		WorkflowId: c.GetWorkflowId(), WorkflowType: c.GetWorkflowType(), TaskQueue: c.GetTaskQueue(), Input: c.GetInput(),
	}).GetEventId()
	if r.server.checkFree(c.GetWorkflowId(), c.GetWorkflowIdReusePolicy()) != nil {
		r.deliver(&historypb.StartChildWorkflowExecutionFailedEventAttributes{
			WorkflowId: c.GetWorkflowId(), WorkflowType: c.GetWorkflowType(), InitiatedEventId: initiated,
			Cause: enums.START_CHILD_WORKFLOW_EXECUTION_FAILED_CAUSE_WORKFLOW_ALREADY_EXISTS,
		})
		return
	}
	child := r.server.open(c.GetWorkflowId(), c)
	child.scheduleTask()
	r.deliver(&historypb.ChildWorkflowExecutionStartedEventAttributes{WorkflowExecution: child.execution(), WorkflowType: c.GetWorkflowType(), InitiatedEventId: initiated})
}
