package planner_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

const lisbon = `{"search":"Lisbon","place_id":7}`

// oneTown is a geocoder that finds the same town for every search.
type oneTown struct {
	openmeteo.Match
	failure error
}

func (o *oneTown) Search(context.Context, string) ([]openmeteo.Match, error) {
	return []openmeteo.Match{o.Match}, o.failure
}

func (*oneTown) Attribution() string { return "a test" }

// newcomer is a user whose profile is in a store.
type newcomer struct {
	t     *testing.T
	town  *oneTown
	store profile.Store
	agent *agent.Compiled
	save  *agent.Handler
}

func newNewcomer(t *testing.T, stored agent.Profile) *newcomer {
	town := &oneTown{Match: openmeteo.Match{ID: 7, Name: "Lisbon, Portugal", Place: openmeteo.Place{Latitude: 38.72, Longitude: -9.14}, Timezone: "Europe/Lisbon"}}
	config := newWorld(t).config
	config.Profiles, config.Geocoder = profile.Folder{Dir: t.TempDir(), Initial: stored}, town
	return &newcomer{t: t, town: town, store: config.Profiles, agent: must(must(planner.New(config)).Compile()), save: handlerOf(config, planner.SaveProfileTool)}
}

func (n *newcomer) user() agent.User {
	return must(n.agent.WithProfile(n.t.Context(), agent.User{ID: "owner"}))
}

func (n *newcomer) propose(arguments string) (agent.Operation, error) {
	draft, err := n.save.Propose(n.t.Context(), n.user(), []byte(arguments))
	return agent.Operation{ID: strings.Repeat("a", 32), User: n.user(), Draft: draft}, err
}

func (n *newcomer) wantStored(want string) {
	n.t.Helper()
	p := n.user().Profile
	if got := strings.Join([]string{p["timezone"], p["latitude"], p["longitude"]}, " "); strings.TrimSpace(got) != want {
		n.t.Errorf("the profile holds %q, want %q", got, want)
	}
}

func TestTheProfileToolsAreOfferedOnlyWhileSomethingIsMissing(t *testing.T) {
	three := []string{planner.CreateTool, planner.ForecastTool, planner.ListTool}
	five := []string{planner.CreateTool, planner.FindPlaceTool, planner.ForecastTool, planner.ListTool, planner.SaveProfileTool}
	for change, want := range map[[2]string][]string{{"other", ""}: three, {"timezone", ""}: five, {"longitude", ""}: five, {"latitude", "91"}: five} {
		stored := agent.Profile{"timezone": "UTC", "latitude": "0", "longitude": "0"}
		stored[change[0]] = change[1]
		n := newNewcomer(t, stored)
		var got []string
		for _, tool := range n.agent.Settings(n.user()).Tools {
			got = append(got, tool.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%v is offered %v, want %v", stored, got, want)
		}
	}
}

func TestASaveFillsOnlyWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		stored                   agent.Profile
		arguments, summary, want string
	}{
		{nil, lisbon, "Save Lisbon, Portugal (38.72,-9.14) as your location, and Europe/Lisbon as your time zone.", "Europe/Lisbon 38.72 -9.14"},
		{agent.Profile{"timezone": "UTC"}, lisbon, "Save Lisbon, Portugal (38.72,-9.14) as your location. Your time zone stays UTC, though this place is in Europe/Lisbon.", "UTC 38.72 -9.14"},
		{agent.Profile{"latitude": "1", "longitude": "2"}, lisbon, "Save Europe/Lisbon as your time zone, which is that of Lisbon, Portugal.", "Europe/Lisbon 1 2"},
		{nil, `{"named_timezone":"Asia/Tokyo"}`, "Save Asia/Tokyo as your time zone.", "Asia/Tokyo"},
	} {
		n := newNewcomer(t, c.stored)
		operation := must(n.propose(c.arguments))
		if operation.Draft.Summary != c.summary || !maps.Equal(n.user().Profile, c.stored) {
			t.Errorf("proposed %q, leaving %v; want %q", operation.Draft.Summary, n.user().Profile, c.summary)
		}
		if _, err := n.save.Lookup(t.Context(), operation, []byte(c.arguments)); !errors.Is(err, agent.ErrAbsent) {
			t.Errorf("before the write, a lookup gives %v", err)
		}
		done := must(n.save.Execute(t.Context(), operation, []byte(c.arguments)))
		n.wantStored(c.want)
		operation.User, n.town.failure = n.user(), errors.New("down")
		found, repeated := must(n.save.Lookup(t.Context(), operation, []byte(c.arguments))), must(n.save.Execute(t.Context(), operation, []byte(c.arguments)))
		if found.Receipt != done.Receipt || repeated.Receipt != done.Receipt {
			t.Errorf("%q was found as %q and repeated as %q", done.Receipt, found.Receipt, repeated.Receipt)
		}
	}
}

func TestASaveTakesNothingFromTheModelsMemory(t *testing.T) {
	n := newNewcomer(t, agent.Profile{"timezone": "UTC"})
	for arguments, phrase := range map[string]string{
		`{"search":"Lisbon","place_id":8}`:                        "has no place_id 8",
		`{"search":"Lisbon","place_id":7,"named_timezone":"UTC"}`: "Give either",
		`{"search":"Lisbon"}`:                                     "Give either",
		`{"named_timezone":"Local"}`:                              "not a time zone",
	} {
		_, err := n.propose(arguments)
		wantRefusal(t, err, schemas.CodeInvalidArguments, phrase)
	}
	_, err := n.propose(`{"named_timezone":"Asia/Tokyo"}`)
	wantRefusal(t, err, planner.CodeAlreadySet, "cannot change it")
}

func TestASaveIsRefusedIfThingsChangedAfterTheApproval(t *testing.T) {
	n := newNewcomer(t, nil)
	operation := must(n.propose(lisbon))
	wantRefused := func(code schemas.Code, phrase, stored string) {
		t.Helper()
		_, err := n.save.Execute(t.Context(), operation, []byte(lisbon))
		wantRefusal(t, err, code, phrase)
		n.wantStored(stored)
	}
	n.town.failure = errors.New("down")
	wantRefused(planner.CodeGeocoderUnavailable, "down", "")
	n.town.failure, n.town.Place.Latitude = nil, 40
	wantRefused(schemas.CodeChanged, "nothing was saved", "")
	n.town.Place.Latitude = 38.72
	if err := n.store.Update(t.Context(), operation.User, func(p agent.Profile) error { p["timezone"] = "UTC"; return nil }); err != nil {
		t.Fatal(err)
	}
	wantRefused(schemas.CodeChanged, "nothing was saved", "UTC")
}
