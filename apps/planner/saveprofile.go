package planner

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// operationKey, with an operation's id after it, is where a profile holds that write's result.
// It is saved together with the values, so a lookup finds both or neither.
const operationKey = "operation."

// saveArguments have no field for coordinates, so none can come from the model.
type saveArguments struct {
	Search  string `json:"search,omitempty" maxLength:"100" jsonschema:"The search that find_place was given, copied exactly"`
	PlaceID int64  `json:"place_id,omitempty" minimum:"0" jsonschema:"The place_id, from that search, of the user's place"`
	Zone    string `json:"named_timezone,omitempty" maxLength:"64" jsonschema:"In place of the other two: an IANA time zone that the user wrote, such as Europe/Lisbon. Never one that you worked out"`
}

func (p *planner) saveProfileTool() agent.Tool {
	return agent.Write[saveArguments, Saved]{
		Name: SaveProfileTool,
		Description: "Call alone, once the user has said where they are. Proposes to fill the missing time zone and location of their " +
			"profile from a place that find_place returned, or only the zone from one that they named, and saves it if they approve. " +
			`Changes nothing that is already set. Returns the status "saved". Leave last_step false, and then go on with their request.`,
		Version:    "1",
		Propose:    p.proposeProfile,
		Execute:    p.saveProfile,
		Lookup:     p.lookUpSave,
		Receipt:    func(_ saveArguments, saved Saved) string { return "Saved " + saved.values() + "." },
		DedupesFor: 24 * time.Hour,
	}
}

func (p *planner) proposeProfile(ctx context.Context, user agent.User, arguments saveArguments) (agent.Draft, error) {
	fill, err := p.fillingFor(ctx, user, arguments)
	if err != nil {
		return agent.Draft{}, err
	}
	return agent.Draft{Summary: fill.summary(user.Profile), Target: "the profile of " + user.ID}, nil
}

// fillingFor fails only with a refusal.
func (p *planner) fillingFor(ctx context.Context, user agent.User, arguments saveArguments) (fill filling, err error) {
	fill.gaps = gapsIn(user.Profile)
	switch {
	case arguments.Zone != "" && arguments.PlaceID == 0:
		fill.location = false
		fill.source, err = namedZone(arguments.Zone)
	case arguments.Zone == "" && arguments.PlaceID != 0:
		fill.source, err = p.chosenPlace(ctx, arguments.Search, arguments.PlaceID)
	default:
		err = agent.Refuse(schemas.CodeInvalidArguments, "Give either search and place_id, or named_timezone.")
	}
	if err == nil && fill.gaps == (gaps{}) {
		err = agent.Refuse(CodeAlreadySet, "The user's profile already has that, and a conversation cannot change it. Go on with their request.")
	}
	return fill, err
}

func namedZone(name string) (openmeteo.Match, error) {
	if _, err := agent.LoadZone(name); err != nil {
		return openmeteo.Match{}, agent.Refuse(schemas.CodeInvalidArguments, "%v. Or ask the user for their town.", err)
	}
	return openmeteo.Match{Timezone: name}, nil
}

func (p *planner) chosenPlace(ctx context.Context, search string, id int64) (openmeteo.Match, error) {
	matches, err := p.search(ctx, search)
	if err != nil {
		return openmeteo.Match{}, err
	}
	i := slices.IndexFunc(matches, func(match openmeteo.Match) bool { return match.ID == id })
	if i < 0 {
		return openmeteo.Match{}, agent.Refuse(schemas.CodeInvalidArguments, "The search %q has no place_id %d. Call find_place, and copy both from its result.", search, id)
	}
	return matches[i], nil
}

func (p *planner) saveProfile(ctx context.Context, operation agent.Operation, arguments saveArguments) (saved Saved, err error) {
	fill, fillErr := p.fillingFor(ctx, operation.User, arguments)
	err = p.Profiles.Update(ctx, operation.User, func(stored agent.Profile) error {
		switch earlier := stored[operationKey+operation.ID]; {
		case earlier != "":
			return json.Unmarshal([]byte(earlier), &saved)
		case fillErr != nil:
			return fillErr
		case fill.summary(operation.User.Profile) != operation.Draft.Summary || !fill.fits(stored):
			return agent.Refuse(schemas.CodeChanged, "The place or the profile changed after the user approved, so nothing was saved. Propose again if something is still missing.")
		}
		fill.apply(stored)
		saved = fill.result()
		record, err := json.Marshal(saved)
		stored[operationKey+operation.ID] = string(record)
		return err
	})
	return saved, err
}

func (p *planner) lookUpSave(ctx context.Context, operation agent.Operation, _ saveArguments) (saved Saved, err error) {
	stored, err := p.Profiles.Load(ctx, operation.User)
	if err != nil {
		return Saved{}, err
	}
	record := stored[operationKey+operation.ID]
	if record == "" {
		return Saved{}, agent.ErrAbsent
	}
	err = json.Unmarshal([]byte(record), &saved)
	return saved, err
}
