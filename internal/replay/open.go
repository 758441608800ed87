package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/schemas"
)

// Open returns the workflow id of every open conversation in the namespace, whatever its tenant
// or task queue.
func Open(ctx context.Context, l *link.Link) ([]string, error) {
	// A conversation that continues as new moves to the head of the list, and so can slip past
	// one reading of it. It would have to do so twice to slip past two.
	const readings, pageSize = 2, 1000
	query := fmt.Sprintf("WorkflowType = '%s' AND ExecutionStatus = 'Running'", schemas.WorkflowConversation)
	ids := map[string]bool{}
	for range readings {
		for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: pageSize}); ; {
			page, err := l.Client.ListWorkflow(ctx, request)
			if err != nil {
				return nil, fmt.Errorf("list open conversations: %w", err)
			}
			for _, execution := range page.GetExecutions() {
				ids[execution.GetExecution().GetWorkflowId()] = true
			}
			if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
				break
			}
		}
	}
	return slices.Sorted(maps.Keys(ids)), nil
}
