package calendar

import "slices"

// Merge returns the time that the intervals cover, sorted, with those that overlap or touch
// joined and empty ones dropped. It leaves its argument unchanged.
func Merge(intervals []Interval) []Interval {
	sorted := slices.DeleteFunc(slices.Clone(intervals), Interval.empty)
	slices.SortFunc(sorted, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	var merged []Interval
	for _, next := range sorted {
		last := len(merged) - 1
		switch {
		case last < 0 || next.Start.After(merged[last].End):
			merged = append(merged, next)
		case next.End.After(merged[last].End):
			merged[last].End = next.End
		}
	}
	return merged
}

// Clip returns the parts of the intervals that lie inside window, in their given order.
func Clip(window Interval, intervals []Interval) []Interval {
	var clipped []Interval
	for _, part := range intervals {
		if part.Start.Before(window.Start) {
			part.Start = window.Start
		}
		if part.End.After(window.End) {
			part.End = window.End
		}
		if !part.empty() {
			clipped = append(clipped, part)
		}
	}
	return clipped
}

// Free returns the parts of window that busy does not cover, sorted. Busy may be in any order,
// overlap itself and reach outside the window.
func Free(window Interval, busy []Interval) []Interval {
	var gaps []Interval
	from := window.Start
	for _, taken := range Merge(busy) {
		gaps = append(gaps, Interval{Start: from, End: taken.Start})
		from = taken.End
	}
	return Clip(window, append(gaps, Interval{Start: from, End: window.End}))
}

func (i Interval) empty() bool { return !i.Start.Before(i.End) }
