package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// wrapper breaks text into lines as it arrives. It holds back the last word, which may yet grow,
// and white space, so that none is left at the end.
type wrapper struct {
	// width is 0 for no limit.
	width            int
	column           int
	newlines, spaces int
	word             string
}

// add takes more text, and returns what is now settled.
func (w *wrapper) add(text string) string {
	var settled strings.Builder
	for {
		end := strings.IndexAny(text, " \n")
		if end < 0 {
			break
		}
		w.word += text[:end]
		settled.WriteString(w.flush())
		if w.spaces++; text[end] == '\n' {
			w.newlines, w.spaces = w.newlines+1, 0
		}
		text = text[end+1:]
	}
	// Text without spaces, such as Chinese, is shown a line at a time.
	if w.word += text; w.width > 0 && ansi.StringWidth(w.word) > w.width {
		settled.WriteString(w.flush())
	}
	return settled.String()
}

// flush places the word that was held back.
func (w *wrapper) flush() string {
	if w.word == "" {
		return ""
	}
	if w.newlines > 0 {
		w.column = 0
	}
	if w.width > 0 && w.column+w.spaces+ansi.StringWidth(w.word) > w.width {
		if w.spaces = 0; w.column > 0 {
			w.newlines, w.column = 1, 0
		}
		w.word = ansi.Hardwrap(w.word, w.width, true)
	}
	placed := strings.Repeat("\n", w.newlines) + strings.Repeat(" ", w.spaces) + w.word
	w.column += ansi.StringWidth(placed[strings.LastIndexByte(placed, '\n')+1:])
	w.newlines, w.spaces, w.word = 0, 0, ""
	return placed
}
