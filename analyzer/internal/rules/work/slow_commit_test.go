package work_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestTheAMsCommit(t *testing.T) {
	for folder, fix := range map[string]string{
		"hdfs://nn/out": "algorithm.version=2",
		"s3a://b/out":   "-Dfs.s3a.committer.name=directory",
		"gs://b/out":    "scheme.gs=org.apache.hadoop.mapreduce.lib.output.committer.manifest",
	} {
		j := ruletest.Writing(0, nil)
		j.FinishMS += 120_000
		j.Conf["mapreduce.output.fileoutputformat.outputdir"] = folder
		j.Conf["mapreduce.fileoutputcommitter.algorithm.version"] = "1"
		d := ruletest.WithoutWaste(j)
		ruletest.WantFindings(t, d, "slow-commit likely")
		ruletest.WantText(t, d.Findings[0], fix)
		if !slices.Contains(analyzer.Wanted(j).Logs, j.Masters[0].Place) {
			t.Error("the AM's log is not asked for")
		}
		j.Logs["AM"] = job.Log{CommitMS: 100_000}
		d = ruletest.WithoutWaste(j)
		ruletest.WantFindings(t, d, "slow-commit confirmed")
		ruletest.WantSaving(t, d.Findings[0], 100_000)
		j.Logs["AM"] = job.Log{CommitMS: 200}
		ruletest.WantFindings(t, ruletest.WithoutWaste(j))
	}
}

func TestTasksCommitsAreNoStall(t *testing.T) {
	j := ruletest.Writing(300_000,
		map[job.Measure]int64{job.WrittenBytes: 1e10, job.ObjectWrittenBytes: 1e10, job.WriteOps: 9})
	for _, container := range []string{"container_0_0", "container_5_0"} {
		log := j.Logs[container]
		log.CommitMS = 300_000
		j.Logs[container] = log
	}
	d := ruletest.WithoutWaste(j)
	ruletest.WantFindings(t, d, "slow-commit confirmed")
	ruletest.WantSaving(t, d.Findings[0], 2*299_000)
}
