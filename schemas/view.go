package schemas

import "time"

// View draws a picture of a turn, for an interface that can show one. It returns nil if it has
// nothing to draw. It must be quick, do no I/O and leave the scene unchanged. An error or a panic
// costs only the picture.
type View func(Scene) (*Timeline, error)

// Scene is what a [View] draws from. Only tools fill it, never the model's prose.
type Scene struct {
	// Results are those of the turn so far, oldest first, failures included.
	Results []ToolResult
	// Proposal is the write being proposed, or nil if the turn ended without one.
	Proposal *Proposal
}

// Timeline is a picture of a stretch of time, as rows of marks.
type Timeline struct {
	Title string
	// From and To bound the picture. Times are shown in From's location.
	From, To time.Time
	Rows     []TimelineRow
}

// TimelineRow is one labelled line of a [Timeline].
type TimelineRow struct {
	Label string
	Marks []Mark
}

// Mark is a stretch of a [TimelineRow]. Later marks are drawn over earlier ones.
type Mark struct {
	From, To time.Time
	Tone     Tone
	// Label says what the mark means, in the legend and in the text alternative.
	Label string
}

// Tone says how a [Mark] is drawn.
type Tone string

// The tones.
const (
	// ToneTaken is time that is in use.
	ToneTaken Tone = "taken"
	// ToneAdverse is time that is best avoided.
	ToneAdverse Tone = "adverse"
	// ToneUnknown is time about which there is no evidence.
	ToneUnknown Tone = "unknown"
	// ToneOption is time that could be chosen.
	ToneOption Tone = "option"
	// ToneChosen is the time proposed.
	ToneChosen Tone = "chosen"
)
