package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
)

const (
	visitorPath = "/v1/conversations/errand"
	// postTimeout is how long a visitor waits before sending a request again.
	postTimeout = 6 * time.Second
	resendPause = 300 * time.Millisecond
	// maxDecisions bounds a conversation whose write keeps being proposed afresh.
	maxDecisions = 3
)

// visitor is a user with one errand. Like a good client, they send a request again, under the same
// id and to either serve, until it is acknowledged, and never after. They hear of the outcome by SSE.
type visitor struct {
	record
	name, token, supervisorToken string
	errand                       server.NewMessage
	serves                       []string
	random                       *rand.Rand
	run                          *chaos
	sawText, deciding, finished  atomic.Bool
}

func (c *chaos) newVisitors(n int) (visitors []*visitor) {
	tokens, err := auth.NewTokens([]string{c.key})
	must(c.t, err)
	issue := func(name string, role auth.Role) string {
		token, err := tokens.Issue(auth.Principal{Tenant: chaosTenant, ID: name, Role: role, ExpiresAt: time.Now().Add(24 * time.Hour)})
		must(c.t, err)
		return token
	}
	for i := range n {
		name := fmt.Sprint("visitor-", i)
		visitors = append(visitors, &visitor{
			name: name, token: issue(name, auth.User), supervisorToken: issue("supervisor-of-"+name, auth.Supervisor),
			errand: errands[i%len(errands)], run: c,
			serves: []string{c.serves[0].url(), c.serves[1].url()}, random: rand.New(rand.NewPCG(*chaosSeed, uint64(i+1))),
		})
	}
	return visitors
}

func (v *visitor) talk(ctx context.Context) {
	defer v.finished.Store(true)
	v.ask(ctx, v.message(v.errand))
	for i := 0; i < maxDecisions && v.state.Pending != nil && ctx.Err() == nil; i++ {
		v.decide(ctx, *v.state.Pending)
	}
	v.gaveUp = ctx.Err() != nil
}

func (v *visitor) decide(ctx context.Context, proposal schemas.Proposal) {
	decision := func(verb, token string) *sent {
		return v.newRequest(token, "/proposals/"+proposal.ID+"/"+verb+"?user="+v.name, "")
	}
	v.awaitCue()
	switch choice := v.random.IntN(10); {
	case choice == 0:
		v.ask(ctx, decision("reject", v.token))
		return
	case choice == 1:
		v.ask(ctx, v.message(server.NewMessage{Text: "Never mind.", ReplyTo: proposal.ID}))
		return
	case choice < 4:
		v.ask(ctx, v.message(server.NewMessage{Text: "Yes.", ReplyTo: proposal.ID}))
	case choice < 6: // A double click.
		v.ask(ctx, decision("approve", v.token), decision("approve", v.token))
	default:
		v.ask(ctx, decision("approve", v.token))
	}
	if proposal.SecondApprover != "" {
		v.awaitCue()
		if v.random.IntN(5) == 0 {
			v.ask(ctx, decision("reject", v.supervisorToken))
			return
		}
		v.ask(ctx, decision("approve", v.supervisorToken))
	}
	v.approved = append(v.approved, proposal)
}

func (v *visitor) awaitCue() {
	v.deciding.Store(true)
	if cue := v.run.cue.Load(); cue != nil {
		<-*cue
	}
}

func (v *visitor) message(message server.NewMessage) *sent {
	body, _ := json.Marshal(message) // It is all text.
	return v.newRequest(v.token, "/messages", string(body))
}

func (v *visitor) newRequest(token, path, body string) *sent {
	r := &sent{id: fmt.Sprint("request-", len(v.requests)), token: token, path: path, body: body, sentAt: time.Now()}
	v.requests = append(v.requests, r)
	return r
}

// ask makes the requests at once, and waits until the conversation has answered them and paused.
func (v *visitor) ask(ctx context.Context, requests ...*sent) {
	var posting sync.WaitGroup
	for _, r := range requests {
		turn := v.random.IntN(len(v.serves))
		posting.Go(func() {
			for ; !r.post(ctx, v.serves[turn%len(v.serves)]) && ctx.Err() == nil; turn++ {
				time.Sleep(resendPause)
			}
		})
	}
	posting.Wait()
	for turn := v.random.IntN(len(v.serves)); !v.listen(ctx, v.serves[turn%len(v.serves)]) && ctx.Err() == nil; turn++ {
		time.Sleep(resendPause)
	}
	for _, r := range requests {
		r.settledAt = time.Now()
	}
}

func call(ctx context.Context, method, url, token, body string, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return http.DefaultClient.Do(request)
}

// post reports whether it got an answer that a client takes as final.
func (r *sent) post(ctx context.Context, serve string) bool {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	r.tries++
	response, err := call(ctx, http.MethodPost, serve+visitorPath+r.path, r.token, r.body, "Idempotency-Key", r.id)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body) // It is only for the report.
	r.status, r.answer = response.StatusCode, string(answer)
	return r.status < http.StatusInternalServerError
}

// listen reads events until the conversation is at rest, or else the stream breaks. It has no
// timeout, so a stream that falls silent leaves the conversation stuck.
func (v *visitor) listen(ctx context.Context, serve string) (atRest bool) {
	response, err := call(ctx, http.MethodGet, serve+visitorPath+"/events", v.token, "", "Last-Event-ID", fmt.Sprint(v.state.Seq))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	lines, name := bufio.NewScanner(response.Body), ""
	lines.Buffer(nil, 1<<20)
	for !v.atRest() && lines.Scan() {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "event":
			if name = value; name == "text" {
				v.sawText.Store(true)
			}
		case "data":
			var e schemas.Event
			if json.Unmarshal([]byte(value), &e) == nil && string(e.Type) == name {
				v.streamed = append(v.streamed, e)
				v.state.Apply(e)
			}
		}
	}
	return v.atRest()
}

func (v *visitor) readHistory(t testing.TB) {
	api := caller{t, v.serves[0], v.token}
	var transcript server.Transcript
	if status, answer := api.try(http.MethodGet, visitorPath+"/transcript?limit=500", ""); status == http.StatusOK {
		must(t, json.Unmarshal([]byte(answer), &transcript))
	}
	v.stored = transcript.Events
}
