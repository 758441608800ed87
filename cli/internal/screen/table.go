package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Row is a line of a table, with the facts to show under it.
type Row struct {
	Cells []string
	Facts []Fact
}

// Table writes rows in aligned columns. Every row has as many cells as the header.
func (s *Screen) Table(header []string, rows []Row) {
	widths := make([]int, len(header))
	for _, row := range append([]Row{{Cells: header}}, rows...) {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], ansi.StringWidth(OneLine(cell)))
		}
	}
	s.Say(Quiet, "", aligned(header, widths))
	for _, row := range rows {
		s.Say(Plain, "", aligned(row.Cells, widths))
		s.Facts(row.Facts)
	}
}

func aligned(cells []string, widths []int) string {
	var line strings.Builder
	for i, cell := range cells {
		cell = OneLine(cell)
		line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
	}
	return line.String()
}
