package inmemory

import (
	"slices"
	"strings"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	service "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
)

// info gives no status for a closed run.
func (r *run) info() *workflowpb.WorkflowExecutionInfo {
	info := &workflowpb.WorkflowExecutionInfo{Execution: r.execution(), Type: r.started.GetWorkflowType(), StartTime: r.events[0].GetEventTime()}
	if !r.closed {
		info.Status = enums.WORKFLOW_EXECUTION_STATUS_RUNNING
	}
	return info
}

func (s *Server) describe(execution *commonpb.WorkflowExecution) (proto.Message, error) {
	r, err := s.find(execution)
	if err != nil {
		return nil, err
	}
	return &service.DescribeWorkflowExecutionResponse{WorkflowExecutionInfo: r.info()}, nil
}

// list returns every match in one page, newest first.
func (s *Server) list(query string) (proto.Message, error) {
	var found []*run
	for _, r := range s.runs {
		matches, err := r.matches(query)
		if err != nil {
			return nil, err
		}
		if matches && !r.deleted {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *run) int { return b.number - a.number })
	response := &service.ListWorkflowExecutionsResponse{}
	for _, r := range found {
		response.Executions = append(response.Executions, r.info())
	}
	return response, nil
}

func (r *run) matches(query string) (matches bool, err error) {
	for term := range strings.SplitSeq(query, " AND ") {
		switch test, value, _ := strings.Cut(strings.TrimSuffix(term, "'"), " '"); {
		case test == "WorkflowId =":
			matches = r.workflow == value
		case test == "WorkflowId STARTS_WITH":
			matches = strings.HasPrefix(r.workflow, value)
		case term == "ExecutionStatus = 'Running'":
			matches = !r.closed
		default:
			return false, serviceerror.NewUnimplementedf("the in-memory Temporal cannot list by %s: test this against a real server", term)
		}
		if !matches {
			break
		}
	}
	return matches, nil
}

func (s *Server) terminate(request *service.TerminateWorkflowExecutionRequest) error {
	r, err := s.findOpen(request.GetWorkflowExecution())
	if err == nil {
		r.close(&historypb.WorkflowExecutionTerminatedEventAttributes{Reason: request.GetReason()})
	}
	return err
}

// delete only hides the run, since a worker may still have it in its cache.
func (s *Server) delete(execution *commonpb.WorkflowExecution) error {
	r, err := s.find(execution)
	if err != nil {
		return err
	}
	if r.deleted = true; !r.closed {
		r.close(&historypb.WorkflowExecutionTerminatedEventAttributes{})
	}
	if s.current[r.workflow] == r {
		delete(s.current, r.workflow)
	}
	return nil
}
