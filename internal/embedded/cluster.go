package embedded

import (
	"net"

	servercluster "go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
)

// Both are recorded in the store: changing either needs a new storeFormat.
const (
	clusterName   = "embedded"
	historyShards = 1
)

// storage says where a cluster keeps its state.
type storage struct {
	history, visibility *config.SQL
	shards              int32
}

// cluster describes a one-node Temporal cluster.
type cluster struct {
	frontend, history, matching net.Listener
	storage                     storage
	settings                    dynamicconfig.Client
	logger                      *serverLogger
}

func (c *cluster) serverOptions() []temporal.ServerOption {
	return []temporal.ServerOption{
		temporal.WithConfig(c.config()),
		temporal.WithStaticHosts(c.hosts()),
		temporal.WithDynamicConfigClient(c.settings),
		temporal.WithLogger(c.logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
	}
}

// hosts stands in for gossip: there is no membership port, and no membership row to go stale in a crash.
func (c *cluster) hosts() map[primitives.ServiceName]static.Hosts {
	frontend := c.frontend.Addr().String()
	return map[primitives.ServiceName]static.Hosts{
		primitives.FrontendService: static.SingleLocalHost(frontend),
		primitives.HistoryService:  static.SingleLocalHost(c.history.Addr().String()),
		primitives.MatchingService: static.SingleLocalHost(c.matching.Addr().String()),
		// Temporal demands an entry for its system worker, which does not run here.
		primitives.WorkerService: {All: []string{frontend}},
	}
}

func (c *cluster) config() *config.Config {
	frontend := c.frontend.Addr().String()
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore:     historyFile.name,
			VisibilityStore:  visibilityFile.name,
			NumHistoryShards: c.storage.shards,
			DataStores: map[string]config.DataStore{
				historyFile.name:    {SQL: c.storage.history},
				visibilityFile.name: {SQL: c.storage.visibility},
			},
		},
		ClusterMetadata: &servercluster.Config{
			CurrentClusterName:       clusterName,
			MasterClusterName:        clusterName,
			FailoverVersionIncrement: 10,
			ClusterInformation: map[string]servercluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
		PublicClient: config.PublicClient{HostPort: frontend},
		Services: map[string]config.Service{
			string(primitives.FrontendService): serviceConfig(c.frontend),
			string(primitives.HistoryService):  serviceConfig(c.history),
			string(primitives.MatchingService): serviceConfig(c.matching),
		},
	}
}

func serviceConfig(listener net.Listener) config.Service {
	return config.Service{RPC: config.RPC{BindOnIP: loopback.String(), GRPCPort: int(addressOf(listener).Port())}}
}
