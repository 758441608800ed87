package embedded_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestListensOnlyOnLoopback(t *testing.T) {
	server := spawn(t, t.TempDir())
	server.opened()

	const loopback = "0100007F"
	got := listeningHosts(t, server.cmd.Process.Pid)
	if want := []string{loopback, loopback, loopback}; !slices.Equal(got, want) {
		t.Errorf("listens on %v, want frontend, history and matching on %s", got, loopback)
	}
}

// listeningHosts returns the local host, in the kernel's hex, of each TCP socket that pid listens on.
func listeningHosts(t *testing.T, pid int) (hosts []string) {
	t.Helper()
	const address, state, inode, listening = 1, 3, 9, "0A"
	owned := descriptorTargets(t, pid)
	tables, err := filepath.Glob(fmt.Sprintf("/proc/%d/net/tcp*", pid))
	must(t, err)
	for _, table := range tables {
		text, err := os.ReadFile(table)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			if row := strings.Fields(line); row[state] == listening && owned["socket:["+row[inode]+"]"] {
				host, _, _ := strings.Cut(row[address], ":")
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

func descriptorTargets(t *testing.T, pid int) map[string]bool {
	t.Helper()
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	must(t, err)
	targets := map[string]bool{}
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil {
			targets[target] = true
		}
	}
	return targets
}
