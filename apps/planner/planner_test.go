package planner_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/apps/planner"
)

func TestBadConfigNamesTheCause(t *testing.T) {
	for cause, change := range map[string]func(*planner.Config){
		"Calendar":             func(c *planner.Config) { c.Calendar = nil },
		"from 1 to 100":        func(c *planner.Config) { c.RainThreshold = 101 },
		`"8pm" is not a time`:  func(c *planner.Config) { c.DayEnds = "8pm" },
		"the start of the day": func(c *planner.Config) { c.DayStarts = "25:00" },
		"make the end later":   func(c *planner.Config) { c.DayStarts = "21:00" },
		"ForecastWait":         func(c *planner.Config) { c.ForecastWait = -1 },
	} {
		config := newWorld(t).config
		change(&config)
		if _, err := planner.New(config); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestTheModelSeesNoTrustedField(t *testing.T) {
	config := newWorld(t).config
	for tool, want := range map[string]struct{ properties, required string }{
		planner.ListTool:     {"duration_minutes ends_at starts_at", "starts_at ends_at"},
		planner.ForecastTool: {"date", "date"},
		planner.CreateTool:   {"ends_at last_step starts_at title", "title starts_at ends_at"},
	} {
		schema := decode[struct {
			Properties map[string]struct{ Description string }
			Required   []string
		}](handlerOf(config, tool).Spec.Parameters)
		properties := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), " ")
		if properties != want.properties || strings.Join(schema.Required, " ") != want.required {
			t.Errorf("%s has %s and requires %v, want %v", tool, properties, schema.Required, want)
		}
		for name, property := range schema.Properties {
			if property.Description == "" {
				t.Errorf("%s.%s has no description", tool, name)
			}
		}
	}
}
