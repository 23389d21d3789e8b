package data_test

import (
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestUnevenTransfersGetTheirToolsFix(t *testing.T) {
	uneven := func(mapper string) *job.Job {
		return ruletest.RunBy(mapper,
			ruletest.Cluster{Hosts: 4}.Run(ruletest.Tasks(4, map[int]ruletest.Task{2: {Input: 10}})))
	}
	oneFile := uneven(ruletest.CopyMapper)
	for a := range oneFile.Attempts {
		a.Measures.Set(job.InputRows, 1)
	}
	for fix, j := range map[string]*job.Job{
		"--split-by": uneven(ruletest.SqoopMapper), "-strategy dynamic": uneven(ruletest.CopyMapper),
		"-blocksperchunk 1": oneFile,
	} {
		d := ruletest.WithoutWaste(j)
		ruletest.WantFindings(t, d, "map-skew confirmed")
		ruletest.WantText(t, d.Findings[0], fix)
	}
	oneFile.Conf["dfs.blocksize"] = "1g"
	ruletest.WantFindings(t, ruletest.WithoutWaste(oneFile))
}

func TestReduceSkew(t *testing.T) {
	even := [2]int64{100_000, 1000}
	for name, c := range map[string]struct {
		reducers [][2]int64
		summary  string
	}{
		"early but even": {[][2]int64{even, even, even, even}, ""},
		"hot key": {
			[][2]int64{even, even, {3_700_000, 1001}, even}, "A hot key sent about 90% of all rows to reducer 2",
		},
		"partitioning": {
			[][2]int64{even, even, {3_700_000, 37_000}, even}, "The partitioning sent 92% of all rows to reducer 2",
		},
		"one key in all": {
			[][2]int64{{}, {}, {3_700_000, 1}, {}}, "A hot key sent about 100% of all rows to reducer 2",
		},
		"all keys in one place": {
			[][2]int64{{}, {}, {3_700_000, 9000}, {}}, "The partitioning sent 100% of all rows to reducer 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := analyzer.Analyze(
				ruletest.WithReducers(ruletest.Cluster{Hosts: 10}.Run(ruletest.Tasks(10, nil)), c.reducers...),
			)
			if c.summary == "" {
				ruletest.WantFindings(t, d)
			} else if ruletest.WantFindings(t, d, "reduce-skew confirmed"); d.Findings[0].Summary != c.summary {
				t.Errorf("summary is %q", d.Findings[0].Summary)
			}
		})
	}
}
