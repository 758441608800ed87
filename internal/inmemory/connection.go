package inmemory

import (
	"cmp"
	"context"
	"math"
	"path"

	"go.temporal.io/api/enums/v1"
	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/serviceerror"
	service "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Connection is one process's way to the server.
type Connection struct {
	server       *Server
	cut, stopped bool
}

// Connect returns a new connection.
func (s *Server) Connect() *Connection { return &Connection{server: s} }

// Options returns what a client needs to use the connection. Each call passes through the
// interceptors on its way. The address is never dialled.
func (c *Connection) Options(interceptors ...grpc.UnaryClientInterceptor) client.Options {
	return client.Options{HostPort: "127.0.0.1:0", ConnectionOptions: client.ConnectionOptions{
		DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(interceptors...), grpc.WithChainUnaryInterceptor(c.intercept)},
	}}
}

// Cut makes every further call fail, as if the process had died.
func (c *Connection) Cut() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.cut = true
	c.server.announce()
}

func (c *Connection) polls() bool { return !c.cut && !c.stopped }

func (c *Connection) intercept(ctx context.Context, method string, request, reply any, _ *grpc.ClientConn, _ grpc.UnaryInvoker, _ ...grpc.CallOption) error {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	response, err := c.serve(ctx, method, request)
	if err != nil {
		return serviceerror.ToStatus(err).Err()
	}
	if response != nil {
		proto.Merge(reply.(proto.Message), response)
	}
	return nil
}

// serve returns nil for an empty response.
func (c *Connection) serve(ctx context.Context, method string, request any) (proto.Message, error) {
	s := c.server
	switch request := request.(type) {
	case *service.PollWorkflowTaskQueueRequest:
		queue := cmp.Or(request.GetTaskQueue().GetNormalName(), request.GetTaskQueue().GetName())
		return poll(ctx, c, func() proto.Message { return c.takeWorkflowTask(queue) })
	case *service.PollActivityTaskQueueRequest:
		return poll(ctx, c, s.takeActivityTask)
	case *service.DescribeTaskQueueRequest:
		// A worker asks every few seconds whether it has peers. Unanswered, it asks once.
		return poll(ctx, c, func() proto.Message { return nil })
	}
	if c.cut {
		return nil, serviceerror.NewNotFound("the connection was cut")
	}
	if request, ok := request.(*service.GetWorkflowExecutionHistoryRequest); ok {
		return s.history(ctx, request)
	}
	defer s.announce()
	switch request := request.(type) {
	case *service.GetSystemInfoRequest:
		return &service.GetSystemInfoResponse{Capabilities: &service.GetSystemInfoResponse_Capabilities{SdkMetadata: true, EncodedFailureAttributes: true}}, nil
	case *service.DescribeNamespaceRequest:
		return &service.DescribeNamespaceResponse{
			NamespaceInfo: &namespacepb.NamespaceInfo{Name: request.GetNamespace(), State: enums.NAMESPACE_STATE_REGISTERED},
			Config:        &namespacepb.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(math.MaxInt64)},
		}, nil
	case *service.ShutdownWorkerRequest:
		c.stopped = true
		return nil, nil
	case *service.StartWorkflowExecutionRequest:
		return s.start(request)
	case *service.SignalWithStartWorkflowExecutionRequest:
		return s.signalWithStart(request)
	case *service.SignalWorkflowExecutionRequest:
		return nil, s.signal(request)
	case *service.DescribeWorkflowExecutionRequest:
		return s.describe(request.GetExecution())
	case *service.ListWorkflowExecutionsRequest:
		return s.list(request.GetQuery())
	case *service.TerminateWorkflowExecutionRequest:
		return nil, s.terminate(request)
	case *service.DeleteWorkflowExecutionRequest:
		return nil, s.delete(request.GetWorkflowExecution())
	case *service.ResetWorkflowExecutionRequest:
		return s.reset(request)
	case *service.RespondWorkflowTaskCompletedRequest:
		return c.completeWorkflowTask(request)
	case *service.RespondWorkflowTaskFailedRequest:
		return nil, s.failWorkflowTask(request)
	case *service.RecordActivityTaskHeartbeatRequest:
		return s.heartbeat(request.GetTaskToken())
	case *service.RespondActivityTaskCompletedRequest:
		return nil, s.endAttempt(request.GetTaskToken(), func(a *activity) { a.complete(request.GetResult()) })
	case *service.RespondActivityTaskFailedRequest:
		return nil, s.endAttempt(request.GetTaskToken(), func(a *activity) { a.fail(request.GetFailure()) })
	case *service.RespondActivityTaskCanceledRequest:
		return nil, s.endAttempt(request.GetTaskToken(), (*activity).cancelled)
	}
	return nil, serviceerror.NewUnimplementedf("the in-memory Temporal has no %s: test this against a real server", path.Base(method))
}

// poll waits for a task. It outlasts the call's deadline, so that a virtual day costs no polls.
func poll(ctx context.Context, c *Connection, take func() proto.Message) (proto.Message, error) {
	for c.polls() {
		if task := take(); task != nil {
			return task, nil
		}
		c.server.wait(nil)
	}
	for c.server.wait(ctx.Done()) {
		continue // An answer would only bring the next poll, until the worker has stopped.
	}
	return nil, nil
}
