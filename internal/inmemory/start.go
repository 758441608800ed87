package inmemory

import (
	"cmp"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
)

const defaultTaskTimeout = 10 * time.Second

// opening is a request or a command that starts a run.
type opening interface {
	GetWorkflowType() *commonpb.WorkflowType
	GetTaskQueue() *taskqueuepb.TaskQueue
	GetInput() *commonpb.Payloads
	GetHeader() *commonpb.Header
	GetWorkflowTaskTimeout() *durationpb.Duration
	GetSearchAttributes() *commonpb.SearchAttributes
	GetMemo() *commonpb.Memo
}

// open starts a run, which has no task yet.
func (s *Server) open(workflow string, o opening) *run {
	r := s.newRun(workflow, &started{
		WorkflowType: o.GetWorkflowType(), TaskQueue: o.GetTaskQueue(), Input: o.GetInput(), Header: o.GetHeader(), Attempt: 1,
		WorkflowTaskTimeout: durationpb.New(cmp.Or(o.GetWorkflowTaskTimeout().AsDuration(), defaultTaskTimeout)),
		SearchAttributes:    o.GetSearchAttributes(), Memo: o.GetMemo(),
	})
	r.started.OriginalExecutionRunId, r.started.FirstExecutionRunId = r.id, r.id
	r.record(r.started)
	return r
}

func (s *Server) checkFree(workflow string, reuse enums.WorkflowIdReusePolicy) error {
	if r := s.current[workflow]; r != nil && (!r.closed || reuse == enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE) {
		return serviceerror.NewWorkflowExecutionAlreadyStarted("the workflow id is taken", "", r.id)
	}
	return nil
}

func (s *Server) start(request *service.StartWorkflowExecutionRequest) (proto.Message, error) {
	if r := s.current[request.GetWorkflowId()]; r != nil && !r.closed && request.GetWorkflowIdConflictPolicy() == enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING {
		return &service.StartWorkflowExecutionResponse{RunId: r.id}, nil
	}
	if err := s.checkFree(request.GetWorkflowId(), request.GetWorkflowIdReusePolicy()); err != nil {
		return nil, err
	}
	r := s.open(request.GetWorkflowId(), request)
	r.scheduleTask()
	return &service.StartWorkflowExecutionResponse{RunId: r.id, Started: true}, nil
}

func (s *Server) signalWithStart(request *service.SignalWithStartWorkflowExecutionRequest) (proto.Message, error) {
	r := s.current[request.GetWorkflowId()]
	if r == nil || r.closed {
		if err := s.checkFree(request.GetWorkflowId(), request.GetWorkflowIdReusePolicy()); err != nil {
			return nil, err
		}
		r = s.open(request.GetWorkflowId(), request)
	}
	r.deliver(&historypb.WorkflowExecutionSignaledEventAttributes{SignalName: request.GetSignalName(), Input: request.GetSignalInput(), Header: request.GetHeader()})
	return &service.SignalWithStartWorkflowExecutionResponse{RunId: r.id}, nil
}

func (s *Server) signal(request *service.SignalWorkflowExecutionRequest) error {
	r, err := s.findOpen(request.GetWorkflowExecution())
	if err != nil {
		return err
	}
	r.deliver(&historypb.WorkflowExecutionSignaledEventAttributes{SignalName: request.GetSignalName(), Input: request.GetInput(), Header: request.GetHeader()})
	return nil
}
