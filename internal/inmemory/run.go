package inmemory

import (
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

type (
	event   = historypb.HistoryEvent
	started = historypb.WorkflowExecutionStartedEventAttributes
)

// run is one run of a workflow.
type run struct {
	server       *Server
	workflow, id string
	// number counts the server's runs. Unlike the id, it is the same every time a test runs.
	number  int
	started *started
	events  []*event
	// buffered holds the events that came while a worker had the workflow task.
	buffered        []*event
	closed, deleted bool
	task            workflowTask
	// cachedBy is the worker that has the run in its cache, if any.
	cachedBy   *Connection
	evicting   bool
	activities map[int64]*activity
	timers     map[string]func()
}

// eventKinds maps each attributes message to its event's type and field.
var eventKinds = func() map[protoreflect.FullName]eventKind {
	kinds := map[protoreflect.FullName]eventKind{}
	fields := (&event{}).ProtoReflect().Descriptor().Oneofs().ByName("attributes").Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		name := "EVENT_TYPE_" + strings.ToUpper(strings.TrimSuffix(string(field.Name()), "_event_attributes"))
		kinds[field.Message().FullName()] = eventKind{enums.EventType(enums.EventType_value[name]), field}
	}
	return kinds
}()

type eventKind struct {
	eventType enums.EventType
	field     protoreflect.FieldDescriptor
}

func newEvent(attributes proto.Message) *event {
	message := attributes.ProtoReflect()
	kind := eventKinds[message.Descriptor().FullName()]
	e := &event{EventType: kind.eventType, EventTime: timestamppb.Now()}
	e.ProtoReflect().Set(kind.field, protoreflect.ValueOfMessage(message))
	return e
}

func (r *run) record(attributes proto.Message) *event { return r.append(newEvent(attributes)) }

func (r *run) append(e *event) *event {
	r.events = append(r.events, e)
	e.EventId = int64(len(r.events))
	return e
}

// deliver records an event that the workflow must react to.
func (r *run) deliver(attributes proto.Message) {
	switch {
	case r.closed:
	case r.task.started != 0:
		r.buffered = append(r.buffered, newEvent(attributes))
	default:
		r.record(attributes)
		r.scheduleTask()
	}
}

func (r *run) close(attributes proto.Message) {
	r.record(attributes)
	r.closed = true
	r.endTask()
	for _, a := range r.activities {
		a.forget()
	}
	for _, stop := range r.timers {
		stop()
	}
}

func (r *run) execution() *commonpb.WorkflowExecution {
	return &commonpb.WorkflowExecution{WorkflowId: r.workflow, RunId: r.id}
}

func (s *Server) newRun(workflow string, attributes *started) *run {
	r := &run{
		server: s, workflow: workflow, id: uuid.NewString(), number: len(s.runs), started: attributes,
		activities: map[int64]*activity{}, timers: map[string]func(){},
	}
	s.current[workflow], s.runs[r.id] = r, r
	return r
}

func (s *Server) find(execution *commonpb.WorkflowExecution) (*run, error) {
	r := s.current[execution.GetWorkflowId()]
	if id := execution.GetRunId(); id != "" {
		r = s.runs[id]
	}
	if r == nil || r.deleted {
		return nil, serviceerror.NewNotFound("workflow not found")
	}
	return r, nil
}

func (s *Server) findOpen(execution *commonpb.WorkflowExecution) (*run, error) {
	r, err := s.find(execution)
	if err == nil && r.closed {
		return nil, serviceerror.NewNotFound("the workflow has ended")
	}
	return r, err
}

// history returns all that follows the page token, which is a run's id and a count of its events.
func (s *Server) history(ctx context.Context, request *service.GetWorkflowExecutionHistoryRequest) (proto.Message, error) {
	execution, known := request.GetExecution(), 0
	if id, count, paged := strings.Cut(string(request.GetNextPageToken()), " "); paged {
		execution = &commonpb.WorkflowExecution{RunId: id}
		known, _ = strconv.Atoi(count) // The token is this function's own.
	}
	if r := s.runs[execution.GetRunId()]; r != nil && r.evicting && !request.GetWaitNewEvent() {
		r.cachedBy = nil // See takeEviction. A long poll is a watcher's, and says nothing of the worker.
		s.announce()
		return nil, serviceerror.NewNotFound("the server has closed")
	}
	r, err := s.find(execution)
	if err != nil {
		return nil, err
	}
	for request.GetWaitNewEvent() && known == len(r.events) {
		if !s.wait(ctx.Done()) {
			return nil, ctx.Err()
		}
	}
	response := &service.GetWorkflowExecutionHistoryResponse{History: &historypb.History{Events: r.events[known:]}}
	if request.GetWaitNewEvent() && !r.closed {
		response.NextPageToken = []byte(r.id + " " + strconv.Itoa(len(r.events)))
	}
	return response, nil
}
