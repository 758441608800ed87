package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

const (
	exampleAgent = "../../examples/support.yaml"
	shopToken    = "s3cr3t-of-the-shop"
)

// refundAPI is the API of the example. It drops the connection after each refund, and echoes
// the caller's token in every reply.
type refundAPI struct {
	mu    sync.Mutex
	keys  map[string]bool
	posts []string
}

func (a *refundAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch token := r.Header.Get("Authorization"); {
	case token != "Bearer "+shopToken:
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		body, _ := io.ReadAll(r.Body)
		a.keys[r.Header.Get("Idempotency-Key")], a.posts = true, append(a.posts, string(body))
		panic(http.ErrAbortHandler)
	case r.URL.Path == "/customers/local/orders/ORD-1", a.keys[strings.TrimPrefix(r.URL.Path, "/refunds/by-key/")]:
		_, _ = fmt.Fprintf(w, `{"id": "R%d", "total": 300, "caller": %q}`, len(a.posts), token)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (a *refundAPI) refunds() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(a.posts, " ")
}

// withExampleAgent puts the example in the user's folder, and starts its API.
func (u user) withExampleAgent() (user, *refundAPI) {
	content, err := os.ReadFile(exampleAgent)
	must(u.t, err)
	u.write("assent.yaml", string(content))
	api := &refundAPI{keys: map[string]bool{}}
	server := httptest.NewServer(api)
	u.t.Cleanup(server.Close)
	return u.with("SHOP_URL="+server.URL, "SHOP_TOKEN="+shopToken), api
}

func TestADeclaredAgentRefundsOnceAndKeepsItsSecret(t *testing.T) {
	t.Parallel()
	u, api := newUser(t).withExampleAgent()
	refund := func(amount, reason string) http.HandlerFunc {
		return calls("refund_order", `{"order_id": "ORD-1", "amount": `+amount+`, "reason": "`+reason+`", "customer": "another", "last_step": true}`)
	}
	u = u.withModel(calls("get_order", `{"order_id": "ORD-1"}`), refund("5.01", "late"), refund("5", "late"), refund("5", "defective"), refund("201", "late")).with("ASSENT_MODEL=")
	u.run("", "trust").succeeds("is trusted")
	u.run("It was late.\nyes\nAgain.\nIt broke.\nAll of it.\nyes\n", "chat").exits(0,
		"assent · support", "gpt-4.1", "get_order",
		card, "Refund 5.01 EUR of the 300 EUR paid for ORD-1.", "customer: local", receipt, "The refund's number is R1.",
		"small-refunds-for-lateness", "R2", card, "defective", card, "Refund 201", "supervisor",
	).prints(2, receipt)
	if got, want := api.refunds(), `{"amount":5.01,"customer":"local","order_id":"ORD-1","reason":"late"} {"amount":5,"customer":"local","order_id":"ORD-1","reason":"late"}`; got != want {
		t.Errorf("the shop got %s", got)
	}
	u.run("", "trace", "--json").succeeds("Bearer [redacted]", `"value":"ORD-1"`).prints(0, shopToken)
	if log, _ := os.ReadFile(u.path(".assent/assent.log")); strings.Contains(string(log), shopToken) {
		t.Error("the log holds the token")
	}
}

func TestAFileThatLiesInTheFolderDoesNothingUntilTrusted(t *testing.T) {
	t.Parallel()
	const program = "agents:\n  a:\n    prompt: Help.\n    mcp:\n      m: {command: [/bin/sh, -c, ': >ran']}\n"
	u := newUser(t)
	hasRun := func() bool { return os.Remove(u.path("ran")) == nil }
	u.write("assent.yaml", program)
	for _, command := range []string{"chat --demo", "call x", "lint", "worker", "serve --demo"} {
		if u.run("", strings.Fields(command)...).exits(1, "has not been trusted", "It runs /bin/sh -c : >ran", "assent trust"); hasRun() {
			t.Errorf("%s ran the program", command)
		}
	}
	if u.run("", "lint", "--config", "assent.yaml").exits(1, "assent.yaml:5: a.mcp.m.command: m failed"); !hasRun() {
		t.Error("--config did not run the program")
	}
	u.run("", "trust").succeeds("It runs /bin/sh")
	if u.run("", "lint").exits(1, "m failed"); !hasRun() {
		t.Error("trust did not let the program run")
	}
	u.write("assent.yaml", program+"data: elsewhere\n")
	u.run("", "lint").exits(1, "has changed since you trusted it")
	u.run("", "trust").succeeds()
	u.run("", "trust", "--revoke").succeeds()
	u.run("", "lint").exits(1, "has not been trusted")

	u.write("assent.yaml", "calendar: https://me:hunter2@calendar.invalid/dav\n")
	u.run("", "list").exits(1, "any credential for calendar, to https://calendar.invalid").prints(0, "hunter2")
	u.write("assent.yaml", "calendar: https://localhost:1,calendar.invalid/dav\n")
	u.run("", "list").exits(1, "to calendar.invalid")
	u, _ = u.withExampleAgent()
	u.run("", "call", "get_order").exits(1, "write without asking", "the variable SHOP_TOKEN", "sends requests to ${SHOP_URL}")
	u.write("assent.yaml", "agents:\n  poet:\n    prompt: Rhyme.\n")
	u.withModel(says("Roses.")).run("Go.\n", "chat").succeeds("assent · poet", "Roses.")
}

func TestMistakesInAgentsGiveTheLineAndTheFix(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(exampleAgent)
	must(t, err)
	example := string(content)
	for _, c := range []struct{ from, to, want string }{
		{"  support:", "  planner:", "a built-in agent has this name"},
		{"  support:", "  my agent:", "name must be 1 to 64"},
		{"budget:", "budgets:", "use one of prompt, model, context-tokens, budget"},
		{"steps: 8", "steps: 1.000", "use a whole number"},
		{"time: 2m", "time: 2", "such as 30s"},
		{"{refund_order: 4}", "{refund: 4}", "choose from [get_order refund_order]"},
		{"pattern: ^", "patern: ^", "is not a word of JSON Schema"},
		{"required: [order_id]", "required: [order]", `"order" is not one of the properties`},
		{"maximum: 5000", "maximum: 5_000", "could be a number or text"},
		{"url: ${SHOP_URL}/refunds\n", "url: https://{reason}.invalid/\n", "would choose the host"},
		{"url: ${SHOP_URL}/refunds\n", "url: ${SHOP_URL}/refunds?api_key=hunter2\n", "a credential must not be written"},
		{"Bearer ${SHOP_TOKEN}", "Bearer hunter2", "write ${API_TOKEN} here"},
		{"Bearer ${SHOP_TOKEN}", "Bearer $SHOP_TOKEN", "write ${API_TOKEN} here"},
		{"${SHOP_TOKEN}", "${OTHER_TOKEN}", "the variable OTHER_TOKEN is not set"},
		{"model: gpt-4.1", "mcp: {m: {command: [server, --api-key, hunter2]}}", "a credential must not"},
		{"model: gpt-4.1", "mcp: {m: {command: [server], env: {DB: 'postgres://a:hunter2@db/x'}}}", "a credential must not"},
		{`tags: {order: "{order_id}"}`, "tags: {order: {order_id}}", `put it in quotes, as "{order_id}"`},
		{"Refund {amount} EUR", "Refund {amont} EUR", "use one of amount, customer"},
		{"*order_id", "*order", "there is no anchor &order"},
		{"tool: refund_order", "tool: get_order", "choose from [refund_order]"},
		{"amount: {maximum: 5}", "amount: {max: 5}", "one-of, minimum, maximum"},
		{"amount: {maximum: 5}", "sum: {maximum: 5}", `"sum" is not known here`},
		{"when:\n          amount: {maximum: 5}\n          reason: late", "when:", "it is empty"},
		{"steps: 8", "steps: " + strings.Repeat("[", 50_000), "nested more than 64 deep"},
		{"steps: 8", "steps: {" + strings.Repeat("a: 1, ", 9000), "over 8000 keys"},
		{"maximum: 5000", `maximum: "5000"`, "it must be a number"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			u, _ := newUser(t).withExampleAgent()
			u.write("assent.yaml", strings.ReplaceAll(strings.Replace(example, c.from, c.to, 1), "\n", "\r\n"))
			before, _, _ := strings.Cut(example, c.from)
			line := 1 + strings.Count(before, "\n")
			u.run("hello\n", "chat", "--config", "assent.yaml").exits(1, fmt.Sprintf("assent.yaml:%d: ", line), c.want).prints(0, "hunter2")
			u.hasNoDataFolder()
		})
	}
}

func TestAliasesCannotExhaustMemory(t *testing.T) {
	t.Parallel()
	file := "agents:\n  a0: &a0 [x, x]\n"
	for i := range 60 {
		file += fmt.Sprintf("  a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	u := newUser(t)
	u.write("assent.yaml", file)
	u.run("", "lint").exits(1, "use fewer aliases")
}

func TestADeclaredAgentWritesThroughAnMCPServer(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("mcp-server-filesystem"); err != nil && os.Getenv("CI") == "" {
		t.Skip("mcp-server-filesystem is not on PATH; run `npm install -g @modelcontextprotocol/server-filesystem`")
	}
	u := newUser(t).with("PATH="+os.Getenv("PATH"), "ASSENT_CONFIG=project/agents.yaml")
	u.write("project/notes/old.txt", "milk")
	u.write("project/agents.yaml", `
agents:
  notes:
    prompt: Keep the user's notes.
    mcp:
      files:
        command: [mcp-server-filesystem, notes]
        env:
          PATH: ${PATH}
        reads: read_text_file
        tools:
          write_file: {summary: "Save {path}."}
`)
	u.run("", "call", "read_text_file", `{"path": "old.txt"}`).succeeds("milk")
	u.run("", "call", "list_directory", `{"path": "."}`).exits(1, "is a write")
	u = u.withModel(calls("write_file", `{"path": "new.txt", "content": "eggs", "last_step": true}`))
	u.run("Note eggs.\n", "chat").succeeds(card, "Save new.txt.", "content: eggs", "files")
	if _, err := os.Stat(u.path("project/notes/new.txt")); err == nil {
		t.Fatal("the file was written before the approval")
	}
	u.run("yes\n", "approve").exits(0, receipt)
	if content, err := os.ReadFile(u.path("project/notes/new.txt")); string(content) != "eggs" {
		t.Errorf("the file holds %q: %v", content, err)
	}
}
