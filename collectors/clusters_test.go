package collectors_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/collectors"
	"diag/internal/testkit"
	"diag/job"
)

func clientBehind(t *testing.T, handler http.Handler) *collectors.Client {
	server := []string{testkit.Serve(t, handler)}
	client := collectors.NewClient(collectors.Cluster{ResourceManager: server, HistoryServer: server})
	t.Cleanup(client.Close)
	return client
}

const historyJobs = "/ws/v1/history/mapreduce/jobs"

func statusOf(j *job.Job, source string) job.SourceStatus {
	return j.Sources[slices.IndexFunc(j.Sources, func(s job.Source) bool { return s.Name == source })].Status
}

func TestAnEmptyReplyIsAnError(t *testing.T) {
	for _, empty := range []string{"null", "{}"} {
		client := clientBehind(t, testkit.Replies{
			historyJobs + "/job_1_0001":              `{"job":` + empty + `}`,
			"/ws/v1/cluster/apps/application_1_0001": `{"app":` + empty + `}`,
		})
		if j, err := client.Job(t.Context(), "job_1_0001"); err == nil ||
			!strings.Contains(err.Error(), "an empty job") {
			t.Errorf("%s gives %+v, %v", empty, j, err)
		}
	}
}

func TestASourceThatYieldsNothingIsNotRead(t *testing.T) {
	r := testkit.Own(t, "h2-gzip")
	for source, replies := range map[string]map[string]string{
		job.SourceConf:          {"/conf": `{"conf":{"path":"/done/conf.xml","property":[]}}`},
		job.SourceHistoryServer: {"/tasks": `{"tasks":null}`},
	} {
		all := r.Replies()
		for path, body := range replies {
			all[historyJobs+"/"+r.JobID+path] = body
		}
		if j := testkit.Must(clientBehind(t, all).Job(t.Context(), r.JobID)); statusOf(j, source) == job.SourceRead {
			t.Errorf("%s: %+v", source, j.Sources)
		}
	}
}

func TestAHugeConfIsRefused(t *testing.T) {
	r := testkit.Own(t, "h2-gzip")
	replies := r.Replies()
	replies[historyJobs+"/"+r.JobID+"/conf"] = `{"conf":{"path":"` + strings.Repeat("x", 40<<20) + `"}}`
	if j := testkit.Must(clientBehind(t, replies).Job(t.Context(), r.JobID)); j.Stages == nil || j.Conf != nil {
		t.Errorf("got %+v", j.Sources)
	}
}

func TestLogPagesOfEachFormat(t *testing.T) {
	const split = "2026-01-02 10:00:01,000 INFO [main] org.apache.hadoop.mapred.MapTask: Processing split: " +
		"/in/a.gz:0+9\n"
	for page, want := range map[string]job.SourceStatus{
		"<pre>" + split + "</pre>":                                       job.SourceRead,
		"<pre>\n\n</pre><p>Log Type: syslog</p><pre>" + split + "</pre>": job.SourceRead,
		"<pre>\n\n</pre><p>Log Type: syslog</p><pre></pre>":              job.SourceMissing,
	} {
		client := clientBehind(t, testkit.Replies{"/jobhistory/logs/dn1:8041/container_1/job_1_0001/etl/syslog": page})
		j := &job.Job{ID: "job_1_0001", User: "etl"}
		client.AddLogs(t.Context(), j, []job.Place{{Host: "dn1", Port: 8041, Container: "container_1"}})
		if statusOf(j, job.SourceLogs) != want || (len(j.Logs["container_1"].Inputs) == 1) != (want == job.SourceRead) {
			t.Errorf("%q gives %+v", page, j)
		}
	}
}

func TestAQueryOlderThanTheListOfJobsIsFoundWhole(t *testing.T) {
	const startMS = 1_700_000_000_000
	replies := testkit.Replies{historyJobs: `{"jobs":null}`}
	for number, query := range map[int]string{40: "q", 43: "other", 47: "q", 52: "q", 900: "q"} {
		id, submitMS := fmt.Sprintf("job_1_%04d", number), startMS+number*60_000
		replies[historyJobs+"/"+id] = fmt.Sprintf(
			`{"job":{"id":%q,"user":"etl","name":"select 1(Stage-1)","submitTime":%d,"finishTime":%d}}`,
			id, submitMS, submitMS+50_000)
		replies[historyJobs+"/"+id+"/conf"] = `{"conf":{"property":[{"name":"hive.query.id","value":"` + query + `"}]}}`
	}

	ids, doubt, err := clientBehind(t, replies).FindQuery(t.Context(), "job_1_0047", time.UTC)
	if !slices.Equal(ids, []string{"job_1_0040", "job_1_0047", "job_1_0052"}) || err != nil ||
		!strings.Contains(doubt, "no longer lists") {
		t.Errorf("got %v, %q, %v", ids, doubt, err)
	}
}
