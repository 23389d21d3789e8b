// Package report writes results as text, Markdown, HTML or JSON. Whatever a job's author wrote stays text in each.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"diag/internal/report/picture"
)

// Format is a way to write a result.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Formats lists them all.
var Formats = []Format{Text, JSON, Markdown, HTML}

// Writer writes results in one format.
type Writer struct {
	Out    io.Writer
	Format Format
	// Color allows colour in text.
	Color bool
	// Links head an HTML page.
	Links []Link
	// pictures go on an HTML page, between the findings and the rest.
	pictures *picture.Set
}

// page is what a result is laid out on, so that each layout is written once for text, Markdown and HTML.
type page interface {
	// title starts the page, and heading a part of it.
	title(text string, mood mood)
	heading(text string)
	// entry starts a numbered finding, whose paragraphs follow.
	entry(number int, text, tags string, mood mood)
	paragraph(label, text string)
	bullets(items []string)
	// code is lines to be pasted, and drawing lines that are laid out already.
	code(lines []string)
	drawing(lines []string)
	// definitions is terms, each with a sentence.
	definitions(rows [][2]string)
	// table is short cells. The last column gives way when room is short.
	table(header []string, rows [][]string)
}

// mood is how a piece of text should strike the reader.
type mood int

const (
	neutral mood = iota
	good
	doubtful
	bad
)

func (w Writer) write(value any, layout func(page)) error {
	var p interface {
		page
		fmt.Stringer
	} = &textPage{color: w.Color}
	switch w.Format {
	case JSON:
		return WriteJSON(w.Out, value)
	case HTML:
		return w.writeHTML(layout)
	case Markdown:
		p = &markdownPage{}
	}
	layout(p)
	_, err := io.WriteString(w.Out, p.String())
	return err
}

// unsafe reports whether a terminal or an editor would act on the character instead of showing it.
func unsafe(r rune) bool {
	if ' ' <= r && r <= '~' {
		return false // most of a large page
	}
	return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Plain spells out control and bidirectional characters, apart from line ends.
func Plain(text string) string {
	return escape(strings.ReplaceAll(text, "\t", " "))
}

// oneLine is Plain for text that must not start a line of its own.
func oneLine(text string) string { return Plain(strings.ReplaceAll(text, "\n", " ")) }

// WriteJSON writes a value in which no character can act on a terminal.
func WriteJSON(out io.Writer, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, escape(data.String())) // these escapes are JSON's own
	return err
}
