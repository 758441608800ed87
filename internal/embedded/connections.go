package embedded

import (
	"sync"

	"go.temporal.io/server/common"
	"google.golang.org/grpc"
)

// connections collects what Temporal's services dial to each other. They leave it open when they
// stop, and each open connection keeps goroutines running for the life of the process.
type connections struct {
	dialled sync.Map // set of *grpc.ClientConn
}

// watch returns a factory whose connections are collected.
func (c *connections) watch(factory common.RPCFactory) common.RPCFactory {
	return watchedFactory{RPCFactory: factory, connections: c}
}

func (c *connections) add(conn *grpc.ClientConn) *grpc.ClientConn {
	c.dialled.Store(conn, nil)
	return conn
}

func (c *connections) closeAll() {
	for key := range c.dialled.Range {
		if conn, ok := key.(*grpc.ClientConn); ok {
			_ = conn.Close() // fails only if it is closed already
		}
	}
}

type watchedFactory struct {
	common.RPCFactory
	connections *connections
}

// CreateRemoteFrontendGRPCConnection implements [common.RPCFactory].
func (f watchedFactory) CreateRemoteFrontendGRPCConnection(address string) *grpc.ClientConn {
	return f.connections.add(f.RPCFactory.CreateRemoteFrontendGRPCConnection(address))
}

// CreateLocalFrontendGRPCConnection implements [common.RPCFactory].
func (f watchedFactory) CreateLocalFrontendGRPCConnection() *grpc.ClientConn {
	return f.connections.add(f.RPCFactory.CreateLocalFrontendGRPCConnection())
}

// CreateHistoryGRPCConnection implements [common.RPCFactory].
func (f watchedFactory) CreateHistoryGRPCConnection(address string) *grpc.ClientConn {
	return f.connections.add(f.RPCFactory.CreateHistoryGRPCConnection(address))
}

// CreateMatchingGRPCConnection implements [common.RPCFactory].
func (f watchedFactory) CreateMatchingGRPCConnection(address string) *grpc.ClientConn {
	return f.connections.add(f.RPCFactory.CreateMatchingGRPCConnection(address))
}
