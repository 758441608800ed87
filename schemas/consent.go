package schemas

import (
	"regexp"
	"strings"
)

var (
	wordBreaks = regexp.MustCompile(`[\s\p{Zs}.,!]+`)
	wholeYes   = regexp.MustCompile(`^(please )?((yes|y|yeah|yep|yup|ok|okay|sure|approved?|confirm(ed)?|proceed|go ahead|go for it|sounds good|looks good|(add|do|book|send) it) (please |thanks |thank you )*)+$`)
)

// IsYes reports whether a message is wholly a yes, such as "yes", "Yes, add it." or "go ahead".
// A question or a condition, such as "yes?" or "yes, but at 7", is not.
func IsYes(text string) bool {
	words := strings.TrimSpace(wordBreaks.ReplaceAllString(strings.ToLower(text), " "))
	return wholeYes.MatchString(words + " ")
}
