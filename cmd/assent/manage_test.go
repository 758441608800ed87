package main

import (
	"io"
	"net/http"
	"testing"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/starter"
)

func TestCancelAndClose(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`))
	u.run("pay\n", "chat").succeeds(card)
	bare := u.with("ASSENT_MODEL=")
	bare.run("", "cancel", "--as", "night-shift").succeeds("Pay the baker.", "Cancelled. Nothing was changed.")
	bare.run("", "trace", "--json").succeeds(`"type":"cancelled"`, `"by":"night-shift"`)
	bare.run("", "cancel").succeeds("nothing to cancel")
	u.run("pay\n", "chat").succeeds(card)
	bare.with("ASSENT_CONVERSATION=teller").run("", "close").exits(1, "name the conversation")
	bare.run("", "close", "teller").succeeds("withdraws the waiting proposal: Pay the baker.", "The conversation is closed.")
	bare.run("", "close", "teller").succeeds("already closed")
	u.run("pay\n", "chat").exits(1, "is closed")
}

func TestDeleteAsksFirst(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(says("Noted."))
	_, api := u.serve()
	for _, key := range []string{"a", "b", "c"} {
		api.await(key+"/messages", message("about "+key))
	}
	other := api.as(u.token("--tenant", "acme"))
	other.await("a/messages", message("hello"))

	preset := u.with("ASSENT_YES=true", "ASSENT_ALL=true", "ASSENT_CONVERSATION=a")
	preset.run("yes\n", "delete").exits(1, "say what to erase")
	preset.run("", "delete", "a").exits(1, `Erase the conversation "a" (about a)`, "nothing was erased")
	u.run("no\n", "delete", "--all").exits(1, "nothing was erased")
	u.run("", "delete", "z", "--yes").exits(1, `no conversation "z"`)
	api.do(http.StatusOK, http.MethodGet, "/v1/conversations/a", "")

	u.run("yes\n", "delete", "a").succeeds(`Erased the conversation "a".`)
	api.do(http.StatusNotFound, http.MethodGet, "/v1/conversations/a", "")
	u.run("", "delete", "--all", "--yes").succeeds("Erased 2 ")
	api.do(http.StatusNotFound, http.MethodGet, "/v1/conversations/c", "")
	other.do(http.StatusOK, http.MethodGet, "/v1/conversations/a", "")
}

func TestChatShowsAQueuedMessage(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(stalls("Let me see", nil), says("Second answer."))
	chat := u.start("chat")
	chat.send("first\n")
	chat.expect("Let me")
	_, api := u.serve("--no-worker")
	api.do(http.StatusAccepted, http.MethodPost, "/v1/conversations/teller/messages", message("second"))
	chat.expect("· Queued until this turn ends: second")
	u.run("", "cancel").succeeds("Cancelled.")
	chat.expect("> second")
	chat.finish().succeeds("Second answer.")
}

func TestBudgetsAndPrices(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, `data: {"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":100}}`+"\n\n")
		calls("echo", `{"to":"me"}`)(w, r)
	})
	u.run("go\n", "chat", "--max-steps", "2").exits(1, "limit of 2 model calls").prints(2, "· echo")
	u.run("go\n", "chat", "--conversation", "b", "--max-turn-tokens", "3000").exits(1, "limit of 3000 tokens").prints(3, "· echo")
	u.write("assent.yaml", "price: [other=9/9, test-model=100/1000]\nmax-turn-cost: 0.7\n") // 0.2 a call
	u.run("go\n", "chat", "--conversation", "c").exits(1, "limit of 0.7 in cost").prints(4, "· echo")
}

func TestOnAClusterOnlyLastingCommandsWork(t *testing.T) {
	t.Parallel()
	cluster, err := embedded.Open(t.Context(), t.TempDir(), embedded.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`), says("All paid.")).
		with("TEMPORAL_ADDRESS="+cluster.Address(), "ASSENT_KEYS="+starter.NewKey())
	bare := u.with("ASSENT_MODEL=")
	_, api := bare.serve("--no-worker")
	workers := []*process{u.start("worker"), u.start("worker")}
	for _, worker := range workers {
		worker.expect("ready")
	}
	pending := api.propose("bill", "pay")
	for _, worker := range workers {
		worker.terminate()
		worker.wait().exits(0).prints(0, "Another process")
	}

	approve := bare.start("approve", "bill", pending.ID)
	approve.expect("Stored")
	u.run("", "trace", "bill", "--json").exits(0).prints(0, `"type":"approved"`)
	u.start("worker")
	approve.wait().succeeds(receipt, "All paid.")
	u.lacks(".assent/worker.lock")
}
