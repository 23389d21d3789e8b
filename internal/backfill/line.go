package backfill

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/store"
	"diag/job"
)

const (
	schema = 1
	// maxLineBytes is a job of a million attempts.
	maxLineBytes = 256 << 20
)

// Line is what became of one history file: a diagnosis with its evidence, or an error.
type Line struct {
	Schema    int                 `json:"schema"`
	Path      string              `json:"path"`
	Error     string              `json:"error,omitempty"`
	Diagnosis *analyzer.Diagnosis `json:"diagnosis,omitempty"`
	// Fingerprint is the same for the runs of one job. Bundle is in base64.
	Fingerprint string `json:"fingerprint,omitempty"`
	Bundle      []byte `json:"bundle,omitempty"`

	// evidence is the bundle before it is packed.
	evidence *job.Job
}

// Report judges the line's evidence anew, since whoever stores it may have other rules and masks.
func (l Line) Report(cluster string, options diagnose.Options) (store.Report, error) {
	j, err := job.ReadBundle(bytes.NewReader(l.Bundle))
	if err == nil {
		j.ID, err = job.CanonicalID(j.ID, j.Engine)
	}
	if err != nil {
		return store.Report{}, fmt.Errorf("%s: %w", l.Path, err)
	}
	result := diagnose.Judge(j, options)
	series := store.Series(cluster, l.Fingerprint)
	return store.Report{Series: series, Evidence: result.Evidence, Diagnosis: result.Diagnosis}, nil
}

func parseLine(text []byte, number int) (line Line, err error) {
	err = json.Unmarshal(text, &line)
	hasResult := line.Diagnosis != nil && line.Diagnosis.Job != nil && line.Bundle != nil
	switch {
	case line.Schema > schema:
		return line, fmt.Errorf("line %d has version %d and this diag reads up to %d; upgrade diag",
			number, line.Schema, schema)
	case err != nil, line.Error == "" && !hasResult:
		return line, fmt.Errorf("line %d is damaged, or not from `diag backfill`", number)
	}
	return line, nil
}

// Lines yields each line of a file, or why it cannot be read.
func Lines(file io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, maxLineBytes)
		for n := 1; lines.Scan(); n++ {
			text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(text) == 0 {
				continue
			}
			if !yield(parseLine(text, n)) {
				return
			}
		}
		if lines.Err() != nil {
			yield(Line{}, lines.Err())
		}
	}
}
