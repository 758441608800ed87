package screen

import "fmt"

// Card is something that the application itself vouches for. Its heavy rule is drawn nowhere
// else, since [Clean] takes those characters out of all text.
type Card struct {
	Tone        Tone
	Title, Body string
	Warning     string
	Facts       []Fact
	Footer      string
}

// Fact is a labelled value.
type Fact struct {
	Label, Value string
}

const ruleWidth = 2

// Card draws a card between blank lines.
func (s *Screen) Card(card Card) {
	width := max(s.width()-ruleWidth, 0)
	body := hang("", card.Body, width)
	if card.Warning != "" {
		for _, line := range hang("! ", card.Warning, width) {
			body = append(body, s.Paint(Warning, line))
		}
	}
	body = append(body, s.facts("", card.Facts, width)...)
	if card.Footer != "" {
		body = append(append(body, ""), hang("", card.Footer, width)...)
	}
	edge := func(line string) string { return s.Paint(card.Tone, line) }
	s.Space()
	s.lines(hang("┏━ ", card.Title, s.width()), edge)
	s.lines(body, func(line string) string { return edge("┃") + " " + line })
	s.lines([]string{"┗━"}, edge)
	s.Space()
}

// Facts writes the facts that have a value, indented and in two columns.
func (s *Screen) Facts(facts []Fact) {
	s.lines(s.facts("  ", facts, s.width()), func(line string) string { return line })
}

func (s *Screen) facts(indent string, facts []Fact, width int) (lines []string) {
	longest := 0
	for _, fact := range facts {
		if fact.Value != "" {
			longest = max(longest, len(fact.Label))
		}
	}
	for _, fact := range facts {
		if fact.Value != "" {
			lines = append(lines, s.field(fmt.Sprintf("%s%-*s  ", indent, longest, fact.Label), fact.Value, width)...)
		}
	}
	return lines
}
