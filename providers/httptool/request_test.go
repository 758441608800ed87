package httptool_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/assent/assent/providers/httptool"
	"github.com/assent/assent/providers/toolspec"
)

func TestArgumentsFindTheirPlaces(t *testing.T) {
	for _, c := range []struct {
		request         httptool.Request
		arguments, want string
	}{
		{httptool.Request{URL: "/o/{a}"}, `{"a": "x y:é", "b": [1, "2&3"]}`, "GET /o/x%20y%3A%C3%A9?b=1&b=2%263&who=c-17 "},
		{httptool.Request{URL: "/{who}?q=is:{a}&n={b}&v=1"}, `{"a": "{b}${HOME}"}`, "GET /c-17?q=is%3A%7Bb%7D%24%7BHOME%7D&v=1 "},
		{httptool.Request{Method: "post", URL: "/o/{a}"}, `{"a": 7, "b": 9007199254740993}`, `POST /o/7 {"b":9007199254740993,"who":"c-17"}`},
		{httptool.Request{Method: "PATCH", URL: "/"}, `{"a": null}`, `PATCH / {"a":null,"who":"c-17"}`},
		{httptool.Request{Method: "DELETE", URL: "/o"}, `{"a": true, "who": "another"}`, "DELETE /o?a=true&who=c-17 "},
		{
			httptool.Request{Method: "PUT", URL: "/", Body: json.RawMessage(`{"in": {"list": ["{a.n}", 1, null], "b": "{b}"}, "note": "for {who}: {a.text}", "none": null}`)},
			`{"a": {"n": 1.50, "text": "\",\"x\":\""}}`, `PUT / {"in":{"list":[1.50,1,null]},"none":null,"note":"for c-17: \",\"x\":\""}`,
		},
		{httptool.Request{Method: "POST", URL: "/", Form: map[string]string{"m[a]": "{a}", "b": "{b}", "c": "{who}"}}, `{"a": "1&c=2"}`, "POST / c=c-17&m%5Ba%5D=1%26c%3D2"},
	} {
		s := serve(t, answers(200, "{}"))
		c.request.URL = s.URL + c.request.URL
		handler := compile(t, httptool.Tool{Kind: "read", Parameters: taking("a", "b"), Trusted: map[string]string{"who": "user_id"}, Request: c.request})
		if _, err := handler.Read(t.Context(), customer, bind(t, handler, c.arguments)); err != nil {
			t.Fatal(err)
		}
		if r := s.requests()[0]; r.Method+" "+r.RequestURI+" "+r.body != c.want {
			t.Errorf("got  %s %s %s\nwant %s", r.Method, r.RequestURI, r.body, c.want)
		}
	}
}

func TestAnArgumentNeverLeavesItsPlace(t *testing.T) {
	s := serve(t, answers(200, "{}"))
	inPath := compile(t, httptool.Tool{Parameters: taking("v"), Request: httptool.Request{URL: s.URL + "/a/{v}/z?q={v}&fixed=1"}})
	inHeader := compile(t, httptool.Tool{Parameters: taking("v"), Request: httptool.Request{URL: s.URL, Headers: map[string]string{"X-Note": "<{v}>"}}})
	pieces := []string{"", ".", "..", "/", `\`, "%2e", "%2F", "%", "?", "#", "&fixed=2", ";", "@", ":", " ", "\r\nX-Added: 1", "\x00", "é", "a", "{v}", "+"}
	random, sent := rand.New(rand.NewPCG(1, 2)), 0
	for range 600 {
		var value string
		for range 1 + random.IntN(3) {
			value += pieces[random.IntN(len(pieces))]
		}
		arguments := toolspec.Encode(map[string]string{"v": value})
		if _, err := inPath.Read(t.Context(), customer, arguments); err == nil {
			r := s.requests()[sent]
			sent++
			twice, _ := url.PathUnescape(r.URL.Path)
			intact := func(p string) bool { return path.Dir(path.Dir(path.Clean(p))) == "/a" && !strings.Contains(p, `\`) }
			if r.URL.Path != "/a/"+value+"/z" || !intact(r.URL.Path) || twice != "" && !intact(twice) || r.URL.Query().Encode() != (url.Values{"q": {value}, "fixed": {"1"}}).Encode() {
				t.Errorf("%q led to %s", value, r.RequestURI)
			}
		} else if outcome(err) != "refused" {
			t.Errorf("%q in the path: %v", value, err)
		}
		if _, err := inHeader.Read(t.Context(), customer, arguments); err == nil {
			r := s.requests()[sent]
			if sent++; r.Header.Get("X-Note") != "<"+value+">" || r.Header.Get("X-Added") != "" {
				t.Errorf("%q led to %v", value, r.Header)
			}
		} else if outcome(err) != "refused" {
			t.Errorf("%q in a header: %v", value, err)
		}
	}
	if sent != len(s.requests()) || sent < 600 {
		t.Errorf("%d calls succeeded, and the server saw %d", sent, len(s.requests()))
	}
	for _, arguments := range []string{`{}`, `{"v": "` + strings.Repeat("x", httptool.MaxURLBytes) + `"}`} {
		if _, err := inPath.Read(t.Context(), customer, json.RawMessage(arguments)); outcome(err) != "refused" {
			t.Errorf("%.20s gave %v", arguments, err)
		}
	}
	if _, invalid := inPath.Parameters.Bind(`{"v": "a", "admin": true}`, customer); invalid == nil {
		t.Error("an argument that the schema does not name was accepted")
	}
}

func TestWhatAReadMakesOfReplies(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, "\ufeff" + `{"n": 1.10}`, `done {"n":1.10}`},
		{200, "plain\n", `done "plain"`},
		{204, "", `done {"status":204}`},
		{200, "\x89PNG\x00", "unknown"},
		{200, strings.Repeat("x", httptool.MaxReplyBytes+1), "refused The reply is over the limit"},
		{404, `{"error": "no such order"}`, "no such order"},
		{404, "", "refused"},
		{302, "", "redirects are not followed"},
		{401, "", "unknown"}, {429, "", "unknown"}, {503, "", "unknown"},
	} {
		s := serve(t, answers(c.status, c.body))
		result, err := compile(t, httptool.Tool{Request: httptool.Request{URL: s.URL}}).Read(t.Context(), customer, json.RawMessage(`{}`))
		if got := fmt.Sprintf("%s %s%v", outcome(err), result, err); !strings.Contains(got, c.want) || len(s.requests()) != 1 {
			t.Errorf("%d %.20q gave %.200s after %d requests, want %s", c.status, c.body, got, len(s.requests()), c.want)
		}
	}
}

func TestSecretsAreSentAndNeverComeBack(t *testing.T) {
	const inHeader, inQuery, inPath = `s3cr3t/"{a}"+one`, "s3cr3t+&two", "s3cr3t-three-0123456789"
	for _, status := range []int{200, 400, 500, 0} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(status)
			echo := toolspec.Encode(map[string]any{r.Header.Get("Authorization"): []string{r.RequestURI, r.URL.Query().Get("key")}})
			_, _ = w.Write([]byte(strings.ReplaceAll(string(echo), "s3", `\u00733`)))
		})
		t.Setenv("HOOK_URL", s.URL+"/"+inPath)
		t.Setenv("SHOP_TOKEN", inHeader+"\n")
		t.Setenv("OTHER", inQuery)
		handler := compile(t, httptool.Tool{Request: httptool.Request{
			Method: "POST", URL: "${HOOK_URL}/x?key=${OTHER}", Headers: map[string]string{"Authorization": "Bearer ${SHOP_TOKEN}"},
		}})
		draft, _ := handler.Propose(t.Context(), customer, json.RawMessage(`{}`))
		done, err := handler.Execute(t.Context(), operation, json.RawMessage(`{}`))
		if r := s.requests()[0]; r.Header.Get("Authorization") != "Bearer "+inHeader || r.URL.Query().Get("key") != inQuery || r.URL.Path != "/"+inPath+"/x" {
			t.Errorf("sent %s with %v", r.RequestURI, r.Header)
		}
		if shown := fmt.Sprintf("%v %s %s %v", draft, done.Result, done.Receipt, err); strings.Contains(shown, "cr3t") || status != 0 && !strings.Contains(shown, "[redacted]") {
			t.Errorf("with %d: %s", status, shown)
		}
	}
}

func TestMistakesNameTheirField(t *testing.T) {
	const base = "https://127.0.0.1:1"
	lookup := func(address, found string) *httptool.Lookup {
		return &httptool.Lookup{Request: httptool.Request{URL: base + address}, Found: found}
	}
	for want, change := range map[string]func(*httptool.Tool){
		"request.url: {a} would choose the host":   func(x *httptool.Tool) { x.Request.URL = base + "{a}/x" },
		"would choose the host":                    func(x *httptool.Tool) { x.Request.URL = "{a}" },
		"request.url: plain http":                  func(x *httptool.Tool) { x.Request.URL = "http://shop.invalid/" },
		"request.url: it holds a user name":        func(x *httptool.Tool) { x.Request.URL = "https://a:b@127.0.0.1/" },
		`request.url: "b" is not known here`:       func(x *httptool.Tool) { x.Request.URL = base + "/{b}" },
		"doubled braces: write {a}":                func(x *httptool.Tool) { x.Request.URL = base + "/{{ a }}" },
		"a stray brace":                            func(x *httptool.Tool) { x.Request.URL = base + "/{a" },
		"needs a fixed name":                       func(x *httptool.Tool) { x.Request.URL = base + "/?{a}=1" },
		"request.headers.Host":                     func(x *httptool.Tool) { x.Request.Headers = map[string]string{"Host": "{a}"} },
		"headers.K: the variable NEVER_SET is not": func(x *httptool.Tool) { x.Request.Headers = map[string]string{"K": "${NEVER_SET}"} },
		"the argument a is never sent":             func(x *httptool.Tool) { x.Request.Body = json.RawMessage(`{}`) },
		"would replace the query's parameter":      func(x *httptool.Tool) { x.Request = httptool.Request{URL: base + "?a=mine"} },
		"summary: ${HOME} cannot be used":          func(x *httptool.Tool) { x.Summary = "${HOME}" },
		"this is a read":                           func(x *httptool.Tool) { x.Request.Method, x.Summary = "", "Pay." },
		"dedupes-for: the server cannot drop":      func(x *httptool.Tool) { x.DedupesFor = 1 },
		"dedupes-for: a write is looked up":        func(x *httptool.Tool) { x.DedupesFor, x.IdempotencyHeader = 1, "K" },
		"lookup: it could take another write":      func(x *httptool.Tool) { x.Lookup = lookup("/{a}", "") },
		"lookup: the server is never told":         func(x *httptool.Tool) { x.Lookup = lookup("/{@operation}", "") },
		"lookup: a search answers 200":             func(x *httptool.Tool) { x.Lookup = lookup("/?k={@operation}", "") },
		"lookup: {@pending} has no source":         func(x *httptool.Tool) { x.Lookup = lookup("/{@pending}", "") },
		"check.method: this request needs no":      func(x *httptool.Tool) { x.Check = &httptool.Request{Method: "DELETE", URL: base} },
		"trusted.t: give its source":               func(x *httptool.Tool) { x.Trusted = map[string]string{"t": "confirmation_token"} },
		"done-when.ok: it tests nothing":           func(x *httptool.Tool) { x.DoneWhen = toolspec.Condition{"ok": {}} },
		`second-approver.unless.b: "b" is not known`: func(x *httptool.Tool) {
			x.SecondApprover = &toolspec.SecondApprover{Role: "r", Unless: toolspec.Condition{"b": {Maximum: "1"}}}
		},
	} {
		tool := httptool.Tool{Name: "tool", Description: "Does it.", Parameters: taking("a"), Request: httptool.Request{Method: "POST", URL: base}}
		change(&tool)
		if _, err := tool.Handler(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
	compile(t, httptool.Tool{PlainHTTP: true, Request: httptool.Request{URL: "http://shop.invalid/"}})
}
