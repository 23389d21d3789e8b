package analyzer_test

import (
	"strings"
	"testing"

	"diag/analyzer"
	"diag/job"
)

const wrappedTrace = `Error: java.lang.RuntimeException: org.apache.hadoop.hive.ql.metadata.HiveException: Hive Runtime Error
	at org.apache.hadoop.hive.ql.exec.mr.ExecMapper.map(ExecMapper.java:172)
Caused by: java.lang.reflect.InvocationTargetException
	at com.shop.Outer.call(Outer.java:9)
Caused by: java.lang.ArithmeticException: / by zero
	at java.base/java.math.BigDecimal.divide(BigDecimal.java:1653)
	at org.apache.commons.math.Fraction.of(Fraction.java:3)
	at com.shop.Margin.evaluate(Margin.java:41)
	at com.shop.Outer.call(Outer.java:9)
	... 12 more`

func overrun(kind, usage, options string) string {
	return "Container [pid=7,containerID=container_1_0001_01_000002] is running " + kind + " memory limits. Current usage: " + usage +
		" virtual memory used. Killing container.\n\t|- 7 (java) java " + options + " org.apache.hadoop.mapred.YarnChild"
}

// failedWith is a job that one task's failures ended.
func failedWith(messages ...string) *job.Job {
	j := cluster{hosts: 3}.run(tasks(3, map[int]task{1: {failures: messages}}))
	j.Conf = map[string]string{"mapreduce.map.memory.mb": "2048", "mapreduce.map.java.opts": "-Xmx200m -Xmx1638m"}
	t := &j.Stages[0].Tasks[1]
	j.State, t.State, t.Attempts = job.Failed, job.Failed, t.Attempts[:len(messages)]
	return j
}

func text(f analyzer.Finding) string {
	return f.Summary + "\n" + strings.Join(f.Evidence, "\n") + "\n" + f.Fix
}

func wantText(t *testing.T, f analyzer.Finding, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text(f), part) {
			t.Errorf("%q is not in:\n%s", part, text(f))
		}
	}
}

func TestAFailureWhoseLogWasNotReadIsNoSecondFinding(t *testing.T) {
	j := failedWith("Error: Java heap space", "Error: Java heap space")
	j.Logs[j.Stages[0].Tasks[1].Attempts[1].Container] = job.Log{Trace: "java.lang.OutOfMemoryError: Java heap space\n\tat com.shop.Cart.add(Cart.java:7)"}
	d := analyzer.Analyze(j)
	wantFindings(t, d, "out-of-memory confirmed")
	wantText(t, d.Findings[0], "2 attempts", "Cart.add")
}

func TestFailuresAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		message, finding string
		parts            []string
	}{
		"root and user frame": {wrappedTrace, "task-exception confirmed", []string{"java.lang.ArithmeticException: / by zero", "user code: com.shop.Margin.evaluate(Margin.java:41)"}},
		"bare heap message":   {"Error: Java heap space", "out-of-memory confirmed", []string{"-Xmx3276m", "-Dmapreduce.map.memory.mb=4096"}},
		"wrapped heap error": {
			"Error: org.apache.hadoop.mapreduce.task.reduce.Shuffle$ShuffleError: error in shuffle\nCaused by: java.lang.OutOfMemoryError: Java heap space",
			"out-of-memory confirmed", nil,
		},
		"threads, not heap": {"Error: unable to create new native thread", "out-of-memory confirmed", []string{"a larger heap would not help"}},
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
		"timeout": {"AttemptID:attempt_1_0001_m_000001_0 Timed out after 600 secs", "task-timeout confirmed", []string{"10m 00s", "timeout=1800000"}},
		"a row that quotes other failures": {
			`Error: java.lang.NumberFormatException: bad "Timed out after 5 secs, java.lang.OutOfMemoryError: Java heap space"`,
			"task-exception confirmed", []string{"threw NumberFormatException"},
		},
		"no exception": {"Exception from container-launch.\nExit code: 134", "task-exception possible", []string{"Exit code: 134"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := analyzer.Analyze(failedWith(c.message, c.message))
			wantFindings(t, d, c.finding)
			wantText(t, d.Findings[0], append(c.parts, "2 attempts of map 1", "ended the job")...)
			if f := d.Findings[0]; f.Kind != analyzer.Failure || f.SavingMS != nil {
				t.Errorf("kind %s, saving %v", f.Kind, f.SavingMS)
			}
		})
	}
}

func TestTheLastFailureRanksFirst(t *testing.T) {
	wantFindings(t, analyzer.Analyze(failedWith("Error: Java heap space", wrappedTrace)), "task-exception confirmed", "out-of-memory confirmed")
}

func TestFailedAttemptsOfAJobThatSucceeded(t *testing.T) {
	retried := task{failures: []string{wrappedTrace, wrappedTrace}}
	f := analyzer.Analyze(cluster{hosts: 3}.run(tasks(3, map[int]task{1: retried}))).Findings[0]
	if f.Rule != "task-exception" || f.Kind != analyzer.Slowness || *f.SavingMS != 61_000 || f.Explains[0] != "task-retries" {
		t.Errorf("on the critical path: %+v, saving %d", f, *f.SavingMS)
	}
	if f = analyzer.Analyze(cluster{hosts: 10}.run(tasks(1000, map[int]task{1: retried}))).Findings[0]; f.Kind != analyzer.Waste {
		t.Errorf("among a thousand tasks: %+v", f)
	}
}

func TestKilledAttemptsAreRetries(t *testing.T) {
	j := cluster{hosts: 3}.run(tasks(3, map[int]task{1: {failures: []string{"Kill task received from etl"}}}))
	j.Stages[0].Tasks[1].Attempts[0].State = job.Killed
	d := analyzer.Analyze(j)
	wantFindings(t, d, "task-retries confirmed")
	wantText(t, d.Findings[0], "received from etl")
}

func TestMasterFailureWithNoHistory(t *testing.T) {
	const died = "Application application_1_0001 failed 2 times due to AM Container for appattempt_1_0001_000002 exited with  exitCode: "
	for message, part := range map[string]string{
		died + "-104\n" + overrun("beyond physical", "1.6 GB of 1.5 GB physical memory used; 3 GB of 3.1 GB", "-Xmx1536m"): "-Dyarn.app.mapreduce.am.resource.mb=2048",
		died + "-1000\nDiagnostics: File does not exist":                                                                   "could not fetch the job's files",
		died + "1\nException from container-launch.":                                                                       "without naming a cause",
		"Job commit failed: java.io.IOException: Failed to rename /a/b":                                                    "threw IOException in the job's commit",
	} {
		d := analyzer.Analyze(&job.Job{ID: "job_1_0001", Engine: job.MapReduce, State: job.Failed, Diagnostics: message})
		if len(d.Findings) != 1 || d.Findings[0].Rule != "master-failure" || !notChecked(d, "map-skew") {
			t.Fatalf("%q gives %q, with %+v not checked", message, findings(d), d.NotChecked)
		}
		wantText(t, d.Findings[0], part)
	}
}

func TestAKilledJobSaysWhoKilledIt(t *testing.T) {
	for message, want := range map[string]string{
		"Kill job job_1_0001 received from ops@EXAMPLE.COM (auth:KERBEROS) at 10.0.0.7\nJob received Kill while in RUNNING state.": "ops@EXAMPLE.COM at 10.0.0.7",
		"Application application_1_0001 was killed by user ops at 10.0.0.7":                                                        "ops at 10.0.0.7",
		"Application application_1_0001 was killed by user dr.who.":                                                                "dr.who",
		"Application killed by user.": "a user whom Hadoop did not name",
		"Application is killed by ResourceManager as it has exceeded the lifetime period.": "the ResourceManager",
	} {
		d := analyzer.Analyze(&job.Job{Engine: job.MapReduce, State: job.Killed, Diagnostics: message})
		if got, _, _ := strings.Cut(strings.ReplaceAll(d.Job.KilledBy, ";", ","), ","); got != want || d.Verdict != analyzer.Incomplete {
			t.Errorf("%q gives %q, %s", message, d.Job.KilledBy, d.Verdict)
		}
	}
}
