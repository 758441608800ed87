package tests

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

var screenshots = flag.String("screenshots", "", "save pictures of the web pages in this folder")

var screens = []struct {
	name          string
	width, height int64
}{{"phone", 375, 812}, {"desktop", 1120, 880}}

// photograph checks that the page fits each screen and follows each colour scheme.
func (b *tab) photograph(name string) {
	b.t.Helper()
	for _, screen := range screens {
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		for _, scheme := range []string{"dark", "light"} {
			must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
			what := name + "-" + screen.name + "-" + scheme
			equal(b.t, what+" scrolls sideways", evaluate[bool](b, `[...document.querySelectorAll("html, #scroller")].some(e => e.scrollWidth > e.clientWidth)`), false)
			equal(b.t, what+" is dark", evaluate[bool](b, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`), scheme == "dark")
			if *screenshots != "" {
				evaluate[bool](b, `document.querySelector(".scroller")?.scrollTo(0, 1e6), true`)
				equal(b.t, "saving", os.WriteFile(filepath.Join(*screenshots, what+".png"), must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o600), nil)
			}
		}
	}
}

// sampleCalendar keeps the temporary folder's path out of the pictures.
type sampleCalendar struct{ calendar.Calendar }

func (sampleCalendar) Target() string { return "Sample calendar" }

// sampleForecast keeps the real service's name off figures that it did not give.
type sampleForecast struct{ planner.Forecast }

func (sampleForecast) Attribution() string {
	return "Stand-in forecast: invented figures, in Open-Meteo's format"
}

func samplePlanner(t testing.TB) agent.Agent {
	d, standIns := newDiary(t), startStandIns(t)
	return must(planner.New(planner.Config{
		Model:    newPlanner(standIns, nil).Model,
		Forecast: sampleForecast{must(openmeteo.New(openmeteo.Config{URL: standIns.ForecastURL()}))},
		Calendar: func(context.Context, agent.User) (calendar.Calendar, error) { return sampleCalendar{d}, nil },
	}))
}

func TestPagesOnEveryScreenAndByKeyboard(t *testing.T) {
	s := newWebSite(t, samplePlanner(t), support(assenttest.Always(assenttest.Say("Hello."))))
	s.ownTenant("demo")
	b := s.browser()
	b.visit(s.url("/c/main"))
	b.photograph("signin")
	b.typeInto("#token", s.token()+kb.Enter)
	b.awaitStream()
	b.photograph("welcome")
	b.click("#suggestion")
	b.awaitText("#heading .status", "Needs approval")
	b.photograph("proposal")

	b.do(chromedp.KeyEvent(kb.Tab+kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
	b.wantTexts(":focus", "Approve")
	b.do(chromedp.KeyEvent(kb.Enter))
	s.waitFor(schemas.EventReceipt, 0)
	b.awaitText("#heading .status", "Ready")
	b.wantTexts(":focus h2", "Approved by demo")
	b.photograph("receipt")

	b.do(chromedp.EmulateViewport(screens[0].width, screens[0].height))
	b.wantTexts("#new")
	b.click(".drawer")
	b.awaitText("#new", "New conversation")
	b.photograph("drawer")
}
