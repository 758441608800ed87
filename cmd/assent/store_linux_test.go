package main

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"
)

// limitFiles makes the process's writes past that offset fail, as they would on a full disk.
func (p *process) limitFiles(size uint64) {
	must(p.t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

func TestAFullDiskAcknowledgesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	serve, api := u.serve()
	first, second := api.propose("walk", request), api.propose("later", "A dry walk tomorrow after 6?")

	serve.limitFiles(0)
	api.do(http.StatusServiceUnavailable, http.MethodPost, "/v1/conversations/walk/proposals/"+first.ID+"/approve", "")
	u.hasCreated(0, demoCalendar)
	serve.limitFiles(unix.RLIM_INFINITY)
	api.approve("walk", first)

	serve.limitFiles(0)
	serve.terminate()
	serve.wait()
	_, api = u.serve()
	api.approve("later", second)
	u.hasCreated(2, demoCalendar)
}
