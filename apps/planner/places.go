package planner

import (
	"context"
	"errors"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

type findArguments struct {
	Search string `json:"search" minLength:"2" maxLength:"100" jsonschema:"The town that the user named. Add a region or country, written out in English, after a comma only if they gave one: Dubai, or Paris, Texas"`
}

func (p *planner) findPlaceTool() agent.Tool {
	return agent.Read(FindPlaceTool, "The user's profile lacks a time zone or a location. Ask which town they are in, and call this "+
		"once they have said. Returns the places of that name, each with a place_id for save_profile. It saves nothing.", p.findPlace)
}

func (p *planner) findPlace(ctx context.Context, _ agent.User, arguments findArguments) (Places, error) {
	matches, err := p.search(ctx, arguments.Search)
	if err != nil {
		return Places{}, err
	}
	result := Places{OK: true, Search: arguments.Search, Places: []FoundPlace{}, Note: nextStep(len(matches)), Attribution: p.Geocoder.Attribution()}
	for _, match := range matches {
		result.Places = append(result.Places, FoundPlace{ID: match.ID, Name: match.Name, Location: match.Place.String(), Timezone: match.Timezone})
	}
	return result, nil
}

func nextStep(matches int) string {
	switch matches {
	case 0:
		return "Nothing matches. Ask the user to check the spelling, or to name a larger town nearby."
	case 1:
		return "Call save_profile with this search and place_id."
	default:
		return "List these for the user and ask which is theirs. Do not choose for them."
	}
}

// search fails only with a refusal.
func (p *planner) search(ctx context.Context, search string) ([]openmeteo.Match, error) {
	matches, err := p.Geocoder.Search(ctx, search)
	switch {
	case errors.Is(err, openmeteo.ErrBadSearch):
		return nil, agent.Refuse(schemas.CodeInvalidArguments, "The search was not made: %v.", err)
	case err != nil:
		return nil, agent.Refuse(CodeGeocoderUnavailable, "Places cannot be looked up: %v. Tell the user. They can try later or, if it is missing, name their IANA time zone.", err)
	}
	return matches, nil
}
