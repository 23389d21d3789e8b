package work_test

import (
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

// In the slow map join, the slowest maps sat on two hosts only because long tasks end up holding slots.
func TestCostlyTasksGatheringOnAHostDoNotBlameIt(t *testing.T) {
	j := ruletest.Cluster{
		Hosts: 10,
	}.Run(ruletest.Tasks(40, map[int]ruletest.Task{10: {Cost: 29}, 11: {Cost: 29}, 12: {Cost: 29}, 13: {Cost: 29}}))
	for i := 10; i < 14; i++ {
		j.Stages[0].Tasks[i].Attempts[0].Host = "host7"
	}
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "costly-records confirmed")
	if !slices.ContainsFunc(
		d.RuledOut,
		func(r analyzer.RuledOut) bool { return r.Rule == "slow-host" && strings.Contains(r.Why, "host7") },
	) {
		t.Errorf("slow-host is not ruled out for host7: %+v", d.RuledOut)
	}
}

func TestAbsentCPUIsNotZero(t *testing.T) {
	j := ruletest.Cluster{Hosts: 10, NoSlices: true}.Run(ruletest.Tasks(30, map[int]ruletest.Task{13: {Cost: 12}}))
	for a := range j.Attempts {
		rows, _ := a.Measures.Get(job.InputRows)
		a.Measures = job.Measures{}
		a.Measures.Set(job.InputRows, rows)
	}
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "task-stall possible")
	if !ruletest.NotChecked(d, "costly-records") {
		t.Errorf("costly-records should be not checked: %+v", d.NotChecked)
	}
}
