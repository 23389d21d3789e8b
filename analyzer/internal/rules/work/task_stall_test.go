package work_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestWaitingOnADatabaseBlamesNoNode(t *testing.T) {
	// Every task on one busy host is slow in every step, which would blame it if they read files.
	waiting := func() *job.Job {
		j := ruletest.Cluster{Hosts: 4, Slow: map[int]float64{1: 4}, NoLogs: true}.Run(ruletest.Tasks(24, nil))
		j.Hosts = map[string]job.Host{"host1": ruletest.Sampled(ruletest.BusyCPU)}
		return j
	}
	ruletest.WantFindings(t, ruletest.WithoutWaste(waiting()), "slow-host confirmed")
	d := ruletest.WithoutWaste(ruletest.RunBy(ruletest.SqoopMapper, waiting()))
	ruletest.WantFindings(t, d, "task-stall likely")
	ruletest.WantHosts(t, d.Findings[0])
	ruletest.WantText(t, d.Findings[0], "Look at the database", "--split-by")

	withoutConf := waiting()
	withoutConf.Conf = nil
	for a := range withoutConf.Attempts {
		a.Measures.Set(job.InputBytes, 87)
	}
	ruletest.WantFindings(t, ruletest.WithoutWaste(withoutConf), "task-stall likely")

	// The start of a JVM waits for no database.
	ruletest.WantFindings(
		t,
		ruletest.WithoutWaste(
			ruletest.RunBy(ruletest.SqoopMapper,
				ruletest.Cluster{Hosts: 4, Slow: map[int]float64{1: 4}}.Run(ruletest.Tasks(24, nil))),
		),
		"slow-host confirmed",
	)
}

func TestACopyAtItsBandwidthLimit(t *testing.T) {
	j := ruletest.RunBy(
		ruletest.CopyMapper,
		ruletest.Cluster{Hosts: 3}.Run(slices.Repeat([]ruletest.Task{{Cost: 0.05, StallMS: 95_000}}, 3)),
	)
	j.Conf["distcp.map.bandwidth.mb"] = "1.0"
	d := ruletest.WithoutWaste(j)
	ruletest.WantFindings(t, d, "task-stall confirmed")
	ruletest.WantText(t, d.Findings[0], "spare 6 MB/s", "-bandwidth 2")

	j.Conf["distcp.map.bandwidth.mb"] = "100"
	d = ruletest.WithoutWaste(j)
	ruletest.WantFindings(t, d, "task-stall likely")
	ruletest.WantText(t, d.Findings[0], "the link between them")
}

func TestAHeartbeatOfAStallMayLieInEarlierSteps(t *testing.T) {
	all := slices.Repeat([]ruletest.Task{{Input: 0.05}}, 3)
	all[1].StallMS = 22_000
	j := ruletest.Cluster{Hosts: 3}.Run(all)
	steps := j.Stages[0].Tasks[1].Attempts[0].SliceMS
	for i := range 5 {
		steps[i], steps[5] = steps[i]+600, steps[5]-600
	}
	ruletest.WantFindings(t, analyzer.Analyze(j), "task-stall confirmed")
}
