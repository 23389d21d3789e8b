// Package advice lays out fixes, and words those that several rules give.
package advice

import (
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
)

// Fix is what to change: sentences, some of which lead to lines to paste. Its methods return a longer copy.
type Fix []step

type step struct {
	text  string
	lines []string
}

// Say starts a fix.
func Say(format string, args ...any) Fix { return Fix{}.Say(format, args...) }

// Parse reads a fix as String writes it.
func Parse(text string) Fix {
	var f Fix
	for block := range strings.SplitSeq(text, "\n\n") {
		lines := strings.Split(block, "\n")
		f = append(f, step{text: lines[0], lines: lines[1:]})
	}
	return f
}

// Say adds sentences.
func (f Fix) Say(format string, args ...any) Fix {
	return f.Then(Fix{{text: fmt.Sprintf(format, args...)}})
}

// Paste adds commands or SQL.
func (f Fix) Paste(lines ...string) Fix { return f.Then(Fix{{lines: lines}}) }

// Set adds settings, each on a line of its own, and then what there is to know about them.
func (f Fix) Set(changes ...engine.Assignment) Fix {
	var notes []string
	for i, change := range changes {
		if !slices.Contains(changes[:i], change) {
			f = f.Paste(change.Line)
		}
		if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, change.Note) }) {
			notes = append(notes, change.Note)
		}
	}
	for _, note := range notes {
		f = f.Say("%s", note)
	}
	return f
}

// Then adds another fix.
func (f Fix) Then(next Fix) Fix { return slices.Concat(f, next) }

// String puts lines to paste below the paragraph that leads to them, and a blank line before any further paragraph.
func (f Fix) String() string {
	var out strings.Builder
	afterLines := false
	write := func(separator, text string) {
		if out.Len() > 0 {
			out.WriteString(separator)
		}
		out.WriteString(text)
	}
	for _, s := range f {
		if text := strings.TrimSpace(s.text); text != "" {
			if afterLines {
				write("\n\n", text)
			} else {
				write(" ", text)
			}
			afterLines = false
		}
		for _, line := range s.lines {
			if line = strings.TrimSpace(line); line != "" {
				write("\n", line)
				afterLines = true
			}
		}
	}
	return out.String()
}
