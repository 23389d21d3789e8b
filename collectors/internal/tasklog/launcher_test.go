package tasklog

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"diag/job"
)

func TestLauncherOutput(t *testing.T) {
	const action = `Workflow job id   : 0000007-260101000000000-oozie-oozi-W
user.dir=/yarn/appcache/application_1700000000000_0006/container_1700000000000_0006_01_000002
26/01/02 10:00:01 INFO impl.YarnClientImpl: Submitted application application_1700000000000_0007
Starting Job = job_1700000000000_0008, Tracking URL = http://rm:8088/proxy/application_1700000000000_0008/
job_1700000000000_0009
Hadoop Job IDs executed by Hive: job_1700000000000_0008,job_1700000000000_0010
26/01/02 10:09:01 ERROR tool.ImportTool: Import failed:
java.io.IOException: No columns
`
	want := job.Log{
		Children: []string{
			"job_1700000000000_0007",
			"job_1700000000000_0008",
			"job_1700000000000_0009",
			"job_1700000000000_0010",
		},
		LastError:   "tool.ImportTool: Import failed: java.io.IOException: No columns",
		ActionError: "Main class [Load], main() threw exception, closed",
		Trace:       "java.lang.IllegalStateException: closed\n\tat com.shop.Load.main(Load.java:7)",
	}
	got := parsed(t, action+"Failing Oozie Launcher, "+want.ActionError+"\r\n"+want.Trace)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(job.Log{}, parsed(t, action)); diff != "" {
		t.Errorf("a task that is no launcher (-want +got):\n%s", diff)
	}
}

func TestCommitsAndFailedFetches(t *testing.T) {
	line := func(second, logger, message string) string {
		return "2026-01-02 10:00:" + second + ",000 INFO [main] org.apache.hadoop." + logger + ": " + message + "\n"
	}
	master := parsed(t, line("01", "MRAppMaster", "OutputCommitter is com.shop.Committer")+
		line("10", "JobImpl", "job_1_0001Job Transitioned from RUNNING to COMMITTING")+
		line("50", "JobImpl", "job_1_0001Job Transitioned from COMMITTING to SUCCEEDED"))
	if master.CommitMS != 40_000 || master.Committer != "com.shop.Committer" {
		t.Errorf("the master's log gives %+v", master)
	}
	refused := line("01", "Fetcher", "Failed to connect to dn7.example.com:13562 with 2 map outputs")
	reducer := parsed(
		t,
		refused+refused+line("02", "Fetcher", "Failed to shuffle output of attempt_1_0001_m_000003_0 from dn8:13562")+
			line("03", "Fetcher",
				"copyMapOutput failed for tasks [attempt_1_0001_m_000003_0, attempt_1_0001_m_000005_1]")+
			line(
				"20",
				"Task",
				"Task attempt_1_0001_r_000000_0 is allowed to commit now",
			)+line("27", "Task", "Task 'attempt_1_0001_r_000000_0' done."),
	)
	if reducer.CommitMS != 7000 || len(reducer.UnfetchedMaps) != 2 ||
		!cmp.Equal(reducer.FailedServers, []string{"dn7.example.com", "dn8"}) {
		t.Errorf("the reducer's log gives %+v", reducer)
	}
}
