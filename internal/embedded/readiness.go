package embedded

import (
	"context"
	"errors"
	"net/netip"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// retryInterval separates attempts at something that is expected to succeed in a moment.
const retryInterval = 5 * time.Millisecond

// probe succeeds if the server at address can list the namespace's workflows and look one up,
// which takes the visibility store, the history service and its shard. It writes nothing.
func probe(ctx context.Context, address netip.AddrPort) error {
	conn, err := grpc.NewClient("passthrough:///"+address.String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	service := workflowservice.NewWorkflowServiceClient(conn)
	list := &workflowservice.ListWorkflowExecutionsRequest{Namespace: Namespace, PageSize: 1}
	if _, err := service.ListWorkflowExecutions(ctx, list); err != nil {
		return err
	}
	_, err = service.DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: Namespace,
		Execution: &commonpb.WorkflowExecution{WorkflowId: "readiness-probe"},
	})
	if status.Code(err) == codes.NotFound {
		return nil
	}
	return err
}

func awaitReady(ctx context.Context, address netip.AddrPort) error {
	for {
		err := probe(ctx, address)
		if err == nil {
			return nil
		}
		if cause := pause(ctx, retryInterval); cause != nil {
			return errors.Join(cause, err)
		}
	}
}

// pause waits for d, or returns the reason why ctx ended first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
