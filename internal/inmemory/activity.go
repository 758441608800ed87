package inmemory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	failurepb "go.temporal.io/api/failure/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// activity is one that has been scheduled and has not ended.
type activity struct {
	*historypb.ActivityTaskScheduledEventAttributes
	run         *run
	id          int64
	scheduledAt time.Time
	attempt     int32
	// token is set while a worker has an attempt.
	token           string
	cancelRequested bool
	// The timers are for all attempts together, for this one or the pause before it, and for
	// the next heartbeat.
	stopOverall, stopAttempt, stopHeartbeat func()
}

func (r *run) scheduleActivity(scheduled *event) {
	a := &activity{
		ActivityTaskScheduledEventAttributes: scheduled.GetActivityTaskScheduledEventAttributes(),
		run:                                  r, id: scheduled.GetEventId(), scheduledAt: time.Now(),
	}
	a.stopAttempt, a.stopHeartbeat = func() {}, func() {}
	a.stopOverall = a.limit(a.GetScheduleToCloseTimeout().AsDuration(), enums.TIMEOUT_TYPE_SCHEDULE_TO_CLOSE)
	r.activities[a.id] = a
	a.enqueue()
}

func (a *activity) enqueue() { a.run.server.activityTasks = append(a.run.server.activityTasks, a) }

func (a *activity) limit(timeout time.Duration, kind enums.TimeoutType) (stop func()) {
	if timeout == 0 {
		return func() {}
	}
	return a.run.server.after(timeout, func() {
		failure := &failurepb.Failure{Message: "activity timeout", FailureInfo: &failurepb.Failure_TimeoutFailureInfo{TimeoutFailureInfo: &failurepb.TimeoutFailureInfo{TimeoutType: kind}}}
		if kind == enums.TIMEOUT_TYPE_SCHEDULE_TO_CLOSE || !a.retry(failure) {
			a.end(&historypb.ActivityTaskTimedOutEventAttributes{ScheduledEventId: a.id, Failure: failure})
		}
	})
}

// takeActivityTask returns nil if there is none.
func (s *Server) takeActivityTask() proto.Message {
	if len(s.activityTasks) == 0 || s.closing {
		return nil
	}
	a := s.activityTasks[0]
	s.activityTasks = s.activityTasks[1:]
	a.attempt++
	a.token = fmt.Sprint(a.run.number, a.id, a.attempt)
	a.stopAttempt = a.limit(a.GetStartToCloseTimeout().AsDuration(), enums.TIMEOUT_TYPE_START_TO_CLOSE)
	a.expectHeartbeat()
	return &service.PollActivityTaskQueueResponse{
		TaskToken: []byte(a.token), WorkflowExecution: a.run.execution(), WorkflowType: a.run.started.GetWorkflowType(),
		ActivityId: a.GetActivityId(), ActivityType: a.GetActivityType(), Header: a.GetHeader(), Input: a.GetInput(), Attempt: a.attempt,
		ScheduledTime: timestamppb.New(a.scheduledAt), CurrentAttemptScheduledTime: timestamppb.Now(), StartedTime: timestamppb.Now(),
		ScheduleToCloseTimeout: a.GetScheduleToCloseTimeout(), StartToCloseTimeout: a.GetStartToCloseTimeout(),
		HeartbeatTimeout: a.GetHeartbeatTimeout(), RetryPolicy: a.GetRetryPolicy(),
	}
}

func (a *activity) expectHeartbeat() {
	a.stopHeartbeat()
	a.stopHeartbeat = a.limit(a.GetHeartbeatTimeout().AsDuration(), enums.TIMEOUT_TYPE_HEARTBEAT)
}

func (s *Server) attemptOf(token []byte) (*activity, error) {
	for _, r := range s.current {
		for _, a := range r.activities {
			if a.token == string(token) {
				return a, nil
			}
		}
	}
	return nil, serviceerror.NewNotFound("the activity has timed out or ended")
}

func (s *Server) heartbeat(token []byte) (proto.Message, error) {
	a, err := s.attemptOf(token)
	if err != nil {
		return nil, err
	}
	a.expectHeartbeat()
	return &service.RecordActivityTaskHeartbeatResponse{CancelRequested: a.cancelRequested}, nil
}

func (s *Server) endAttempt(token []byte, end func(*activity)) error {
	a, err := s.attemptOf(token)
	if err == nil {
		end(a)
	}
	return err
}

func (a *activity) complete(result *commonpb.Payloads) {
	a.end(&historypb.ActivityTaskCompletedEventAttributes{ScheduledEventId: a.id, Result: result})
}

func (a *activity) fail(failure *failurepb.Failure) {
	if !a.retry(failure) {
		a.end(&historypb.ActivityTaskFailedEventAttributes{ScheduledEventId: a.id, Failure: failure})
	}
}

func (a *activity) requestCancel() {
	if a.cancelRequested = true; a.token == "" {
		a.cancelled()
	}
}

func (a *activity) cancelled() {
	a.end(&historypb.ActivityTaskCanceledEventAttributes{ScheduledEventId: a.id})
}

// retry reports whether the policy allows another attempt, and if so arranges it.
func (a *activity) retry(failure *failurepb.Failure) bool {
	policy, info := a.GetRetryPolicy(), failure.GetApplicationFailureInfo()
	if a.cancelRequested || info.GetNonRetryable() || a.attempt == policy.GetMaximumAttempts() {
		return false
	}
	first := cmp.Or(policy.GetInitialInterval().AsDuration(), time.Second)
	longest := cmp.Or(policy.GetMaximumInterval().AsDuration(), 100*first)
	pause := min(float64(first)*math.Pow(cmp.Or(policy.GetBackoffCoefficient(), 2), float64(a.attempt-1)), float64(longest))
	a.dropAttempt()
	a.stopAttempt = a.run.server.after(cmp.Or(info.GetNextRetryDelay().AsDuration(), time.Duration(pause)), a.enqueue)
	return true
}

func (a *activity) dropAttempt() {
	a.token = ""
	a.stopAttempt()
	a.stopHeartbeat()
}

func (a *activity) end(outcome proto.Message) {
	a.forget()
	a.run.deliver(outcome)
}

func (a *activity) forget() {
	s := a.run.server
	a.dropAttempt()
	a.stopOverall()
	s.activityTasks = slices.DeleteFunc(s.activityTasks, func(queued *activity) bool { return queued == a })
	delete(a.run.activities, a.id)
}
