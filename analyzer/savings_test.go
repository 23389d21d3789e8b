package analyzer_test

import (
	"math"
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestParallelStragglersShareTheirSaving(t *testing.T) {
	d := analyzer.Analyze(
		ruletest.Cluster{
			Hosts: 10,
		}.Run(ruletest.Tasks(10, map[int]ruletest.Task{1: {Cost: 11}, 2: {StallMS: 600_000}})),
	)
	if len(d.Findings) != 2 {
		t.Fatalf("findings are %q", ruletest.Findings(d))
	}
	for _, f := range d.Findings {
		if *f.SavingMS != 300_000 || *f.SavingAloneMS != 0 {
			t.Errorf("%s saves %d, and %d alone; want 300000 and 0", f.Rule, *f.SavingMS, *f.SavingAloneMS)
		}
	}
}

func TestDeeperCauseTakesTheSeconds(t *testing.T) {
	d := analyzer.Analyze(
		ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, map[int]ruletest.Task{3: {Input: 10, File: ".gz"}})),
	)
	ruletest.WantFindings(t, d, "non-splittable-input confirmed")
	f := d.Findings[0]
	if !slices.Equal(f.Explains, []string{"map-skew"}) || !slices.Equal(f.Subject.Files, []string{"/data/part-3.gz"}) {
		t.Errorf("explains %v, files %v", f.Explains, f.Subject.Files)
	}
	if slices.ContainsFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == "map-skew" }) {
		t.Error("map-skew is both explained and ruled out")
	}
}

func TestSavingIsUnknownWhenTimesMakeNoSense(t *testing.T) {
	j := ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, map[int]ruletest.Task{3: {Input: 10}}))
	j.FinishMS = j.SubmitMS + 10_000
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "map-skew confirmed")
	if d.Findings[0].SavingMS != nil || d.UnexplainedMS != nil {
		t.Errorf("got a saving from a replay that cannot be trusted: %+v", d.Findings[0])
	}
}

func TestWasteIsTalliedOnceAndRanksBelowSlowness(t *testing.T) {
	j := ruletest.EachMap(
		ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, map[int]ruletest.Task{3: {Input: 10}})),
		func(_ int, a *job.Attempt) { a.Measures.Set(job.MemoryBytes, 600*ruletest.MB) },
	)
	j.Conf = map[string]string{
		"mapreduce.map.memory.mb":           "8192",
		"mapreduce.reduce.memory.mb":        "4096",
		"yarn.app.mapreduce.am.resource.mb": "2048",
	}
	d := analyzer.Analyze(
		ruletest.Reducers{Count: 10, Slots: 10, EarlyMS: 500_000, ShuffleMS: 2000, ReduceMS: 3000}.After(j),
	)
	ruletest.WantFindings(t, d, "map-skew confirmed", "idle-reducers confirmed", "oversized-containers likely")
	const mapSeconds = 9*63 + 603
	held := (8*mapSeconds + 4*10*505 + 2*float64(j.FinishMS-j.Masters[0].StartMS)/1000) / 3600
	near := func(a, b float64) bool { return math.Abs(a-b) < 0.001 }
	idle, oversized := *d.Findings[1].WastedGBHours, *d.Findings[2].WastedGBHours
	if !near(*d.Job.MemoryGBHours, held) || !near(oversized, 7.0*mapSeconds/3600) ||
		!near(*d.Job.WastedGBHours, idle+oversized) {
		t.Errorf("held %v, want %v; wasted %v, of findings %v and %v", *d.Job.MemoryGBHours, held, *d.Job.WastedGBHours,
			idle, oversized)
	}
	j.Conf = nil
	if analyzer.Analyze(j).Job.MemoryGBHours != nil {
		t.Error("memory is tallied without the containers' sizes")
	}
}
