package data_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestTheNumberOfReducers(t *testing.T) {
	after := func(r ruletest.Reducers) *job.Job {
		r.ShuffleMS = 4000
		return r.After(ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(20, nil)))
	}
	query := func(sql string) *job.Job {
		j := after(ruletest.Reducers{Count: 1, ReduceMS: 100_000, Measures: ruletest.Measures{job.InputRows: 2e7}})
		j.Query = &job.Query{SQL: sql}
		return j
	}
	tiny := ruletest.Measures{job.InputRows: 100, job.InputBytes: 4096}
	quickMaps := slices.Repeat([]ruletest.Task{{Cost: 0.1}}, 3)
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"one": {
			Job:     after(ruletest.Reducers{Count: 1, ReduceMS: 600_000}),
			Finding: "too-few-reducers likely",
			Parts:   []string{"reduces=10"},
		},
		"three of ten slots": {
			Job:     after(ruletest.Reducers{Count: 3, Slots: 3, ReduceMS: 600_000}),
			Finding: "too-few-reducers confirmed",
			Parts:   []string{"reduces=9"},
		},
		"six of ten slots":  {Job: after(ruletest.Reducers{Count: 6, Slots: 6, ReduceMS: 600_000})},
		"one that is quick": {Job: after(ruletest.Reducers{Count: 1, ReduceMS: 20_000})},
		"most of a short job": {
			Job: ruletest.Reducers{
				Count:     1,
				ShuffleMS: 2000,
				ReduceMS:  26_000,
			}.After(
				ruletest.Cluster{Hosts: 3}.Run(quickMaps),
			),
			Finding: "too-few-reducers likely",
		},
		"one with three keys": {
			Job: after(ruletest.Reducers{Count: 1, ReduceMS: 600_000, Measures: ruletest.Measures{job.InputKeys: 3}}),
		},
		"one that waits": {
			Job: after(
				ruletest.Reducers{Count: 1, ReduceMS: 600_000, Measures: ruletest.Measures{job.CPUMS: 20_000}},
			),
			Finding: "task-stall possible",
		},
		"GROUP BY": {Job: query("SELECT a, count(*) FROM t GROUP BY a"), Finding: "too-few-reducers likely"},
		"ORDER BY": {
			Job:     query("SELECT a FROM t GROUP BY a ORDER BY a"),
			Finding: "too-few-reducers possible",
			Parts:   []string{"Hive keeps one reducer"},
		},
		"waves of tiny ones": {
			Job:     after(ruletest.Reducers{Count: 200, Slots: 10, ReduceMS: 100, Measures: tiny}),
			Finding: "too-many-reducers confirmed",
			Parts:   []string{"reduces=4"},
		},
		"waves of busy ones": {Job: after(ruletest.Reducers{Count: 200, Slots: 10, ReduceMS: 20_000})},
		"a few tiny ones":    {Job: after(ruletest.Reducers{Count: 12, Slots: 12, ReduceMS: 100, Measures: tiny})},
	})
	d := analyzer.Analyze(after(ruletest.Reducers{Count: 1000, Slots: 1000, ReduceMS: 10, Measures: tiny}))
	ruletest.WantFindings(t, d, "too-many-reducers confirmed")
	if d.Findings[0].Kind != analyzer.Waste || *d.Findings[0].WastedGBHours < 1 {
		t.Errorf("a thousand at once cost no time, and are waste: %+v", d.Findings[0])
	}
}
