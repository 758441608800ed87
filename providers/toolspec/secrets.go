package toolspec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	hidden = "[redacted]"
	// shortestSecret spares values such as "2" or "eu", which would be cut out of every reply.
	shortestSecret = 8
	// shortestPathSecret tells a token in a URL's path from a word.
	shortestPathSecret = 20
)

var (
	variable       = regexp.MustCompile(`\$\{[A-Z_][A-Z0-9_]*\}`)
	placeName      = regexp.MustCompile(`(^|_)(PATH|HOME|PWD|DIR|FOLDER|FILE)$|^(TMPDIR|LANG|USER)$`)
	credentialName = regexp.MustCompile(`(?i)(authorization|cookie|secret|password|passwd|credentials?|token|(api|access|private|secret|subscription|app|auth)[-_]?key|^x-.*-key|^key|(^|[-_])(auth|pat|pass))$`)
)

// NamesCredential reports whether a header, parameter or variable of that name holds a credential.
func NamesCredential(name string) bool { return credentialName.MatchString(name) }

// Variables lists the ${NAME}s in a text, as they are written.
func Variables(text string) []string { return variable.FindAllString(text, -1) }

// RefuseVariables returns an error if text, which is to be recorded, has a ${NAME}.
func RefuseVariables(text string) error {
	if found := variable.FindString(text); found != "" {
		return fmt.Errorf("%s cannot be used in text that is recorded: variables belong in requests, commands and env", found)
	}
	return nil
}

// Secrets fills text from the environment, and later keeps what it read out of results and
// errors. The zero value is ready. Once filled, it is safe for concurrent use.
type Secrets struct {
	// forms is ordered longest first, since one secret may start with another.
	forms []string
}

// Expand replaces each ${NAME} with that variable, which must be set.
//
// The value becomes a secret, unless the name is that of a place (PATH, HOME, DATA_DIR), or it
// is under 8 bytes and the name is not a credential's. Of a URL, only the password, the query's
// values and path segments of 20 bytes or more are secret.
func (s *Secrets) Expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "${}")
		value := strings.TrimSpace(os.Getenv(name))
		switch address, notURL := url.Parse(value); {
		case value == "":
			err = fmt.Errorf("the variable %s is not set: export it before starting", name)
		case NamesCredential(name):
			s.add(value)
		case notURL == nil && address.Host != "":
			s.addPartsOf(address)
		case len(value) >= shortestSecret && !placeName.MatchString(name):
			s.add(value)
		}
		return value
	})
	return expanded, err
}

// Note makes a secret of the value of a header, parameter or variable that [NamesCredential],
// unless it is under 8 bytes.
func (s *Secrets) Note(name, value string) {
	if words := strings.Fields(value); NamesCredential(name) && len(words) > 0 && len(words[len(words)-1]) >= shortestSecret {
		s.add(words[len(words)-1]) // What comes before is a scheme, such as Bearer.
	}
}

func (s *Secrets) addPartsOf(address *url.URL) {
	if password, _ := address.User.Password(); password != "" {
		s.add(password)
	}
	for name, values := range address.Query() {
		if len(values[0]) >= shortestSecret || values[0] != "" && NamesCredential(name) {
			s.add(values[0])
		}
	}
	for segment := range strings.SplitSeq(address.Path, "/") {
		if len(segment) >= shortestPathSecret {
			s.add(segment)
		}
	}
}

func (s *Secrets) add(secret string) {
	quoted := string(Encode(secret))
	s.forms = append(s.forms, secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1:len(quoted)-1], strings.ReplaceAll(secret, "/", `\/`))
	slices.SortFunc(s.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.forms = slices.Compact(s.forms)
}

// Hide returns text without the secrets.
func (s *Secrets) Hide(text string) string {
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, hidden)
	}
	return text
}

// HideError returns an error that has only err's text, without the secrets.
func (s *Secrets) HideError(err error) error { return errors.New(s.Hide(err.Error())) }

// HideIn returns a decoded JSON value without the secrets, however its text had escaped them.
func (s *Secrets) HideIn(value any) any {
	switch value := value.(type) {
	case string:
		return s.Hide(value)
	case json.Number:
		if slices.Contains(s.forms, string(value)) {
			return hidden
		}
	case []any:
		clean := make([]any, len(value))
		for i, item := range value {
			clean[i] = s.HideIn(item)
		}
		return clean
	case map[string]any:
		clean := make(map[string]any, len(value))
		for key, item := range value {
			clean[s.Hide(key)] = s.HideIn(item)
		}
		return clean
	}
	return value
}
