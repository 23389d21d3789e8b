package analyzer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, so it can choose another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func drawJob(t *rapid.T) *job.Job {
	odd := rapid.SampledFrom([]ruletest.Task{
		{},
		{},
		{},
		{},
		{},
		{},
		{Input: 0.01},
		{Input: 9},
		{Input: 20, File: ".gz"},
		{Cost: 7},
		{StallMS: 400_000},
		{Slowdown: 5},
		{Input: 5, Cost: 4, StallMS: 90_000},
		{Failures: []string{"Error: Java heap space", ruletest.WrappedTrace}},
	})
	c := ruletest.Cluster{
		Hosts: rapid.IntRange(1, 12).
			Draw(t, "hosts"),
		Slow:     map[int]float64{1: rapid.SampledFrom([]float64{1, 1, 4}).Draw(t, "slow")},
		NoLogs:   rapid.Bool().Draw(t, "noLogs"),
		NoSlices: rapid.Bool().Draw(t, "noSlices"),
	}
	return c.Run(rapid.SliceOfN(odd, 1, 60).Draw(t, "tasks"))
}

func drawHiveJob(t *rapid.T) *job.Job {
	j := drawJob(t)
	j.Query = &job.Query{
		Version: "1.2.1",
		Plan: rapid.SampledFrom([]string{"", "garbled", ruletest.JoinPlan("(a > 1)", ruletest.DoubleKey)}).
			Draw(t, "plan"),
	}
	return j
}

func drawAnyJob(t *rapid.T) *job.Job {
	return rapid.OneOf(rapid.Custom(drawJob), rapid.Custom(drawHiveJob)).Draw(t, "job")
}

func TestSavingsNeverExceedTheJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := drawAnyJob(t)
		d := analyzer.Analyze(j)
		total := *d.UnexplainedMS
		for _, f := range d.Findings {
			if f.SavingMS != nil {
				total += *f.SavingMS
			}
		}
		if total < 0 || total > j.FinishMS-j.SubmitMS {
			t.Fatalf("savings add up to %d in a job of %d", total, j.FinishMS-j.SubmitMS)
		}
	})
}

// ofOtherEngines are the rules that say nothing of a MapReduce job, as it cannot have their causes.
var ofOtherEngines = []string{"slow-split-generation", "no-container-reuse", "idle-session",
	"driver-time", "large-broadcast", "recomputation", "idle-executors"}

func TestEveryRuleIsAccountedForOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := analyzer.Analyze(drawHiveJob(t))
		for _, rule := range analyzer.Rules() {
			places := []bool{
				slices.ContainsFunc(d.Findings, func(f analyzer.Finding) bool { return f.Rule == rule.ID }),
				slices.ContainsFunc(d.Findings,
					func(f analyzer.Finding) bool { return slices.Contains(f.Explains, rule.ID) }),
				slices.ContainsFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == rule.ID }),
				ruletest.NotChecked(d, rule.ID),
			}
			want := 1
			if slices.Contains(ofOtherEngines, rule.ID) {
				want = 0
			}
			if n := len(slices.DeleteFunc(places, func(in bool) bool { return !in })); n != want {
				t.Fatalf("%s is listed in %d places", rule.ID, n)
			}
		}
	})
}

func TestOrdinaryNoiseIsHealthy(t *testing.T) {
	noise := rapid.Float64Range(0.85, 1.2)
	rapid.Check(t, func(t *rapid.T) {
		noisy := rapid.Custom(func(t *rapid.T) ruletest.Task {
			return ruletest.Task{
				Input:    noise.Draw(t, "input"),
				Cost:     noise.Draw(t, "cost"),
				Slowdown: 1 + (noise.Draw(t, "slowdown")-0.85)/2,
			}
		})
		j := ruletest.Cluster{
			Hosts: rapid.IntRange(3, 30).Draw(t, "hosts"),
		}.Run(rapid.SliceOfN(noisy, 3, 100).Draw(t, "tasks"))
		if d := analyzer.Analyze(j); d.Verdict != analyzer.Healthy {
			t.Fatalf("%s: %q, %+v", d.Verdict, ruletest.Findings(d), d.NotChecked)
		}
	})
}

// A history file or a bundle can hold any numbers at all.
func TestAnyEvidenceGivesADiagnosis(t *testing.T) {
	number := rapid.SampledFrom(
		[]int64{0, -1, 1, 7000, ruletest.SubmitMS, ruletest.SubmitMS + 60_000, ruletest.SubmitMS + 9_000_000, 1 << 62},
	)
	state := rapid.SampledFrom([]job.State{job.Succeeded, job.Failed, job.Killed, job.Incomplete, job.Errored})
	rapid.Check(t, func(t *rapid.T) {
		j := ruletest.WithReducers(drawAnyJob(t), [2]int64{1e5, 10}, [2]int64{1e5, 10}, [2]int64{1e7, 10})
		j.State, j.Uber, j.ClusterMB = state.Draw(t, "job"), rapid.Bool().Draw(t, "uber"), number.Draw(t, "cluster")
		for a := range j.Attempts {
			switch rapid.IntRange(0, 12).Draw(t, "damage") {
			case 0:
				a.StartMS = number.Draw(t, "start")
			case 1:
				a.FinishMS = number.Draw(t, "finish")
			case 2:
				a.State = state.Draw(t, "state")
			case 3:
				a.Measures = job.Measures{}
			case 4:
				a.Measures.Set(job.Measure(rapid.IntRange(0, int(job.HeapBytes)).Draw(t, "measure")),
					number.Draw(t, "value"))
			case 5:
				a.SliceMS = rapid.SliceOfN(number, 0, 14).Draw(t, "slices")
			}
		}
		analyzer.Wanted(j)
		analyzer.AnalyzeTimeline([]*job.Job{j, j})
		d := analyzer.Analyze(j)
		if _, err := json.Marshal(d); err != nil || d.Verdict == "" {
			t.Fatal(fmt.Sprint(d.Verdict, err))
		}
	})
}
