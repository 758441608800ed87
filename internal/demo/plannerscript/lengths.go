package plannerscript

import (
	"math"
	"strconv"
)

const (
	countNames  = `an?|one|two|three|four|five|six|ten|fifteen|twenty|thirty|forty[- ]five|forty|sixty|ninety`
	countPhrase = `(\d{1,4}(?:\.\d+)?|` + countNames + `)`
	minuteUnit  = `(?:minutes?|mins?|m)`
)

var counts = map[string]float64{
	"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "fifteen": 15,
	"twenty": 20, "thirty": 30, "forty": 40, "forty-five": 45, "forty five": 45, "sixty": 60, "ninety": 90,
}

var (
	halfHour    = pattern(`half[- ](?:an[- ])?hour(?:[- ]long)?`)
	quarterHour = pattern(`quarter (?:of an )?hour`)
	someHours   = pattern(countPhrase + `( and a half)?(?:[- ]hours?|[- ]?hrs?|[- ]?h)( and a half)?(?:(?: and)? ?(\d{1,2}) ?` + minuteUnit + `)?(?:[- ]long)?`)
	someMinutes = pattern(`(\d{1,4}|ten|fifteen|twenty|thirty|forty[- ]five|forty|five|sixty|ninety)[- ]?` + minuteUnit + `(?:[- ]long)?`)
	// fromNow is a start, as in "in 20 minutes", and must not pass for a length.
	fromNow = pattern(`in (?:half )?` + countPhrase + ` (?:hours?|` + minuteUnit + `)`)
)

func count(text string) float64 {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	return counts[text]
}

// takeLength returns the minutes that the message names, or zero.
func (r *reading) takeLength() int {
	if m := r.take(fromNow); m != nil {
		r.fail("I need a time of day in place of %q", m[0])
	}
	minutes, named := r.takeMinutes()
	if named && (minutes < 1 || minutes > midnight) {
		r.fail("I can plan from 1 minute to 24 hours")
	}
	return int(math.Round(minutes))
}

func (r *reading) takeMinutes() (minutes float64, named bool) {
	if r.take(halfHour) != nil {
		return hour / 2, true
	}
	if r.take(quarterHour) != nil {
		return hour / 4, true
	}
	if m := r.take(someHours); m != nil {
		if m[2] != "" || m[3] != "" {
			minutes = hour / 2
		}
		return minutes + count(m[1])*hour + float64(number(m[4])), true
	}
	if m := r.take(someMinutes); m != nil {
		return count(m[1]), true
	}
	return 0, false
}
