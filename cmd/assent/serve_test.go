package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestTheQuickStartOfTheAPI(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	early := u.token("--user", "local")
	serve, api := u.serve()
	linked := serve.restOfLine(api.url + "/signin#")
	api.do(http.StatusOK, http.MethodGet, "/healthz", "")
	api.as("").do(http.StatusUnauthorized, http.MethodGet, "/v1/conversations", "")
	pending := api.as(early).propose("walk", "A dry walk tomorrow after 4?")
	if page := api.as(linked).do(http.StatusOK, http.MethodGet, "/c/walk", ""); !strings.Contains(page, "Busy, 16:30 to 17:15") {
		t.Errorf("the page has no picture of the day:\n%s", page)
	}
	api.approve("walk", pending)
	u.hasCreated(1, demoCalendar)

	serve.terminate()
	if stopped := serve.wait().exits(0, "level=INFO", "stopping"); strings.Contains(stopped.stderr, linked) {
		t.Error("the sign-in token was logged")
	}
	u.keeps(linked, "walk")
}

func TestAStreamResumesAfterAKill(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	serve, api := u.serve()
	pending := api.propose("walk", demo.FirstMessage)
	events := api.stream("walk", 0)
	events.until(schemas.EventToolResult)
	serve.kill()

	_, again := u.serve()
	again = again.as(api.token)
	events = again.stream("walk", events.last)
	again.approve("walk", pending)
	events.until(schemas.EventProposed)
	events.until(schemas.EventReceipt)
	events.until(schemas.EventTurnEnded)
	u.hasCreated(1, demoCalendar)
}

func TestServeDrains(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"a slow payee"}`), says("Paid."))
	serve, api := u.serve("--drain-delay", "2s")
	pending := api.propose("bill", "pay")
	events := api.stream("bill", 0)
	page := api.open(api.request(http.MethodGet, "/c/bill/stream?after=1", ""))
	defer page.Body.Close()
	approved := make(chan struct{})
	go func() {
		defer close(approved)
		api.approve("bill", pending)
	}()
	events.until(schemas.EventWriteStarted)

	serve.terminate()
	eventually(t, "/healthz fails", func() bool {
		status, _ := api.try(http.MethodGet, "/healthz", "")
		return status == http.StatusServiceUnavailable
	})
	events.ends()
	_, err := io.Copy(io.Discard, page.Body)
	must(t, err)
	serve.finish().exits(0)
	<-approved
}

func TestAWorkerFinishesItsWriteBeforeItStops(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"a slow payee"}`), says("Paid."))
	worker := u.start("worker", "--listen", "0")
	caller{t: t, url: worker.restOfLine("Listening on ")}.do(http.StatusOK, http.MethodGet, "/healthz", "")
	chat := u.with("ASSENT_MODEL=").start("chat", "--no-worker", "--json")
	chat.send("pay\nyes\n")
	chat.expect(`"type":"write_started"`)
	worker.terminate()
	eventually(t, "the worker is stopping", func() bool {
		log, _ := worker.stderr.read()
		return strings.Contains(log, "stopping")
	})
	worker.finish().exits(0)
	chat.kill()
	u.run("", "chat").succeeds(receipt).prints(0, "unknown")
}

func TestEachUserHasTheirOwnCalendar(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	_, api := u.serve()
	folderOf := func(tenant, id string) string {
		return ".assent/demo/users/" + schemas.Digest(tenant, id)[:32] + "/calendar"
	}
	for flags, folder := range map[string]string{"--user local": demoCalendar, "--user other": folderOf("", "other"), "--user local --tenant acme": folderOf("acme", "local")} {
		one := api.as(u.token(strings.Fields(flags)...))
		pending := one.propose("walk", demo.FirstMessage)
		if !strings.Contains(pending.Summary, "16:00-16:30") || pending.Target != "your calendar" {
			t.Errorf("%s was offered %s in %s", flags, pending.Summary, pending.Target)
		}
		one.approve("walk", pending)
		u.hasCreated(1, folder)
	}
	if second := api.propose("again", demo.FirstMessage); !strings.Contains(second.Summary, "18:30") {
		t.Errorf("want the slot after the user's own walk and samples: %s", second.Summary)
	}
	u.run("", "list", "--tenant", "acme").succeeds("walk").prints(0, "again")
}

func TestGivenSettingsStayInTheirTenant(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	u.write("team/empty", "")
	_, api := u.serve("--calendar", "team", "--timezone", "Asia/Muscat")
	for flags, shares := range map[string]bool{"--user other": true, "--tenant acme": false} {
		pending := api.as(u.token(strings.Fields(flags)...)).propose("walk", demo.FirstMessage)
		if (pending.Target == u.path("team")) != shares || strings.Contains(pending.Summary, "Asia/Muscat") != shares {
			t.Errorf("%s was offered %s in %s", flags, pending.Summary, pending.Target)
		}
	}
}

func TestTokensAndTheRateLimit(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	_, api := u.serve("--rate-limit", "2")
	api.as(u.token("--role", "reviewer", "--user", "audit", "--expires", "15m")).do(http.StatusForbidden, http.MethodPost, "/v1/conversations/a/messages", message("hi"))
	api.as(u.token("--data", "elsewhere")).do(http.StatusUnauthorized, http.MethodGet, "/v1/conversations", "")
	api.do(http.StatusOK, http.MethodGet, "/v1/conversations", "")
	api.do(http.StatusOK, http.MethodGet, "/v1/conversations", "")
	api.do(http.StatusTooManyRequests, http.MethodGet, "/v1/conversations", "")

	claims, err := base64.RawURLEncoding.DecodeString(strings.Split(u.with("ASSENT_ROLE=operator").token("--expires", "2h"), ".")[1])
	must(t, err)
	var expires, issued int64
	_, err = fmt.Sscanf(string(claims), `{"sub":"local","exp":%d,"iat":%d,"role":"user"}`, &expires, &issued)
	if life := time.Duration(expires-issued) * time.Second; err != nil || life.Round(time.Minute) != 2*time.Hour {
		t.Errorf("want a user's token for two hours: %s", claims)
	}
}

func TestWebhooksAreSigned(t *testing.T) {
	t.Parallel()
	secret, bodies := starter.NewKey(), make(chan string, 8)
	key, err := base64.StdEncoding.DecodeString(secret)
	must(t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp"), body)
		if r.Header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			bodies <- string(body)
		}
	}))
	defer receiver.Close()
	u := newUser(t).with("ASSENT_DEMO=true", "ASSENT_WEBHOOK_SECRET="+secret)
	_, api := u.serve("--webhook", receiver.URL+"/s3cret")
	pending := api.propose("walk", demo.FirstMessage)
	eventually(t, "a signed notification came", func() bool { return len(bodies) > 0 })
	if body := <-bodies; !strings.Contains(body, "proposal.waiting") || !strings.Contains(body, pending.ID) {
		t.Errorf("got %s", body)
	}
	u.run("no\n", "approve", "walk", "--webhook", receiver.URL+"/s3cret", "--max-steps", "5").exits(1, "assent approve walk", "--max-steps 5").prints(0, "s3cret")
}

func TestServeRefusesBadSettingsBeforeItStarts(t *testing.T) {
	t.Parallel()
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, taken.Close()) })
	u := newBankUser(t).with("ASSENT_LISTEN=127.0.0.1:0", "ASSENT_MODEL=m")
	for args, want := range map[string]string{
		"serve --listen " + taken.Addr().String():                    "port 0 for any free port",
		"serve --listen localhost":                                   "give HOST:PORT",
		"serve --listen 99999":                                       "0 to 65535",
		"serve --rate-limit 0":                                       "1 or more",
		"serve --oidc-audience app":                                  "both --oidc-issuer",
		"serve --oidc-audience app --oidc-issuer http://127.0.0.1:1": "--oidc-issuer: ",
		"serve --model=":                                             "no model is set",
		"worker --model=":                                            "no model is set",
		"worker --webhook http://127.0.0.1:1":                        "ASSENT_WEBHOOK_SECRET",
		"worker --price m=2":                                         "MODEL=INPUT/OUTPUT",
		"worker --price m=2/NaN":                                     "MODEL=INPUT/OUTPUT",
		"worker --max-turn-cost 1 --price other=1/2":                 "add --price m=",
		"worker --max-turn-cost $1":                                  "no currency sign",
		"worker --max-turn-time 30":                                  "with its unit",
		"worker --max-steps -1":                                      "1 or more",
		"worker --keep 120m":                                         "give hours, days or years",
		"worker --tool-concurrency py=1":                             `no tool "py"`,
		"worker --tool-concurrency pay=0":                            "1 or more",
		"token --expires 30":                                         "give minutes, hours",
	} {
		u.run("", strings.Fields(args)...).exits(1, want)
		u.hasNoDataFolder()
	}
	u.run("", "token", "--role", "admin").exits(1, `--role: "admin" is not a role`)
}
