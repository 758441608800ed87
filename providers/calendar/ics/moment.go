package ics

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Lengths of time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	// maxOffset is the furthest that any zone is from UTC.
	maxOffset = 14 * hour
)

const (
	dateLayout  = "20060102"
	localLayout = "20060102T150405"
)

// wall is what a clock on the wall shows, counted in seconds as if that clock kept UTC.
type wall int64

func wallOf(t time.Time) wall { return wall(t.Unix()) }

func startOfYear(year int) wall {
	return wallOf(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC))
}

func (w wall) time() time.Time { return time.Unix(int64(w), 0).UTC() }

// floor rounds down to a multiple of unit, before 1970 as well.
func (w wall) floor(unit wall) wall { return w - (w%unit+unit)%unit }

// moment is a date or date-time as it is written.
type moment struct {
	wall wall
	// zone is nil for a date or a floating time.
	zone   zone
	isDate bool
}

// parseMoment goes by the value's shape, since VALUE=DATE is often left out.
func parseMoment(value string) (moment, bool) {
	var m moment
	layout := localLayout
	if local, isUTC := strings.CutSuffix(value, "Z"); isUTC {
		value, m.zone = local, utc
	}
	if len(value) == len(dateLayout) {
		layout, m.isDate, m.zone = dateLayout, true, nil
	}
	parsed, err := time.Parse(layout, value)
	m.wall = wallOf(parsed)
	return m, err == nil && len(value) == len(layout)
}

func (m moment) zoneOr(floating zone) zone {
	if m.zone == nil {
		return floating
	}
	return m.zone
}

func (m moment) instant(floating zone) int64 { return instantOf(m.wall, m.zoneOr(floating)) }

// wallIn returns what the clocks of z show at the moment.
func (m moment) wallIn(z zone) wall {
	if m.zone == nil || m.zone == z {
		return m.wall
	}
	return wallAt(m.instant(z), z)
}

// dateMeant returns the day of an all-day series that the moment refers to. Programs write that
// day's midnight or last second in UTC without naming their zone, so the nearest one is taken.
func (m moment) dateMeant(owner zone) wall {
	date := m.wall.floor(day)
	if m.zone != utc || m.wall == date || m.wall == date+day-1 {
		return date
	}
	midnight := (m.wallIn(owner) + day/2).floor(day)
	if isLastSecond := (m.wall+1)%minute == 0; isLastSecond {
		return midnight - day
	}
	return midnight
}

// length is how long an event lasts: whole days by the wall clock, then exact seconds.
type length struct{ days, seconds int64 }

func (l length) approximate() int64 { return l.days*day + l.seconds }

// from returns the time taken by an occurrence at start. A negative length reaches backwards.
func (l length) from(start moment, floating zone) span {
	z := start.zoneOr(floating)
	begin := instantOf(start.wall, z)
	end := instantOf(start.wall+wall(l.days*day), z) + l.seconds
	return span{min(begin, end), max(begin, end)}
}

// lengthBetween is in days between dates, and exact otherwise.
func lengthBetween(start, end moment, floating zone) length {
	z, shown := start.zoneOr(floating), int64(end.wall-start.wall)
	if start.isDate && end.isDate {
		return length{days: shown / day}
	}
	begin := instantOf(start.wall, z)
	// A skipped start moves forward, which would otherwise shorten the event or erase it.
	if skipped := wallAt(begin, z) != start.wall; skipped && end.zoneOr(z) == z {
		return length{seconds: shown}
	}
	return length{seconds: end.instant(z) - begin}
}

// go-ical's own parser makes every day 24 hours long and overflows silently.
var durationPattern = regexp.MustCompile(
	`^([+-]?)P(?:(\d{1,6})W)?(?:(\d{1,7})D)?(?:T(?:(\d{1,8})H)?(?:(\d{1,9})M)?(?:(\d{1,11})S)?)?$`)

func parseLength(value string) (length, bool) {
	match := durationPattern.FindStringSubmatch(value)
	if match == nil || !strings.ContainsAny(value, "0123456789") {
		return length{}, false
	}
	part := func(i int) int64 {
		n, _ := strconv.ParseInt(match[1]+match[i], 10, 64) // An absent part is zero.
		return n
	}
	return length{days: 7*part(2) + part(3), seconds: hour*part(4) + minute*part(5) + part(6)}, true
}
