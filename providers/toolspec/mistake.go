// Package toolspec is what tools made from data have in common: templates, conditions, secrets
// from the environment, and what the user is asked to approve. See the packages httptool and mcptool.
package toolspec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Mistake is an error in one field of a configuration.
type Mistake struct {
	// Path leads to the field, as a settings file spells it.
	Path []string
	Err  error
}

// At returns err as a [*Mistake] further down the path, or nil for nil.
func At(err error, path ...string) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*Mistake](err); ok {
		return &Mistake{Path: slices.Concat(path, inner.Path), Err: inner.Err}
	}
	return &Mistake{Path: path, Err: err}
}

// Mistakef returns a [*Mistake] in one field.
func Mistakef(field, format string, args ...any) error {
	return At(fmt.Errorf(format, args...), field)
}

// Error names the field, the cause and the fix.
func (m *Mistake) Error() string { return strings.Join(m.Path, ".") + ": " + m.Err.Error() }

// Unwrap returns the cause.
func (m *Mistake) Unwrap() error { return m.Err }
