package report_test

import (
	"encoding/json"
	"regexp"
	"slices"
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
	evidence := testkit.Must(diagnose.Load(r.Folder, time.UTC))[0]
	return diagnose.Judge(evidence, diagnose.Options{}).Diagnosis
}

// recordingsWithHistory returns the recordings that can be diagnosed from their folder.
func recordingsWithHistory(t *testing.T) []testkit.Recording {
	t.Helper()
	all := testkit.Recordings(t, testkit.Path("testdata", "recordings"))
	all = slices.DeleteFunc(all, func(r testkit.Recording) bool { return r.HistoryFile() == "" })
	if len(all) == 0 {
		t.Fatal("no recording has a history file")
	}
	return all
}

// wantNarrow allows only the lines to paste, and an id or a command by itself, to be wider than a terminal.
func wantNarrow(t *testing.T, text string, d analyzer.Diagnosis) {
	t.Helper()
	for line := range strings.Lines(text) {
		isPasted := slices.ContainsFunc(d.Findings, func(f analyzer.Finding) bool {
			return strings.Contains(f.Fix+"\n", "\n"+strings.TrimPrefix(line, "     "))
		})
		isOneWord := regexp.MustCompile("^[ -]*([!-~]+|`.*`.?)\n").MatchString(line)
		if !isPasted && !isOneWord && (&runewidth.Condition{}).StringWidth(line) > 80 {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
}

func TestTextFitsAndColourChangesNothingElse(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[\\d;]+m")
	for _, r := range recordingsWithHistory(t) {
		d := diagnosed(r)
		plain := written(t, report.Writer{}, d)
		coloured := written(t, report.Writer{Color: true}, d)

		wantNarrow(t, plain, d)
		if coloured == plain || colour.ReplaceAllString(coloured, "") != plain {
			t.Errorf("%s:\n%s\nagainst\n%s", r.Name, coloured, plain)
		}
	}
}

func TestAJobsTextStaysText(t *testing.T) {
	hostile := "\x1b]0;x\a\u202e\u009b\r\n# <img src=x> [a](http://b) ``` " + strings.Repeat("宽", 90)
	d := diagnosed(testkit.Own(t, "h2-exception"))
	f := &d.Findings[0]
	for _, field := range []*string{
		&d.Job.Name, &d.Job.User, &d.Sources[0].Detail, &f.Summary, &f.Evidence[0],
	} {
		*field = hostile
	}
	d.Job.Stages = []analyzer.StageSummary{{Name: hostile}}
	f.Fix = "Run:\n``` \x1b[2J"

	for _, format := range []report.Format{report.Text, report.Markdown, report.JSON} {
		text := written(t, report.Writer{Format: format}, d)
		if strings.ContainsAny(text, "\x1b\a\u202e\u009b\r") {
			t.Errorf("%s has a control character: %q", format, text)
		}
	}
	wantNarrow(t, written(t, report.Writer{}, d), d)

	markdown := written(t, report.Writer{Format: report.Markdown}, d)
	if markup := regexp.MustCompile(`[^\\]<img|[^\\]\[a|\n# `).FindString(markdown); markup != "" {
		t.Errorf("markup %q survives in:\n%s", markup, markdown)
	}
	if !strings.Contains(markdown, "``````\n```") {
		t.Errorf("the fix can close its own code block in:\n%s", markdown)
	}

	var decoded analyzer.Diagnosis
	err := json.Unmarshal([]byte(written(t, report.Writer{Format: report.JSON}, d)), &decoded)
	if err != nil || decoded.Job.Name != hostile {
		t.Errorf("JSON changed the text: %v", err)
	}
}

func TestEachLineOfNotCheckedSaysWhatItNeeds(t *testing.T) {
	d := analyzer.Diagnosis{NotChecked: []analyzer.NotChecked{{Rule: "unsafe-retry", Needs: "the job's conf"}}}
	const want = "Not checked\n   unsafe-retry  needs the job's conf\n"
	if got := written(t, report.Writer{}, d); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABriefReportGivesTheRivalsThatFitHowTheJobWent(t *testing.T) {
	for kind, want := range map[analyzer.Kind]string{analyzer.Failure: "node-lost", analyzer.Slowness: "slow-host"} {
		d := analyzer.Diagnosis{Job: &analyzer.JobSummary{}, Findings: []analyzer.Finding{{Kind: kind}}}
		for _, rule := range analyzer.Rules() {
			d.RuledOut = append(d.RuledOut, analyzer.RuledOut{Rule: rule.ID, Why: "(" + rule.ID + ")"})
		}

		brief, whole := written(t, report.Writer{Brief: true}, d), written(t, report.Writer{}, d)
		if !strings.Contains(brief, want) || strings.Count(brief, "(") != 3 ||
			strings.Count(whole, "(") != len(d.RuledOut) {
			t.Errorf("got %s\nand %s", brief, whole)
		}
	}
}

func TestHostsWithProblemsComeFirst(t *testing.T) {
	d := analyzer.Diagnosis{Hosts: []analyzer.HostSummary{
		{Name: "idle"},
		{Name: "unhealthy", YARN: "a long report from the NodeManager's health check"},
		{Name: "overloaded", Strains: []analyzer.Resource{analyzer.CPU, analyzer.Disk}},
	}}
	wantInOrder(t, written(t, report.Writer{}, d), "overloaded", "unhealthy", "idle")
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}
