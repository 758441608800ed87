package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

// Difference is a call that only one answer made, or an argument on which two calls differ.
type Difference struct {
	Tool string `json:"tool"`
	// Argument is a path such as items[0].quantity, or empty for the whole call.
	Argument string `json:"argument,omitempty"`
	// Was and Now are JSON, or whatever else the model wrote. The side that lacks it is empty.
	Was string `json:"was,omitempty"`
	Now string `json:"now,omitempty"`
}

// String describes the difference on one line.
func (d Difference) String() string {
	switch {
	case d.Argument == "" && d.Now == "":
		return fmt.Sprintf("no longer calls %s %s", d.Tool, d.Was)
	case d.Argument == "" && d.Was == "":
		return fmt.Sprintf("now calls %s %s", d.Tool, d.Now)
	case d.Was == "":
		return fmt.Sprintf("%s: %s was not given, now %s", d.Tool, d.Argument, d.Now)
	case d.Now == "":
		return fmt.Sprintf("%s: %s was %s, now not given", d.Tool, d.Argument, d.Was)
	}
	return fmt.Sprintf("%s: %s was %s, now %s", d.Tool, d.Argument, d.Was, d.Now)
}

// call is a tool call, with its arguments as the value at each path.
type call struct {
	tool, text string
	values     map[string]string
}

func readCalls(calls []schemas.Call, tools []schemas.ToolSpec) []call {
	read := make([]call, len(calls))
	for i, c := range calls {
		read[i] = call{tool: c.Tool, text: cmp.Or(c.Arguments, `""`), values: map[string]string{}}
		arguments := withDefaults(c.Arguments, schemas.Settings{Tools: tools}.Tool(c.Tool))
		decoder := json.NewDecoder(strings.NewReader(arguments))
		decoder.UseNumber()
		var object map[string]any
		if !json.Valid([]byte(arguments)) || decoder.Decode(&object) != nil || object == nil {
			read[i].values["the arguments"] = read[i].text
		}
		for name, value := range object {
			flatten(read[i].values, name, value)
		}
	}
	return read
}

// withDefaults returns the arguments as the tool would get them, or as they are if they do not fit.
func withDefaults(arguments string, tool schemas.ToolSpec) string {
	// The advertised schema of a write already has all of its arguments, so it is bound as a read's.
	parameters, err := schemas.NewParameters(schemas.KindRead, tool.Parameters, nil)
	if err != nil {
		return arguments
	}
	bound, invalid := parameters.Bind(arguments, schemas.User{})
	if invalid != nil {
		return arguments
	}
	return string(bound.Arguments)
}

func flatten(values map[string]string, path string, value any) {
	object, _ := value.(map[string]any)
	list, _ := value.([]any)
	for name, member := range object {
		flatten(values, path+"."+name, member)
	}
	for i, item := range list {
		flatten(values, fmt.Sprintf("%s[%d]", path, i), item)
	}
	if len(object)+len(list) == 0 {
		values[path] = spell(value)
	}
}

// spell gives equal values the same text, such as 30 and 30.0.
func spell(value any) string {
	if number, ok := value.(json.Number); ok {
		const bits, digits = 256, 60
		if exact, _, err := big.ParseFloat(string(number), 10, bits, big.ToNearestEven); err == nil && max(exact.MantExp(nil), -exact.MantExp(nil)) < bits {
			return exact.Text('g', digits)
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(text.String())
}

// compareCalls pairs equal calls first, and then what is left by tool.
func compareCalls(was, now []call) []Difference {
	differences := []Difference{}
	take := func(matches func(call) bool) (taken call, found bool) {
		if i := slices.IndexFunc(now, matches); i >= 0 {
			taken, found = now[i], true
			now = slices.Delete(now, i, i+1)
		}
		return taken, found
	}
	was = slices.DeleteFunc(was, func(old call) bool {
		_, same := take(func(c call) bool { return c.tool == old.tool && maps.Equal(c.values, old.values) })
		return same
	})
	for _, old := range was {
		if changed, found := take(func(c call) bool { return c.tool == old.tool }); found {
			differences = append(differences, compareArguments(old, changed)...)
		} else {
			differences = append(differences, Difference{Tool: old.tool, Was: old.text})
		}
	}
	for _, added := range now {
		differences = append(differences, Difference{Tool: added.tool, Now: added.text})
	}
	return differences
}

func compareArguments(was, now call) (differences []Difference) {
	paths := maps.Clone(was.values)
	maps.Copy(paths, now.values)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if was.values[path] != now.values[path] {
			differences = append(differences, Difference{Tool: was.tool, Argument: path, Was: was.values[path], Now: now.values[path]})
		}
	}
	return differences
}
