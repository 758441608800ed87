package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/providers/openmeteo"
)

// placeSearch is a town's name and, if it is already known, the number of the match that is meant.
type placeSearch struct{ name, pick string }

// choosePlace never chooses among several matches itself. With no name, it does nothing.
func (p *program) choosePlace(ctx context.Context, geocoder *openmeteo.Geocoder, search placeSearch) (openmeteo.Match, error) {
	if search.name == "" {
		return openmeteo.Match{}, nil
	}
	matches, err := geocoder.Search(ctx, search.name)
	if err != nil {
		return openmeteo.Match{}, fmt.Errorf("%w\nYou can also give --timezone ZONE and --location LAT,LON", err)
	}
	out := screen.New(p.stdout)
	out.Say(screen.Quiet, "· ", geocoder.Attribution())
	switch {
	case len(matches) == 0:
		return openmeteo.Match{}, fmt.Errorf("no place matches %q: check the spelling, write any region or country out in English, "+
			"name a larger town nearby, or give --timezone ZONE and --location LAT,LON", search.name)
	case search.pick == "" && len(matches) == 1:
		return matches[0], nil
	case search.pick == "":
		search.pick = p.askWhich(ctx, out, matches)
	}
	number, err := strconv.Atoi(search.pick)
	if err != nil || number < 1 || number > len(matches) {
		return openmeteo.Match{}, fmt.Errorf("no place was chosen, so nothing was saved: answer with a number from 1 to %d, or give it as --pick", len(matches))
	}
	return matches[number-1], nil
}

// askWhich returns the user's answer, or "" if there is none.
func (p *program) askWhich(ctx context.Context, out *screen.Screen, matches []openmeteo.Match) string {
	for i, match := range matches {
		out.Field(fmt.Sprintf("%2d  ", i+1), fmt.Sprintf("%s (%s), %s", match.Name, match.Place, match.Timezone))
	}
	if len(matches) == openmeteo.MaxMatches {
		out.Say(screen.Quiet, "· ", "There may be more. To narrow the search, add a region or country after a comma.")
	}
	return p.ask(ctx, out, "Which is yours? Type its number.")
}
