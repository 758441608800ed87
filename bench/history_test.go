package bench

import (
	"fmt"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/assent/assent/internal/embedded"
)

// BenchmarkHistory repeats the flow in one conversation, and adds up what Temporal holds for it.
func BenchmarkHistory(b *testing.B) {
	const comparedFlows = 50
	planner, events := newPlanner(b, 0)
	address := startTemporal(b, nil, embedded.Options{})
	deployed, peer := startAssent(b, address, "", planner), startUsual(b, address, planner)
	ours, theirs := &tally{side: deployed.propose}, &tally{side: peer.propose}
	fmt.Printf("\n%s\n%6s %12s %12s %12s %12s\n", b.Name(), "flows", "assent kB", "transitions", "usual kB", "transitions")
	for _, flows := range []int{1, comparedFlows, 10 * comparedFlows} {
		ours.repeat(b, "ours", flows)
		bytes, transitions := stored(b, peer.client, deployed.chat("ours").WorkflowID())
		fmt.Printf("%6d %12d %12d", flows, bytes/1000, transitions)
		if flows <= comparedFlows {
			theirs.repeat(b, "theirs", flows)
			peerBytes, peerTransitions := stored(b, peer.client, "theirs")
			fmt.Printf(" %12d %12d (%.1fx the bytes)", peerBytes/1000, peerTransitions, float64(peerBytes)/float64(bytes))
		}
		fmt.Println()
	}
	events.mustHold(b, len(ours.flows)+len(theirs.flows))
}

func (t *tally) repeat(b *testing.B, conversation string, until int) {
	for len(t.flows) < until {
		if err := t.flow(b.Context(), conversation); err != nil {
			b.Fatal(err)
		}
	}
}

// stored covers every run of the workflow.
func stored(b *testing.B, temporal client.Client, id string) (bytes, transitions int64) {
	for run := ""; ; {
		info := must(temporal.DescribeWorkflowExecution(b.Context(), id, run)).GetWorkflowExecutionInfo()
		bytes, transitions = bytes+info.GetHistorySizeBytes(), transitions+info.GetStateTransitionCount()
		events := temporal.GetWorkflowHistory(b.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		events.HasNext()
		if run = must(events.Next()).GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(); run == "" {
			return bytes, transitions
		}
	}
}
