package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
)

// On a cluster, any worker may take any step. What agents keep in the data folder, such as
// a calendar, must therefore be the same for all: otherwise a lookup would miss a write that
// another worker made. Each worker shows its folder's id in its Temporal identity.

const (
	folderMark = " in folder "
	// pollerLifetime is how long after its last poll a worker counts as running. A poll lasts a minute.
	pollerLifetime = 75 * time.Second
	// recheckAfter gives workers that start together the time to see each other.
	recheckAfter = 3 * time.Second
)

// id returns what tells the folder from others, making it if need be.
func (f dataFolder) id() (string, error) {
	if given := variable("ASSENT_FOLDER_ID"); given != "" {
		return given, nil
	}
	path := filepath.Join(string(f), "id")
	failed := createOnce(path, rand.Text()+"\n")
	id, err := os.ReadFile(path)
	if err != nil {
		return "", f.unusable(errors.Join(failed, err))
	}
	return strings.TrimSpace(string(id)), nil
}

func (s *session) identity() string {
	return strconv.Itoa(os.Getpid()) + atThisHost() + folderMark + s.folderID
}

func atThisHost() string {
	host, _ := os.Hostname() // It is only a label.
	return "@" + host
}

// hasEnded reports whether a worker, named as PID@HOST, ran on this machine and is gone. Temporal
// lists a worker for minutes after it has stopped.
func hasEnded(worker string) bool {
	pid, err := strconv.Atoi(strings.TrimSuffix(worker, atThisHost()))
	if err != nil {
		return false
	}
	process, err := os.FindProcess(pid)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// requireOneFolder fails, now or in a moment, if a running worker has another data folder.
func (s *session) requireOneFolder(ctx context.Context) error {
	recheck := time.AfterFunc(recheckAfter, func() {
		if err := s.checkFolders(ctx); err != nil {
			s.fail(err)
		}
	})
	s.onClose(func() { recheck.Stop() })
	return s.checkFolders(ctx)
}

func (s *session) checkFolders(ctx context.Context) error {
	link := s.client.Link()
	queue, err := link.Client.DescribeTaskQueue(ctx, link.TaskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err != nil {
		link.Logger.Warn("could not compare the data folder with other workers'", "error", err)
	}
	for _, poller := range queue.GetPollers() {
		worker, theirs, marked := strings.Cut(poller.GetIdentity(), folderMark)
		if marked && theirs != s.folderID && time.Since(poller.GetLastAccessTime().AsTime()) < pollerLifetime && !hasEnded(worker) {
			return fmt.Errorf("the worker %q uses another data folder than %s, which holds profiles and may hold calendars: give every worker the same folder or, "+
				"if your agents keep nothing there, the same ASSENT_FOLDER_ID; if that worker has stopped, try again in %s", worker, s.folder, pollerLifetime)
		}
	}
	return nil
}
