package inmemory

import (
	"fmt"
	"slices"

	commandpb "go.temporal.io/api/command/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
)

// maxTaskFailures is how often in a row workers may fail a run's task before it is left stuck.
const maxTaskFailures = 3

// workflowTask is a run's one task. The numbers are event ids, or zero.
type workflowTask struct {
	scheduled, started int64
	// previous is the start of the last task that completed.
	previous    int64
	token       string
	stopTimeout func()
	// sticky means that the last task completed, so its worker needs only the events since.
	sticky   bool
	failures int
}

func (r *run) scheduleTask() {
	if r.task.scheduled == 0 && !r.closed && r.task.failures < maxTaskFailures {
		r.task.scheduled = r.record(&historypb.WorkflowTaskScheduledEventAttributes{Attempt: 1}).GetEventId()
		r.server.workflowTasks = append(r.server.workflowTasks, r)
	}
}

// takeWorkflowTask returns nil if there is none.
func (c *Connection) takeWorkflowTask(queue string) proto.Message {
	s := c.server
	if s.closing {
		return c.takeEviction()
	}
	for _, r := range s.workflowTasks {
		if r.started.GetTaskQueue().GetName() == queue {
			return r.startTask(c)
		}
	}
	return nil
}

// takeEviction returns a task with no events. It makes the worker drop the run from its cache and
// ask for the history, which tells the closing server that it has.
func (c *Connection) takeEviction() proto.Message {
	for _, r := range c.server.runs {
		if r.cachedBy == c && r.task.started == 0 && !r.evicting {
			r.evicting = true
			return &service.PollWorkflowTaskQueueResponse{TaskToken: []byte("evict"), WorkflowExecution: r.execution(), WorkflowType: r.started.GetWorkflowType(), History: &historypb.History{}}
		}
	}
	return nil
}

func (r *run) startTask(c *Connection) *service.PollWorkflowTaskQueueResponse {
	s := r.server
	r.unqueueTask()
	started := r.record(&historypb.WorkflowTaskStartedEventAttributes{
		ScheduledEventId: r.task.scheduled, SuggestContinueAsNew: s.suggestAfter > 0 && len(r.events) >= s.suggestAfter,
	})
	r.task.started, r.task.token = started.GetEventId(), fmt.Sprint(r.number, started.GetEventId())
	r.task.stopTimeout = s.after(r.started.GetWorkflowTaskTimeout().AsDuration(), func() {
		r.retryTask(&historypb.WorkflowTaskTimedOutEventAttributes{StartedEventId: r.task.started, TimeoutType: enums.TIMEOUT_TYPE_START_TO_CLOSE})
	})
	events := r.events
	if r.cachedBy == c && r.task.sticky {
		events = events[r.task.previous:]
	}
	r.cachedBy = c
	return &service.PollWorkflowTaskQueueResponse{
		TaskToken: []byte(r.task.token), WorkflowExecution: r.execution(), WorkflowType: r.started.GetWorkflowType(), Attempt: 1,
		PreviousStartedEventId: r.task.previous, StartedEventId: r.task.started, History: &historypb.History{Events: events},
		WorkflowExecutionTaskQueue: r.started.GetTaskQueue(), ScheduledTime: started.GetEventTime(), StartedTime: started.GetEventTime(),
	}
}

func (r *run) unqueueTask() {
	r.server.workflowTasks = slices.DeleteFunc(r.server.workflowTasks, func(queued *run) bool { return queued == r })
}

// endTask records the events that waited for the task, and reports whether there were any.
func (r *run) endTask() (more bool) {
	if r.task.started != 0 {
		r.task.stopTimeout()
	}
	r.unqueueTask()
	r.task.scheduled, r.task.started, r.task.token = 0, 0, ""
	buffered := r.buffered
	if r.buffered = nil; r.closed {
		return false
	}
	for _, e := range buffered {
		r.append(e)
	}
	return len(buffered) > 0
}

// retryTask discards the task's work. The next worker replays the whole history.
func (r *run) retryTask(why proto.Message) {
	r.record(why)
	r.task.sticky = false
	r.endTask()
	r.scheduleTask()
}

func (s *Server) taskOf(token []byte) (*run, error) {
	for _, r := range s.current {
		if r.task.token == string(token) {
			return r, nil
		}
	}
	return nil, serviceerror.NewNotFound("workflow task not found")
}

func (s *Server) failWorkflowTask(request *service.RespondWorkflowTaskFailedRequest) error {
	r, err := s.taskOf(request.GetTaskToken())
	if err != nil {
		return err
	}
	s.failures = append(s.failures, fmt.Errorf("a worker failed a workflow task (%s)", request.GetCause()))
	r.task.failures++
	r.retryTask(&historypb.WorkflowTaskFailedEventAttributes{StartedEventId: r.task.started, Cause: request.GetCause(), Failure: request.GetFailure()})
	return nil
}

func (c *Connection) completeWorkflowTask(request *service.RespondWorkflowTaskCompletedRequest) (proto.Message, error) {
	r, err := c.server.taskOf(request.GetTaskToken())
	if err != nil {
		return nil, err
	}
	if len(r.buffered) > 0 && slices.ContainsFunc(request.GetCommands(), closesRun) {
		r.retryTask(&historypb.WorkflowTaskFailedEventAttributes{StartedEventId: r.task.started, Cause: enums.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND})
		return nil, serviceerror.NewInvalidArgument("UnhandledCommand")
	}
	r.record(&historypb.WorkflowTaskCompletedEventAttributes{ScheduledEventId: r.task.scheduled, StartedEventId: r.task.started, SdkMetadata: request.GetSdkMetadata()})
	r.task.previous, r.task.sticky, r.task.failures = r.task.started, true, 0
	for _, command := range request.GetCommands() {
		r.obey(command)
	}
	response := &service.RespondWorkflowTaskCompletedResponse{}
	if r.closed {
		r.cachedBy = nil
	} else if r.endTask() || request.GetForceCreateNewWorkflowTask() {
		if r.scheduleTask(); request.GetForceCreateNewWorkflowTask() {
			response.WorkflowTask = r.startTask(c)
		}
	}
	return response, nil
}

func closesRun(command *commandpb.Command) bool {
	return command.GetCompleteWorkflowExecutionCommandAttributes() != nil || command.GetFailWorkflowExecutionCommandAttributes() != nil ||
		command.GetContinueAsNewWorkflowExecutionCommandAttributes() != nil
}
