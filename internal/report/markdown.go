package report

import (
	"fmt"
	"regexp"
	"strings"
)

type markdownPage struct{ strings.Builder }

// markup is what could start formatting, HTML, a link or a mention. An underscore inside a word cannot.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&@$#]|\\b_|_\\b|^[-+=]|://|(?i:www)\\.")

// literal escapes text so that Markdown shows it as it is.
func literal(text string) string {
	return markup.ReplaceAllStringFunc(oneLine(text), func(found string) string {
		if www, ok := strings.CutSuffix(found, "."); ok {
			return www + `\.`
		}
		return `\` + found
	})
}

func (p *markdownPage) block(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *markdownPage) title(text string, _ level) {
	if p.Len() > 0 {
		p.heading(text)
	} else {
		p.block("# %s", literal(text))
	}
}

func (p *markdownPage) heading(text string) { p.block("## %s", literal(text)) }

func (p *markdownPage) foldedHeading(text string) { p.heading(text) }

func (p *markdownPage) footnote(text string) { p.paragraph("", text) }

func (p *markdownPage) source(parts []drawnLine) { p.code(sourceLines(parts)) }

func (p *markdownPage) entry(number int, text string, tags []string, _ level) {
	p.block("## %d. %s", number, literal(text))
	p.block("*%s*", literal(join(tags...)))
}

func (p *markdownPage) paragraph(label, text string) {
	if label != "" {
		label = "**" + label + ":** "
	}
	p.block("%s%s", label, literal(text))
}

func (p *markdownPage) bullets(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+literal(item))
	}
	if len(lines) > 0 {
		p.block("%s", strings.Join(lines, "\n"))
	}
}

func (p *markdownPage) code(lines []string) {
	text := Plain(strings.Join(lines, "\n"))
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	p.block("%s\n%s\n%s", fence, text, fence)
}

func (p *markdownPage) drawing(lines []drawnLine) {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	p.code(texts)
}

func (p *markdownPage) definitions(rows []definition) {
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("- **%s**: %s", literal(row.Term), literal(row.Text)))
	}
	p.block("%s", strings.Join(lines, "\n"))
}

func (p *markdownPage) table(header []string, rows [][]string) {
	line := func(cells []string) string {
		text := "|"
		for _, cell := range cells {
			text += " " + literal(cell) + " |"
		}
		return text
	}
	lines := []string{line(header), "|" + strings.Repeat(" --- |", len(header))}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	p.block("%s", strings.Join(lines, "\n"))
}
