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
	return &job.Job{SubmitMS: at(0), FinishMS: at(100), Stages: []job.Stage{{Name: job.MapStage, Tasks: maps}, {Name: job.ReduceStage, Tasks: reducers}}}
}

func naming(subject analyzer.Subject, critical ...string) analyzer.Diagnosis {
	return analyzer.Diagnosis{Job: &analyzer.JobSummary{CriticalPath: critical}, Findings: []analyzer.Finding{{}, {Subject: subject}}}
}

func same(t *testing.T, want, got any, options ...cmp.Option) {
	t.Helper()
	near := cmp.Comparer(func(a, b picture.Percent) bool { return a.String() == b.String() })
	if diff := cmp.Diff(want, got, append(options, near)...); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestBarsShowPhaseAndOutcome(t *testing.T) {
	reducer, unfinished := attempt("a", job.Succeeded, 60, 90), attempt("a", job.Incomplete, 95, 0)
	reducer.FetchedMS, unfinished.FinishMS = at(80), 0
	j := jobOf([]job.Task{
		task("retried", attempt("a", job.Failed, 0, 10), attempt("a", job.Succeeded, 10, 20)),
		task("raced", attempt("a", job.Killed, 20, 50), attempt("a", job.Succeeded, 40, 50)),
		task("unstarted", job.Attempt{State: job.Killed}),
	}, task("last", reducer), task("lost", unfinished))
	line := picture.Draw(naming(analyzer.Subject{Tasks: []string{"retried"}}, "last"), j).Timeline
	span := func(x, width picture.Percent) picture.Span { return picture.Span{X: x, Width: width} }
	same(t, []picture.Bar{
		{Span: span(0, 10), Y: 1, Class: "failed", Finding: 2},
		{Span: span(10, 10), Y: 1, Class: "map", Finding: 2},
		{Span: span(20, 30), Y: 1, Class: "killed"},
		{Span: span(60, 30), Y: 1, Class: "reduce", Shuffle: 20, Critical: true},
		{Span: span(95, 5), Y: 1, Class: "unfinished"},
		{Span: span(40, 10), Y: 17, Class: "map", Speculative: true},
	}, line.Open[0].Bars, cmpopts.IgnoreFields(picture.Bar{}, "Height", "Tooltip"))
	same(t, picture.Tick{At: 30, Label: "30s"}, line.Ticks[3])
	if !strings.HasPrefix(line.Notes[0], "Left out: 1 attempt ") {
		t.Errorf("notes: %q", line.Notes)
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
			firstHalf(job.CPUUser, "", 0.3), firstHalf(job.CPUSystem, "", 0.1), firstHalf(job.CPUSteal, "", 0.1), firstHalf(job.CPUIOWait, "", 0.4),
			firstHalf(job.DiskBusy, "sda", 0.2), firstHalf(job.DiskBusy, "sdb", 0.75),
			firstHalf(job.NetSendBytes, "lo", 900), firstHalf(job.NetSendBytes, "eth0", 250), firstHalf(job.NetLinkBytes, "eth0", 1000),
		}},
		"b": {Series: []job.Series{firstHalf(job.NetReceiveBytes, "eth0", 2048), {Metric: job.CPUUser, Points: []job.Point{{Value: 1}}}}},
	}
	lanes := picture.Draw(naming(analyzer.Subject{}), j).Timeline.Open
	area := func(top int) string { return fmt.Sprintf("M0 40H0V%dH120V40H240V40Z", top) }
	same(t, []picture.Gauge{
		{Name: "CPU", Peak: "50%", Seen: area(0), Used: area(20)},
		{Name: "disk", Peak: "75%", Seen: area(0), Used: area(10)},
		{Name: "network", Peak: "25%", Seen: area(0), Used: area(30)},
		{Name: "net", Peak: "2.0 KB/s", Seen: area(0), Used: area(0)},
	}, append(lanes[0].Gauges, lanes[1].Gauges...), cmpopts.IgnoreFields(picture.Gauge{}, "Tooltip"))
}

func TestAHugeJobIsBoundedAndKeepsWhatFindingsName(t *testing.T) {
	var maps []job.Task
	for i := range 100_000 {
		maps = append(maps, task(fmt.Sprint(i), attempt(fmt.Sprint("w", i%1000), job.Succeeded, i/1000, i/1000+1)))
	}
	set := picture.Draw(naming(analyzer.Subject{Hosts: []string{"w998"}, Tasks: []string{"999"}}), jobOf(maps))
	line, bars := set.Timeline, 0
	for _, lane := range append(line.Open, line.Folded...) {
		bars += len(lane.Bars)
	}
	same(t, []int{12, 588, 12_000}, []int{len(line.Open), len(line.Folded), bars})
	same(t, []string{"w998", "w999"}, []string{line.Open[0].Host, line.Open[1].Host})
	same(t, "1,000", line.Running.Peak)
	if notes := strings.Join(line.Notes, " "); !strings.Contains(notes, "lanes of 400 hosts") || !strings.Contains(notes, "Merged: 48,000 attempts") {
		t.Errorf("notes: %s", notes)
	}
	same(t, 2, len(set.Scatters[0].Dots)) // the named, and all the rest
}

func TestAReducersTimeLeavesOutItsWaitForMaps(t *testing.T) {
	j := jobOf([]job.Task{task("m", attempt("a", job.Succeeded, 0, 70))}, task("r", attempt("a", job.Succeeded, 10, 90)))
	scatters := picture.Draw(naming(analyzer.Subject{}), j).Scatters
	same(t, []string{"1m 10s", "20s"}, []string{scatters[0].Median, scatters[1].Median})
}

func TestNoTimesGiveNoPictures(t *testing.T) {
	j := &job.Job{Stages: []job.Stage{{Name: job.MapStage, Tasks: []job.Task{task("m", job.Attempt{State: job.Succeeded})}}}}
	same(t, &picture.Set{}, picture.Draw(naming(analyzer.Subject{}), j))
}

func TestOperatorsFormATreeEvenFromARing(t *testing.T) {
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
	d.Operators = []analyzer.OperatorSummary{{Stage: job.MapStage, Name: "FIL[1]"}, {Stage: job.ReduceStage, Name: "FIL[1]", TimeMS: new(int64(1000))}}
	trees := picture.Draw(d, nil).Operators
	same(t, []int{0, 2}, []int{trees[0].Operators[0].Finding, trees[1].Operators[0].Finding})
}
