package analyzer_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

// writing is six maps, each with these measures and this wait.
func writing(stallMS int64, measures map[job.Measure]int64) *job.Job {
	j := cluster{hosts: 3}.run(slices.Repeat([]task{{stallMS: stallMS}}, 6))
	j.Masters[0].Place = job.Place{Host: "host0", Container: "master"}
	for a := range j.Attempts {
		for which, value := range measures {
			a.Measures.Set(which, value)
		}
	}
	return j
}

func TestTheMastersCommit(t *testing.T) {
	for folder, fix := range map[string]string{
		"hdfs://nn/out": "algorithm.version=2",
		"s3a://b/out":   "-Dfs.s3a.committer.name=directory",
		"gs://b/out":    "scheme.gs=org.apache.hadoop.mapreduce.lib.output.committer.manifest",
	} {
		j := writing(0, nil)
		j.FinishMS += 120_000
		j.Conf["mapreduce.output.fileoutputformat.outputdir"], j.Conf["mapreduce.fileoutputcommitter.algorithm.version"] = folder, "1"
		d := harms(j)
		wantFindings(t, d, "slow-commit likely")
		wantText(t, d.Findings[0], fix)
		if !slices.Contains(analyzer.Wanted(j).Logs, j.Masters[0].Place) {
			t.Error("the master's log is not asked for")
		}
		j.Logs["master"] = job.Log{CommitMS: 100_000}
		d = harms(j)
		wantFindings(t, d, "slow-commit confirmed")
		wantSaving(t, d.Findings[0], 100_000)
		j.Logs["master"] = job.Log{CommitMS: 200}
		wantFindings(t, harms(j))
	}
}

func TestTasksCommitsAreNoStall(t *testing.T) {
	j := writing(300_000, map[job.Measure]int64{job.WrittenBytes: 1e10, job.ObjectWrittenBytes: 1e10, job.WriteOps: 9})
	for _, container := range []string{"container_0_0", "container_5_0"} {
		log := j.Logs[container]
		log.CommitMS = 300_000
		j.Logs[container] = log
	}
	d := harms(j)
	wantFindings(t, d, "slow-commit confirmed")
	wantSaving(t, d.Findings[0], 2*299_000)
}

func TestManySmallFiles(t *testing.T) {
	const rule = "too-many-output-files"
	for name, c := range map[string]struct {
		measures map[job.Measure]int64
		stallMS  int64
		want     string
		kind     analyzer.Kind
	}{
		"counted by Hive":            {map[job.Measure]int64{job.CreatedFiles: 1000, job.WrittenBytes: 1e7}, 50_000, rule + " confirmed", analyzer.Slowness},
		"free for this job":          {map[job.Measure]int64{job.CreatedFiles: 100, job.WrittenBytes: 1e7}, 0, rule + " confirmed", analyzer.Waste},
		"on an object store":         {map[job.Measure]int64{job.WriteOps: 1600, job.WrittenBytes: 1e7, job.ObjectWrittenBytes: 1e7}, 100_000, rule + " likely", analyzer.Slowness},
		"many but large":             {measures: map[job.Measure]int64{job.CreatedFiles: 1000, job.WrittenBytes: 1e11}},
		"small but few":              {measures: map[job.Measure]int64{job.WriteOps: 20, job.WrittenBytes: 1e4}},
		"the parts of large uploads": {measures: map[job.Measure]int64{job.WriteOps: 2000, job.WrittenBytes: 1e10, job.ObjectWrittenBytes: 1e10}},
	} {
		d := analyzer.Analyze(writing(c.stallMS, c.measures))
		i := slices.IndexFunc(d.Findings, func(f analyzer.Finding) bool { return f.Rule == rule })
		if i < 0 && c.want != "" || i >= 0 && (findings(d)[i] != c.want || d.Findings[i].Kind != c.kind) {
			t.Errorf("%s: %+v", name, d.Findings)
		}
	}
	if !notChecked(analyzer.Analyze(writing(0, map[job.Measure]int64{job.WriteOps: 0, job.WrittenBytes: 1e7})), rule) {
		t.Error("a file system that counts no operations is taken to have had none")
	}
}
