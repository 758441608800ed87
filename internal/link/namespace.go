package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	day          = 24 * time.Hour
	newRetention = 50 * 365 * day
)

// ensureNamespace creates the namespace if it is absent. History is the only store, so one that
// would delete it sooner than keep is refused.
func ensureNamespace(ctx context.Context, c client.Client, name string, keep time.Duration) error {
	found, err := c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: name})
	if absent := new(serviceerror.NamespaceNotFound); errors.As(err, &absent) {
		return createNamespace(ctx, c, name, max(keep, newRetention))
	}
	if err != nil {
		return fmt.Errorf("describe Temporal namespace %q: %w", name, err)
	}
	if kept := found.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(); kept < keep {
		return fmt.Errorf("namespace %q deletes history after %.0f hours, and conversations are to be kept for %.0f days: "+
			"raise it with `temporal operator namespace update --namespace %s --retention %.0fh`, or accept the loss with --keep %.0fh (Config.Keep)",
			name, kept.Hours(), keep.Hours()/24, name, keep.Hours(), kept.Hours())
	}
	return nil
}

func createNamespace(ctx context.Context, c client.Client, name string, retention time.Duration) error {
	_, err := c.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace: name, WorkflowExecutionRetentionPeriod: durationpb.New(retention),
	})
	if exists := new(serviceerror.NamespaceAlreadyExists); err != nil && !errors.As(err, &exists) {
		return fmt.Errorf("create Temporal namespace %q: %w; create it yourself, or name another in TEMPORAL_NAMESPACE", name, err)
	}
	// The server's other services learn of a new namespace some seconds later.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		_, err := c.DescribeWorkflowExecution(ctx, "namespace-probe", "")
		if absent := new(serviceerror.NamespaceNotFound); !errors.As(err, &absent) {
			return ctx.Err()
		}
		time.Sleep(200 * time.Millisecond)
	}
}
