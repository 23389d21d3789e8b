package rerun_test

import (
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestKilledAttemptsAreRetries(t *testing.T) {
	j := ruletest.Cluster{
		Hosts: 3,
	}.Run(ruletest.Tasks(3, map[int]ruletest.Task{1: {Failures: []string{"Kill task received from etl"}}}))
	j.Stages[0].Tasks[1].Attempts[0].State = job.Killed
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "task-retries confirmed")
	ruletest.WantText(t, d.Findings[0], "received from etl")
}
