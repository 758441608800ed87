package simulation

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const latency = 3 * time.Millisecond

var (
	errInjected = errors.New("injected fault")
	// errLost has a code that the SDK does not retry, since its retries draw unseeded pauses.
	errLost = status.Error(codes.FailedPrecondition, errInjected.Error())
)

type task interface{ GetTaskToken() []byte }

// workerNetwork delays and loses tasks and their results.
func (w *world) workerNetwork(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	call := func() error { return invoke(ctx, method, request, reply, conn, options...) }
	switch name := path.Base(method); {
	case strings.HasPrefix(name, "Poll"):
		return w.deliver(call, reply, name == "PollActivityTaskQueue")
	case strings.HasPrefix(name, "Respond"):
		return w.carry(call, name+string(request.(task).GetTaskToken()))
	case name == "DescribeWorkflowExecution":
		// The pause switches are unreadable for seconds at a time.
		if w.faulty(w.rollAt(name, time.Now().Truncate(2*time.Second)), 2*w.setup.Network) {
			return errLost
		}
		return w.carry(call, name)
	}
	return call()
}

// userNetwork loses requests and their acknowledgements.
func (w *world) userNetwork(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	call := func() error { return invoke(ctx, method, request, reply, conn, options...) }
	if name := path.Base(method); strings.HasPrefix(name, "Signal") {
		return w.carry(call, name)
	}
	time.Sleep(w.dice.upTo(latency))
	return call()
}

func (w *world) carry(call func() error, label string) error {
	d := w.roll(label)
	time.Sleep(d.upTo(latency))
	if !w.faulty(d, w.setup.Network) {
		return call()
	}
	if d.chance(0.5) {
		_ = call() // The reply is what gets lost.
	}
	return errLost
}

// deliver polls until a task gets through. A late one may have been given up on already.
func (w *world) deliver(poll func() error, reply any, mayBeLate bool) error {
	for {
		if err := poll(); err != nil || len(reply.(task).GetTaskToken()) == 0 {
			return err
		}
		d := w.roll("deliver" + string(reply.(task).GetTaskToken()))
		switch {
		case !w.faulty(d, w.setup.Network):
			time.Sleep(d.upTo(latency))
			return nil
		case mayBeLate && d.chance(0.6):
			time.Sleep(d.upTo(pick(d, 10*time.Second, 40*time.Second)))
			return nil
		}
		proto.Reset(reply.(proto.Message))
	}
}
