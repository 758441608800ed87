package screen

import "time"

const shortIDLength = 8

// ShortID is the start of an id, which commands accept for the whole.
func ShortID(id string) string { return id[:min(len(id), shortIDLength)] }

// Moment gives a time to the minute, with its zone.
func Moment(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("Mon 2 Jan 2006, 15:04 MST")
}
