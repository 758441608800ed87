package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/assent/assent/internal/pgtest"
)

func TestACommitSurvivesAKillAndAStop(t *testing.T) {
	server := pgtest.New(t, "fsync=off")
	url := server.NewDatabase(t)
	run := func(statement string) (rows int64, err error) {
		connection, err := pgx.Connect(t.Context(), url)
		if err != nil {
			return 0, err
		}
		defer connection.Close(t.Context())
		tag, err := connection.Exec(t.Context(), statement)
		return tag.RowsAffected(), err
	}
	if _, err := run("CREATE TABLE kept AS SELECT 1"); err != nil {
		t.Fatal(err)
	}
	for _, end := range []func(){server.Kill, server.Stop} {
		before := server.PID()
		end()
		if _, err := run("SELECT 1"); err == nil || server.PID() != 0 {
			t.Fatal("the server is still up")
		}
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		if rows, err := run("SELECT * FROM kept"); rows != 1 || server.PID() == before {
			t.Fatalf("after a restart: %d rows, pid %d, %v", rows, server.PID(), err)
		}
	}
}
