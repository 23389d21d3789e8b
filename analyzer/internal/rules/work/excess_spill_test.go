package work_test

import (
	"slices"
	"testing"

	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestExcessSpill(t *testing.T) {
	spilling := func(outputMB, mergeMS int64, all ruletest.Measures) *job.Job {
		j := ruletest.MapsWith(
			map[string]string{"mapreduce.map.java.opts": "-Xmx800m"},
			ruletest.Measures{
				job.SortedRows:  5e6,
				job.OutputBytes: outputMB * ruletest.MB,
				job.HeapBytes:   700 * ruletest.MB,
			},
		)
		ruletest.EachMap(j, func(_ int, a *job.Attempt) {
			ruletest.SetMeasures(a, all)
			a.SliceMS = nil
			if mergeMS > 0 {
				a.SliceMS = slices.Concat(slices.Repeat([]int64{(63_000 - mergeMS) / 8}, 8),
					slices.Repeat([]int64{mergeMS / 4}, 4))
			}
		})
		return ruletest.Reducers{Count: 10, Slots: 10, ShuffleMS: 4000, ReduceMS: 10_000}.After(j)
	}
	compressedWith := func(codec string) *job.Job {
		j := spilling(40, 0, ruletest.Measures{job.SortedRows: 1e5, job.SpilledRows: 4e5})
		j.Conf["mapreduce.map.output.compress"] = "true"
		j.Conf["mapreduce.map.output.compress.codec"] = "org.apache.hadoop.io.compress." + codec
		return j
	}
	twice := ruletest.Measures{job.SpilledRows: 10e6}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"zlib makes a small merge slow": {Job: compressedWith("DefaultCodec"), Finding: "excess-spill likely"},
		"Snappy does not":               {Job: compressedWith("SnappyCodec")},
		"one slow merge": {
			Job:     spilling(200, 30_000, twice),
			Finding: "excess-spill confirmed",
			Parts:   []string{"sort.mb=384", "-Xmx1084m", "memory.mb=1536"},
		},
		"one quick merge": {Job: spilling(200, 6000, twice)},
		"one pass":        {Job: spilling(50, 30_000, ruletest.Measures{job.SpilledRows: 5e6})},
		"too large for any buffer": {
			Job:     spilling(3000, 40_000, ruletest.Measures{job.SpilledRows: 15e6}),
			Finding: "excess-spill confirmed",
			Parts:   []string{"sort.factor=50"},
		},
		"no progress steps": {
			Job:     spilling(500, 0, ruletest.Measures{job.SpilledRows: 20e6}),
			Finding: "excess-spill likely",
			Parts:   []string{"estimated"},
		},
		"a combiner": {
			Job: spilling(
				400,
				40_000,
				ruletest.Measures{
					job.SpilledRows:       4e6,
					job.CombinedRows:      3e6,
					job.ShuffleBytes:      60 * ruletest.MB,
					job.LocalWrittenBytes: 240 * ruletest.MB,
				},
			),
			Finding: "excess-spill confirmed",
			Parts:   []string{"4.0 times"},
		},
		"a combiner that leaves little": {
			Job: spilling(
				400,
				40_000,
				ruletest.Measures{
					job.SpilledRows:       90,
					job.CombinedRows:      90,
					job.ShuffleBytes:      200,
					job.LocalWrittenBytes: ruletest.MB / 4,
				},
			),
		},
	})
}
