package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"diag/internal/diagnose"
	"diag/internal/report"
	"diag/internal/testkit"
	"diag/job"
)

func TestABriefReportFitsATerminalAndKeepsTheFix(t *testing.T) {
	var lengths []int
	for _, r := range recordingsWithHistory(t) {
		d := diagnosed(r)
		text := written(t, report.Writer{Brief: true}, d)
		lengths = append(lengths, strings.Count(text, "\n"))
		if strings.Contains(text, "Prometheus") || len(d.Findings) > 0 && !strings.Contains(text, "Fix: ") {
			t.Errorf("%s:\n%s", r.Name, text)
		}
	}

	slices.Sort(lengths)
	t.Log("lines:", lengths)
	if most := lengths[len(lengths)*8/10]; most >= 30 {
		t.Errorf("the reports have %v lines", lengths)
	}
}

func TestIDsAndCommandsAreNotWrapped(t *testing.T) {
	frame := "com.example." + strings.Repeat("reports.", 10) + "Parser.parse(Parser.java:12)"
	command := "`yarn logs -applicationId application_1484200000000_4711 -containerId container_1484200000000_4711_01`"
	d := diagnosed(testkit.Own(t, "h2-exception"))
	d.Findings[0].Evidence = []string{"It was thrown at " + frame + ", as " + command + " shows."}

	if text := written(t, report.Writer{}, d); !strings.Contains(text, frame) || !strings.Contains(text, command) {
		t.Error(text)
	}
}

func loaded(t *testing.T, name string) *job.Job {
	return testkit.Must(diagnose.Load(testkit.Own(t, name).Folder, time.UTC))[0]
}

func TestAComparisonLeadsWithTheOutcomeAndShowsTheSQL(t *testing.T) {
	slow, fast := loaded(t, "h2-double-key"), loaded(t, "h2-double-key")
	slow.Query.SQL, fast.Query.SQL = "SELECT a\nFROM t\nWHERE x = 1", "SELECT a\r\nFROM t\r\nWHERE x = 2"
	fast.FinishMS = fast.SubmitMS + 1000

	var out strings.Builder
	if err := (report.Writer{Out: &out}).Comparison(diagnose.Compare(slow, fast, diagnose.Options{})); err != nil {
		t.Fatal(err)
	}
	title, rest, _ := strings.Cut(out.String(), "\n")
	if !strings.Contains(title, "faster") || !strings.Contains(rest, "    FROM t\n   -WHERE x = 1\n   +WHERE x = 2\n") {
		t.Error(out.String())
	}
}

func TestAFailedJobsPageLeadsToTheTaskThatFailedAndItsLog(t *testing.T) {
	result := diagnose.Judge(loaded(t, "h2-exception"), diagnose.Options{})
	d := result.Diagnosis
	if !slices.Equal(d.Job.CriticalPath, d.Findings[0].Subject.Tasks[:1]) {
		t.Errorf("the critical path is %v", d.Job.CriticalPath)
	}

	for address, want := range map[string]bool{"http://jhs:19888": true, "": false} {
		var out strings.Builder
		w := report.Writer{
			Out:      &out,
			Format:   report.HTML,
			Services: report.Services{HistoryServer: strings.Fields(address)},
		}
		if err := w.Job(d, result.Evidence); err != nil {
			t.Fatal(err)
		}
		page := out.String()
		if !strings.Contains(page, `id="tasks"`) || strings.Contains(page, `href="http`) != want ||
			strings.Contains(page, `href="http://jhs:19888/jobhistory/logs/`) != want {
			t.Errorf("with %q the page is %s", address, page)
		}
	}
}

func TestAChangedScriptIsNamedAndTheHostsAreNotBlamed(t *testing.T) {
	const mapper = "stream.map.streamprocessor"
	a, b := loaded(t, "h2-healthy-long"), loaded(t, "h2-healthy-long")
	a.Conf[mapper], b.Conf[mapper] = "clean.py", "clean.py --look-up"
	for attempt := range b.Attempts {
		cpuMS, _ := attempt.Measures.Get(job.CPUMS)
		attempt.Measures.Set(job.CPUMS, cpuMS/3)
	}

	var changed []string
	for _, change := range diagnose.Compare(a, b, diagnose.Options{}).Changes {
		changed = append(changed, change.What)
	}
	if !slices.Contains(changed, "script") || slices.Contains(changed, "hosts") {
		t.Errorf("got %v", changed)
	}
}

func TestAKilledJobSaysSo(t *testing.T) {
	text := written(t, report.Writer{Brief: true}, diagnosed(testkit.Own(t, "h3-killed-job")))
	wantInOrder(t, text, "Killed by: etl", "ended because it was killed")
}
