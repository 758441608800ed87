package tests

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// listed returns the keys of the user's conversations that match.
func (r *rig) listed(filter starter.Filter) []string {
	filter.Owner = r.user.ID
	keys := []string{}
	for found, err := range r.client.List(r.ctx, filter) {
		keys = append(keys, must(found, err).Conversation.Key)
	}
	slices.Sort(keys)
	return keys
}

func (r *rig) wantListed(filter starter.Filter, keys ...string) {
	r.t.Helper()
	r.eventually(fmt.Sprintf("%+v lists %v", filter, keys), func() bool { return slices.Equal(r.listed(filter), keys) })
}

// clerk looks up the order that each message names.
func clerk() agent.Agent {
	type order struct {
		ID string `json:"id"`
	}
	find := agent.Read("find", "Finds an order.", func(ctx context.Context, _ agent.User, o order) (order, error) {
		agent.Tag(ctx, "order", o.ID)
		return o, nil
	})
	return agent.Agent{Name: "clerk", Tools: []agent.Tool{find}, Model: assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		last := request.Messages[len(request.Messages)-1]
		if _, id, named := strings.Cut(last.Text, "order "); named && last.Role == schemas.RoleUser {
			return assenttest.Call("find", fmt.Sprintf(`{"id": %q}`, id))(ctx, request, onText)
		}
		return assenttest.Say("Found.")(ctx, request, onText)
	})}
}

func TestListFilters(t *testing.T) {
	refund := (&bank{}).refund(0)
	r := newRig(t, refunder(assenttest.WithFaults(refund, assenttest.LoseRequest())), clerk())
	_, err := r.Approve(r.ctx, r.propose())
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	r.ok(r.client.Chat(r.user, "waiting").Send(r.ctx, "Refund me."))
	closed := r.client.Chat(r.user, "closed").WithAgent("clerk")
	r.ok(closed.Send(r.ctx, "order ORD-1"))
	equal(t, "closing", closed.Close(r.ctx), nil)
	r.ok(r.client.Chat(r.user, "idle").WithAgent("clerk").Send(r.ctx, "order ORD-2"))

	r.wantListed(starter.Filter{}, "closed", "idle", "main", "waiting")
	r.wantListed(starter.Filter{Status: schemas.StatusNeedsOperator}, "main")
	r.wantListed(starter.Filter{Status: schemas.StatusAwaitingApproval}, "waiting")
	r.wantListed(starter.Filter{Status: schemas.StatusClosed}, "closed")
	r.wantListed(starter.Filter{Agent: "clerk"}, "closed", "idle")
	r.wantListed(starter.Filter{Tag: "Order = ord-1"}, "closed")
	r.wantListed(starter.Filter{Tag: "order=ORD-1", Status: schemas.StatusIdle})
	r.wantListed(starter.Filter{Since: time.Now().Add(time.Hour)})
	r.wantListed(starter.Filter{Until: r.state().UpdatedAt}, "main")
	for _, bad := range []starter.Filter{{Tag: "ORD-1"}, {Status: "asleep"}} {
		_, err := r.client.ListPage(r.ctx, bad, "", 1)
		wantCode(t, err, schemas.CodeInvalidInput)
	}
}

func TestTagsOutlastTheirRunAndAreNotStoredInTheClear(t *testing.T) {
	r := newRig(t, clerk())
	r.send("order ORD-0")
	first := r.state().Run
	for i := 1; r.state().Run == first; i++ {
		r.send(fmt.Sprintf("order ORD-%d", i))
	}
	r.send("order ORD-1")
	r.wantListed(starter.Filter{Tag: "order=ORD-0"}, "main")
	r.wantListed(starter.Filter{Tag: "order=ORD-1"}, "main")
	if stored := strings.ToUpper(string(must(proto.Marshal(r.history(first))))); strings.Contains(stored, "ORD-1") {
		t.Error("history holds an order's id in the clear")
	}
}
