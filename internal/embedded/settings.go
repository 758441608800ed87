package embedded

import (
	"maps"
	"time"

	dc "go.temporal.io/server/common/dynamicconfig"
)

const (
	// unlimited is a rate, per second, or a count of long polls that one node never reaches.
	unlimited = 100_000
	// queuePollRate replaces 20 reads a second, which rounds every hop of a workflow up to 50 ms.
	queuePollRate = 2000
	// timerPollRate is lower, since nobody waits on most timers and reading them in batches is cheaper.
	timerPollRate = 40
	// queueWorkers replaces 512 goroutines a queue, which would all wait for one connection.
	queueWorkers = 32
	// queueAckInterval is how soon finished tasks are deleted. Until then a restart repeats them,
	// and a workflow that has just closed cannot be deleted.
	queueAckInterval = time.Second
	// timerLookAhead is the shortest timer. The stock second allows for clock skew between nodes.
	timerLookAhead = 10 * time.Millisecond
)

func dynamicSettings(options Options) dc.StaticClient {
	settings := requiredSettings()
	if !options.Stock {
		maps.Copy(settings, latencySettings())
		maps.Copy(settings, capacitySettings())
	}
	return settings
}

// requiredSettings have no bearing on speed, and hold with Options.Stock too.
func requiredSettings() dc.StaticClient {
	return dc.StaticClient{
		// The version check reports usage to Temporal's makers over the internet.
		dc.EnableServerVersionCheck.Key(): false,
		// With no system worker, the history service has to close child workflows itself.
		dc.EnableParentClosePolicyWorker.Key(): false,
	}
}

func latencySettings() dc.StaticClient {
	return dc.StaticClient{
		dc.EnableActivityEagerExecution.Key():        true,
		dc.EnableEagerWorkflowStart.Key():            true,
		dc.MatchingNumTaskqueueReadPartitions.Key():  1,
		dc.MatchingNumTaskqueueWritePartitions.Key(): 1,

		dc.TransferProcessorMaxPollRPS.Key():   queuePollRate,
		dc.TimerProcessorMaxPollRPS.Key():      timerPollRate,
		dc.VisibilityProcessorMaxPollRPS.Key(): queuePollRate,
		dc.TimerProcessorMaxTimeShift.Key():    timerLookAhead,

		dc.TransferProcessorUpdateAckInterval.Key():   queueAckInterval,
		dc.TimerProcessorUpdateAckInterval.Key():      queueAckInterval,
		dc.VisibilityProcessorUpdateAckInterval.Key(): queueAckInterval,

		// This would walk every event in search of payloads kept elsewhere, and there are none.
		dc.ExternalPayloadsEnabled.Key(): false,

		// A search attribute can be used as soon as it has been added.
		dc.ForceSearchAttributesCacheRefreshOnRead.Key(): true,
	}
}

func capacitySettings() dc.StaticClient {
	return dc.StaticClient{
		dc.FrontendRPS.Key():                                         unlimited,
		dc.FrontendMaxNamespaceRPSPerInstance.Key():                  unlimited,
		dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key():        unlimited,
		dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): unlimited,
		dc.HistoryRPS.Key():                                          unlimited,
		dc.MatchingRPS.Key():                                         unlimited,

		dc.FrontendPersistenceMaxQPS.Key():        unlimited,
		dc.HistoryPersistenceMaxQPS.Key():         unlimited,
		dc.MatchingPersistenceMaxQPS.Key():        unlimited,
		dc.VisibilityPersistenceMaxReadQPS.Key():  unlimited,
		dc.VisibilityPersistenceMaxWriteQPS.Key(): unlimited,

		dc.TransferProcessorSchedulerWorkerCount.Key():   queueWorkers,
		dc.TimerProcessorSchedulerWorkerCount.Key():      queueWorkers,
		dc.VisibilityProcessorSchedulerWorkerCount.Key(): queueWorkers,
	}
}
