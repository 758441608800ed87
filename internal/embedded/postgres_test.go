package embedded_test

import (
	"net/netip"
	"testing"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/internal/pgtest"
)

func TestPostgresKeepsWorkAcrossARestartOnTheSamePort(t *testing.T) {
	url := pgtest.New(t, "fsync=off").NewDatabase(t)
	first, err := embedded.OpenPostgres(t.Context(), url, 0, embedded.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, first.Close()) })
	c := dial(t, first.Address())
	startGreeting(t, c, "kept", 0)
	must(t, first.Close())

	second, err := embedded.OpenPostgres(t.Context(), url, netip.MustParseAddrPort(first.Address()).Port(), embedded.Options{Stock: true})
	must(t, err)
	t.Cleanup(func() { must(t, second.Close()) })
	startWorker(t, c)
	finishGreeting(t, c, "kept")
	awaitListing(t, c, "ExecutionStatus = 'Completed'", "kept")
}
