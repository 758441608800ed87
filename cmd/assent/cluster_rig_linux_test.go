package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/assent/assent/internal/pgtest"
	"github.com/assent/assent/starter"
)

// cluster is the topology of docker-compose.yml, with a second serve, as plain processes.
type cluster struct {
	// user has the cluster's settings, and the data folder that all its processes share.
	user
	key             string
	postgres        database
	temporal, nats  *service
	serves, workers [2]*service
}

// startCluster returns once every serve and worker is healthy.
func startCluster(u user) *cluster {
	c := &cluster{key: starter.NewKey(), postgres: database{u.t, pgtest.New(u.t)}}
	temporal, nats := freeAddress(u.t), freeAddress(u.t)
	c.temporal = u.supervise("temporal", temporal, temporal, c.postgres.NewDatabase(u.t))
	c.nats = u.supervise("nats", nats, nats)
	c.user = u.with("TEMPORAL_ADDRESS="+temporal, "ASSENT_NATS_URL=nats://"+nats, "ASSENT_KEYS="+c.key)
	for i := range c.serves {
		serve, worker := freeAddress(u.t), freeAddress(u.t)
		c.serves[i] = c.supervise(u.program, serve, "serve", "--no-worker", "--listen", serve)
		c.workers[i] = c.supervise(u.program, worker, "worker", "--listen", worker)
	}
	c.awaitHealth()
	return c
}

func (c *cluster) programs() []*service { return append(c.serves[:], c.workers[:]...) }

func (c *cluster) awaitHealth() {
	for _, s := range c.programs() {
		eventually(c.t, s.address+" is healthy", func() bool { return s.health() == http.StatusOK })
	}
}

var portsTried atomic.Int64

// freeAddress picks a port below the range that the kernel hands out, so that nothing takes it
// while its server is down.
func freeAddress(t testing.TB) (address string) {
	eventually(t, "a port is free", func() bool {
		address = fmt.Sprintf("127.0.0.1:%d", 20000+(int64(os.Getpid())*37+portsTried.Add(1))%12000)
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		return err == nil && listener.Close() == nil
	})
	return address
}

// service is a process that is started again whenever it exits, as an orchestrator would.
type service struct {
	t       testing.TB
	address string
	// log holds the output of all its runs.
	log *output
	// starting is held to keep the service down.
	starting sync.Mutex
	running  *os.Process
}

func (u user) supervise(program, address string, args ...string) *service {
	u.program = program
	s := &service{t: u.t, address: address, log: newOutput()}
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for ; u.t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
			cmd := u.command(args...).cmd
			cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.log, s.log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			s.starting.Lock()
			err := cmd.Start()
			if err == nil {
				s.running = cmd.Process
			}
			s.starting.Unlock()
			if err == nil {
				err = cmd.Wait()
			}
			_, _ = fmt.Fprintln(s.log, time.Now().Format(time.RFC3339), "ended:", err)
		}
	})
	u.t.Cleanup(func() {
		supervisor.Wait()
		if log, _ := s.log.read(); u.t.Failed() {
			u.t.Logf("%s %s ended with:\n%s", program, args[0], log[max(0, len(log)-3000):])
		}
	})
	return s
}

func (s *service) url() string { return "http://" + s.address }

// health returns the status of /healthz, or 0 if there is no answer.
func (s *service) health() int {
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.url()+"/healthz", nil) // The URL is well formed.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// victim is a part of the cluster that can be put out of action while something else goes on.
type victim interface {
	// killed sends it SIGKILL, and starts it again afterwards.
	killed(meanwhile func())
	// frozen sends it SIGSTOP, and SIGCONT afterwards.
	frozen(meanwhile func())
}

// Signalling fails only if the process has ended, which leaves it out of action too.

func (s *service) killed(meanwhile func()) {
	s.starting.Lock()
	defer s.starting.Unlock()
	_ = s.running.Kill()
	meanwhile()
}

func (s *service) frozen(meanwhile func()) {
	s.starting.Lock()
	defer s.starting.Unlock()
	_ = s.running.Signal(syscall.SIGSTOP)
	defer func() { _ = s.running.Signal(syscall.SIGCONT) }()
	meanwhile()
}

// database is PostgreSQL, with every one of its processes.
type database struct {
	t testing.TB
	*pgtest.Server
}

// stop freezes the postmaster first, so that it starts no more children and reaps none: their ids
// stay theirs. It comes last in the result.
func (d database) stop() (pids []int) {
	postmaster := d.PID()
	if postmaster == 0 {
		d.t.Errorf("PostgreSQL is down:\n%s", d.Log())
		return nil
	}
	signalAll(syscall.SIGSTOP, postmaster)
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", postmaster))
	if err != nil {
		d.t.Error(err)
	}
	for field := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	signalAll(syscall.SIGSTOP, pids...)
	return append(pids, postmaster)
}

func signalAll(signal syscall.Signal, pids ...int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal)
	}
}

func (d database) killed(meanwhile func()) {
	signalAll(syscall.SIGKILL, d.stop()...)
	d.Kill()
	meanwhile()
	if err := d.Start(); err != nil {
		d.t.Error(err)
	}
}

func (d database) frozen(meanwhile func()) {
	defer signalAll(syscall.SIGCONT, d.stop()...)
	meanwhile()
}
