package failure_test

import (
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func overrun(kind, usage, options string) string {
	return "Container [pid=7,containerID=container_1_0001_01_000002] is running " + kind +
		" memory limits. Current usage: " + usage +
		" virtual memory used. Killing container.\n\t|- 7 (java) java " + options +
		" org.apache.hadoop.mapred.YarnChild"
}

func TestAFailureWhoseLogWasNotReadIsNoSecondFinding(t *testing.T) {
	j := ruletest.FailedWith("Error: Java heap space", "Error: Java heap space")
	j.Logs[j.Stages[0].Tasks[1].Attempts[1].Container] = job.Log{
		Trace: "java.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Cart.add(Cart.java:7)",
	}
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "out-of-memory confirmed")
	ruletest.WantText(t, d.Findings[0], "2 attempts", "Cart.add")
}

func TestFailuresAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		message, finding string
		parts            []string
	}{
		"root and user frame": {
			ruletest.WrappedTrace, "task-exception confirmed", []string{
				"java.lang.ArithmeticException: / by zero", "user code: com.shop.Margin.evaluate(Margin.java:41)",
			},
		},
		"bare heap message": {
			"Error: Java heap space", "out-of-memory confirmed",
			[]string{"-Xmx3276m", "-Dmapreduce.map.memory.mb=4096"},
		},
		"wrapped heap error": {
			"Error: org.apache.hadoop.mapreduce.task.reduce.Shuffle$ShuffleError: error in shuffle\nCaused by: " +
				"java.lang.OutOfMemoryError: Java heap space",
			"out-of-memory confirmed", nil,
		},
		"threads, not heap": {
			"Error: unable to create new native thread", "out-of-memory confirmed",
			[]string{"a larger heap does not help"},
		},
		"off the heap": {
			overrun("beyond physical", "3.1 GB of 2 GB physical memory used; 4 GB of 4.2 GB", "-Xmx400m"),
			"container-memory-limit confirmed", []string{"at least 2.7 GB was outside", "memory.mb=4096"},
		},
		"heap too near the limit": {
			overrun("9912B beyond the 'PHYSICAL'", "2.0 GB of 2 GB physical memory used; 4 GB of 4.2 GB", "-Xmx2g"),
			"container-memory-limit confirmed", []string{"too little for itself", "memory.mb=2560"},
		},
		"virtual": {
			overrun("beyond virtual", "300.5 MB of 2 GB physical memory used; 4.4 GB of 4.2 GB", ""),
			"container-memory-limit confirmed", []string{"vmem-check-enabled"},
		},
		"timeout": {
			"AttemptID:attempt_1_0001_m_000001_0 Timed out after 600 secs", "task-timeout confirmed",
			[]string{"10m 00s", "timeout=1800000"},
		},
		"a row that quotes other failures": {
			`Error: java.lang.NumberFormatException: bad "Timed out after 5 secs, ` +
				`java.lang.OutOfMemoryError: Java heap space"`,
			"task-exception confirmed", []string{"threw NumberFormatException"},
		},
		"no exception": {
			"Exception from container-launch.\nExit code: 134", "task-exception likely", []string{"exit code 134"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := analyzer.Analyze(ruletest.FailedWith(c.message, c.message))
			ruletest.WantFindings(t, d, c.finding)
			ruletest.WantText(t, d.Findings[0], append(c.parts, "2 attempts of map 1", "ended the job")...)
			if f := d.Findings[0]; f.Kind != analyzer.Failure || f.SavingMS != nil {
				t.Errorf("kind %s, saving %v", f.Kind, f.SavingMS)
			}
		})
	}
}

func TestTheLastFailureRanksFirst(t *testing.T) {
	ruletest.WantFindings(t, analyzer.Analyze(ruletest.FailedWith("Error: Java heap space", ruletest.WrappedTrace)),
		"task-exception confirmed", "out-of-memory confirmed")
}

func TestFailedAttemptsOfAJobThatSucceeded(t *testing.T) {
	retried := ruletest.Task{Failures: []string{ruletest.WrappedTrace, ruletest.WrappedTrace}}
	f := analyzer.Analyze(ruletest.Cluster{
		Hosts: 3,
	}.Run(ruletest.Tasks(3, map[int]ruletest.Task{1: retried}))).Findings[0]
	if f.Rule != "task-exception" || f.Kind != analyzer.Slowness || *f.SavingMS != 61_000 ||
		f.Explains[0] != "task-retries" {
		t.Errorf("on the critical path: %+v, saving %d", f, *f.SavingMS)
	}
	f = analyzer.Analyze(ruletest.Cluster{
		Hosts: 10,
	}.Run(ruletest.Tasks(1000, map[int]ruletest.Task{1: retried}))).Findings[0]
	if f.Kind != analyzer.Waste {
		t.Errorf("among a thousand tasks: %+v", f)
	}
}
