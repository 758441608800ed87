// Package screen draws conversations for people. Every string that it is given is treated as
// untrusted: it is cleaned, and wrapped so that it cannot reach the left edge, where the
// application's own marks stand.
package screen

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"
)

// Tone is how a piece of text is coloured.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Quiet
	Strong
	Asking
	Good
	Warning
	Bad
)

// Bounds on the width of a line, in columns.
const (
	narrowest = 16
	widest    = 100
)

// Screen writes to a terminal, or plain unwrapped lines to anything else. It is not safe for
// concurrent use.
type Screen struct {
	out      io.Writer
	terminal *os.File
	styles   map[Tone]lipgloss.Style
	err      error

	prose prose
	// status is the passing line that is showing.
	status string
	// spaced is true at the top and after a blank line.
	spaced bool
}

// New returns a screen for out. It asks the terminal nothing but its size.
func New(out io.Writer) *Screen {
	s := &Screen{out: out, spaced: true}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.terminal = file
	}
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.Ascii)
	if s.terminal != nil && os.Getenv("NO_COLOR") == "" {
		renderer.SetColorProfile(termenv.ANSI)
	}
	plain := renderer.NewStyle()
	s.styles = map[Tone]lipgloss.Style{
		Plain: plain, Quiet: plain.Faint(true), Strong: plain.Bold(true),
		Asking: plain.Foreground(lipgloss.Color("6")).Bold(true), Good: plain.Foreground(lipgloss.Color("2")).Bold(true),
		Warning: plain.Foreground(lipgloss.Color("3")), Bad: plain.Foreground(lipgloss.Color("1")),
	}
	return s
}

// Terminal returns the terminal that the screen draws on, or nil.
func (s *Screen) Terminal() *os.File { return s.terminal }

// Through sends further output by way of w, such as a line editor on the same terminal.
func (s *Screen) Through(w io.Writer) { s.out = w }

// Err returns the first error in writing.
func (s *Screen) Err() error { return s.err }

// Paint colours one line of text.
func (s *Screen) Paint(tone Tone, text string) string { return s.styles[tone].Render(text) }

// Say writes text after a mark. Further lines are indented to where the text begins.
func (s *Screen) Say(tone Tone, mark, text string) {
	s.lines(hang(mark, text, s.width()), func(line string) string { return s.Paint(tone, line) })
}

// Field writes a quiet label, and its value beside it.
func (s *Screen) Field(label, value string) {
	s.lines(s.field(label, value, s.width()), func(line string) string { return line })
}

// Command writes a command for the user to copy, so it is never broken over lines.
func (s *Screen) Command(command string) {
	s.lines([]string{OneLine(command)}, func(line string) string { return "    " + s.Paint(Strong, line) })
}

// Space leaves one blank line, unless there is one already.
func (s *Screen) Space() {
	if s.Settle(); !s.spaced {
		s.write("\n")
		s.spaced = true
	}
}

// Typed notes that the user has entered a line below the last output.
func (s *Screen) Typed() { s.spaced = false }

// Status shows a passing line on a terminal, until the next output.
func (s *Screen) Status(text string) {
	if s.terminal == nil || s.prose.begun() || text == s.status {
		return
	}
	s.Settle()
	s.write(s.Paint(Quiet, ansi.Truncate(OneLine(text), s.width(), "…")))
	s.status = text
}

// Settle ends any prose and removes the status, which leaves the cursor at the start of a line.
func (s *Screen) Settle() {
	s.endProse()
	s.clearStatus()
}

func (s *Screen) clearStatus() {
	if s.status != "" {
		s.write("\r" + ansi.EraseLineRight)
		s.status = ""
	}
}

func (s *Screen) lines(lines []string, draw func(string) string) {
	s.Settle()
	var block strings.Builder
	for _, line := range lines {
		block.WriteString(strings.TrimRight(draw(line), " ") + "\n")
	}
	s.write(block.String())
	s.spaced = false
}

func (s *Screen) write(text string) {
	if s.err == nil && text != "" {
		_, s.err = io.WriteString(s.out, text)
	}
}

// width is the room on a line, or 0 if there is no limit. It is read afresh, to follow a resize.
func (s *Screen) width() int {
	if s.terminal == nil {
		return 0
	}
	columns, _, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || columns == 0 {
		columns = 80
	}
	return min(max(columns-1, narrowest), widest)
}

// field puts the value under its label where there is too little room beside it.
func (s *Screen) field(label, value string, width int) []string {
	label = OneLine(label)
	if width > 0 && width-ansi.StringWidth(label) < narrowest {
		indent := label[:len(label)-len(strings.TrimLeft(label, " "))]
		return append([]string{s.Paint(Quiet, strings.TrimRight(label, " "))}, hang(indent+"  ", value, width)...)
	}
	lines := hang(label, value, width)
	lines[0] = s.Paint(Quiet, label) + lines[0][len(label):]
	return lines
}

// hang cleans and wraps text, with the mark before its first line and spaces before the rest.
func hang(mark, text string, width int) []string {
	indent := strings.Repeat(" ", ansi.StringWidth(mark))
	var lines []string
	wrap := wrapper{}
	if width > 0 {
		wrap.width = max(width-len(indent), 2)
	}
	for line := range strings.SplitSeq(wrap.add(Clean(text))+wrap.flush(), "\n") {
		lines, mark = append(lines, mark+line), indent
	}
	return lines
}
