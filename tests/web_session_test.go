package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/web"
)

func newChattySite(t *testing.T) *webSite {
	return newWebSite(t, support(assenttest.Always(assenttest.Say("Hello."))))
}

func TestPagesSignInByLinkAndByForm(t *testing.T) {
	s := newChattySite(t)
	b := s.browser()
	b.visit(s.url("/signin#not-a-token"))
	b.awaitText("#problem", "was not issued with this server's key")
	equal(t, "address", evaluate[string](b, "location.href"), s.url("/signin"))

	b.visit(s.url("/c/main"))
	b.awaitText("pre", "assent token --user ID")
	b.typeInto("#token", s.token()+kb.Enter)
	b.awaitText(".who b", s.user.ID)
	equal(t, "address and readable cookies", evaluate[string](b, "location.href + document.cookie"), s.url("/c/main"))
	b.wantTexts(".demo", "Demo The model and the data are stand-ins.")

	second := b.another()
	second.visit(s.url("/c/main"))
	second.typeInto("#text", "private")
	b.click("#signout")
	b.awaitText("h1", "Sign in")
	second.awaitText("h1", "Sign in")
	equal(t, "drafts kept", evaluate[int](second, "sessionStorage.length"), 0)

	b.visit("about:blank")
	b.visit(s.url("/signin#" + s.token()))
	b.awaitText(".who b", s.user.ID)
	for _, entry := range must(chromedp.Run(b.ctx, chromedp.NavigationEntries())).Entries {
		if strings.Contains(entry.URL, "#") {
			t.Errorf("a token stayed in the tab's history: %s", entry.URL)
		}
	}
}

func TestPagesLinkAsksBeforeReplacingAUser(t *testing.T) {
	s := newChattySite(t)
	b, link := s.signedIn(), s.url("/signin#"+s.tokenOf("someone-else", auth.User))
	b.visit(link)
	b.awaitText("#switch-detail", `This token is for "someone-else" (user).`)
	b.click("#stay")
	b.awaitText(".who b", s.user.ID)
	b.visit(link)
	b.click("#replace")
	b.awaitText(".who b", "someone-else")
}

func TestPagesCookie(t *testing.T) {
	s := newChattySite(t)
	signIn := func(token string, headers ...string) webReply {
		return s.fetch(http.MethodPost, "/session", "", fmt.Sprintf(`{"token": %q}`, token), headers...)
	}
	for proto, secure := range map[string]bool{"http": false, "https": true} {
		cookie := must(http.ParseSetCookie(signIn(s.token(), "X-Forwarded-Proto", proto).header.Get("Set-Cookie")))
		equal(t, "HttpOnly, Strict and Secure over "+proto, []bool{cookie.HttpOnly, cookie.SameSite == http.SameSiteStrictMode, cookie.Secure}, []bool{true, true, secure})
	}
	for name, c := range map[string]struct {
		reply  webReply
		status int
	}{
		"a service":    {signIn(s.tokenOf("backend", auth.Service)), http.StatusUnauthorized},
		"no token":     {signIn(""), http.StatusUnauthorized},
		"another site": {signIn(s.token(), "Sec-Fetch-Site", "cross-site"), http.StatusForbidden},
	} {
		equal(t, name, []any{c.reply.status, c.reply.header.Get("Set-Cookie")}, []any{c.status, ""})
	}
}

func TestPagesHeadersAndBadAddresses(t *testing.T) {
	s := newChattySite(t)
	s.send("Hi")
	for path, status := range map[string]int{
		"/c/main": 200, "/signin": 200, "/conversations": 200, "/nowhere": 404, "/c/new?agent=nobody": 400,
		"/conversations?cursor=!": 400, "/c/main/earlier?cursor=x": 400, "/c/main/stream?after=-1": 400,
	} {
		reply := s.get(path, s.token())
		header, policy := reply.header, reply.header.Get("Content-Security-Policy")
		equal(t, path, []any{reply.status, header.Get("Cache-Control"), header.Get("Referrer-Policy"), header.Get("X-Content-Type-Options")},
			[]any{status, "no-store", "no-referrer", "nosniff"})
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
	for _, path := range []string{"/", "/c/main", "/conversations", "/c/main/earlier", "/c/main/stream?after=0"} {
		equal(t, path+" with no cookie", s.get(path, "").status, http.StatusUnauthorized)
	}
}

func TestPagesConfigIsChecked(t *testing.T) {
	s := newChattySite(t)
	for want, agents := range map[string][]web.Agent{"at least one of Agents": nil, `Agents[1] is named "a"`: {{Name: "a"}, {Name: "a"}}} {
		if _, err := web.New(web.Config{Client: s.client, Auth: s.tokens, Agents: agents}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestPagesShowsOnlyOnesOwnConversations(t *testing.T) {
	s := newChattySite(t)
	s.send("My secret")
	s.eventually("it is listed", func() bool { return strings.Contains(s.get("/conversations", s.token()).body, "My secret") })
	elsewhere := must(s.tokens.Issue(auth.Principal{Tenant: "elsewhere", ID: s.user.ID, Role: auth.User, ExpiresAt: time.Now().Add(time.Hour)}))
	for _, path := range []string{"/c/main", "/conversations", "/c/main/earlier"} {
		sees := func(token string) bool { return strings.Contains(s.get(path, token).body, "My secret") }
		equal(t, path+" for the owner, another user and another tenant",
			[]bool{sees(s.token()), sees(s.tokenOf("someone-else", auth.User)), sees(elsewhere)}, []bool{true, false, false})
	}
	theirs := s.follow("/c/main/stream?after=0", s.tokenOf("someone-else", auth.User))
	equal(t, "blocks streamed to another user", theirs.next("changes").Blocks, "")
}

func TestPagesReviewerCannotAct(t *testing.T) {
	s := newWebSite(t, refunder(new(bank).refund(0)))
	s.propose()
	b := s.browser()
	b.visit(s.url("/signin#" + s.tokenOf(s.user.ID, auth.Reviewer)))
	b.awaitText(".who small", "reviewer")
	b.visit(s.url("/c/main"))
	b.awaitStream()
	b.wantTexts(".proposal .summary", "Refund 500 cents")
	b.wantTexts("#composer, [data-decide], #close, #delete, #new")
}

func TestPagesAnotherSiteCannotApprove(t *testing.T) {
	money := new(bank)
	s := newWebSite(t, refunder(money.refund(0)))
	proposal := s.propose()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!DOCTYPE html><form method="post" action=%q><button>Go</button></form><a href=%q>Open</a>`,
			s.url("/v1/conversations/main/proposals/"+proposal.ID+"/approve"), s.url("/c/main"))
	}))
	defer other.Close()
	b := s.signedIn()
	// Another port is the same site, so it gets the cookie. Another host does not.
	for _, origin := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		b.visit(origin)
		b.click("button")
		b.await(`location.pathname.endsWith("/approve")`)
		equal(t, "status from "+origin, evaluate[int](b, `performance.getEntriesByType("navigation")[0].responseStatus`), http.StatusForbidden)
		b.visit(origin)
		b.click("a")
		b.awaitText(".proposal h2", "Needs approval")
	}
	equal(t, "payments and queued inputs", []int{len(money.paid()), len(s.state().Queued)}, []int{0, 0})
}
