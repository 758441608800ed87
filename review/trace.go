// Package review explains, checks and questions a conversation from its events alone. It needs no
// Temporal, worker or provider, and knows no agent.
//
//   - [Turns] and [Tracer] turn events into a trace.
//   - [SentAt] rebuilds what the model was sent at a step.
//   - [Checker] checks the promises about writes.
//   - [WhatIf] asks a model again at a recorded step, and compares the calls.
//
// Every string in a trace may come from a user, a model or a tool: show it as text.
package review

import (
	"time"

	"github.com/assent/assent/schemas"
)

// Turn is the work on one message, or else a stretch of events with no message: those between two
// turns, or the rest of a turn that began before the events at hand.
type Turn struct {
	// Number counts from 1. It is 0 without a Message, or if the events do not begin at the start.
	Number int
	// Message and End are nil if they are not among the events.
	Message *schemas.UserMessage
	End     *schemas.TurnEnd
	// Zone is the one in which the model read the message's dates. If none is known, ZoneName is
	// empty and Zone is UTC.
	Zone     *time.Location
	ZoneName string
	// ModelCalls and Usage count answers and summaries.
	ModelCalls int
	Usage      schemas.Usage
	// Steps is never empty. Together they hold each event once, in order.
	Steps []Step
}

// StepKind says what a [Step] is.
type StepKind string

// The kinds of step.
const (
	// StepMessage is the user's message.
	StepMessage StepKind = "message"
	// StepModel is one model call: an answer, a summary, or a failure that led to the fallback.
	StepModel StepKind = "model"
	// StepCalls holds the results of one answer's calls, which ran at the same time or were refused.
	StepCalls StepKind = "calls"
	// StepWrite runs from a proposal to its outcome: the wait for approval, attempts and lookups.
	StepWrite StepKind = "write"
	// StepEnd is the end of the turn.
	StepEnd StepKind = "end"
	// StepNote is any other event, such as a change of settings. One that comes during a write is
	// an entry of that write.
	StepNote StepKind = "note"
)

// Step is one or more events that belong together.
type Step struct {
	Kind StepKind
	// Entries is never empty.
	Entries []Entry
}

// Tone says how much of a reviewer's attention an [Entry] deserves.
type Tone string

// The tones. Most entries have none.
const (
	// ToneDone marks consent and receipts.
	ToneDone Tone = "done"
	// ToneWarning marks what was refused, withdrawn or held.
	ToneWarning Tone = "warning"
	// ToneFault marks what failed or is unknown.
	ToneFault Tone = "fault"
)

// Entry is one event, explained.
type Entry struct {
	Event schemas.Event
	// Label is a word or two, and Text says what happened. Neither gives the duration.
	Label, Text string
	Details     []Detail
	Tone        Tone
	// Span is the time taken by what the event reports: a model call, a read, an attempt, a lookup
	// or a wait. It is empty, at the event's time, for anything else.
	Span Span
	// Wait means that Span was spent waiting for a person, or for a pause to end.
	Wait bool
	// Model is the model in force, if this is a model call and the settings are known. [SentAt]
	// gives its request.
	Model string
	// Shown is what the user's client was given to show for this event, if anything.
	Shown string
	// NotDone lists what assent deliberately did not do here.
	NotDone []string
}

// Detail is one further fact about an [Entry]. Value is whole, so it may be long.
type Detail struct {
	Label, Value string
	// Data means that Value is JSON on one line.
	Data bool
}

// Span is a stretch of time.
type Span struct{ Start, End time.Time }

// Duration is the span's length.
func (s Span) Duration() time.Duration { return s.End.Sub(s.Start) }

func (s Span) cover(other Span) Span {
	if other.Start.Before(s.Start) {
		s.Start = other.Start
	}
	if other.End.After(s.End) {
		s.End = other.End
	}
	return s
}

// Span covers the step's entries.
func (s Step) Span() Span { return spanOf(s.Entries) }

// Span covers the turn's entries.
func (t Turn) Span() Span { return spanOf(t.Entries()) }

func spanOf(entries []Entry) Span {
	span := entries[0].Span
	for _, entry := range entries {
		span = span.cover(entry.Span)
	}
	return span
}

// Entries returns the entries of all the steps, in order.
func (t Turn) Entries() (entries []Entry) {
	for _, step := range t.Steps {
		entries = append(entries, step.Entries...)
	}
	return entries
}

// Clock gives a time in the turn's zone.
func (t Turn) Clock(at time.Time) string { return at.In(t.Zone).Format("2006-01-02 15:04:05 -07:00") }
