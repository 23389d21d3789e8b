package report

import (
	"slices"
	"strings"
)

// page is what a result is laid out on, so that each layout is written once for text, Markdown and HTML.
type page interface {
	// title starts the page, or states a verdict further down.
	title(text string, level level)
	// heading starts a section.
	heading(text string)
	// foldedHeading starts one that is closed at first, where a page can do that.
	foldedHeading(text string)
	// footnote ends the page.
	footnote(text string)
	// entry starts a numbered finding. The paragraphs that follow belong to it.
	entry(number int, text string, tags []string, level level)
	paragraph(label, text string)
	bullets(items []string)
	// code shows lines that the reader will paste.
	code(lines []string)
	// drawing shows lines that are laid out already, and so must not be wrapped.
	drawing(lines []drawnLine)
	// source shows a text with its own line breaks, given in parts that may be highlighted.
	source(parts []drawnLine)
	definitions(rows []definition)
	// table shows short cells. In a terminal, the last column is cut off when a row is too wide.
	table(header []string, rows [][]string)
}

// level decides the colour of a title or a finding.
type level int

const (
	neutral level = iota
	good
	doubtful
	bad
)

// definition is a term and a sentence about it.
type definition struct{ Term, Text string }

// drawnLine is one line of a drawing, or one part of a source.
type drawnLine struct {
	Text        string
	Highlighted bool
}

// layOutDefinitions writes a section of definitions, or nothing if there are none.
func layOutDefinitions(p page, heading string, rows []definition) {
	if len(rows) > 0 {
		p.heading(heading)
		p.definitions(rows)
	}
}

func layOutFolded(p page, heading string, rows []definition) {
	if len(rows) > 0 {
		p.foldedHeading(heading)
		p.definitions(rows)
	}
}

func paragraphIfAny(p page, label, text string) {
	if text != "" {
		p.paragraph(label, text)
	}
}

func sourceLines(parts []drawnLine) []string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return strings.Split(strings.TrimRight(text.String(), "\n"), "\n")
}

// layOutTable writes a section with a table, without its empty columns. It writes nothing if there are no rows.
func layOutTable(p page, heading string, header []string, rows [][]string) {
	if len(rows) > 0 {
		p.heading(heading)
		p.table(withoutEmptyColumns(header, rows))
	}
}

func withoutEmptyColumns(header []string, rows [][]string) ([]string, [][]string) {
	for column := len(header) - 1; column >= 0; column-- {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		header = slices.Delete(header, column, column+1)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	return header, rows
}
