package plannerscript

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/assent/assent/internal/demo/script"
)

// maxMessageBytes is far more than any sentence that the script can read.
const maxMessageBytes = 1000

// meaning is what a message says.
type meaning struct {
	// wish is the earlier wish as the message changes it, or a new one.
	wish wish
	// asks is true if the message says anything about the wish, even what was known.
	asks            bool
	yes, no, thanks bool
}

// reading is a message being taken apart. Each phrase that is recognised gives way to a gap.
type reading struct {
	rest string
	err  error
}

const gap = " | "

// pattern compiles a phrase that matches whole words, in any case.
func pattern(phrase string) *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:` + phrase + `)\b`) }

// take removes the first match of a phrase and returns its groups in lower case, or nil.
func (r *reading) take(phrase *regexp.Regexp) []string {
	at := phrase.FindStringIndex(r.rest)
	if at == nil {
		return nil
	}
	groups := phrase.FindStringSubmatch(r.rest)
	for i := range groups {
		groups[i] = strings.ToLower(groups[i])
	}
	r.rest = r.rest[:at[0]] + gap + r.rest[at[1]:]
	return groups
}

// takeAll removes every match of a phrase, and reports whether there was one.
func (r *reading) takeAll(phrase *regexp.Regexp) bool {
	found := phrase.MatchString(r.rest)
	r.rest = phrase.ReplaceAllLiteralString(r.rest, gap)
	return found
}

func (r *reading) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

// number reads digits that a pattern has matched. No digits are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var (
	rainIsFine = pattern(`(?:the )?(?:rain|weather) (?:is (?:fine|ok|okay)|does(?: not|n't) matter)|rain's (?:fine|ok|okay)|` +
		`(?:do not|don't) (?:mind|care about) (?:the )?(?:rain|weather|getting wet)|(?:ignore|relax|accept) (?:the )?(?:rain|weather)|` +
		`rain or shine|even (?:if it(?: rains|'s raining| is raining)|in the rain)|indoors?`)
	mustBeDry = pattern(`(?:not|isn't|won't|doesn't|no|without|avoids?|avoiding|unlikely to)(?: (?:be|the|any|likely to|going to|expected to))? rain(?:ing|y)?|` +
		`rain is(?: not|n't) (?:expected|likely|forecast)|rain is unlikely|rain-free|dry`)
	mustBeFree = pattern(`(?:not busy|no conflicts?|nothing (?:on|scheduled))`)
	question   = pattern(`(?:am i|when am i) (?:free|busy|available)|(?:will it|is it going to) (?:rain|be)|what(?:'s| is) (?:on|the (?:weather|forecast)(?: like)?)`)
	lookAgain  = pattern(`(?:try|look|check) again`)
	no         = regexp.MustCompile(`(?i)^\W*(?:no|nope|nah|not now|never ?mind|forget it)\b|\b(?:cancel|(?:do not|don't)(?: add| book)?)(?: (?:it|that)\b|\W*$)`)
	yes        = pattern(`yes|yeah|yep|ok|okay|sure|go ahead|sounds good|(?:do|add|book) (?:it|that)`)
	thanks     = pattern(`thanks|thank you`)
	dotted     = regexp.MustCompile(`(?i)([\d ][ap])\.m\b\.?`)
)

// understand reads a message in the light of what the user wished before.
func understand(said script.Said, earlier wish) (meaning, error) {
	if len(said.Text) > maxMessageBytes {
		return meaning{}, errors.New("it is too long for me")
	}
	r := &reading{rest: strings.NewReplacer("’", "'", "“", `"`, "”", `"`, "–", "-").Replace(strings.Join(strings.Fields(said.Text), " "))}
	title := r.takeNamedTitle()
	r.rest = dotted.ReplaceAllString(r.rest, "${1}m")
	told := wish{rainIsFine: r.takeAll(rainIsFine)}
	asked, wantsDry := r.takeAll(question), r.takeAll(mustBeDry)
	r.takeAll(mustBeFree)
	again := r.takeAll(lookAgain)
	heard := meaning{no: r.takeAll(no), yes: r.takeAll(yes), thanks: r.takeAll(thanks)}
	told.date = r.takeDate(said.At)
	told.length = r.takeLength()
	var sameDay hours
	if told.date.IsZero() {
		sameDay = earlier.hours
	}
	told.hours, told.exact = r.takeHours(sameDay)
	told.title = r.takeTitle(title, earlier.title == "" && (told.length != 0 || !earlier.date.IsZero()))

	heard.asks = told != wish{} || asked || wantsDry || again
	if asked || told.title != "" && !told.date.IsZero() && earlier.title != "" {
		earlier = wish{} // A whole new request inherits nothing.
	}
	earlier.rainIsFine = earlier.rainIsFine && !wantsDry
	heard.wish = earlier.changedBy(told)
	return heard, r.err
}

func (w wish) changedBy(told wish) wish {
	w.title, w.length = cmp.Or(told.title, w.title), cmp.Or(told.length, w.length)
	w.date, w.rainIsFine = cmp.Or(told.date, w.date), told.rainIsFine || w.rainIsFine
	if told.hours != (hours{}) {
		w.hours, w.exact = told.hours, told.exact
	}
	if told.hours == anyTime {
		w.hours = hours{}
	}
	return w
}
