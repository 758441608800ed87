package ics

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/emersion/go-ical"

	"github.com/assent/assent/providers/calendar"
)

// maxLineBytes is the longest line that RFC 5545 wants written.
const maxLineBytes = 75

// Encode returns a calendar that holds just the event, stamped as made at the given time. Times
// are written in UTC, which no change of clocks makes ambiguous, and in whole seconds.
func Encode(uid string, event calendar.NewEvent, made time.Time) ([]byte, error) {
	if err := event.CheckTimes(); err != nil {
		return nil, err
	}
	entry := ical.NewEvent()
	entry.Props.SetText(ical.PropUID, uid)
	entry.Props.SetText(ical.PropSummary, plainText(event.Title))
	entry.Props.SetDateTime(ical.PropDateTimeStamp, made.UTC())
	entry.Props.SetDateTime(ical.PropDateTimeStart, event.Start.UTC())
	entry.Props.SetDateTime(ical.PropDateTimeEnd, event.End.UTC())
	wrapper := ical.NewCalendar()
	wrapper.Props.SetText(ical.PropVersion, "2.0")
	wrapper.Props.SetText(ical.PropProductID, "-//assent//assent//EN")
	wrapper.Children = append(wrapper.Children, entry.Component)
	var text bytes.Buffer
	if err := ical.NewEncoder(&text).Encode(wrapper); err != nil {
		return nil, fmt.Errorf("encode the event: %w", err)
	}
	return fold(text.Bytes()), nil
}

// plainText keeps line feeds, which go-ical escapes, and blanks whatever else a reader might take
// for the end of a line.
func plainText(title string) string {
	return strings.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return c
	}, strings.ReplaceAll(title, "\r\n", "\n"))
}

// fold breaks long lines between characters, which go-ical does not do.
func fold(text []byte) []byte {
	var folded []byte
	for rest := range bytes.Lines(text) {
		for room := maxLineBytes; len(rest)-len("\r\n") > room; room = maxLineBytes - 1 {
			for !utf8.RuneStart(rest[room]) {
				room--
			}
			folded = append(append(folded, rest[:room]...), "\r\n "...)
			rest = rest[room:]
		}
		folded = append(folded, rest...)
	}
	return folded
}
