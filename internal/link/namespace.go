package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/assent/assent/schemas"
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
		if err := createNamespace(ctx, c, name, max(keep, newRetention)); err != nil {
			return err
		}
		return ensureIndex(ctx, c, name)
	}
	if err != nil {
		return fmt.Errorf("describe Temporal namespace %q: %w", name, err)
	}
	if kept := found.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(); kept < keep {
		return fmt.Errorf("namespace %q deletes history after %.0f hours, and conversations are to be kept for %.0f days: "+
			"raise it with `temporal operator namespace update --namespace %s --retention %.0fh`, or accept the loss with --keep %.0fh (Config.Keep)",
			name, kept.Hours(), keep.Hours()/24, name, keep.Hours(), kept.Hours())
	}
	return ensureIndex(ctx, c, name)
}

// ensureIndex adds the search attribute if it is absent. It looks by using it, which needs no
// operator's rights.
func ensureIndex(ctx context.Context, c client.Client, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for added := false; ; added = true {
		_, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1, Query: "WorkflowId = 'probe' AND " + schemas.IndexAttribute + " = 'probe'"})
		if _, absent := errors.AsType[*serviceerror.InvalidArgument](err); !absent {
			return err
		}
		if added {
			time.Sleep(200 * time.Millisecond)
			continue
		}
		_, err = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
			Namespace: namespace, SearchAttributes: map[string]enums.IndexedValueType{schemas.IndexAttribute: enums.INDEXED_VALUE_TYPE_KEYWORD_LIST},
		})
		if _, exists := errors.AsType[*serviceerror.AlreadyExists](err); err != nil && !exists {
			return fmt.Errorf("add the search attribute %s to namespace %q: %w; add it yourself, with the type KeywordList", schemas.IndexAttribute, namespace, err)
		}
	}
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
