package toolspec

import (
	"encoding/json"
	"maps"
	"math/big"
	"regexp"
	"slices"
)

// Condition holds if the value at each path passes its test. A missing value passes none, and
// an empty condition never holds.
type Condition map[string]Test

// Test is what one value must be. Every part that is set must hold.
type Test struct {
	// OneOf lists the values that pass, as [Text].
	OneOf []string
	// Minimum and Maximum are inclusive. Only a number, or a string that is one, passes.
	Minimum, Maximum json.Number
}

// Check returns an error if a test is empty or has a bound that is not a number.
func (c Condition) Check() error {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		test := c[path]
		if len(test.OneOf) == 0 && test.Minimum == "" && test.Maximum == "" {
			return Mistakef(path, "it tests nothing: give a value, a list of values, a minimum or a maximum")
		}
		for _, bound := range []json.Number{test.Minimum, test.Maximum} {
			if bound != "" && number(string(bound)) == nil {
				return Mistakef(path, "%q is not a number: write it as 1250.50", bound)
			}
		}
	}
	return nil
}

// CheckIn is [Condition.Check], and also requires every path to be in the scope.
func (c Condition) CheckIn(scope Scope) error {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		if err := scope.Check(path); err != nil {
			return At(err, path)
		}
	}
	return c.Check()
}

// Holds tests a decoded JSON value.
func (c Condition) Holds(value any) bool {
	for path, test := range c {
		if found := Dig(value, path); found == nil || !test.passes(Text(found)) {
			return false
		}
	}
	return len(c) > 0
}

func (t Test) passes(text string) bool {
	return (len(t.OneOf) == 0 || slices.Contains(t.OneOf, text)) &&
		(t.Minimum == "" || ordered(string(t.Minimum), text)) &&
		(t.Maximum == "" || ordered(text, string(t.Maximum)))
}

func ordered(low, high string) bool {
	a, b := number(low), number(high)
	return a != nil && b != nil && a.Cmp(b) <= 0
}

var decimal = regexp.MustCompile(`^-?\d{1,100}(\.\d{1,100})?([eE][+-]?\d{1,3})?$`)

// number returns the exact value of a decimal, or nil.
func number(text string) *big.Rat {
	if !decimal.MatchString(text) {
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}
