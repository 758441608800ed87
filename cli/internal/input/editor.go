package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/assent/assent/schemas"
)

// editorLimit is the length at which package term ignores further keys.
const editorLimit = 4096

// Editor is a prompt with line editing and history. While it is open, all output must go through it.
type Editor struct {
	in, out   *os.File
	saved     *term.State
	keyboard  *keyboard
	terminal  *term.Terminal
	prompting atomic.Bool
}

// OpenEditor takes over the terminal until Close. Ctrl-C calls interrupt, at any time.
func OpenEditor(in, out *os.File, prompt string, interrupt func()) (*Editor, error) {
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, fmt.Errorf("take over the terminal: %w", err)
	}
	e := &Editor{in: in, out: out, saved: saved, keyboard: listen(in, interrupt)}
	e.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e.keyboard, out}, prompt)
	e.terminal.SetBracketedPasteMode(true)
	return e, nil
}

// Ask shows the prompt. Until the line arrives, write only whole lines.
func (e *Editor) Ask() <-chan Line {
	if width, height, err := term.GetSize(int(e.out.Fd())); err == nil && width > 0 {
		_ = e.terminal.SetSize(width, height) // It fails only if the terminal has gone, as will the read.
	}
	line := make(chan Line, 1)
	e.prompting.Store(true)
	go func() { line <- e.read() }()
	return line
}

// read keeps the lines of a paste together, up to the next press of Enter.
func (e *Editor) read() Line {
	e.keyboard.began = time.Time{}
	var rows []string
	var refusal error
	for pasted := true; pasted; {
		row, err := e.terminal.ReadLine()
		if pasted = errors.Is(err, term.ErrPasteIndicator); err != nil && !pasted {
			return Line{Err: err}
		}
		if utf8.RuneCountInString(row) >= editorLimit {
			refusal = schemas.Errorf(schemas.CodeTooLarge, "The prompt takes lines of under %d characters. Break the text into lines, or pipe it in.", editorLimit)
		}
		rows = append(rows, row)
	}
	e.prompting.Store(false)
	return Line{Text: strings.TrimSpace(strings.Join(rows, "\n")), TypedAt: e.keyboard.began, Err: refusal}
}

// Write puts output above the prompt, if one is showing.
func (e *Editor) Write(p []byte) (int, error) { return e.terminal.Write(p) }

// Close gives the terminal back as it was, with the cursor at the start of a line.
func (e *Editor) Close() error {
	e.terminal.SetBracketedPasteMode(false)
	var err error
	if e.prompting.Load() {
		_, err = io.WriteString(e.out, "\r\n")
	}
	return errors.Join(err, term.Restore(int(e.in.Fd()), e.saved))
}
