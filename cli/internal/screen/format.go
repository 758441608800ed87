package screen

import (
	"fmt"
	"time"
)

const shortIDLength = 8

// ShortID is the start of an id, which commands accept for the whole.
func ShortID(id string) string { return id[:min(len(id), shortIDLength)] }

// Moment gives a time to the minute, with its zone.
func Moment(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("Mon 2 Jan 2006, 15:04 MST")
}

// Took gives a duration as precisely as a person cares about it.
func Took(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
