package tests

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/providers/webhook"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestTokenAndCostBudgets(t *testing.T) {
	// Each call is 1,000 tokens and costs 0.00145.
	costly := func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		response, err := callOrder(ctx, request, onText)
		response.Usage = schemas.Usage{Input: 900, Cached: 500, Output: 100}
		return response, err
	}
	for want, c := range map[string]struct {
		budget agent.Budget
		calls  []int
	}{
		"turn reached its limit of 2000 tokens":           {agent.Budget{TurnTokens: 2000}, []int{2, 4}},
		"turn reached its limit of 0.004 in cost":         {agent.Budget{TurnCost: 0.004}, []int{3, 6}},
		"conversation reached its limit of 2000 tokens":   {agent.Budget{ConversationTokens: 2000}, []int{2, 2}},
		"conversation reached its limit of 0.004 in cost": {agent.Budget{ConversationCost: 0.004}, []int{3, 3}},
	} {
		t.Run(want, func(t *testing.T) {
			model := assenttest.Always(costly)
			a := support(model, orderTool(shipped))
			a.Budget, a.Prices = c.budget, map[string]agent.Price{"scripted": {Input: 2, Cached: 0.1, Output: 6}}
			r := newRig(t, a)
			for _, calls := range c.calls {
				if _, err := r.Send(r.ctx, "Go."); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v", err)
				}
				equal(t, "model calls", len(model.Requests()), calls)
			}
			equal(t, "cost of a call", only(r.events(), schemas.EventAnswer)[0].Answer.Usage.Cost, 0.00145)
			equal(t, "answer once the limit is raised", r.redeploy(support(assenttest.Always(echo))).send("Hi").Text, "Hi")
		})
	}
}

func TestDeleteErasesEveryRun(t *testing.T) {
	a := support(assenttest.Always(echo))
	a.Listeners = []agent.Listener{{Name: "down", Notify: func(context.Context, schemas.Notification) error { return io.ErrClosedPipe }}}
	r := newRig(t, a)
	var runs []schemas.Event
	for len(runs) < 2 {
		r.send("secret")
		runs = only(r.events(), schemas.EventRunStarted)
	}
	elsewhere := connect(t, r.config, r.user)
	equal(t, "deleting", elsewhere.Delete(r.ctx), nil)
	for _, e := range runs {
		_, err := r.client.Link().History.Run(r.ctx, r.WorkflowID(), e.Run.ID)
		wantCode(t, err, schemas.CodeNotFound)
	}
	r.eventually("nothing of it is listed", func() bool {
		query := "WorkflowId STARTS_WITH '" + r.WorkflowID() + "'"
		return must(r.temporal().CountWorkflow(r.ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})).GetCount() == 0
	})
	wantCode(t, elsewhere.Delete(r.ctx), schemas.CodeNotFound)
	// This client still has the old conversation in mind.
	equal(t, "a fresh start under the key", r.send("Hi").Events[0].Seq, 2)
}

func TestDeleteAllSparesOthersAndUnknownWrites(t *testing.T) {
	var b bank
	r := newRig(t, refunder(assenttest.WithFaults(b.refund(0), assenttest.LoseRequest())))
	_, err := r.Approve(r.ctx, r.propose())
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	neighbour := r.client.Chat(agent.User{ID: r.user.ID + "2"}, "a")
	for _, chat := range []*starter.Chat{r.client.Chat(r.user, "a"), r.client.Chat(r.user, "b"), neighbour} {
		r.ok(chat.Send(r.ctx, "Refund me."))
	}
	deleted, err := r.client.DeleteAll(r.ctx, r.user)
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	equal(t, "deleted, and what is left", []any{deleted, r.state().Status(), must(neighbour.Get(r.ctx)).Status()}, []any{2, schemas.StatusNeedsOperator, schemas.StatusAwaitingApproval})
}

func TestWebhooksAreSignedAndSurviveAnOutageAndARestart(t *testing.T) {
	var up atomic.Bool
	secret := []byte("a secret of thirty-two bytes....")
	refused, received := make(chan string, 100), make(chan schemas.Notification, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, mac := must(io.ReadAll(r.Body)), hmac.New(sha256.New, secret)
		mac.Write([]byte(r.Header.Get("webhook-id") + "." + r.Header.Get("webhook-timestamp") + "." + string(body)))
		equal(t, "signature", r.Header.Get("webhook-signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		if !up.Load() {
			refused <- r.Header.Get("webhook-id")
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			return
		}
		var notification schemas.Notification
		equal(t, "decoding", json.Unmarshal(body, &notification), nil)
		received <- notification
	}))
	t.Cleanup(receiver.Close)

	var b bank
	a := refunder(assenttest.WithFaults(b.refund(0), assenttest.LoseRequest()))
	a.Listeners = []agent.Listener{must(webhook.New(receiver.URL+"/hook?sig=private", "whsec_"+base64.StdEncoding.EncodeToString(secret)))}
	r := newRig(t, a)
	proposal := r.propose()
	firstID := <-refused
	_, err := r.Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	r.worker.Stop()
	up.Store(true)
	r = r.redeploy(a)

	got := map[schemas.NotificationType]schemas.Notification{}
	r.eventually("all three have arrived", func() bool {
		for len(received) > 0 {
			notification := <-received
			got[notification.Type] = notification
		}
		return len(got) == 3
	})
	waiting := got[schemas.NotifyProposalWaiting]
	equal(t, "the waiting proposal", []any{waiting.ID, waiting.Proposal.ID, waiting.Conversation}, []any{firstID, proposal.ID, schemas.Identity{Owner: r.user.ID, Key: "main", Agent: "support"}})
	equal(t, "the rest", []any{got[schemas.NotifyWriteUnknown].Unknown.ProposalID, got[schemas.NotifyTurnFinished].End.Outcome}, []any{proposal.ID, schemas.TurnUnknown})
	if slices.ContainsFunc([]string{"private", "/hook"}, func(part string) bool { return strings.Contains(r.decryptedHistory(), part) }) {
		t.Error("the webhook's URL is in history")
	}
	replay(t, r.history(""))
}
