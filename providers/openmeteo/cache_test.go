package openmeteo_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/providers/openmeteo"
)

// gate is a service in memory that answers nothing until it is opened.
type gate struct {
	open     chan struct{}
	requests atomic.Int32
}

func gated(t *testing.T, key string) (*openmeteo.Client, *gate) {
	g := &gate{open: make(chan struct{})}
	return newClient(t, openmeteo.Config{URL: "http://127.0.0.1", APIKey: key, Transport: transport(func(w http.ResponseWriter, r *http.Request) {
		g.requests.Add(1)
		select {
		case <-g.open:
			reply(200, forecast)(w, r)
		case <-r.Context().Done():
		}
	})}), g
}

func TestATownSharesOneRequestThatOutlivesItsFirstCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, service := gated(t, "k3y")
		impatient, cancel := context.WithCancel(t.Context())
		var first, town errgroup.Group
		first.Go(func() error { return ask(impatient, client, dubai) })
		synctest.Wait()
		for i := range 1000 {
			town.Go(func() error {
				return ask(t.Context(), client, openmeteo.Place{Latitude: 25.2 + float64(i)*1e-6, Longitude: 55.27})
			})
		}
		synctest.Wait()
		cancel()
		if err := first.Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("the first caller got %v", err)
		}
		synctest.Wait()
		close(service.open)
		if err := town.Wait(); err != nil || service.requests.Load() != 1 {
			t.Errorf("the town got %v from %d requests, want one", err, service.requests.Load())
		}
	})
}

func TestTheFreeTierRunsOneRequestAtATime(t *testing.T) {
	for key, want := range map[string]int32{"": 1, "k3y": 8} {
		synctest.Test(t, func(t *testing.T) {
			client, service := gated(t, key)
			var towns errgroup.Group
			for i := range 8 {
				towns.Go(func() error { return ask(t.Context(), client, openmeteo.Place{Latitude: float64(i)}) })
			}
			synctest.Wait()
			running := service.requests.Load()
			close(service.open)
			if err := towns.Wait(); err != nil || running != want || service.requests.Load() != 8 {
				t.Errorf("key %q: %d of %d ran at once (%v), want %d of 8", key, running, service.requests.Load(), err, want)
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := gated(t, "")
		began := time.Now()
		if err := ask(t.Context(), client, dubai); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != 5*time.Second {
			t.Errorf("got %v after %v of simulated time", err, time.Since(began))
		}
	})
}

func TestAnswersAndFailuresExpire(t *testing.T) {
	for status, keptFor := range map[int]time.Duration{200: 10 * time.Minute, 429: 30 * time.Second} {
		clock := now
		client, requests := serve(t, openmeteo.Config{Now: func() time.Time { return clock }}, reply(status, forecast))
		for _, step := range []struct {
			after time.Duration
			want  int32
		}{{0, 1}, {keptFor - time.Second, 1}, {keptFor, 2}} {
			clock = now.Add(step.after)
			if err := ask(t.Context(), client, dubai); (err == nil) != (status == 200) || requests.Load() != step.want {
				t.Errorf("HTTP %d, after %v: %d requests (%v), want %d", status, step.after, requests.Load(), err, step.want)
			}
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	client, service := gated(t, "")
	close(service.open)
	const places = 600
	for i := range places + 1 {
		if err := ask(t.Context(), client, openmeteo.Place{Latitude: float64(i%places) / 10}); err != nil {
			t.Fatal(err)
		}
	}
	if got := service.requests.Load(); got != places+1 {
		t.Errorf("%d requests, want the first place to have been dropped and asked for again", got)
	}
}
