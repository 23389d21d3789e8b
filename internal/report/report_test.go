package report_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/report"
	"diag/internal/testkit"
)

func written(t *testing.T, w report.Writer, d analyzer.Diagnosis) string {
	var out strings.Builder
	w.Out = &out
	if err := w.Diagnosis(d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func diagnosed(r testkit.Recording) analyzer.Diagnosis {
	return diagnose.Judge(testkit.Must(diagnose.Load(r.Folder, time.UTC))[0], diagnose.Options{}).Diagnosis
}

func wantNarrow(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if (&runewidth.Condition{}).StringWidth(line) > 80 {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
}

func TestTextFitsAndColourChangesNothingElse(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[\\d;]+m")
	for _, r := range testkit.Recordings(t, testkit.Path("testdata", "recordings")) {
		if r.HistoryFile() == "" {
			continue
		}
		d := diagnosed(r)
		plain, coloured := written(t, report.Writer{}, d), written(t, report.Writer{Color: true}, d)
		wantNarrow(t, plain)
		if coloured == plain || colour.ReplaceAllString(coloured, "") != plain {
			t.Errorf("%s:\n%s\nagainst\n%s", r.Name, coloured, plain)
		}
	}
}

func TestAJobsTextStaysText(t *testing.T) {
	hostile := "\x1b]0;x\a\u202e\u009b\r\n# <img src=x> [a](http://b) ``` " + strings.Repeat("宽", 90)
	d := diagnosed(testkit.Own(t, "h2-exception"))
	f := &d.Findings[0]
	d.Job.Name, d.Job.User, d.Sources[0].Detail, f.Summary, f.Evidence[0] = hostile, hostile, hostile, hostile, hostile
	f.Fix = "Run:\n``` \x1b[2J"
	for _, format := range []report.Format{report.Text, report.Markdown, report.JSON} {
		if text := written(t, report.Writer{Format: format}, d); strings.ContainsAny(text, "\x1b\a\u202e\u009b\r") {
			t.Errorf("%s has a control character: %q", format, text)
		}
	}
	wantNarrow(t, written(t, report.Writer{}, d))
	markdown := written(t, report.Writer{Format: report.Markdown}, d)
	if markup := regexp.MustCompile(`[^\\]<img|[^\\]\[a|\n# `).FindString(markdown); markup != "" || !strings.Contains(markdown, "``````\n```") {
		t.Errorf("markup %q survives in:\n%s", markup, markdown)
	}
	var decoded analyzer.Diagnosis
	if err := json.Unmarshal([]byte(written(t, report.Writer{Format: report.JSON}, d)), &decoded); err != nil || decoded.Job.Name != hostile {
		t.Errorf("JSON changed the text: %v", err)
	}
}
