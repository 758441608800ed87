package plannerscript

import (
	"slices"
	"strings"
	"time"
)

const (
	monthNames   = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?`
	weekdayNames = `sunday|monday|tuesday|wednesday|thursday|friday|saturday`
	ordinal      = `(\d{1,2})(?:st|nd|rd|th)?`
	optionalYear = `(?:,? (\d{4}))?`
)

var (
	isoDate    = pattern(`(\d{4})-(\d\d)-(\d\d)`)
	dayMonth   = pattern(ordinal + ` (?:of )?(` + monthNames + `)` + optionalYear)
	monthDay   = pattern(`(` + monthNames + `) (?:the )?` + ordinal + optionalYear)
	weekday    = pattern(`(?:(next) )?(` + weekdayNames + `)`)
	inDays     = pattern(`in (\d{1,3}|` + countNames + `) (day|week)s?`)
	nearDay    = pattern(`day after tomorrow|tomorrow(?:'s)?|today(?:'s)?|yesterday`)
	todaysPart = pattern(`tonight|this (?:morning|afternoon|evening)`)

	months    = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	daysAhead = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
)

// takeDate returns the day that the message names, as midnight UTC, or the zero time.
// A weekday is the first such day from today or, with "next", from tomorrow.
func (r *reading) takeDate(now time.Time) time.Time {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	date := r.takeCalendarDate(today)
	if date.IsZero() {
		date = r.takeRelativeDate(today)
	}
	m := r.take(weekday)
	if m == nil {
		return date
	}
	named := time.Weekday(slices.Index(strings.Split(weekdayNames, "|"), m[2]))
	if date.IsZero() {
		if m[1] != "" {
			today = today.AddDate(0, 0, 1)
		}
		return today.AddDate(0, 0, int(named-today.Weekday()+7)%7)
	}
	if date.Weekday() != named {
		r.fail("%s is not a %s", date.Format("2 January 2006"), named)
	}
	return date
}

func (r *reading) takeRelativeDate(today time.Time) time.Time {
	if m := r.take(nearDay); m != nil {
		return today.AddDate(0, 0, daysAhead[strings.TrimSuffix(m[0], "'s")])
	}
	if m := r.take(inDays); m != nil {
		return today.AddDate(0, 0, int(count(m[1]))*map[string]int{"day": 1, "week": 7}[m[2]])
	}
	if todaysPart.MatchString(r.rest) { // It is left in place, since it also names the hours.
		return today
	}
	return time.Time{}
}

func (r *reading) takeCalendarDate(today time.Time) time.Time {
	if m := r.take(isoDate); m != nil {
		return r.date(m[0], number(m[1]), number(m[2]), number(m[3]))
	}
	m := r.take(dayMonth)
	if m == nil {
		if m = r.take(monthDay); m == nil {
			return time.Time{}
		}
		m[1], m[2] = m[2], m[1]
	}
	year, month, day := number(m[3]), slices.Index(months, m[2][:3])+1, number(m[1])
	if m[3] == "" { // The next such date.
		if year = today.Year(); time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Before(today) {
			year++
		}
	}
	return r.date(m[0], year, month, day)
}

func (r *reading) date(text string, year, month, day int) time.Time {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month {
		r.fail("there is no date %q", text)
	}
	return date
}
