package ics

import (
	"cmp"
	"iter"
	"slices"
)

const (
	// zoneSlack covers an event's floating times, and an unknown zone, whoever reads it.
	zoneSlack = 2 * maxOffset
	// maxIndexedReach keeps a few long events from widening every search.
	maxIndexedReach = week
)

// index finds the series that may touch a window, without a look at every single event.
type index struct {
	// dated holds short events that happen once, in order of reach.
	dated []datedSeries
	// others are read for every window.
	others []*series
}

type datedSeries struct {
	reach span
	*series
}

func newIndex(all []*series) index {
	var x index
	for _, s := range all {
		if reach, short := s.shortReach(); short {
			x.dated = append(x.dated, datedSeries{reach, s})
		} else {
			x.others = append(x.others, s)
		}
	}
	slices.SortFunc(x.dated, func(a, b datedSeries) int { return cmp.Compare(a.reach.from, b.reach.from) })
	return x
}

// shortReach returns the time that the series may take, if it is one short event.
func (s *series) shortReach() (reach span, short bool) {
	if len(s.masters) != 1 || !s.happensOnce(s.masters[0]) {
		return span{}, false
	}
	only := s.masters[0]
	reach = only.lengthIn(utc).from(only.start, utc).widened(zoneSlack)
	return reach, reach.to-reach.from <= maxIndexedReach
}

func (s *series) happensOnce(master *event) bool {
	return len(master.rules)+len(master.added)+len(master.excluded)+len(s.overrides) == 0
}

func (x index) near(window span) iter.Seq[*series] {
	return func(yield func(*series) bool) {
		first, _ := slices.BinarySearchFunc(x.dated, window.from-maxIndexedReach,
			func(d datedSeries, from int64) int { return cmp.Compare(d.reach.from, from) })
		for _, d := range x.dated[first:] {
			if d.reach.from >= window.to {
				break
			}
			if d.reach.overlaps(window) && !yield(d.series) {
				return
			}
		}
		slices.Values(x.others)(yield)
	}
}
