package analyzer_test

import (
	"maps"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/job"
)

// The lab's recordings cover the sort and shuffle buffers, a map join and Hive's writers.
func TestWhatFilledTheHeap(t *testing.T) {
	failed := func(conf map[string]string, frames ...string) *job.Job {
		j := failedWith(strings.Join(append([]string{"Error: java.lang.OutOfMemoryError: Java heap space"}, frames...), "\n\tat "))
		maps.Copy(j.Conf, conf)
		j.Stages[1].Planned = 1
		return j
	}
	const (
		finding   = "out-of-memory confirmed"
		aggregate = "org.apache.hadoop.hive.ql.exec.GroupByOperator.processHashAggr(GroupByOperator.java:760)"
		user      = "com.shop.Basket.add(Basket.java:7)"
	)
	uber := failed(map[string]string{"yarn.app.mapreduce.am.command-opts": "-Xmx1g"})
	uber.Uber = true
	uberMaster := &job.Job{
		ID: "job_1_0001", Engine: job.MapReduce, State: job.Failed, Masters: []job.Master{{Place: job.Place{Container: "c"}}},
		Diagnostics: "Application application_1_0001 failed 1 times due to AM Container exited with  exitCode: 66",
		Logs: map[string]job.Log{"c": {Trace: "java.lang.OutOfMemoryError: Java heap space\n\tat " + user +
			"\n\tat org.apache.hadoop.mapred.LocalContainerLauncher$EventHandler.runSubtask(LocalContainerLauncher.java:442)"}},
	}
	wantVerdicts(t, map[string]verdict{
		"a GROUP BY":            {failed(nil, aggregate), finding, []string{"percentmemory=0.25"}},
		"a UDF below it":        {failed(nil, user, aggregate), finding, []string{"keeps something for every row"}},
		"a crowding buffer":     {failed(map[string]string{"mapreduce.task.io.sort.mb": "1400"}, user), finding, []string{"sort.mb=655", "user code: com.shop"}},
		"one of Hive's writers": {failed(nil, "org.apache.hadoop.hive.ql.exec.FileSinkOperator.process(FileSinkOperator.java:9)"), finding, []string{"-Xmx3276m"}},
		"MultipleOutputs": {
			failed(nil, "org.apache.hadoop.mapreduce.lib.output.MultipleOutputs.getRecordWriter(MultipleOutputs.java:4)", user),
			finding, []string{"many output files", "close each file"},
		},
		"an uber task":              {uber, finding, []string{"-Xmx2048m in yarn.app.mapreduce.am.command-opts"}},
		"one that ended the master": {uberMaster, "master-failure confirmed", []string{"ubertask.enable=false"}},
		"a JVM that halted": {
			failedWith("[2024-01-01 10:00:00.000]Exception from container-launch.\nExit code: 255\nLast 4096 bytes of stderr :\nHalting due to Out Of Memory Error..."),
			finding, []string{"what filled the memory is unknown"},
		},
	})
}

func TestAFullHeapIsOneFindingWhicheverCodeAskedLast(t *testing.T) {
	j := failedWith("Error: java.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Basket.add(Basket.java:7)",
		"Error: java.lang.OutOfMemoryError: GC overhead limit exceeded\n\tat com.shop.Item.parse(Item.java:31)")
	wantFindings(t, analyzer.Analyze(j), "out-of-memory confirmed")
}
