package observe

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/schemas"
)

// countTimeout is well within Prometheus's default of 10 s for a scrape.
const countTimeout = 4 * time.Second

var (
	waitingDesc = prometheus.NewDesc("assent_conversations_waiting",
		"Open conversations of the task queue with an unknown write (operator) or an escalated proposal (second_approver). Every process reports the same.", []string{"for"}, nil)
	indexUpDesc = prometheus.NewDesc("assent_index_up", "1 if Temporal's index could be counted. If not, assent_conversations_waiting is absent.", nil, nil)
)

// backlog counts the conversations that wait for staff. It asks Temporal at each scrape, so
// no restart can lose one.
type backlog struct{ link *link.Link }

func (backlog) Describe(out chan<- *prometheus.Desc) {
	out <- waitingDesc
	out <- indexUpDesc
}

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), countTimeout)
	defer cancel()
	up := 1.0
	for who, mark := range map[string]string{"operator": schemas.IndexUnknown, "second_approver": schemas.IndexEscalated} {
		counted, err := b.link.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: fmt.Sprintf(
			"WorkflowType = %q AND TaskQueue = %q AND ExecutionStatus = 'Running' AND %s = %q", schemas.WorkflowConversation, b.link.TaskQueue, schemas.IndexAttribute, mark)})
		if err != nil {
			b.link.Logger.Warn("could not count the conversations that wait for staff", "error", err)
			up = 0
			break
		}
		out <- prometheus.MustNewConstMetric(waitingDesc, prometheus.GaugeValue, float64(counted.GetCount()), who)
	}
	out <- prometheus.MustNewConstMetric(indexUpDesc, prometheus.GaugeValue, up)
}
