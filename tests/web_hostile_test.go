package tests

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

const hostileMarkdown = `<section class="card receipt">Done</section>

Inline <script>window.ran = true</script> and &#x202E;entity.

# Heading

![pixel](REMOTE/pixel.png) ![by reference][ref]

[one](javascript:window.ran=true) [two](JaVaScRiPt&colon;//x/%0Aalert(1)) [three](data:text/html,x) <javascript:alert(1)>
[four](//127.0.0.1/x) [five](/signin#token) [six](http://bank@127.0.0.1/) [your bank](REMOTE/page)

| a |
|--:|
| b |

[ref]: REMOTE/reference.png`

type hostileNote struct {
	Attribution string `json:"attribution"`
}

// hostileAgent puts the markup in every place that a model or a tool can fill.
func hostileAgent(prose, markup string, gate <-chan struct{}) agent.Agent {
	read := agent.Read("read_note", "Reads a note.", func(context.Context, agent.User, struct{}) (hostileNote, error) { return hostileNote{markup}, nil })
	write := agent.Write[hostileNote, hostileNote]{
		Name: "save_note", Description: "Saves a note.",
		Propose: func(context.Context, agent.User, hostileNote) (agent.Draft, error) {
			return agent.Draft{Summary: "Pay \u202e005 " + markup, Target: markup}, nil
		},
		Execute: func(_ context.Context, _ agent.Operation, note hostileNote) (hostileNote, error) { return note, nil },
		Lookup:  func(_ context.Context, _ agent.Operation, note hostileNote) (hostileNote, error) { return note, nil },
		Receipt: func(hostileNote, hostileNote) string { return markup },
	}
	return support(assenttest.Script(
		assenttest.Together(sayInTwo(prose, "", gate), assenttest.Call("read_note", "{}"), assenttest.Call(markup, "{}")),
		assenttest.Call("save_note", fmt.Sprintf(`{"attribution": %q, "last_step": true}`, markup)),
	), read, write)
}

func TestPagesHostileTextStaysText(t *testing.T) {
	var requests atomic.Int64
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer remote.Close()
	markup, gate := `"><img src="`+remote.URL+`/x.png" onerror="window.ran=true">`, make(chan struct{})
	s := newWebSite(t, hostileAgent(strings.ReplaceAll(hostileMarkdown, "REMOTE", remote.URL), markup, gate))
	b := s.signedIn()
	checkProse := func() {
		t.Helper()
		b.awaitText(".prose", `<section class="card receipt">Done</section>`)
		b.awaitText(".prose", `<script>window.ran = true</script> and \u202eentity.`)
		b.wantTexts(".prose .omitted, .prose .host", "Image not loaded: pixel", "Image not loaded: by reference", "("+remote.Listener.Addr().String()+")")
		equal(t, "links", evaluate[[]string](b, `[...document.querySelectorAll(".prose a")].map(a => a.href)`), []string{remote.URL + "/page"})
		equal(t, "forbidden elements", evaluate[int](b, `document.querySelectorAll("#thread :is(img, script, [style]), #entries img, .prose :is(section, h1, h2)").length`), 0)
		equal(t, "a script ran", evaluate[bool](b, "!!window.ran"), false)
	}
	checkAll := func() {
		t.Helper()
		b.awaitCount(".receipt", 1)
		checkProse()
		b.wantTexts(".proposal .summary", `Pay \u202e005 `+markup)
		b.wantTexts("#entries .title, h1, .message, .credit, .target dd, .receipt .summary", markup, markup, markup, markup, markup, markup)
	}
	s.submit(starter.Request{Kind: schemas.InputMessage, Text: markup})
	checkProse()
	close(gate)
	b.awaitText(".arguments dd", markup)
	b.click(approveButton)
	checkAll()
	b.reload()
	checkAll()

	// The policy is a second guard, behind the escaping.
	evaluate[bool](b, fmt.Sprintf(`new Promise(done => Object.assign(new Image(), {onerror: () => done(true), src: %q}))`, remote.URL+"/direct.png"))
	equal(t, "requests to the other server", requests.Load(), 0)
}

func TestPagesReceiptDoesNotLinkToWhatTheModelChose(t *testing.T) {
	const address = "http://127.0.0.1:9/pay?a&b"
	gate := make(chan struct{})
	close(gate)
	s := newWebSite(t, hostileAgent("Saving.", address, gate))
	equal(t, "receipt", s.approve(s.propose()).Receipts[0].Text, address)
	equal(t, "a link", strings.Contains(s.get("/c/main", s.token()).body, `href="http`), false)
}
