package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	width  = 80
	indent = "   "
	// termWidth holds the longest rule id.
	termWidth = 28
)

// SGR codes, which set a terminal's style.
const (
	bold  = "1"
	faint = "2"
)

var levelStyles = map[level]string{neutral: bold, good: "1;32", doubtful: "1;33", bad: "1;31"}

// columns measures text the same way in every locale.
var columns = &runewidth.Condition{}

type textPage struct {
	strings.Builder
	color bool
	// tableWidth is the most that a row may take.
	tableWidth int
	// margin indents what follows a heading or an entry.
	margin string
}

func (p *textPage) paint(style, text string) string {
	if !p.color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// writeWrapped writes a prefix and a text, and indents the text's further lines to where the prefix ends.
func (p *textPage) writeWrapped(prefix, prefixStyle, text, style string) {
	prefixWidth := columns.StringWidth(prefix)
	lead := p.paint(prefixStyle, prefix)
	for _, line := range wrap(oneLine(text), width-prefixWidth) {
		p.writeLine(lead + p.paint(style, line))
		lead = strings.Repeat(" ", prefixWidth)
	}
}

func (p *textPage) writeLine(line string) {
	p.WriteString(strings.TrimRight(line, " ") + "\n")
}

// word is a run without spaces, in which a command in backquotes counts as one.
var word = regexp.MustCompile("(?:`[^`]{1,300}`|\\S)+")

// copyable is an id, a path, a command or a stack frame, which a line break would spoil.
var copyable = regexp.MustCompile(`^[ -~]{1,400}$`)

// wrap breaks text at spaces, and inside a long word only if that is not copyable. It returns at least one line.
func wrap(text string, lineWidth int) []string {
	var lines []string
	for _, word := range word.FindAllString(text, -1) {
		switch last := len(lines) - 1; {
		case last >= 0 && columns.StringWidth(lines[last]+" "+word) <= lineWidth:
			lines[last] += " " + word
		case copyable.MatchString(word):
			lines = append(lines, word)
		default:
			lines = append(lines, strings.Split(columns.Wrap(word, lineWidth), "\n")...)
		}
	}
	if len(lines) == 0 {
		return []string{""}
	}
	return lines
}

func (p *textPage) gap() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

func (p *textPage) title(text string, level level) {
	p.gap()
	p.writeWrapped("", "", text, levelStyles[level])
	p.margin = ""
}

func (p *textPage) heading(text string) {
	p.title(text, neutral)
	p.margin = indent
}

func (p *textPage) foldedHeading(text string) { p.heading(text) }

func (p *textPage) footnote(text string) {
	p.gap()
	p.writeWrapped("", "", text, faint)
}

func (p *textPage) source(parts []drawnLine) {
	for _, line := range sourceLines(parts) {
		text := strings.TrimLeft(line, " \t")
		p.writeWrapped(p.margin+strings.Repeat(" ", min(len(line)-len(text), width/2)), "", text, "")
	}
}

func (p *textPage) entry(number int, text string, tags []string, level level) {
	p.gap()
	p.writeWrapped(fmt.Sprintf("%-2d ", number), bold, text, bold)
	p.margin = indent
	p.writeWrapped(indent, "", join(tags...), levelStyles[level])
}

func (p *textPage) paragraph(label, text string) {
	if label != "" {
		label += ": "
	}
	p.writeWrapped(p.margin+label, bold, text, "")
}

func (p *textPage) bullets(items []string) {
	for _, item := range items {
		p.writeWrapped(p.margin+"- ", faint, item, "")
	}
}

// code never breaks a line, however long, as a shell or Hive could then read it as two.
func (p *textPage) code(lines []string) {
	for _, line := range lines {
		p.writeLine(p.margin + "  " + oneLine(line))
	}
}

func (p *textPage) drawing(lines []drawnLine) {
	for _, line := range lines {
		var style string
		if line.Highlighted {
			style = levelStyles[bad]
		}
		p.writeLine(p.paint(style, columns.Truncate(line.Text, width, "…")))
	}
}

func (p *textPage) definitions(rows []definition) {
	widest := 0
	for _, row := range rows {
		if w := columns.StringWidth(oneLine(row.Term)); w <= termWidth {
			widest = max(widest, w)
		}
	}

	for _, row := range rows {
		term := oneLine(row.Term)
		if columns.StringWidth(term) > widest { // it gets a line of its own
			p.writeWrapped(p.margin, "", term, "")
			term = ""
		}
		p.writeWrapped(p.margin+columns.FillRight(term, widest+2), "", row.Text, faint)
	}
}

func (p *textPage) table(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns.StringWidth(oneLine(cell)))
		}
	}

	for n, row := range rows {
		line := p.margin
		for i, cell := range row {
			line += columns.FillRight(oneLine(cell), widths[i]+1)
		}
		line = columns.Truncate(strings.TrimRight(line, " "), p.tableWidth, "…")
		if n == 0 {
			line = p.paint(bold, line)
		}
		p.writeLine(line)
	}
}
