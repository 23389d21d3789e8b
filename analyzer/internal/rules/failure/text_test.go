package failure_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

const (
	sigkill = "Container killed on request. Exit code is 137\nContainer exited with a non-zero exit code 137.\n" +
		"Killed by external signal"
	inUserCode = "\n\tat com.example.Sum.map(Sum.java:31)"
)

// pasted is a job of which a text shows one failed attempt.
func pasted(stage, message string) *job.Job {
	task := job.Task{State: job.Incomplete, Attempts: []job.Attempt{{State: job.Failed, Diagnostics: message}}}
	return &job.Job{
		Engine: job.MapReduce, State: job.Incomplete, Excerpt: true,
		Stages: []job.Stage{{Name: stage, Tasks: []job.Task{task}}},
	}
}

// failedWith is a job of four maps, the second of which failed for good with that message and log.
func failedWith(message string, log job.Log) *job.Job {
	j := ruletest.Cluster{Hosts: 4}.Run(ruletest.Tasks(4, map[int]ruletest.Task{1: {Failures: []string{message}}}))
	task := &j.Stages[0].Tasks[1]
	task.State, task.Attempts = job.Failed, task.Attempts[:1]
	j.State, j.Diagnostics = job.Failed, "Task failed "+task.ID
	j.Logs[task.Attempts[0].Container] = log
	return j
}

func inClient(submission job.Submission, message string) *job.Job {
	console := &job.Console{Client: job.ClientHadoop, Submission: submission, Error: message}
	return &job.Job{Engine: job.MapReduce, State: job.Failed, Console: console}
}

func withClient(client job.Client, j *job.Job) *job.Job {
	j.Console = &job.Console{Client: client}
	return j
}

func TestTheLineThatNamesTheCauseIsShown(t *testing.T) {
	longMessage := "Error: com.example.RateException: " + strings.Repeat("context ", 400) + "no rate for CHF"
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"a long message keeps its end": {
			Job: failedWith(longMessage+inUserCode, job.Log{}), Finding: "task-exception confirmed",
			Parts: []string{"no rate for CHF", "Start at com.example.Sum.map"},
		},
		"a message of several lines": {
			Job:     failedWith("Error: com.example.RateException: refused:\nno rate for CHF"+inUserCode, job.Log{}),
			Finding: "task-exception confirmed", Parts: []string{"refused: no rate for CHF"},
		},
		"the link that names the file": {
			Job: failedWith("Error: java.io.IOException: Cannot read hdfs://nn/in/a.bin"+inUserCode+
				"\nCaused by: com.example.FrameException: bad frame"+inUserCode, job.Log{}),
			Finding: "task-exception confirmed", Parts: []string{"bad frame", "hdfs://nn/in/a.bin"},
		},
		"a script's own complaint": {
			Job: failedWith("Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed "+
				"with code 2", job.Log{Stderr: "loading\nno rates for today\nlog4j:WARN No appenders"}),
			Finding: "task-exception likely", Parts: []string{"Its stderr says: no rates for today"},
		},
		"a JVM that was told to kill itself": {
			Job:     failedWith(sigkill, job.Log{Stdout: "#\n# java.lang.OutOfMemoryError: Java heap space\n# -XX:On"}),
			Finding: "out-of-memory confirmed",
		},
		"a kill that nothing explains": {
			Job: failedWith(sigkill, job.Log{}), Finding: "container-memory-limit likely",
			Parts: []string{"cgroup", "-Dmapreduce.map.memory.mb=1536"},
		},
		"a timeout that ends in SIGKILL": {
			Job:     failedWith("AttemptID:attempt_1 Timed out after 600 secs\n"+sigkill, job.Log{}),
			Finding: "task-timeout confirmed",
		},
	})
}

func TestPastedLinesAreDiagnosed(t *testing.T) {
	const heap = "Error: Java heap space"
	ruletest.WantEach(t, map[string]ruletest.Expectation{
		"of an unknown stage": {
			Job: pasted(job.UnknownStage, heap), Finding: "out-of-memory confirmed",
			Parts: []string{"A task ran out", "-Dmapreduce.map.memory.mb=4096", "mapreduce.reduce.memory.mb"},
		},
		"in Oozie's syntax": {
			Job: withClient(job.ClientOozie, pasted(job.MapStage, heap)), Finding: "out-of-memory confirmed",
			Parts: []string{"<name>mapreduce.map.memory.mb</name><value>4096</value>"},
		},
		"with Hive's frames": {
			Job: pasted(
				job.MapStage,
				heap+"\n\tat org.apache.hadoop.hive.ql.exec.Operator.forward(Operator.java:1)",
			),
			Finding: "out-of-memory confirmed",
			Parts:   []string{"SET mapreduce.map.memory.mb=4096;"},
		},
		"cut off before the sizes": {
			Job:     pasted(job.MapStage, "Container [pid=7,containerID=c] is running beyond virtual memory limits"),
			Finding: "container-memory-limit confirmed", Parts: []string{"vmem-check-enabled"},
		},
		"a reducer that gave up fetching": {
			Job: pasted(job.UnknownStage, "Error: org.apache.hadoop.ShuffleError: error in shuffle\n"+
				"Caused by: java.io.IOException: Exceeded MAX_FAILED_UNIQUE_FETCHES; bailing-out."),
			Finding: "fetch-failure confirmed", Parts: []string{"/etc/hosts"},
		},
		"a client out of memory": {
			Job: inClient(
				job.NotSubmitted,
				`Exception in thread "main" java.lang.OutOfMemoryError: Java heap space`,
			),
			Finding: "submit-failure confirmed",
			Parts:   []string{"HADOOP_CLIENT_OPTS", "No job was started"},
		},
	})
}

func TestNoJobWasStartedIsSaidOnlyWhenKnown(t *testing.T) {
	d := analyzer.Analyze(inClient("", "com.example.RateException: no rates"+inUserCode))
	ruletest.WantFindings(t, d, "job-failure confirmed")
	if text := ruletest.FullText(d.Findings[0]); strings.Contains(text, "No job") {
		t.Error(text)
	}
}

func TestARowIsSuspectedOnlyWithEvidence(t *testing.T) {
	for exception, want := range map[string]bool{
		"java.lang.ArrayIndexOutOfBoundsException: 3": true,
		"java.io.IOException: the service is down":    false,
		"java.lang.NoSuchMethodError: a.B.c()V":       false,
	} {
		text := ruletest.FullText(analyzer.Analyze(failedWith("Error: "+exception+inUserCode, job.Log{})).Findings[0])
		if strings.Contains(text, "Suspect a row") != want {
			t.Errorf("%s:\n%s", exception, text)
		}
	}
}

func TestASilentDeathRulesOutNoMemory(t *testing.T) {
	d := analyzer.Analyze(failedWith("Container exited with a non-zero exit code 255", job.Log{}))
	if !ruletest.NotChecked(d, "out-of-memory") || !ruletest.NotChecked(d, "container-memory-limit") {
		t.Errorf("ruled out: %+v", d.RuledOut)
	}
}

func TestTasksThatFailedForGoodInASucceededJobLostRows(t *testing.T) {
	j := failedWith("Error: java.lang.NullPointerException"+inUserCode, job.Log{})
	j.State, j.Diagnostics = job.Succeeded, ""
	j.FinishMS = j.Stages[0].Tasks[0].Attempts[0].FinishMS
	ruletest.WantFindings(t, ruletest.WithoutWaste(j), "dropped-input confirmed", "task-exception confirmed")

	// A console has only the counters.
	for launched, want := range map[int64]bool{5: true, 6: false} {
		j := pasted(job.MapStage, "Error: java.lang.NullPointerException")
		j.State, j.Stages[0].Planned = job.Succeeded, 2
		j.Console = &job.Console{Counters: map[string]int64{"Launched map tasks": launched, "Failed map tasks": 4}}
		if got := ruletest.Findings(analyzer.Analyze(j)); slices.Contains(got, "dropped-input likely") != want {
			t.Errorf("%d launched: %q", launched, got)
		}
	}
}

func TestEveryFailedJobHasAFailureFinding(t *testing.T) {
	messages := rapid.SampledFrom([]string{
		"", "it broke", "Task failed task_1_0001_m_000001", sigkill, "Error: Java heap space",
		"Container released on a *lost* node", "Too many fetch failures", "Container preempted by scheduler",
		"Application application_1_0001 failed 2 times due to AM Container exited with  exitCode: 1",
		"Application application_1_0001 submitted by user etl to unknown queue: q",
	})
	rapid.Check(t, func(t *rapid.T) {
		j := failedWith(messages.Draw(t, "attempt"), job.Log{})
		j.State = rapid.SampledFrom([]job.State{job.Failed, job.Errored}).Draw(t, "state")
		j.Diagnostics = messages.Draw(t, "diagnostics")
		j.Masters = rapid.SampledFrom([][]job.Master{nil, {}, j.Masters, {{StartMS: 1}, {StartMS: 2}}}).Draw(t, "AMs")
		j.Excerpt = rapid.Bool().Draw(t, "excerpt")
		if rapid.Bool().Draw(t, "no tasks") {
			j.Stages, j.Excerpt = nil, false
		}
		if rapid.Bool().Draw(t, "console") {
			submissions := []job.Submission{"", job.NotSubmitted, job.Submitted, job.Started}
			j.Console = &job.Console{
				Submission: rapid.SampledFrom(submissions).Draw(t, "submission"), Error: messages.Draw(t, "client"),
			}
		}

		d := analyzer.Analyze(j)
		if len(d.Findings) == 0 || d.Findings[0].Kind != analyzer.Failure ||
			d.Findings[0].Confidence == analyzer.Possible {
			t.Fatalf("the findings are %+v", d.Findings)
		}
	})
}
