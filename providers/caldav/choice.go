package caldav

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// collection is a calendar that the server offers.
type collection struct {
	url  *url.URL
	name string
}

// eventCollections returns the resource if it is a calendar for events, and not a task list,
// inbox or address book. A calendar that lists no components takes them all.
func eventCollections(at *url.URL, p properties) []collection {
	takesEvents := len(p.Components) == 0
	for _, component := range p.Components {
		takesEvents = takesEvents || strings.EqualFold(component.Name, "VEVENT")
	}
	if !takesEvents || !p.Kinds.has(caldavSpace, "calendar") {
		return nil
	}
	return []collection{{url: at.JoinPath("/"), name: strings.TrimSpace(p.Name)}}
}

func (c collection) isCalled(name string) bool {
	return strings.EqualFold(c.name, name) || path.Base(c.url.Path) == name
}

// choose never guesses: exactly one calendar must fit the name, or be there if none is given.
func choose(offered []collection, name string) (*url.URL, error) {
	fitting := slices.DeleteFunc(slices.Clone(offered), func(c collection) bool { return name != "" && !c.isCalled(name) })
	switch {
	case len(fitting) == 1:
		return fitting[0].url, nil
	case len(offered) == 0:
		return nil, misconfigured("the server has no calendar for events there; create one, or check the URL and the user name")
	case len(fitting) == 0:
		return nil, misconfigured("no calendar is named %q; choose one of %s", name, listed(offered))
	case name == "":
		return nil, misconfigured("the account has %d calendars; choose one by its name or URL: %s", len(offered), listed(offered))
	}
	return nil, misconfigured("%d calendars are named %q; choose one by its URL: %s", len(fitting), name, listed(fitting))
}

func listed(offered []collection) string {
	var shown []string
	for _, c := range offered[:min(len(offered), maxListedNames)] {
		shown = append(shown, fmt.Sprintf("%.80q (%s)", c.name, c.url))
	}
	if rest := len(offered) - len(shown); rest > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(shown, ", ")
}
