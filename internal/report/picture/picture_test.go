package picture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"diag/analyzer"
	"diag/internal/report/picture"
	"diag/job"
)

// Every job here lasts 100 s, so that a second is one percent.
const submitMS = 1_700_000_000_000

func at(second int) int64 { return submitMS + int64(second)*1000 }

func attempt(host string, state job.State, from, to int) job.Attempt {
	a := job.Attempt{Place: job.Place{Host: host}, State: state, StartMS: at(from), FinishMS: at(to)}
	a.Measures.Set(job.InputRows, 100)
	return a
}

func task(id string, attempts ...job.Attempt) job.Task { return job.Task{ID: id, Attempts: attempts} }

func jobOf(maps []job.Task, reducers ...job.Task) *job.Job {
	return &job.Job{SubmitMS: at(0), FinishMS: at(100), Stages: []job.Stage{
		{Name: job.MapStage, Tasks: maps},
		{Name: job.ReduceStage, Parents: []string{job.MapStage}, Tasks: reducers},
	}}
}

// naming returns a diagnosis whose second finding is about the subject.
func naming(subject analyzer.Subject, critical ...string) analyzer.Diagnosis {
	return analyzer.Diagnosis{
		Job:      &analyzer.JobSummary{CriticalPath: critical},
		Findings: []analyzer.Finding{{}, {Subject: subject}},
	}
}

func same(t *testing.T, want, got any, options ...cmp.Option) {
	t.Helper()
	near := cmp.Comparer(func(a, b picture.Percent) bool { return a.String() == b.String() })
	if diff := cmp.Diff(want, got, append(options, near)...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestBarsShowPhaseAndOutcome(t *testing.T) {
	reducer := attempt("a", job.Succeeded, 60, 90)
	reducer.FetchedMS = at(80)
	unfinished := attempt("a", job.Incomplete, 95, 0)
	unfinished.FinishMS = 0
	j := jobOf([]job.Task{
		task("retried", attempt("a", job.Failed, 0, 10), attempt("a", job.Succeeded, 10, 20)),
		task("speculated", attempt("a", job.Killed, 20, 50), attempt("a", job.Succeeded, 40, 50)),
		task("unstarted", job.Attempt{State: job.Killed}),
	}, task("last", reducer), task("lost", unfinished))

	line := picture.Draw(naming(analyzer.Subject{Tasks: []string{"retried"}}, "last"), j).Timeline

	span := func(x, width picture.Percent) picture.Span { return picture.Span{X: x, Width: width} }
	same(t, []picture.Bar{
		{Span: span(0, 10), Y: 1, Class: picture.Failed, Finding: 2},
		{Span: span(10, 10), Y: 1, Class: picture.RootStage, Finding: 2},
		{Span: span(20, 30), Y: 1, Class: picture.Killed},
		{Span: span(60, 30), Y: 1, Class: picture.ChildStage, Shuffle: 20, Critical: true},
		{Span: span(95, 5), Y: 1, Class: picture.Unfinished, Shuffle: 5}, // no map is known to have succeeded
		{Span: span(40, 10), Y: 17, Class: picture.RootStage, Speculative: true},
	}, line.Open[0].Bars, cmpopts.IgnoreFields(picture.Bar{}, "Height", "Tooltip", "Anchor"))
	same(t, picture.Legend{
		RootStages: "map", ChildStages: "reduce",
		Failed: true, Killed: true, Unfinished: true, Speculative: true, Critical: true, Finding: true,
	}, line.Legend)
	same(t, picture.Tick{At: 30, Label: "30s"}, line.Ticks[3])
	if !strings.HasPrefix(line.Notes[0], "Left out: 1 attempt ") {
		t.Errorf("notes: %q", line.Notes)
	}
}

func TestAScatterHasTheOvertakenAttemptAndRowsWhereBytesSayNothing(t *testing.T) {
	won := attempt("b", job.Succeeded, 40, 50)
	won.Measures.Set(job.InputBytes, 87)
	won.Measures.Set(job.InputRows, 5000)
	j := jobOf([]job.Task{task("speculated", attempt("a", job.Killed, 0, 50), won)})

	plot := picture.Draw(naming(analyzer.Subject{}), j).Scatters[0]
	if plot.XLabel != "Input rows" || !strings.Contains(plot.Dots[0].Tooltip, "on a · 5,000 rows · 50s") {
		t.Errorf("got %+v", plot)
	}
}

func TestGaugesShowTheBusiestDeviceAndTheirGaps(t *testing.T) {
	firstHalf := func(metric job.HostMetric, device string, value float64) job.Series {
		return job.Series{Metric: metric, Device: device, Points: []job.Point{
			{Value: 1e9}, {FromMS: at(-50), ToMS: at(50), Value: value}, {FromMS: at(100), ToMS: at(200), Value: 1e9},
		}}
	}
	j := jobOf([]job.Task{task("1", attempt("a", job.Succeeded, 0, 9)), task("2", attempt("b", job.Succeeded, 0, 9))})
	j.Hosts = map[string]job.Host{
		"a": {Series: []job.Series{
			firstHalf(job.CPUUser, "", 0.3), firstHalf(job.CPUSystem, "", 0.1),
			firstHalf(job.CPUSteal, "", 0.1), firstHalf(job.CPUIOWait, "", 0.4),
			firstHalf(job.DiskBusy, "sda", 0.2), firstHalf(job.DiskBusy, "sdb", 0.75),
			firstHalf(job.NetSendBytes, "lo", 900),
			firstHalf(job.NetSendBytes, "eth0", 250), firstHalf(job.NetLinkBytes, "eth0", 1000),
		}},
		"b": {Series: []job.Series{
			firstHalf(job.NetReceiveBytes, "eth0", 2048),
			{Metric: job.CPUUser, Points: []job.Point{{Value: 1}}},
		}},
	}
	lanes := picture.Draw(naming(analyzer.Subject{}), j).Timeline.Open
	area := func(top int) string { return fmt.Sprintf("M0 40H0V%dH120V40H240V40Z", top) }
	same(t, []picture.Gauge{
		{Name: "CPU", Peak: "50%", Full: "100%", Seen: area(0), Used: area(20)},
		{Name: "disk", Peak: "75%", Full: "100%", Seen: area(0), Used: area(10)},
		{Name: "network", Peak: "25%", Full: "100%", Seen: area(0), Used: area(30)},
		{Name: "net", Peak: "2.0 KB/s", Full: "2.0 KB/s", Seen: area(0), Used: area(0)},
	}, append(lanes[0].Gauges, lanes[1].Gauges...), cmpopts.IgnoreFields(picture.Gauge{}, "Tooltip"))
}

func TestAHugeJobIsBoundedAndKeepsWhatFindingsName(t *testing.T) {
	var maps []job.Task
	for i := range 100_000 {
		maps = append(maps, task(fmt.Sprint(i), attempt(fmt.Sprint("n", i%1000), job.Succeeded, i/1000, i/1000+1)))
	}

	set := picture.Draw(naming(analyzer.Subject{Hosts: []string{"n998"}, Tasks: []string{"999"}}), jobOf(maps))

	line := set.Timeline
	bars := 0
	for _, lane := range append(line.Open, line.Folded...) {
		bars += len(lane.Bars)
	}
	same(t, []int{12, 588, 12_000}, []int{len(line.Open), len(line.Folded), bars})
	same(t, []string{"n998", "n999"}, []string{line.Open[0].Host, line.Open[1].Host})
	same(t, "1,000", line.Running.Peak)
	notes := strings.Join(line.Notes, " ")
	if !strings.Contains(notes, "lanes of 400 hosts") || !strings.Contains(notes, "Merged: 48,000 attempts") {
		t.Errorf("notes: %s", notes)
	}
	same(t, 2, len(set.Scatters[0].Dots)) // one for the tasks that the finding names, and one for the rest
}

// stage has one task, whose id is the stage's name.
func stage(name string, from, to int, parents ...string) job.Stage {
	return job.Stage{Name: name, Parents: parents, Tasks: []job.Task{task(name, attempt("a", job.Succeeded, from, to))}}
}

func TestATasksTimeLeavesOutItsWaitForItsOwnParents(t *testing.T) {
	j := &job.Job{SubmitMS: at(0), FinishMS: at(100), Stages: []job.Stage{
		stage("short scan", 0, 20),
		stage("long scan", 0, 70),
		stage("filter", 10, 75, "short scan"),
		stage("join", 10, 90, "filter", "long scan"),
	}}

	var medians []string
	for _, scatter := range picture.Draw(naming(analyzer.Subject{}), j).Scatters {
		medians = append(medians, scatter.Median)
	}
	same(t, []string{"20s", "1m 10s", "55s", "15s"}, medians)
}

func TestOfManyStagesThoseWithFindingsOrSlowTasksArePlotted(t *testing.T) {
	j := &job.Job{SubmitMS: at(0), FinishMS: at(100)}
	for n := 1; n <= 50; n++ {
		j.Stages = append(j.Stages, stage(fmt.Sprint("s", n), 0, n))
	}

	set := picture.Draw(naming(analyzer.Subject{Tasks: []string{"s3"}}), j)

	same(t, []int{12, 38}, []int{len(set.Scatters), set.ScattersLeftOut})
	same(t, []string{"s3: 1 task", "s50: 1 task"}, []string{set.Scatters[0].Title, set.Scatters[1].Title})
	same(t, "s1, s2, s3 and 47 more", set.Timeline.Legend.RootStages)
}

func TestNoTimesGiveNoPictures(t *testing.T) {
	untimed := task("m", job.Attempt{State: job.Succeeded})
	j := &job.Job{Stages: []job.Stage{{Name: job.MapStage, Tasks: []job.Task{untimed}}}}
	same(t, &picture.Set{}, picture.Draw(naming(analyzer.Subject{}), j))
}

func TestOperatorsFormATreeEvenFromACycle(t *testing.T) {
	d := naming(analyzer.Subject{Operator: "JOIN"})
	d.Operators = []analyzer.OperatorSummary{
		{Name: "TS"}, {Name: "FIL", Parent: "TS", TimeMS: new(int64(1000))}, {Name: "SEL", Parent: "TS"},
		{Name: "JOIN", Parent: "FIL", TimeMS: new(int64(3000))}, {Name: "A", Parent: "B"}, {Name: "B", Parent: "A"},
	}
	var rows []string
	for _, o := range picture.Draw(d, nil).Operators[0].Operators {
		rows = append(rows, fmt.Sprint(o.Branch, o.Name, " ", o.Share, " ", o.Finding))
	}
	same(t, []string{"TS 0% 0", "├ FIL 25% 0", "│ └ JOIN 75% 2", "└ SEL 0% 0", "A 0% 0", "└ B 0% 0"}, rows)
}

func TestOfTwoOperatorsWithOneNameTheCostlierIsMarked(t *testing.T) {
	d := naming(analyzer.Subject{Operator: "FIL[1]"})
	d.Operators = []analyzer.OperatorSummary{
		{Stage: job.MapStage, Name: "FIL[1]"},
		{Stage: job.ReduceStage, Name: "FIL[1]", TimeMS: new(int64(1000))},
	}
	trees := picture.Draw(d, nil).Operators
	same(t, []int{0, 2}, []int{trees[0].Operators[0].Finding, trees[1].Operators[0].Finding})
}
