package work_test

import (
	"slices"
	"testing"

	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestSlowShuffle(t *testing.T) {
	shuffling := func(r ruletest.Reducers) *job.Job {
		r.Count, r.Slots, r.ReduceMS = 10, 10, 20_000
		return r.After(
			ruletest.MapsWith(
				map[string]string{"mapreduce.reduce.memory.mb": "64"},
				ruletest.Measures{job.OutputBytes: 100 * ruletest.MB, job.ShuffleBytes: 101 * ruletest.MB},
			),
		)
	}
	skewedClock := shuffling(ruletest.Reducers{ShuffleMS: 4000})
	for _, task := range skewedClock.Stages[1].Tasks {
		a := &task.Attempts[0]
		a.FetchedMS += 600_000
		a.SliceMS = slices.Concat(slices.Repeat([]int64{500}, 8), slices.Repeat([]int64{5000}, 4))
		a.Measures.Set(job.InputBytes, ruletest.MB)
	}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"slow fetching": {
			Job: shuffling(
				ruletest.Reducers{ShuffleMS: 55_000, Measures: ruletest.Measures{job.InputBytes: 100 * ruletest.MB}},
			),
			Finding: "slow-shuffle likely",
			Parts:   []string{"output.compress=true", "parallelcopies=10"},
		},
		"merged in rounds": {
			Job:     shuffling(ruletest.Reducers{ShuffleMS: 55_000, Measures: ruletest.Measures{job.SpilledRows: 2e6}}),
			Finding: "slow-shuffle likely",
			Parts:   []string{"sort.factor=100"},
		},
		"much to fetch": {
			Job: shuffling(
				ruletest.Reducers{ShuffleMS: 55_000, Measures: ruletest.Measures{job.InputBytes: 2000 * ruletest.MB}},
			),
		},
		"waiting for the maps": {Job: shuffling(ruletest.Reducers{EarlyMS: 55_000, ShuffleMS: 2000})},
		"a node's clock":       {Job: skewedClock},
	})
}
