package tests

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a page in a real Chromium.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func findChromium(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const reason = "there is no chromium on PATH: install it to test the web pages"
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
	return ""
}

// browser starts a Chromium with no cookies, which can reach only loopback.
func (s *webSite) browser() *tab {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findChromium(s.t)), chromedp.DisableGPU, chromedp.WindowSize(1200, 900), chromedp.StartTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	allocator, stop := chromedp.NewExecAllocator(s.ctx, options...)
	s.t.Cleanup(stop)
	return newTab(allocator, s.t)
}

func newTab(parent context.Context, t testing.TB, options ...chromedp.ContextOption) *tab {
	ctx, stop := chromedp.NewContext(parent, options...)
	t.Cleanup(stop)
	b := &tab{t, ctx}
	b.do()
	return b
}

// another opens a second window on the same cookies.
func (b *tab) another() *tab { return newTab(b.ctx, b.t, chromedp.WithNewWindow(true)) }

// signedIn returns a browser that has followed a sign-in link, and shows the rig's conversation.
func (s *webSite) signedIn() *tab {
	b := s.browser()
	b.visit(s.url("/signin#" + s.token()))
	b.awaitText(".who b", s.user.ID)
	b.visit(s.url("/c/main"))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// visit does not wait for the page to load, since a sign-in page may leave before it has.
func (b *tab) visit(url string) {
	b.t.Helper()
	b.leave(fmt.Sprintf("location.assign(%q)", url))
}

func (b *tab) reload() {
	b.t.Helper()
	b.leave("location.reload()")
}

func (b *tab) leave(how string) {
	b.t.Helper()
	evaluate[bool](b, fmt.Sprintf("setTimeout(() => %s), window.left = true", how))
	b.await(`!window.left && document.readyState === "complete"`)
}

// await polls, so that it outlasts a navigation.
func (b *tab) await(condition string) {
	b.t.Helper()
	var shown string
	for tick := time.Tick(25 * time.Millisecond); ; {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+condition+")")); holds {
			return
		}
		if text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText")); err == nil {
			shown = text
		}
		select {
		case <-b.ctx.Done():
			b.t.Fatalf("gave up waiting until %s\nThe page shows:\n%s", condition, shown)
		case <-tick:
		}
	}
}

func visibleTexts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => (e.value || e.innerText).trim())", selector)
}

// texts returns the text of each visible element that matches.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, visibleTexts(selector))
}

func (b *tab) awaitText(selector, part string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s.some(text => text.includes(%q))", visibleTexts(selector), part))
}

func (b *tab) awaitCount(selector string, count int) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s.length === %d", visibleTexts(selector), count))
}

func (b *tab) awaitStream() {
	b.t.Helper()
	b.await(`document.body.dataset.connected === "true"`)
}

// click uses the mouse, on the first match.
func (b *tab) click(selector string, options ...chromedp.MouseOption) {
	b.t.Helper()
	b.awaitText(selector, "")
	centre := evaluate[[2]float64](b, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector))
	b.do(chromedp.MouseClickXY(centre[0], centre[1], options...))
}

func (b *tab) typeInto(selector, keys string) {
	b.t.Helper()
	b.click(selector)
	b.do(chromedp.KeyEvent(keys))
}

// say sends a message from the keyboard, and waits until the server has it.
func (b *tab) say(text string) {
	b.t.Helper()
	b.typeInto("#text", text+kb.Enter)
	b.await(`!document.querySelector("#text").value && !document.querySelector("#composer").ariaBusy`)
}

func (b *tab) wantTexts(selector string, want ...string) {
	b.t.Helper()
	equal(b.t, selector, strings.Join(b.texts(selector), " | "), strings.Join(want, " | "))
}
