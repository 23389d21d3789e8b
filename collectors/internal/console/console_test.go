package console_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"diag/collectors/internal/console"
	"diag/internal/testkit"
	"diag/job"
)

func parse(text string) ([]*job.Job, error) {
	p := console.NewParser(time.UTC)
	if err := p.Parse(strings.NewReader(text), "text"); err != nil {
		return nil, err
	}
	return p.Jobs()
}

// describe prints all that a text can show of its jobs.
func describe(jobs []*job.Job, err error) string {
	if err != nil {
		return "refused: " + err.Error() + "\n"
	}
	var out strings.Builder
	field := func(name string, value any) {
		if text := fmt.Sprint(value); !slices.Contains([]string{"", "0", "[]", "map[]", "{0 0 0 false}"}, text) {
			fmt.Fprintf(&out, "  %s: %s\n", name, strings.ReplaceAll(text, "\n", "\n    | "))
		}
	}
	for _, j := range jobs {
		fmt.Fprintf(&out, "job %q %s %s\n", j.ID, j.Engine, j.State)
		field("owner", strings.TrimSpace(j.User+" "+j.Queue))
		field("diagnostics", j.Diagnostics)
		field("masters", j.Masters)
		if c := j.Console; c != nil {
			field("client", c.Client)
			field("submission", c.Submission)
			field("error", c.Error)
			field("cross products", c.CrossProducts)
			field("progress", c.Progress)
			field("counters", c.Counters)
		}
		if q := j.Query; q != nil {
			field("query", strings.TrimSpace(q.ID+" "+q.Stage+" "+q.Version))
			field("sql", q.SQL)
			field("local task", q.Local)
		}
		for _, stage := range j.Stages {
			field(stage.Name+" tasks", stage.Planned)
			for _, task := range stage.Tasks {
				field(stage.Name+" task", fmt.Sprintf("%q %s", task.ID, task.State))
				for _, a := range task.Attempts {
					field("  attempt", fmt.Sprintf("%q %s %v\n%s", a.ID, a.State, a.Place, a.Diagnostics))
					field("  stderr", j.Logs[a.Container].Stderr)
					field("  inputs", j.Logs[a.Container].Inputs)
				}
			}
		}
	}
	return out.String()
}

func texts() []txtar.File { return testkit.Must(txtar.ParseFile("testdata/texts.txtar")).Files }

func TestTextsGiveTheirEvidence(t *testing.T) {
	var all strings.Builder
	for _, file := range texts() {
		fmt.Fprintf(&all, "-- %s --\n%s", file.Name, describe(parse(string(file.Data))))
	}
	testkit.Golden(t, "testdata/evidence.txt", all.String())
}

func TestDecoratedTextsGiveTheSameEvidence(t *testing.T) {
	const airflow = "[2026-01-02, 10:00:00 UTC] {subprocess.py:93} INFO - "
	const oldAirflow = "[2026-01-02 10:00:00,001] {base_task_runner.py:101} INFO - Job 7: Subtask load "
	asBytes := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "'", `\'`)
	for name, decorate := range map[string]func(line string) string{
		"CRLF":        func(line string) string { return line + "\r" },
		"colour":      func(line string) string { return "\x1b[1;31m" + line + "\x1b[0m\x1b[K" },
		"web page":    func(line string) string { return strings.ReplaceAll(line, " ", "\u00a0") },
		"Airflow":     func(line string) string { return airflow + line },
		"old Airflow": func(line string) string { return oldAirflow + airflow + "b'" + asBytes.Replace(line) + "'" },
		"Jenkins":     func(line string) string { return "[2026-01-02T10:00:00.123Z] " + line },
		"clock":       func(line string) string { return "10:00:00  " + line },
		"Azkaban":     func(line string) string { return "02-01-2026 10:00:00 UTC load INFO - " + line },
		"no tabs":     func(line string) string { return strings.Replace(line, "\tat ", "        at ", 1) },
	} {
		for _, file := range texts() {
			if name == "no tabs" && strings.Contains(file.Name, "yarn logs") {
				continue // a container's own files are kept as they are
			}
			var text strings.Builder
			for line := range strings.Lines(string(file.Data)) {
				text.WriteString(decorate(strings.TrimSuffix(line, "\n")) + "\n")
			}
			if diff := cmp.Diff(describe(parse(string(file.Data))), describe(parse(text.String()))); diff != "" {
				t.Errorf("%s, %s:\n%s", file.Name, name, diff)
			}
		}
	}
}

// Airflow's Hive hook raises an exception that holds the whole console once more.
func TestAConsoleThatIsPrintedTwiceCountsOnce(t *testing.T) {
	for _, file := range texts() {
		if !strings.HasPrefix(file.Name, "hive") {
			continue
		}
		text := string(file.Data)
		if diff := cmp.Diff(describe(parse(text)), describe(parse(text+text))); diff != "" {
			t.Errorf("%s:\n%s", file.Name, diff)
		}
	}
}

func TestALongMessageKeepsItsCausesAndItsEnd(t *testing.T) {
	frames := strings.Repeat("\tat com.example.Deep.call(Deep.java:1)\n", 5000)
	text := "INFO mapreduce.Job: Task Id : attempt_1700000000000_0001_m_000000_0, Status : FAILED\n" +
		"Error: java.lang.RuntimeException: " + strings.Repeat("x", 1<<20) + " the row's end\n" + frames +
		"Caused by: java.io.IOException: /data/part-7.gz\n" + frames + "Caused by: java.io.EOFException: the end\n"
	got := testkit.Must(parse(text))[0].Stages[0].Tasks[0].Attempts[0].Diagnostics
	for _, want := range []string{"Error: java.lang.Runtime", "the row's end", "/data/part-7.gz",
		"EOFException: the end"} {
		if !strings.Contains(got, want) || len(got) > 16<<10 {
			t.Errorf("%d bytes, without %q", len(got), want)
		}
	}
}

func TestPastTheLimitOfJobsThoseThatFailedStay(t *testing.T) {
	var text strings.Builder
	for n := range 2 * console.MaxJobs {
		ending := "completed successfully"
		if n == 5 {
			ending = "failed with state FAILED due to: NA"
		}
		fmt.Fprintf(&text, "INFO mapreduce.Job: Job job_1700000000000_%04d %s\n", n, ending)
	}
	jobs := testkit.Must(parse(text.String()))
	if len(jobs) != console.MaxJobs || jobs[0].State != job.Failed || jobs[0].Sources[0].Status != job.SourcePartial {
		t.Errorf("%d jobs, the first %+v", len(jobs), jobs[0])
	}
}

func TestTimesAreReadInTheZone(t *testing.T) {
	p := console.NewParser(time.FixedZone("east", 8*3600))
	const text = "26/01/02 10:00:00 INFO mapreduce.Job: Running job: job_1700000000000_0001\n" +
		"2026-01-02 10:01:00,500 INFO mapreduce.Job: Job job_1700000000000_0001 completed successfully\n"
	if err := p.Parse(strings.NewReader(text), "text"); err != nil {
		t.Fatal(err)
	}
	j := testkit.Must(p.Jobs())[0]
	if want := time.Date(2026, 1, 2, 2, 0, 0, 0, time.UTC).UnixMilli(); j.SubmitMS != want ||
		j.FinishMS != want+60_500 {
		t.Errorf("from %d to %d, want from %d", j.SubmitMS, j.FinishMS, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range texts() {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		jobs, err := parse(text)
		refused := errors.Is(err, console.ErrNotHadoop) || errors.Is(err, console.ErrNoJob) ||
			errors.Is(err, console.ErrLocalMode)
		if refused == (len(jobs) > 0) {
			t.Errorf("%d jobs and the error %v", len(jobs), err)
		}
	})
}
