package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

// banner says who is answering and with which settings. fresh means that nothing has been said yet.
func (p *program) banner(d *dialogue, s *session, app App, options chatOptions, fresh bool) {
	intro := s.agents.intro(app)
	title := p.name + " · " + app.Name
	if key := string(options.key); key != app.Name {
		title += " · " + key
	}
	d.view.Say(screen.Strong, "", title)
	if options.noWorker {
		d.view.Note("Another process must run the agent, and its settings apply.")
	} else {
		d.view.Facts(p.bannerFacts(s.agents.named(app.Name), s.agents.env.Profile, intro))
	}
	if fresh && intro.Suggestion != "" {
		d.view.Space()
		d.view.Field("Try: ", intro.Suggestion)
	}
	if d.editing {
		d.view.Space()
		d.view.Say(screen.Quiet, "", "Ctrl-C cancels a turn. Ctrl-D quits, and the conversation is kept.")
	}
	d.view.Space()
}

func (p *program) bannerFacts(a *agent.Compiled, known agent.Profile, intro Intro) []screen.Fact {
	facts := []screen.Fact{{Label: "Model", Value: a.Model.Name()}}
	if p.settings.demo {
		facts[0].Value = "a scripted stand-in for the demo, not a language model"
	}
	if a.Fallback != nil {
		facts = append(facts, screen.Fact{Label: "Fallback", Value: a.Fallback.Name()})
	}
	for _, fact := range intro.Facts {
		facts = append(facts, screen.Fact(fact))
	}
	var unasked []string
	for _, policy := range a.Policies {
		unasked = append(unasked, fmt.Sprintf("%s may write without asking (%s)", policy.Tool, policy.Name))
	}
	return append(facts,
		screen.Fact{Label: "Time zone", Value: cmp.Or(known[schemas.ProfileTimezone], p.notSet())},
		screen.Fact{Label: "Location", Value: cmp.Or(describeLocation(p.settings.owner().Profile), describeLocation(known))},
		screen.Fact{Label: "Policy", Value: strings.Join(unasked, "\n")},
		screen.Fact{Label: "Settings", Value: p.settings.file},
	)
}
