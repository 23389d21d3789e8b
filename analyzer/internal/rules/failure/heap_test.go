package failure_test

import (
	"maps"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

// The lab's recordings cover the sort and shuffle buffers, a map join and Hive's writers.
func TestWhatFilledTheHeap(t *testing.T) {
	failed := func(conf map[string]string, frames ...string) *job.Job {
		j := ruletest.FailedWith(
			strings.Join(append([]string{"Error: java.lang.OutOfMemoryError: Java heap space"}, frames...), "\n\tat "),
		)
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
	uberAM := &job.Job{
		ID:          "job_1_0001",
		Engine:      job.MapReduce,
		State:       job.Failed,
		Masters:     []job.Master{{Place: job.Place{Container: "c"}}},
		Diagnostics: "Application application_1_0001 failed 1 times due to AM Container exited with  exitCode: 66",
		Logs: map[string]job.Log{"c": {Trace: "java.lang.OutOfMemoryError: Java heap space\n\tat " + user +
			"\n\tat " +
			"org.apache.hadoop.mapred.LocalContainerLauncher$EventHandler.runSubtask(Unknown Source)"}},
	}
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"a GROUP BY": {Job: failed(nil, aggregate), Finding: finding, Parts: []string{"percentmemory=0.25"}},
		"a UDF below it": {
			Job:     failed(nil, user, aggregate),
			Finding: finding,
			Parts:   []string{"keeps something for every row"},
		},
		"a crowding buffer": {
			Job:     failed(map[string]string{"mapreduce.task.io.sort.mb": "1400"}, user),
			Finding: finding,
			Parts:   []string{"sort.mb=655", "user code: com.shop"},
		},
		"one of Hive's writers": {
			Job:     failed(nil, "org.apache.hadoop.hive.ql.exec.FileSinkOperator.process(FileSinkOperator.java:9)"),
			Finding: finding,
			Parts:   []string{"-Xmx3276m"},
		},
		"MultipleOutputs": {
			Job: failed(nil,
				"org.apache.hadoop.mapreduce.lib.output.MultipleOutputs.getRecordWriter(MultipleOutputs.java:4)", user),
			Finding: finding,
			Parts:   []string{"many output files", "close each file"},
		},
		"an uber task": {
			Job:     uber,
			Finding: finding,
			Parts:   []string{"-Dyarn.app.mapreduce.am.command-opts=-Xmx2048m"},
		},
		"one that ended the AM": {
			Job:     uberAM,
			Finding: "master-failure confirmed",
			Parts:   []string{"ubertask.enable=false"},
		},
		"a JVM that halted": {
			Job: ruletest.FailedWith(
				"[2024-01-01 10:00:00.000]Exception from container-launch.\nExit code: 255\nLast 4096 bytes of " +
					"stderr :\nHalting due to Out Of Memory Error...",
			),
			Finding: finding,
			Parts:   []string{"what filled the memory is unknown"},
		},
	})
}

func TestAFullHeapIsOneFindingWhicheverCodeAskedLast(t *testing.T) {
	j := ruletest.FailedWith(
		"Error: java.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Basket.add(Basket.java:7)",
		"Error: java.lang.OutOfMemoryError: GC overhead limit exceeded\n\tat com.shop.Item.parse(Item.java:31)",
	)
	ruletest.WantFindings(t, analyzer.Analyze(j), "out-of-memory confirmed")
}
