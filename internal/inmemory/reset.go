package inmemory

import (
	"slices"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
)

// reset replaces an open run with one that shares its history up to a workflow task, and
// delivers the later signals again.
func (s *Server) reset(request *service.ResetWorkflowExecutionRequest) (proto.Message, error) {
	old, err := s.findOpen(request.GetWorkflowExecution())
	if err != nil {
		return nil, err
	}
	kept := int(request.GetWorkflowTaskFinishEventId()) - 1
	if kept < 1 || kept >= len(old.events) || old.events[kept].GetEventType() != enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
		return nil, serviceerror.NewInvalidArgument("the in-memory Temporal resets only to a completed workflow task")
	}
	discarded := slices.Concat(old.events[kept:], old.buffered)
	old.close(&historypb.WorkflowExecutionTerminatedEventAttributes{Reason: request.GetReason()})

	r := s.newRun(old.workflow, old.started)
	for _, e := range old.events[:kept] {
		r.events = append(r.events, e)
		r.resume(e)
	}
	r.record(&historypb.WorkflowTaskFailedEventAttributes{
		StartedEventId: int64(kept), Cause: enums.WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW, BaseRunId: old.id, NewRunId: r.id,
	})
	for _, e := range discarded {
		if signal := e.GetWorkflowExecutionSignaledEventAttributes(); signal != nil {
			r.record(signal)
		}
	}
	r.scheduleTask()
	return &service.ResetWorkflowExecutionResponse{RunId: r.id}, nil
}

// resume redoes what an inherited event did to the run's timers, activities and task.
func (r *run) resume(e *event) {
	type activityEnd interface{ GetScheduledEventId() int64 }
	type timerEnd interface{ GetTimerId() string }
	switch e.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED:
		r.task.previous = e.GetWorkflowTaskCompletedEventAttributes().GetStartedEventId()
	case enums.EVENT_TYPE_TIMER_STARTED:
		r.startTimer(e)
	case enums.EVENT_TYPE_TIMER_FIRED, enums.EVENT_TYPE_TIMER_CANCELED:
		r.stopTimer(attributesOf(e).(timerEnd).GetTimerId())
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		r.scheduleActivity(e)
	case enums.EVENT_TYPE_ACTIVITY_TASK_CANCEL_REQUESTED:
		if a := r.activities[attributesOf(e).(activityEnd).GetScheduledEventId()]; a != nil {
			a.cancelRequested = true
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED, enums.EVENT_TYPE_ACTIVITY_TASK_FAILED,
		enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT, enums.EVENT_TYPE_ACTIVITY_TASK_CANCELED:
		r.activities[attributesOf(e).(activityEnd).GetScheduledEventId()].forget()
	}
}

func attributesOf(e *event) proto.Message {
	message := e.ProtoReflect()
	return message.Get(message.WhichOneof(message.Descriptor().Oneofs().ByName("attributes"))).Message().Interface()
}
