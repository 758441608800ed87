package web

import (
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/schemas"
)

const (
	maxMarks = 500
	// maxTicks is as many labels as fit on a phone.
	maxTicks = 5
	day      = 24 * time.Hour
)

// picture is a [schemas.Timeline] laid out in percentages of its width.
type picture struct {
	Title, Span string
	Ticks       []tick
	Rows        []pictureRow
	// Legend holds the first mark with each tone and label.
	Legend []pictureMark
}

type tick struct{ X, Label string }

type pictureRow struct {
	Label string
	Marks []pictureMark
}

type pictureMark struct {
	X, Width    string
	Tone        schemas.Tone
	Label, Span string
}

// draw runs a view, which is an app's code, and lays out what it returns.
func draw(view schemas.View, scene schemas.Scene) (drawn *picture, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			drawn, err = nil, fmt.Errorf("it panicked: %v", cause)
		}
	}()
	timeline, err := view(scene)
	if err != nil || timeline == nil {
		return nil, err
	}
	if err := checkTimeline(*timeline); err != nil {
		return nil, err
	}
	return axis{timeline.From, timeline.To}.layOut(*timeline), nil
}

func checkTimeline(timeline schemas.Timeline) error {
	marks := 0
	for _, row := range timeline.Rows {
		marks += len(row.Marks)
	}
	if !timeline.To.After(timeline.From) || marks > maxMarks {
		return fmt.Errorf("a timeline needs To after From, and at most %d marks", maxMarks)
	}
	return nil
}

type axis struct{ from, to time.Time }

func (a axis) layOut(timeline schemas.Timeline) *picture {
	p := &picture{Title: timeline.Title, Span: a.span(a.from, a.to), Ticks: a.ticks()}
	for _, row := range timeline.Rows {
		placed := pictureRow{Label: row.Label}
		for _, mark := range row.Marks {
			if m, visible := a.place(mark); visible {
				placed.Marks = append(placed.Marks, m)
				p.explain(m)
			}
		}
		p.Rows = append(p.Rows, placed)
	}
	return p
}

func (p *picture) explain(mark pictureMark) {
	if !slices.ContainsFunc(p.Legend, func(m pictureMark) bool { return m.Tone == mark.Tone && m.Label == mark.Label }) {
		p.Legend = append(p.Legend, mark)
	}
}

func (a axis) place(mark schemas.Mark) (placed pictureMark, visible bool) {
	left, right := a.share(mark.From), a.share(mark.To)
	return pictureMark{X: percent(left), Width: percent(right - left), Tone: mark.Tone, Label: mark.Label, Span: a.span(mark.From, mark.To)}, right > left
}

func (a axis) share(t time.Time) float64 {
	return min(max(float64(t.Sub(a.from))/float64(a.to.Sub(a.from)), 0), 1)
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func (a axis) ticks() (ticks []tick) {
	length := a.to.Sub(a.from)
	every := (length/(maxTicks-1)/day + 1) * day
	for _, minutes := range []time.Duration{15, 30, 60, 120, 180, 240, 360, 720, 1440} {
		if step := minutes * time.Minute; length/step < maxTicks {
			every = step
			break
		}
	}
	for at := a.from; !at.After(a.to) && len(ticks) < maxTicks; at = at.Add(every) {
		ticks = append(ticks, tick{percent(a.share(at)), a.label(at, every >= day)})
	}
	return ticks
}

func (a axis) label(t time.Time, asDate bool) string {
	if asDate {
		return t.In(a.from.Location()).Format("2 Jan")
	}
	return t.In(a.from.Location()).Format("15:04")
}

// span gives the dates too where the axis is longer than the longest day.
func (a axis) span(from, to time.Time) string {
	if a.to.Sub(a.from) > day+time.Hour {
		return fmt.Sprintf("%s %s to %s %s", a.label(from, true), a.label(from, false), a.label(to, true), a.label(to, false))
	}
	return a.label(from, false) + " to " + a.label(to, false)
}
