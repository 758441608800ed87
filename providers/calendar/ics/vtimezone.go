package ics

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

// definedZone is a VTIMEZONE worked out into its changes of offset, in order. It has at least one.
type definedZone struct{ changes []offsetChange }

type offsetChange struct{ at, from, to int64 }

func (z *definedZone) offsetAt(instant int64) int64 {
	next := sort.Search(len(z.changes), func(i int) bool { return z.changes[i].at > instant })
	if next == 0 {
		return z.changes[0].from
	}
	return z.changes[next-1].to
}

var definedZones = newZoneCache[[sha256.Size]byte]()

// defineZone returns nil if any part of the definition cannot be understood.
func defineZone(definition *component, b *budget) zone {
	key, intact := fingerprint(definition)
	if !intact {
		return nil
	}
	if z, cached := definedZones.Get(key); cached {
		return z
	}
	b.startSeries()
	z := &definedZone{}
	for _, child := range definition.children {
		o, ok := parseObservance(child)
		if !ok || o.addTo(z, b) != nil || len(z.changes) > maxZoneChanges {
			return nil
		}
	}
	slices.SortStableFunc(z.changes, func(a, b offsetChange) int { return cmp.Compare(a.at, b.at) })
	definedZones.Add(key, z)
	return z
}

func fingerprint(definition *component) (key [sha256.Size]byte, intact bool) {
	var text []byte
	for _, child := range definition.children {
		if child.garbled != 0 || child.stray != 0 {
			return key, false
		}
		for _, l := range child.lines {
			text = append(append(text, l.text...), '\n')
		}
		text = append(text, '\n')
	}
	return sha256.Sum256(text), len(text) > 0
}

// observance is a STANDARD or DAYLIGHT block.
type observance struct {
	from, to int64
	onsets   []moment
	rules    []*rule
}

func parseObservance(c *component) (observance, bool) {
	values := map[string][]string{}
	for _, l := range c.lines {
		values[l.name] = append(values[l.name], token(l.value()))
	}
	from, fromOK := parseOffset(values[ical.PropTimezoneOffsetFrom])
	to, toOK := parseOffset(values[ical.PropTimezoneOffsetTo])
	o := observance{from: from, to: to}
	starts := values[ical.PropDateTimeStart]
	if !fromOK || !toOK || len(starts) != 1 || len(values[ical.PropExceptionDates]) > 0 {
		return o, false
	}
	for value := range strings.SplitSeq(strings.Join(append(starts, values[ical.PropRecurrenceDates]...), ","), ",") {
		onset, ok := parseMoment(value)
		if !ok {
			return o, false
		}
		o.onsets = append(o.onsets, onset)
	}
	for _, value := range values[ical.PropRecurrenceRule] {
		r, err := parseRule(value, o.onsets[0].wall)
		if err != nil {
			return o, false
		}
		o.rules = append(o.rules, r)
	}
	return o, true
}

func parseOffset(values []string) (seconds int64, ok bool) {
	if len(values) != 1 {
		return 0, false
	}
	for _, layout := range []string{"-0700", "-070000"} {
		if parsed, err := time.Parse(layout, values[0]); err == nil {
			_, offset := parsed.Zone()
			return int64(offset), -maxOffset <= offset && offset <= maxOffset
		}
	}
	return 0, false
}

func (o observance) addTo(z *definedZone, b *budget) error {
	// An onset is written in the time that was kept before it.
	before := &definedZone{[]offsetChange{{from: o.from, to: o.from}}}
	add := func(onset moment) {
		z.changes = append(z.changes, offsetChange{onset.instant(before), o.from, o.to})
	}
	for _, onset := range o.onsets {
		add(onset)
	}
	for _, r := range o.rules {
		err := r.between(startOfYear(firstYear-1), startOfYear(lastYear+1), b, func(w wall) {
			if !r.endsBefore(moment{wall: w}, before) {
				add(moment{wall: w})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
