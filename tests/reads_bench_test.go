package tests

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/server"
	"github.com/assent/assent/starter"
)

func unlimited(c *server.Config) { c.RequestsPerMinute = 1e9 }

// BenchmarkReadAConversation times each way of reading one, at a usual length and ten times that.
func BenchmarkReadAConversation(b *testing.B) {
	r := newRig(b, support(forgetful(echo)))
	r.ctx = b.Context()
	api, sent := r.serve(unlimited), 0
	for _, turns := range []int{200, 2000} {
		for ; sent < turns; sent++ {
			r.send(fmt.Sprint("Message ", sent))
		}
		last := r.state().Seq
		timeEach(b, fmt.Sprint("turns=", turns), []timed{
			{"status", func() { api.expect(http.StatusOK, "GET /main", "") }},
			{"transcript-page", func() { api.expect(http.StatusOK, "GET /main/transcript", "") }},
			{"all-events", func() { r.events() }},
			{"oldest-request", func() {
				_, _, err := r.Step(r.ctx, 4)
				equal(b, "step", err, nil)
			}},
			{"export", func() { equal(b, "export", r.Export(r.ctx, io.Discard), nil) }},
			{"sse-catch-up", func() {
				stream := api.stream("main", 0)
				defer stream.Close()
				for event := stream.next(); event.id != last; {
					event = stream.next()
				}
			}},
		})
	}
}

// BenchmarkListConversations times lists, at a usual count and ten times that.
func BenchmarkListConversations(b *testing.B) {
	r := newRig(b, clerk())
	r.ctx = b.Context()
	api, begun := r.serve(unlimited), 0
	for _, conversations := range []int{100, 1000} {
		var group errgroup.Group
		for group.SetLimit(16); begun < conversations; begun++ {
			key := fmt.Sprint(begun)
			group.Go(func() error {
				_, err := r.client.Chat(r.user, key).Send(r.ctx, "order ORD-"+key)
				return err
			})
		}
		equal(b, "starting", group.Wait(), nil)
		r.eventually("all are listed", func() bool { return len(r.listed(starter.Filter{})) == conversations })
		timeEach(b, fmt.Sprint("conversations=", conversations), []timed{
			{"first-page", func() { api.expect(http.StatusOK, "GET ", "") }},
			{"by-tag", func() { equal(b, "found", r.listed(starter.Filter{Tag: "order=ORD-7"}), []string{"7"}) }},
			{"all", func() { r.listed(starter.Filter{}) }},
		})
	}
}

type timed struct {
	name string
	run  func()
}

func timeEach(b *testing.B, size string, all []timed) {
	for _, one := range all {
		b.Run(size+"/"+one.name, func(b *testing.B) {
			for b.Loop() {
				one.run()
			}
		})
	}
}
