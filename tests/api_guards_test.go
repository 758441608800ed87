package tests

import (
	"context"
	"strings"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/providers/webhook"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

func TestAPIDeleteWaitsForAWriteAndKeepsToItsTenant(t *testing.T) {
	refund, entered, release := new(bank).refund(0), make(chan struct{}), make(chan struct{})
	refund.Execute = func(ctx context.Context, _ agent.Operation, _ refundArguments) (payment, error) {
		close(entered)
		select {
		case <-release:
		case <-ctx.Done():
		}
		return payment{}, context.DeadlineExceeded
	}
	r := newRig(t, refunder(refund))
	api, proposal, of := r.serve(), r.propose(), "?user="+r.user.ID
	r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID})
	<-entered
	api.expect(409, "DELETE /main", "")
	if r.state().Closed {
		t.Fatal("a refused deletion stopped the write under way")
	}
	close(release)
	r.waitFor(schemas.EventTurnEnded, 0)
	api.expect(409, "DELETE /main", "")
	equal(t, "status after a refused deletion", r.state().Status(), schemas.StatusNeedsOperator)

	operator, rival := api.in(auth.Operator), api.as(auth.Principal{Tenant: "rival", ID: "other", Role: auth.Operator})
	operator.expect(200, "POST /main/proposals/"+proposal.ID+"/resolve"+of+"&wait=true", `{"happened": false, "reason": "Not on the statement."}`)
	for _, line := range []string{"DELETE /main", "DELETE ", "POST /main/close", "POST /main/cancel"} {
		api.in(auth.Supervisor).expect(403, line+of, "")
	}
	r.wantListed(starter.Filter{}, "main")
	rival.expect(404, "DELETE /main"+of, "")
	equal(t, "deleted by another tenant, and then by an operator", []int{rival.expect(200, "DELETE "+of, "").Deleted, operator.expect(200, "DELETE "+of, "").Deleted}, []int{0, 1})
	api.expect(404, "GET /main", "")
}

func TestAPICountsEachCallerApart(t *testing.T) {
	api := newRig(t).serve(func(c *server.Config) { c.RequestsPerMinute, c.OpenRequests = 1, 1 })
	user, service := api.in(auth.User), api.in(auth.Service)
	namesake := api.as(auth.Principal{Tenant: "rival", ID: "the-user", Role: auth.User})
	var got []int
	for _, c := range []struct {
		caller caller
		owner  string
	}{{user, "a"}, {user, "b"}, {namesake, "a"}, {service, "a"}, {service, "b"}, {service, "b"}} {
		got = append(got, c.caller.do("GET /main?user="+c.owner, "").HTTP)
	}
	equal(t, "statuses", got, []int{404, 429, 404, 404, 404, 429})
}

func TestAPIFreesAPlaceAndRefusesALargeBodyUnread(t *testing.T) {
	api := newRig(t, support(assenttest.Always(echo))).serve(func(c *server.Config) { c.OpenRequests = 2 })
	for range 5 {
		api.expect(404, "GET /main", "")
	}
	api.expect(413, "POST /main/messages", hello+strings.Repeat(" ", 300<<10))
}

func TestWebhookNeedsALongSecretAndASafeAddress(t *testing.T) {
	for address, secret := range map[string]string{"https://hooks.example": "c2hvcnQ=", "http://hooks.example": testKey} {
		if _, err := webhook.New(address, secret); err == nil {
			t.Errorf("%s was accepted with the secret %s", address, secret)
		}
	}
}
