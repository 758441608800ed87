package plannerscript

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

const notSaved = "All right, nothing was saved. Name another town if you like."

const askWhere = "I do not know your time zone, and I will not guess it. Which town are you in? You can also name a zone, such as Europe/Lisbon."

// whereabouts is how far the user has got with supplying a zone or a location.
type whereabouts struct {
	// canSave is true while the tools for it are advertised.
	canSave bool
	// asked is true if the last reply asked where the user is, and listed holds the choices that it gave.
	asked  bool
	listed planner.Places
	// declined is true if a proposal to save has just been turned down.
	declined bool
}

type findArguments struct {
	Search string `json:"search"`
}

type saveArguments struct {
	Search  string `json:"search,omitempty"`
	PlaceID int64  `json:"place_id,omitempty"`
	Zone    string `json:"named_timezone,omitempty"`
}

var (
	zonePhrase   = regexp.MustCompile(`(?i)^(?:my time ?zone is |i am in |i['’]m in )?([a-z]+/[a-z][\w/+-]*|utc)$`)
	townPhrase   = regexp.MustCompile(`(?i)^(?:i am|i['’]m|i live) in (.+)$`)
	bareTown     = regexp.MustCompile(`(?i)^(?:in )?(\pL[\pL ,.'’-]*)$`)
	choicePhrase = regexp.MustCompile(`(?i)^(?:number )?(\d{1,2})$`)
)

// hearWhereabouts reports whether the message says where the user is.
func (c *conversation) hearWhereabouts(said script.Said) bool {
	text, before := strings.TrimRight(strings.TrimSpace(said.Text), ".!"), c.whereabouts
	c.whereabouts = whereabouts{canSave: before.canSave}
	zone, town, choice := captured(zonePhrase, text), captured(townPhrase, text), captured(choicePhrase, text)
	if town == "" && before.asked && !c.isAboutThePlan(said) {
		town = captured(bareTown, text)
	}
	switch {
	case zone != "":
		c.next = c.locating(script.Call(planner.SaveProfileTool, saveArguments{Zone: zone}))
	case town != "":
		c.next = c.locating(script.Call(planner.FindPlaceTool, findArguments{Search: town}))
	case choice != "" && len(before.listed.Places) > 0:
		c.pickPlace(before.listed, number(choice))
	case before.declined && c.isOnlyNo(said):
		c.askAgain(notSaved)
	default:
		return false
	}
	return true
}

func captured(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// isAboutThePlan ignores a title, since the name of a town could pass for one.
func (c *conversation) isAboutThePlan(said script.Said) bool {
	heard, err := understand(said, c.wish)
	heard.wish.title = c.wish.title
	return err == nil && (heard.wish != c.wish || heard.asks || heard.yes || heard.no || heard.thanks)
}

func (c *conversation) isOnlyNo(said script.Said) bool {
	heard, err := understand(said, c.wish)
	return err == nil && heard.no && !heard.asks && heard.wish == c.wish
}

func (c *conversation) locating(call schemas.Call) func() agent.Response {
	if !c.whereabouts.canSave {
		return saying("I cannot change your time zone or location here. Use the command `profile set`.")
	}
	return func() agent.Response { return agent.Response{Calls: []schemas.Call{call}} }
}

func (c *conversation) notePlaces(found planner.Places, failure *schemas.Error) {
	switch {
	case failure != nil:
		c.askAgain(explain(failure))
	case len(found.Places) == 0:
		c.askAgain(fmt.Sprintf("I found no place called %q. Check the spelling, or name a larger town nearby.", found.Search))
	case len(found.Places) == 1:
		c.pickPlace(found, 1)
	default:
		c.listPlaces(found)
	}
}

func (c *conversation) askAgain(text string) { c.whereabouts.asked, c.next = true, saying(text) }

func (c *conversation) listPlaces(found planner.Places) {
	lines := []string{"Which of these is yours? Answer with its number."}
	for i, place := range found.Places {
		lines = append(lines, fmt.Sprintf("%d. %s (%s)", i+1, place.Name, place.Timezone))
	}
	c.whereabouts.listed = found
	c.askAgain(strings.Join(lines, "\n"))
}

// pickPlace counts from 1.
func (c *conversation) pickPlace(found planner.Places, choice int) {
	if choice < 1 || choice > len(found.Places) {
		c.listPlaces(found)
		return
	}
	c.next = c.locating(script.Call(planner.SaveProfileTool, saveArguments{Search: found.Search, PlaceID: found.Places[choice-1].ID}))
}

func (c *conversation) noteSaved(_ planner.Saved, failure *schemas.Error) {
	switch {
	case failure == nil && c.wish != (wish{}):
		c.offered, c.next = nil, c.read
	case failure == nil:
		c.next = saying("That is saved. " + example)
	case failure.Code == schemas.CodeRejected || failure.Code == schemas.CodeWithdrawn || failure.Code == schemas.CodeExpired:
		c.whereabouts.declined = true
		c.askAgain(notSaved)
	default:
		c.askAgain(explain(failure))
	}
}
