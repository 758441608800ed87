package embedded

import (
	"errors"
	"net"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/matching"
	"go.temporal.io/server/temporal"
	"go.uber.org/fx"
	"google.golang.org/grpc"
)

// services is Temporal's frontend, history and matching services.
//
// They are assembled here because temporal.NewServer binds ports by number, which races with other
// programs and is fatal when it loses, and because it waits out long polls when it stops.
type services struct {
	server   *temporal.ServerFx
	frontend *grpc.Server
	internal connections
}

// startServices works on a goroutine of its own, because a fatal fault ends the goroutine it occurs on.
func startServices(c *cluster) (*services, error) {
	s := new(services)
	result := make(chan error, 1)
	go func() {
		err := errors.New("the server gave up while starting")
		defer func() { result <- errors.Join(err, c.logger.fault()) }()
		err = s.start(c)
	}()
	return s, <-result
}

func (s *services) start(c *cluster) (err error) {
	module := fx.Options(
		temporal.TopLevelModule,
		s.provide(primitives.MatchingService, c.matching, matching.Module, fx.Decorate(withWarmStacks)),
		s.provide(primitives.HistoryService, c.history, history.QueueModule, history.Module, replication.Module, fx.Decorate(withWarmStacks)),
		s.provide(primitives.FrontendService, c.frontend, frontend.Module,
			fx.Supply([]grpc.UnaryServerInterceptor{}), fx.Populate(&s.frontend),
			fx.Decorate(func(stock frontend.GrpcServerOptions) frontend.GrpcServerOptions {
				stock.Options = withWarmStacks(stock.Options)
				return stock
			})),
		// The OTEL_* variables and the global OpenTelemetry error handler belong to the application.
		fx.Decorate(func() []sdktrace.SpanExporter { return nil }),
	)
	noStockServices := temporal.ForServices(nil)
	if s.server, err = temporal.NewServerFx(module, append(c.serverOptions(), noStockServices)...); err != nil {
		return err
	}
	return s.server.Start()
}

// withWarmStacks reuses goroutines between calls. Each new one would grow its stack through some
// twenty interceptors.
func withWarmStacks(options []grpc.ServerOption) []grpc.ServerOption {
	const goroutines = 64
	return append(options, grpc.NumStreamWorkers(goroutines))
}

// stop drops the clients first, which ends their long polls in every service.
func (s *services) stop() error {
	defer s.internal.closeAll()
	s.frontend.Stop()
	return s.server.Stop()
}

// provide adds a service that serves on a socket which is already bound.
func (s *services) provide(name primitives.ServiceName, listener net.Listener, modules ...fx.Option) fx.Option {
	return fx.Provide(func(shared temporal.ServiceProviderParamsCommon) (temporal.ServicesGroupOut, error) {
		app := fx.New(
			shared.GetCommonServiceOptions(name),
			fx.Decorate(func() net.Listener { return listener }),
			fx.Decorate(s.internal.watch),
			fx.Options(modules...),
		)
		return temporal.NewService(app, name, shared.Logger), app.Err()
	})
}
