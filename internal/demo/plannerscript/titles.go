package plannerscript

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assent/assent/schemas"
)

var (
	// filler can be left out of a request without changing it.
	filler = wordSet(`a an the some my me i i'm i'd i'll i've am is are be it it's its that this there there's we let's you
		to for of on in at and but so then when where while if as long only both also too just please hi hello hey help
		can could would will should like want wants need needs wish hope have has get go going take do fit squeeze make try about how what what's
		find look looks looking check see pick choose suggest plan schedule book add put create set up block out reserve arrange
		time times slot slots window spot gap event calendar diary free available open good best nice first earliest
		quick short something sometime somewhere starting start lasting outside outdoors weather forecast stays stay says shows
		instead actually rather maybe change into one which works suits suitable possible hmm oh well great perfect`)
	// joiners may stand inside a title, as in "walk in the park".
	joiners = wordSet(`a the my to in at on and of for`)
	// beyondScript would change the request in a way that the script cannot follow.
	beyondScript = wordSet(`not no never don't can't cannot isn't won't unless except without or every each daily weekly
		next last week weeks weekend weekday month year day days today tomorrow yesterday tonight morning afternoon evening night
		after before between until till by from during around past half quarter early earlier late later soon now longer shorter
		second third other another sunrise sunset dawn dusk noon midnight hour hours minute minutes pm rain raining rainy sunny
		cancel delete remove move reschedule rename undo invite remind email utc gmt why who
		january february march april may june july august september october november december
		mon tue tues wed thu thur thurs fri sat sun ` + strings.ReplaceAll(weekdayNames+"|"+hourNames, "|", " "))
	// activities are taken for a title wherever they stand.
	activities = wordSet(`walk run jog hike ride cycle swim picnic stroll workout yoga tennis football golf gardening
		walking running jogging hiking cycling swimming breakfast lunch dinner coffee meeting call barbecue`)

	quotedTitle = regexp.MustCompile(`(?i)(?:\b(?:called|named|titled|(?:call|name|title) it) )?(?:"([^"]+)"|\B'([^']+)'\B)`)
	calledTitle = regexp.MustCompile(`(?i)\b(?:called|named|titled|(?:call|name|title) it) (.+?)( (?:today|tomorrow|tonight|instead|on|at|for|after|before|between|from)\b|[,.;!?]|$)`)
	scheduling  = pattern(`plan|schedule|book|add|put|create|block|reserve|arrange|time for|slot for|make it an?|find an?`)
	token       = regexp.MustCompile(`[\p{L}\p{N}][\p{L}\p{M}\p{N}':/-]*|[|,.;!?]`)
)

func wordSet(words string) func(string) bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return func(word string) bool { return set[strings.ToLower(word)] }
}

// takeNamedTitle returns a title given in quotes or after "called". It runs first, since such
// a title may hold any words.
func (r *reading) takeNamedTitle() string {
	if m := quotedTitle.FindStringSubmatch(r.rest); m != nil {
		r.rest = strings.Replace(r.rest, m[0], gap, 1)
		return strings.TrimSpace(m[1] + m[2])
	}
	if m := calledTitle.FindStringSubmatch(r.rest); m != nil {
		r.rest = strings.Replace(r.rest, m[0], gap+m[2], 1)
		return capitalised(m[1])
	}
	return ""
}

// takeTitle runs last, and accounts for every word that is left. One phrase may be the title,
// if it names a known activity or the message is plainly about scheduling; any other fails the reading.
func (r *reading) takeTitle(named string, expected bool) string {
	expected = named == "" && (expected || scheduling.MatchString(r.rest))
	var title string
	for _, phrase := range phrases(token.FindAllString(r.rest, -1)) {
		text := strings.Join(phrase, " ")
		plausible := expected || slices.ContainsFunc(phrase, activities)
		if title != "" || !plausible || slices.ContainsFunc(phrase, changesRequest) {
			r.fail("I cannot read %q", schemas.Clip(text, 60))
		}
		title = capitalised(text)
	}
	if named != "" {
		return named
	}
	return title
}

// changesRequest is true also of a number, which would be a time or a date that was not read.
func changesRequest(word string) bool {
	return beyondScript(word) || unicode.IsDigit(rune(word[0])) && !strings.HasSuffix(word, "k")
}

// phrases returns the runs of words that are not filler, with the joiners inside them.
func phrases(tokens []string) [][]string {
	var found [][]string
	end := -1 // Just past the last phrase, while only joiners have followed it.
	for i, word := range tokens {
		switch {
		case joiners(word):
		case filler(word) || strings.Trim(word, "|,.;!?") == "":
			end = -1
		case end >= 0:
			found[len(found)-1] = append(found[len(found)-1], tokens[end:i+1]...)
			end = i + 1
		default:
			found, end = append(found, []string{word}), i+1
		}
	}
	return found
}

func capitalised(text string) string {
	letters := []rune(text)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}
