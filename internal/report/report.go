// Package report writes results as text, Markdown, HTML or JSON. Whatever a job's author wrote stays text in each.
package report

import (
	"fmt"
	"io"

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

// Formats lists every Format.
var Formats = []Format{Text, JSON, Markdown, HTML}

// Writer writes results in one format.
type Writer struct {
	Out io.Writer
	// Format is Text unless set.
	Format Format
	// Color allows colour in text.
	Color bool
	// Brief shortens a job's report in text to its answer.
	Brief bool
	// Width is the terminal's, if that has room for wider tables than the usual 80 columns.
	Width int
	// Services are where the links of an HTML page may lead.
	Services Services
	// Links are shown at the top of an HTML page.
	Links []Link
	// These go on an HTML page, after the findings.
	pictures  *picture.Set
	tasks     []namedTask
	yarnPages []Link
}

// IsText reports whether the writer writes for a terminal.
func (w Writer) IsText() bool { return w.Format == "" || w.Format == Text }

// write writes the value as JSON, or its layout in any other format.
func (w Writer) write(value any, layout func(page)) error {
	var p interface {
		page
		fmt.Stringer
	}
	switch w.Format {
	case JSON:
		return WriteJSON(w.Out, value)
	case HTML:
		return w.writeHTML(layout)
	case Markdown:
		p = &markdownPage{}
	default:
		p = &textPage{color: w.Color, tableWidth: max(w.Width, width)}
	}

	layout(p)
	_, err := io.WriteString(w.Out, p.String())
	return err
}
