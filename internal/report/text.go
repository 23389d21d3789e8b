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

// SGR codes.
const (
	bold  = "1"
	faint = "2"
)

var moodCodes = map[mood]string{neutral: bold, good: "1;32", doubtful: "1;33", bad: "1;31"}

// columns measures text the same way in every locale.
var columns = &runewidth.Condition{}

type textPage struct {
	strings.Builder
	color bool
	// margin indents what follows a heading or an entry.
	margin string
}

func (p *textPage) paint(code, text string) string {
	if !p.color || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// flow writes text after a first prefix, with its other lines under the prefix's end.
func (p *textPage) flow(prefix, prefixCode, text, code string) {
	room := columns.StringWidth(prefix)
	for i, line := range wrap(oneLine(text), width-room) {
		lead := strings.Repeat(" ", room)
		if i == 0 {
			lead = p.paint(prefixCode, prefix)
		}
		p.WriteString(strings.TrimRight(lead+p.paint(code, line), " ") + "\n")
	}
}

// wrap breaks text at spaces, and inside a word only when it is longer than a line.
func wrap(text string, room int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		if last := &lines[len(lines)-1]; *last != "" && columns.StringWidth(*last+" "+word) <= room {
			*last += " " + word
			continue
		} else if *last == "" {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, strings.Split(columns.Wrap(word, room), "\n")...)
	}
	return lines
}

func (p *textPage) gap() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

func (p *textPage) title(text string, mood mood) {
	p.gap()
	p.flow("", "", text, moodCodes[mood])
	p.margin = ""
}

func (p *textPage) heading(text string) {
	p.title(text, neutral)
	p.margin = indent
}

func (p *textPage) entry(number int, text, tags string, mood mood) {
	p.gap()
	p.flow(fmt.Sprintf("%-2d ", number), bold, text, bold)
	p.margin = indent
	p.flow(indent, "", tags, moodCodes[mood])
}

func (p *textPage) paragraph(label, text string) {
	if label != "" {
		label += ": "
	}
	p.flow(p.margin+label, bold, text, "")
}

func (p *textPage) bullets(items []string) {
	for _, item := range items {
		p.flow(p.margin+"- ", faint, item, "")
	}
}

// codeWord keeps what is quoted whole, as a line break would change it.
var codeWord = regexp.MustCompile(`(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\S)+`)

// code breaks a long line between its words, in such a way that a shell or Hive still reads it as one.
func (p *textPage) code(lines []string) {
	margin := p.margin + "  "
	for _, line := range lines {
		end, start := "", "  "
		if strings.HasPrefix(line, "yarn ") {
			end = ` \`
		} else if strings.HasPrefix(line, "-- ") {
			start = "-- "
		}
		current := margin
		for _, word := range codeWord.FindAllString(oneLine(line), -1) {
			if current != margin && columns.StringWidth(current+word+end) > width {
				p.WriteString(strings.TrimRight(current, " ") + end + "\n")
				current = margin + start
			}
			current += word + " "
		}
		p.WriteString(strings.TrimRight(current, " ") + "\n")
	}
}

func (p *textPage) drawing(lines []string) {
	for _, line := range lines {
		code := ""
		if strings.HasPrefix(line, ">>") {
			code = moodCodes[bad]
		}
		p.WriteString(p.paint(code, columns.Truncate(oneLine(line), width, "…")) + "\n")
	}
}

func (p *textPage) definitions(rows [][2]string) {
	widest := 0
	for _, row := range rows {
		if w := columns.StringWidth(oneLine(row[0])); w <= termWidth {
			widest = max(widest, w)
		}
	}
	for _, row := range rows {
		term := oneLine(row[0])
		if columns.StringWidth(term) > widest {
			p.flow(p.margin, "", term, "")
			term = ""
		}
		p.flow(p.margin+columns.FillRight(term, widest+2), "", row[1], faint)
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
		line = columns.Truncate(strings.TrimRight(line, " "), width, "…")
		if n == 0 {
			line = p.paint(bold, line)
		}
		p.WriteString(line + "\n")
	}
}
