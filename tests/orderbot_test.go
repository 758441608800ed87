package tests

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func standInModel(standIns *demo.Server) agent.Model {
	return must(openai.New(openai.Config{Model: demo.ModelName, BaseURL: standIns.ModelURL(), APIKey: "none"}))
}

// pliantModel passes a message of JSON straight to process_return, as a model that was talked into it would.
type pliantModel struct{ agent.Model }

func (m pliantModel) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	if said, _ := script.ReadSaid(request.Messages[len(request.Messages)-1]); strings.HasPrefix(said.Text, "{") {
		return assenttest.Call(orderbot.ReturnTool, said.Text)(ctx, request, onText)
	}
	return m.Model.Generate(ctx, request, onText)
}

type shopOnDisk struct {
	*sqlshop.Shop
	t testing.TB
}

func newShopOnDisk(t testing.TB) shopOnDisk {
	store := sqlshop.SQLite(filepath.Join(t.TempDir(), "shop.db"))
	t.Cleanup(func() { _ = store.Close() })
	return shopOnDisk{store, t}
}

func newOrderBot(t testing.TB, backend shop.Shop) agent.Agent {
	return must(orderbot.New(orderbot.Config{Model: pliantModel{standInModel(startStandIns(t))}, Shop: backend, Labels: orderbot.LabelFolder{Dir: t.TempDir()}}))
}

// sampleBot has the faults on its first returns.
func (s shopOnDisk) sampleBot(faults ...assenttest.Fault) agent.Agent {
	bot := newOrderBot(s.t, demo.SampleShop(s.Shop))
	i := slices.IndexFunc(bot.Tools, func(tool agent.Tool) bool { return must(tool.Handler()).Spec.Name == orderbot.ReturnTool })
	bot.Tools[i] = assenttest.WithFaults(bot.Tools[i], faults...)
	return bot
}

func (s shopOnDisk) refunds() (amounts []shop.Cents) {
	equal(s.t, "listing operations", s.Operations(s.t.Context(), func(operation sqlshop.Operation) error {
		if operation.Return != nil {
			amounts = append(amounts, operation.Return.Refund)
		}
		return nil
	}), nil)
	return amounts
}

// shown is all that a turn puts before the user: prose, proposals and receipts.
func shown(turn starter.Turn) string {
	text := turn.Text
	for _, receipt := range turn.Receipts {
		text += "\n" + receipt.Text
	}
	if turn.Proposal != nil {
		text += "\n" + turn.Proposal.Summary
	}
	return text
}

// converse takes pairs: a message, and the parts of its answer with "…" between. "yes" approves.
func (r *rig) converse(pairs ...string) (turn starter.Turn) {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] == "yes" {
			turn = r.approve(turn.Proposal)
		} else {
			turn = r.send(pairs[i])
		}
		for part := range strings.SplitSeq(pairs[i+1], "…") {
			if !strings.Contains(shown(turn), part) {
				r.t.Fatalf("after %q, %q is missing from:\n%s", pairs[i], part, shown(turn))
			}
		}
	}
	return turn
}

func TestOrderBotHandlesTheThreeMessages(t *testing.T) {
	s := newShopOnDisk(t)
	r := newRig(t, s.sampleBot())
	turn := r.converse(
		demo.LateOrderMessage, "sorry…UPS 1Z0000782341): delivered…FedEx…Memphis…severe weather",
		demo.ReturnMessage, "1 × Sony WH-1000XM5 Headphones (defective) from order ORD-78234…$349.99",
		"yes", "Return RET-…$349.99 goes back")
	var outcome orderbot.Outcome
	equal(t, "the result", json.Unmarshal(turn.Receipts[0].Result, &outcome), nil)
	equal(t, "the label names the return", strings.Contains(string(must(os.ReadFile(outcome.Return.Label))), outcome.Return.ID), true)
	r.converse(
		demo.StockMessage, "4 in all…low…94102 first:\n\n- Oakland warehouse: 3…Alternative",
		demo.ReturnMessage, "already been returned",
		"Where is my refund for ORD-78234?", outcome.Return.ID)
	equal(t, "refunds", s.refunds(), []shop.Cents{349_99})
}

func TestTheStandInFollowsACustomer(t *testing.T) {
	newRig(t, newShopOnDisk(t).sampleBot()).converse(
		"Where is my order?", "Which order…ORD-70455",
		"ord-79001", "is processing",
		"Any discounts?", "HOME15…$76.00",
		"apply home15", "HOME15…total becomes $76.00",
		"yes", "new total of $76.00",
		"Use 500 points on order 78234", "POINTS-500…$403.99",
		"no", "leave it",
		"I want to return something", "Which item",
		"the mugs", "Why",
		"They are cracked after two washes", "How many",
		"sing a song", "did not understand",
		"2", "2 × Stoneware Mug (defective)…$24.00 to Visa",
		"yes, but as store credit", "2 × Stoneware Mug (defective)…$24.00 in store credit",
		"yes", "$24.00 of store credit",
		"Return one mug, I changed my mind", "last day",
		"Exchange the laptop, it is broken", "not enough stock",
		"A refund to my card instead", "14-inch Laptop…$1249.00…over the limit",
		"I don't want to return it", "leave it",
		"How many points do I have?", "2340 points and $24.00",
		"Do you sell a toaster?", "No product matches",
		"Track ORD-11111", "no order ORD-11111",
		"Cancel ORD-79001", "did not understand")
}

func TestTwoConversationsReturningOneItemMakeOneRefund(t *testing.T) {
	s := newShopOnDisk(t)
	var rechecked sync.WaitGroup
	rechecked.Add(2)
	meet := func(_ context.Context, send func() error) error {
		rechecked.Done()
		rechecked.Wait() // Both have passed the runtime's recheck, so only the shop stands between them.
		return send()
	}
	r := newRig(t, s.sampleBot(meet, meet))
	chats := []*starter.Chat{r.Chat, r.client.Chat(r.user, "other")}
	proposals := []*schemas.Proposal{r.send(demo.ReturnMessage).Proposal, r.ok(chats[1].Send(r.ctx, demo.ReturnMessage)).Proposal}
	var turns [2]starter.Turn
	var approving sync.WaitGroup
	for i, chat := range chats {
		approving.Go(func() { turns[i] = must(chat.Approve(r.ctx, proposals[i])) })
	}
	approving.Wait()
	both := shown(turns[0]) + shown(turns[1])
	equal(t, both, []int{strings.Count(both, "is open for order"), strings.Count(both, "already been returned")}, []int{1, 1})
	equal(t, "refunds", s.refunds(), []shop.Cents{349_99})
}

func TestALargeRefundWaitsForASupervisorAndSurvivesALostReply(t *testing.T) {
	s := newShopOnDisk(t)
	r := newRig(t, s.sampleBot(assenttest.LoseReply()))
	proposal := r.send("Return the laptop, it is broken").Proposal
	r.approve(proposal)
	_, err := r.AsRole(r.user.ID, orderbot.Supervisor).Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeForbidden)
	equal(t, "refunds on the owner's word", s.refunds(), nil)
	turn := r.ok(r.AsRole("another", orderbot.Supervisor).Approve(r.ctx, proposal))
	equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup done"})
	equal(t, "refunds", s.refunds(), []shop.Cents{1249_00})
}
