package main

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/assent/assent/internal/embedded"
)

// These are what the test binary does under the names "temporal" and "nats". Both run until killed.

func runTemporal(address, postgresURL string) error {
	server, err := embedded.OpenPostgres(context.Background(), postgresURL, netip.MustParseAddrPort(address).Port(), embedded.Options{Logger: slog.Default()})
	if err != nil {
		return err
	}
	return <-server.Failed()
}

func runNATS(address string) error {
	at := netip.MustParseAddrPort(address)
	server, err := natsserver.NewServer(&natsserver.Options{Host: at.Addr().String(), Port: int(at.Port()), NoSigs: true})
	if err != nil {
		return err
	}
	server.ConfigureLogger()
	server.Start()
	server.WaitForShutdown()
	return errors.New("NATS has stopped")
}
