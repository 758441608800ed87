// Package export reads a conversation's runs in the clear, from Temporal or from a file, and writes
// the file. Only one run is in memory at a time.
package export

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/internal/codec"
	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/schemas"
)

// Runs yields the decrypted history of each run, oldest first. It ends at its first error.
type Runs = iter.Seq2[*historypb.History, error]

// All reads every run that Temporal retains. Those that a reset discarded are not among them.
func All(ctx context.Context, l *link.Link, conversation string) Runs {
	return func(yield func(*historypb.History, error) bool) {
		ids, err := runIDs(ctx, l, conversation)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, id := range ids {
			if recorded, err := download(ctx, l, conversation, id); !yield(recorded, err) || err != nil {
				return
			}
		}
	}
}

// Current reads the current run alone.
func Current(ctx context.Context, l *link.Link, conversation string) Runs {
	return func(yield func(*historypb.History, error) bool) { yield(download(ctx, l, conversation, "")) }
}

// runIDs follows each run's first event back to the one before.
func runIDs(ctx context.Context, l *link.Link, conversation string) (ids []string, err error) {
	described, err := l.Client.DescribeWorkflowExecution(ctx, conversation, "")
	if err != nil {
		return nil, readError(err)
	}
	for id := described.GetWorkflowExecutionInfo().GetExecution().GetRunId(); id != ""; {
		page, err := l.Client.WorkflowService().GetWorkflowExecutionHistory(ctx, &workflowservice.GetWorkflowExecutionHistoryRequest{
			Namespace: l.Namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: conversation, RunId: id}, MaximumPageSize: 1,
		})
		if err = readError(err); errors.Is(err, schemas.CodeNotFound) && len(ids) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		ids, id = append(ids, id), Start(page.GetHistory()).GetContinuedExecutionRunId()
	}
	slices.Reverse(ids)
	return ids, nil
}

// Start returns the attributes of a history's first event, or nil if that is not a start.
func Start(recorded *historypb.History) *historypb.WorkflowExecutionStartedEventAttributes {
	if len(recorded.GetEvents()) == 0 {
		return nil
	}
	return recorded.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
}

func download(ctx context.Context, l *link.Link, conversation, id string) (*historypb.History, error) {
	recorded := &historypb.History{}
	for events := l.Client.GetWorkflowHistory(ctx, conversation, id, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return nil, readError(err)
		}
		recorded.Events = append(recorded.Events, event)
	}
	return recorded, decrypt(recorded, l.Keys)
}

func readError(err error) error {
	if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
		return schemas.ErrNotFound
	} else if err != nil {
		return fmt.Errorf("read history: %w", err)
	}
	return nil
}

// foreign is the encoding of an emptied payload that assent did not seal, or that was altered.
// No converter reads it, so a forged signal is dropped on replay, as the workflow dropped it.
const foreign = "assent/foreign"

func decrypt(recorded *historypb.History, ring keys.Ring) error {
	sealer, err := codec.New(ring)
	if err != nil {
		return err
	}
	return eachPayload(recorded, func(payload *commonpb.Payload) (*commonpb.Payload, error) {
		opened, err := sealer.Decode([]*commonpb.Payload{payload})
		switch {
		case errors.Is(err, keys.ErrUnknown):
			return nil, err
		case err != nil:
			return &commonpb.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(foreign)}}, nil
		}
		return opened[0], nil
	})
}

// eachPayload replaces every payload but the search attributes, which are never sealed.
func eachPayload(message proto.Message, replace func(*commonpb.Payload) (*commonpb.Payload, error)) error {
	return proxy.VisitPayloads(context.Background(), message, proxy.VisitPayloadsOptions{
		SkipSearchAttributes: true,
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*commonpb.Payload) (_ []*commonpb.Payload, err error) {
			for i := 0; i < len(payloads) && err == nil; i++ {
				payloads[i], err = replace(payloads[i])
			}
			return payloads, err
		},
	})
}
