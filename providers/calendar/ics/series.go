package ics

import (
	"cmp"
	"slices"
)

// series is the events of one document that share a UID. Where it holds several versions of the
// same thing, all of them count: choosing one could free time that is taken.
type series struct {
	uid                string
	masters, overrides []*event
}

func (s *series) add(e *event) {
	if e.replaces == nil {
		s.masters = append(s.masters, e)
	} else {
		s.overrides = append(s.overrides, e)
	}
}

// blindSpots covers changes to all later occurrences that do not fit a series in the document.
func (s *series) blindSpots() []blindSpot {
	var spots []blindSpot
	for _, o := range s.overrides {
		if o.andFuture && !o.free && !s.continuedBy(o) {
			cause := fault{o.line, "this change to later occurrences does not fit any series; export the whole series"}
			spots = append(spots, blindSpot{cause.Error(), span{int64(o.start.wall) - maxOffset, always.to}})
		}
	}
	return spots
}

func (s *series) continuedBy(o *event) bool {
	if len(s.masters) == 0 || len(o.added)+len(o.excluded) > 0 {
		return false
	}
	sameRule := func(a, b *rule) bool { return a.text == b.text }
	return len(o.rules) == 0 || slices.EqualFunc(o.rules, s.masters[0].rules, sameRule)
}

// stretch is a run of a master's occurrences that take their time and status from one event.
type stretch struct {
	// originals holds the unmoved starts that belong to the run.
	originals span
	model     *event
	shift     wall
}

// stretches cuts the master's occurrences at each change that applies to all later ones.
func (s *series) stretches(master *event, owner zone) []stretch {
	all := []stretch{{originals: always, model: master}}
	z := master.start.zoneOr(owner)
	for _, o := range s.overrides {
		if !o.andFuture {
			continue
		}
		original := o.replaces.wallIn(z)
		if master.start.isDate {
			original = o.replaces.dateMeant(owner)
		} else if o.replaces.isDate {
			original += master.start.wall - master.start.wall.floor(day)
		}
		all = append(all, stretch{span{instantOf(original, z), always.to}, o, o.start.wallIn(z) - original})
	}
	slices.SortStableFunc(all, func(a, b stretch) int { return cmp.Compare(a.originals.from, b.originals.from) })
	for i := len(all) - 2; i >= 0; i-- {
		next := all[i+1].originals
		all[i].originals.to = next.from
		if all[i].originals.from == next.from {
			all[i].originals.to = next.to
		}
	}
	return all
}

// removals is the set of a master's occurrences that are deleted or replaced.
type removals struct {
	dates    map[wall]bool
	instants map[int64]bool
}

func (s *series) removals(master *event, owner zone) removals {
	r := removals{dates: map[wall]bool{}, instants: map[int64]bool{}}
	add := func(id moment) {
		if id.isDate || master.start.isDate {
			r.dates[id.dateMeant(owner)] = true
		} else {
			r.instants[id.instant(master.start.zoneOr(owner))] = true
		}
	}
	for _, id := range master.excluded {
		add(id)
	}
	for _, o := range s.overrides {
		add(*o.replaces)
	}
	return r
}

func (r removals) has(start wall, instant int64) bool {
	return r.dates[start.floor(day)] || r.instants[instant]
}
