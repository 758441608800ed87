// Package pgtest runs Debian's PostgreSQL for a test, on a free port of 127.0.0.1.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// User is the server's superuser.
const User = "assent"

const (
	programs = "/usr/lib/postgresql/*/bin/postgres"
	// patience bounds a start. It measures nothing.
	patience = 2 * time.Minute
)

// Server is a PostgreSQL with a data folder of its own. Start, Stop and Kill must not overlap.
type Server struct {
	// Port and Password stay the same across restarts.
	Port     int
	Password string

	bin, dir string
	settings []string
	account  *syscall.SysProcAttr
	// postmaster is nil while the server is down. exited is closed once it has been reaped.
	postmaster *os.Process
	exited     chan struct{}
}

// New starts a server, which is removed when the test ends. Each setting is "name=value", as in
// postgresql.conf. Without PostgreSQL it skips the test or, if CI is set, fails it.
func New(t testing.TB, settings ...string) *Server {
	t.Helper()
	found, _ := filepath.Glob(programs) // The pattern is well formed.
	if len(found) == 0 && os.Getenv("CI") != "" {
		t.Fatal("CI must install postgresql")
	} else if len(found) == 0 {
		t.Skip("PostgreSQL is not installed; on Debian, run `apt-get install postgresql`")
	}
	// t.TempDir is inside a folder that the postgres user may not enter.
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Password: rand.Text(), bin: filepath.Dir(found[len(found)-1]), dir: dir, settings: settings}
	t.Cleanup(func() {
		s.end(syscall.SIGQUIT)
		_ = os.RemoveAll(dir)
	})
	if err := s.create(); err != nil {
		t.Fatal(err)
	}
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *Server) create() (err error) {
	passwordFile := filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(s.Password), 0o600); err != nil {
		return err
	}
	if s.account, err = handOver(s.dir, passwordFile); err != nil {
		return err
	}
	initdb := s.command("initdb", "--username", User, "--pwfile", passwordFile, "--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Port = listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

func (s *Server) command(program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), filepath.Join(s.bin, program), append([]string{"-D", filepath.Join(s.dir, "data")}, arguments...)...)
	command.Dir, command.SysProcAttr = s.dir, s.account
	return command
}

// Start starts a server that is down, and returns once it takes connections.
func (s *Server) Start() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for tick := time.Tick(50 * time.Millisecond); ; <-tick {
		// A new postmaster exits while the backends of a killed one are still about.
		if !s.running() {
			if err := s.launch(); err != nil {
				return err
			}
		}
		err := s.exec(ctx, "SELECT 1")
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, s.Log())
		}
	}
}

func (s *Server) running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.postmaster != nil
	}
}

func (s *Server) launch() error {
	arguments := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", ""}
	for _, setting := range s.settings {
		arguments = append(arguments, "-c", setting)
	}
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	postmaster := s.command("postgres", arguments...)
	postmaster.Stderr = log
	if err := postmaster.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.postmaster, s.exited = postmaster.Process, exited
	go func() {
		defer close(exited)
		_ = postmaster.Wait() // The log says why it ended.
	}()
	return nil
}

// Stop shuts the server down cleanly, cutting off its clients. The data is kept.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Kill sends the postmaster SIGKILL, so that the next Start is a crash recovery.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

func (s *Server) end(signal os.Signal) {
	if s.running() {
		_ = s.postmaster.Signal(signal) // It fails only if the process has just ended.
		<-s.exited
	}
}

// PID is the postmaster's process id, or zero while the server is down.
func (s *Server) PID() int {
	if !s.running() {
		return 0
	}
	return s.postmaster.Pid
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // There is none before the first start.
	return string(log)
}

// URL is the address of a database, with the password. The database "postgres" always exists.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable", User, s.Password, s.Port, database)
}

// NewDatabase creates an empty database and returns its URL.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	if err := s.exec(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return s.URL(name)
}

func (s *Server) exec(ctx context.Context, statement string) error {
	connection, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	defer connection.Close(ctx)
	_, err = connection.Exec(ctx, statement)
	return err
}
