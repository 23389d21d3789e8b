package analyzer_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestSlownessIsToldApart(t *testing.T) {
	ten, bare := ruletest.Cluster{Hosts: 10}, ruletest.Cluster{Hosts: 10, NoLogs: true, NoSlices: true}
	for name, c := range map[string]struct {
		job  *job.Job
		want []string
	}{
		"healthy": {ten.Run(ruletest.Tasks(40, nil)), nil},
		"skew":    {ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 10}})), []string{"map-skew confirmed"}},
		"skew with no log": {
			bare.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 10}})), []string{"map-skew likely"},
		},
		"skew of two tasks": {
			ten.Run(ruletest.Tasks(2, map[int]ruletest.Task{1: {Input: 10}})), []string{"map-skew confirmed"},
		},
		"skew hidden behind later waves": {ten.Run(ruletest.Tasks(400, map[int]ruletest.Task{3: {Input: 5}})), nil},
		"gzip": {
			ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 10, File: ".gz"}})),
			[]string{"non-splittable-input confirmed"},
		},
		"bzip2 splits": {
			ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 10, File: ".bz2"}})),
			[]string{"map-skew confirmed"},
		},
		"snappy inside parquet splits": {
			ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 10, File: ".snappy.parquet"}})),
			[]string{"map-skew confirmed"},
		},
		"one large gzip file": {
			ten.Run([]ruletest.Task{{Input: 10, File: ".gz"}}), []string{"non-splittable-input confirmed"},
		},
		"one small gzip file":             {ten.Run([]ruletest.Task{{Input: 0.2, File: ".gz"}}), nil},
		"gzip files that fill every slot": {ten.Run(slices.Repeat([]ruletest.Task{{File: ".gz"}}, 40)), nil},
		"costly rows": {
			ten.Run(ruletest.Tasks(30, map[int]ruletest.Task{13: {Cost: 12}})), []string{"costly-records confirmed"},
		},
		"stall": {
			ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{13: {StallMS: 600_000}})),
			[]string{"task-stall confirmed"},
		},
		"stall known only by its host": {
			bare.Run(ruletest.Tasks(20, map[int]ruletest.Task{13: {StallMS: 600_000}})),
			[]string{"task-stall possible"},
		},
		"one task on a slow host": {
			ruletest.Cluster{Hosts: 10, Slow: map[int]float64{2: 8}}.Run(ruletest.Tasks(20, nil)),
			[]string{"slow-host likely"},
		},
		"the same, with only REST": {
			ruletest.Cluster{
				Hosts: 10, Slow: map[int]float64{2: 8}, NoLogs: true, NoSlices: true,
			}.Run(ruletest.Tasks(20, nil)), nil,
		},
		"many tasks on a slow host": {
			ruletest.Cluster{
				Hosts: 5, Slow: map[int]float64{2: 3}, NoLogs: true, NoSlices: true,
			}.Run(ruletest.Tasks(40, nil)), []string{"slow-host likely"},
		},
		"tiny tasks": {ten.Run(slices.Repeat([]ruletest.Task{{Input: 0.005}}, 300)), []string{"small-tasks confirmed"}},
		"a large task that also stalled": {
			ten.Run(ruletest.Tasks(20, map[int]ruletest.Task{3: {Input: 4, StallMS: 900_000}})),
			[]string{"task-stall confirmed", "map-skew confirmed"},
		},
		"a large task that is also costly": {
			ten.Run(ruletest.Tasks(30, map[int]ruletest.Task{13: {Input: 4, Cost: 8}})),
			[]string{"costly-records confirmed", "map-skew confirmed"},
		},
	} {
		t.Run(name, func(t *testing.T) { ruletest.WantFindings(t, analyzer.Analyze(c.job), c.want...) })
	}
}

func TestUndecidedDelayIsNotCheckedAndUnexplained(t *testing.T) {
	d := analyzer.Analyze(
		ruletest.Cluster{
			Hosts:    10,
			NoLogs:   true,
			NoSlices: true,
		}.Run(ruletest.Tasks(10, map[int]ruletest.Task{3: {StallMS: 600_000}})),
	)
	if d.Verdict != analyzer.Incomplete || !ruletest.NotChecked(d, "slow-host") ||
		!ruletest.NotChecked(d, "task-stall") ||
		*d.UnexplainedMS != 600_000 {
		t.Errorf("got %s, %+v, unexplained %d", d.Verdict, d.NotChecked, *d.UnexplainedMS)
	}
}

func TestSlowMedianRulesNothingOut(t *testing.T) {
	for rule, odd := range map[string]ruletest.Task{"costly-records": {Cost: 6}, "map-skew": {Input: 6}} {
		d := analyzer.Analyze(
			ruletest.Cluster{
				Hosts: 3,
				Slow:  map[int]float64{1: 5},
			}.Run(ruletest.Tasks(3, map[int]ruletest.Task{0: odd})),
		)
		if d.Verdict == analyzer.Healthy || !ruletest.NotChecked(d, rule) || !ruletest.NotChecked(d, "slow-host") {
			t.Errorf("%s beside a slow host: %s, with %q and unchecked %+v", rule, d.Verdict, ruletest.Findings(d),
				d.NotChecked)
		}
	}
	for name, quick := range map[string]map[int]ruletest.Task{
		"one cheap task":  {0: {Cost: 0.1}},
		"many small ones": {0: {Input: 0.1}, 1: {Input: 0.1}, 2: {Input: 0.1}},
	} {
		d := analyzer.Analyze(ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, quick)))
		if ruletest.NotChecked(d, "slow-host") {
			t.Errorf("%s: unchecked %+v", name, d.NotChecked)
		}
	}
}
