package screen

import "strings"

// gutter stands before every line of the model's words.
const (
	gutter      = "│ "
	gutterWidth = 2
)

// prose is the paragraph that the model is writing.
type prose struct {
	wrapper
	// open is true once some of it is on the screen.
	open bool
}

func (p prose) begun() bool { return p.open || p.word != "" }

// Prose adds to the model's words. Any other output ends the paragraph.
func (s *Screen) Prose(text string) {
	s.prose.width = max(s.width()-gutterWidth, 0)
	s.writeProse(s.prose.add(Clean(text)))
}

func (s *Screen) writeProse(text string) {
	if text == "" {
		return
	}
	edge := s.Paint(Quiet, gutter)
	if !s.prose.open {
		s.clearStatus()
		s.write(edge)
		text, s.prose.open, s.spaced = strings.TrimLeft(text, "\n"), true, false
	}
	s.write(strings.ReplaceAll(text, "\n", "\n"+edge))
}

func (s *Screen) endProse() {
	if s.writeProse(s.prose.flush()); s.prose.open {
		s.write("\n")
	}
	s.prose = prose{}
}
