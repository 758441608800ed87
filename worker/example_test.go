package worker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/inmemory"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

var greeter = agent.Agent{Name: "greeter", Model: assenttest.Always(assenttest.Say("Hello."))}

// A worker's process serves until it is told to stop. TEMPORAL_ADDRESS names the cluster.
func ExampleRun() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := worker.Run(ctx, worker.Config{Keys: []string{os.Getenv("MY_ASSENT_KEY")}}, greeter); err != nil {
		log.Print(err)
	}
}

// testCluster stands in for a cluster's address and credentials.
var testCluster = inmemory.New(0).Connect().Options()

// A client and a worker can share one process and one connection.
func ExampleStart() {
	ctx := context.Background()
	client, err := starter.Connect(ctx, starter.Config{Keys: []string{starter.NewKey()}, Temporal: testCluster})
	if err != nil {
		panic(err)
	}
	defer client.Close()
	running, err := worker.Start(client, greeter)
	if err != nil {
		panic(err)
	}
	defer running.Stop()

	turn, err := client.Chat(agent.User{ID: "u-17"}, "first").Send(ctx, "Hi.")
	fmt.Println(turn.Text, err)
	// Output: Hello. <nil>
}
