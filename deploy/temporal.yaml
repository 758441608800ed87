# Temporal's dynamic settings, for the shortest steps on one node.

# The stock 20 reads a second round every step of a turn up to 50 ms.
history.transferProcessorMaxPollRPS: [{value: 2000}]
history.timerProcessorMaxPollRPS: [{value: 40}]
history.visibilityProcessorMaxPollRPS: [{value: 2000}]
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]

# While NATS is away, each watched conversation holds a long poll.
frontend.namespaceCount: [{value: 100000}]

# A search attribute can be used as soon as it has been added.
system.forceSearchAttributesCacheRefreshOnRead: [{value: true}]

# The version check reports usage to Temporal's makers.
frontend.enableServerVersionCheck: [{value: false}]
