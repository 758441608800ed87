package bench

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/schemas"
)

var (
	open   = flag.Int("open", 50_000, "how many conversations BenchmarkOpen leaves waiting")
	spoken = flag.Int("spoken", 2500, "how many of them, the last, get there by a whole turn; the rest start from a snapshot of one")
)

const (
	fewOpen = 100
	samples = 30
	// serveVariable names the folder that this program is to serve, in place of benchmarking.
	serveVariable = "BENCH_SERVE"
)

func TestMain(m *testing.M) {
	folder := os.Getenv(serveVariable)
	if folder == "" {
		m.Run()
		return
	}
	fmt.Println(must(embedded.Open(context.Background(), folder, embedded.Options{})).Address())
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends with the parent.
}

// serveApart runs Temporal in a process of its own, so that this one's memory is the worker's.
func serveApart(b *testing.B, folder string) (address string, kill func()) {
	server := exec.CommandContext(b.Context(), must(os.Executable()))
	server.Env, server.Stderr = append(os.Environ(), serveVariable+"="+folder), os.Stderr
	must(server.StdinPipe())
	output := bufio.NewReader(must(server.StdoutPipe()))
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	kill = func() { _, _ = server.Process.Kill(), server.Wait() }
	b.Cleanup(kill)
	return strings.TrimSpace(must(output.ReadString('\n'))), kill
}

// BenchmarkOpen leaves many conversations waiting for approval, and then approves some of them.
func BenchmarkOpen(b *testing.B) {
	const queue = "assent"
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil { // It resets the peak of memory.
		b.Fatal(err)
	}
	planner, events := newPlanner(b, 0)
	folder := b.TempDir()
	address, kill := serveApart(b, folder)
	d := startAssent(b, address, queue, planner)
	speak := func(ctx context.Context, conversation string) error {
		_, err := d.propose(ctx, conversation)
		return err
	}
	// Some are approved along the way, so that many more are opened.
	total := *open + samples
	inParallel(b, 0, fewOpen, speak)
	amongFew := d.approveSome(b, 0, fewOpen, samples)
	inParallel(b, fewOpen, total-*spoken, d.copier(b, queue))
	inParallel(b, total-*spoken, total, speak)
	amongMany := d.approveSome(b, fewOpen, total-*spoken, samples)
	peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]

	d.worker.Stop()
	kill()
	restarted := time.Now()
	address, _ = serveApart(b, folder)
	startAssent(b, address, queue, planner).approveSome(b, total-*spoken, total, 1)
	fmt.Printf("\n%s: %d open\n  worker's peak memory     %d MB\n  approval p50             %.0f ms, against %.0f ms with %d open (%.2fx)\n  restart to next receipt  %.1f s\n",
		b.Name(), *open, must(strconv.Atoi(string(peak)))/1024, amongMany, amongFew, fewOpen, amongMany/amongFew, time.Since(restarted).Seconds())
	events.mustHold(b, 2*samples+1)
}

func inParallel(b *testing.B, from, to int, begin func(ctx context.Context, conversation string) error) {
	group, ctx := errgroup.WithContext(b.Context())
	group.SetLimit(16)
	for i := from; i < to && ctx.Err() == nil; i++ {
		group.Go(func() error { return begin(ctx, strconv.Itoa(i)) })
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
}

// copier returns a function that opens a conversation as continue-as-new would, from the snapshot
// of one with a pending proposal. That takes a quarter of the time of a turn.
func (d deployment) copier(b *testing.B, queue string) func(context.Context, string) error {
	must(d.propose(b.Context(), "original"))
	run := must(d.Link().History.Run(b.Context(), d.chat("original").WorkflowID(), ""))
	original := run.At(run.State.Seq)
	original.Inbox = nil
	return func(ctx context.Context, conversation string) error {
		snapshot, proposal := original, *original.State.Pending
		proposal.ID = uuid.NewString()
		snapshot.State.Pending, snapshot.State.Conversation.Owner = &proposal, conversation
		options := client.StartWorkflowOptions{ID: d.chat(conversation).WorkflowID(), TaskQueue: queue, EnableEagerStart: true, WorkflowTaskTimeout: 5 * time.Second}
		_, err := d.Link().Client.ExecuteWorkflow(ctx, options, schemas.WorkflowConversation, snapshot)
		return err
	}
}

// approveSome returns the median time from approval to receipt, once the server has caught up.
func (d deployment) approveSome(b *testing.B, from, to, count int) (milliseconds float64) {
	if count > 1 {
		time.Sleep(10 * *settle)
	}
	var times []time.Duration
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(to - from)[:count] {
		chat := d.chat(strconv.Itoa(from + i))
		pending := must(chat.Get(b.Context())).Pending
		started := time.Now()
		if err := receipted(chat.Approve(b.Context(), pending)); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(started))
	}
	return medianMilliseconds(times)
}
