package observe_test

import (
	"context"
	"log"
	"log/slog"
	"net/http"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/observe"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

func ExampleAttach() {
	client, err := starter.Connect(context.Background(), starter.Config{Keys: []string{os.Getenv("ASSENT_KEYS")}})
	if err != nil {
		log.Fatal(err)
	}
	err = observe.Attach(client, observe.Config{Traces: otel.GetTracerProvider(), Metrics: prometheus.DefaultRegisterer, Logger: slog.Default()})
	if err != nil {
		log.Fatal(err)
	}
	model, err := openai.New(openai.Config{
		Model: "gpt-4.1", APIKey: os.Getenv("OPENAI_API_KEY"), HTTPClient: &http.Client{Transport: observe.Transport(nil)},
	})
	if err != nil {
		log.Fatal(err)
	}
	running, err := worker.Start(client, agent.Agent{Name: "support", Prompt: "Help the customer.", Model: model})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(<-running.Failed())
}
