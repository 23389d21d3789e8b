package diagnose_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/testkit"
	"diag/job"
)

const (
	largeJob  = "/ws/v1/history/mapreduce/jobs/job_1_0001"
	largeMaps = 3000
	// heavyCounters are those of the one map that reads 30 times the input.
	heavyCounters = largeJob + "/tasks/task_1_0001_m_001711/attempts/attempt_1_0001_m_001711_0/counters"
)

// largeReplies is a history server's pages and REST replies for maps that all start at once.
func largeReplies() testkit.Replies {
	const startMS = 1_700_000_000_000
	replies := testkit.Replies{
		largeJob: fmt.Sprintf(
			`{"job":{"id":"job_1_0001","state":"SUCCEEDED","submitTime":%d,"startTime":%[1]d,"finishTime":%d,`+
				`"mapsTotal":%d}}`,
			startMS-2000,
			startMS+1_801_000,
			largeMaps,
		),
	}
	var page strings.Builder
	for i := range largeMaps {
		attempt, ms := fmt.Sprintf("attempt_1_0001_m_%06d_0", i), 60_000+i
		attempts := fmt.Sprintf("%s/tasks/task_1_0001_m_%06d/attempts", largeJob, i)
		counters := attempts + "/" + attempt + "/counters"
		if counters == heavyCounters {
			ms = 1_800_000
		}
		fmt.Fprintf(
			&page,
			`["%s","<a class='logslink' href='/logs/dn%d:8041/container_%[2]d/%[1]s/etl'>logs</a>","%[3]d","%d",`+
				`""]`+"\n",
			attempt,
			i,
			startMS,
			startMS+ms,
		)
		replies[attempts] = fmt.Sprintf(
			`{"taskAttempts":{"taskAttempt":[{"id":"%s","state":"SUCCEEDED","nodeHttpAddress":"dn%d:8042",`+
				`"assignedContainerId":"container_%[2]d","startTime":%d,"finishTime":%d}]}}`,
			attempt,
			i,
			startMS,
			startMS+ms,
		)
		replies[counters] = fmt.Sprintf(
			`{"jobTaskAttemptCounters":{"taskAttemptCounterGroup":[`+
				`{"counterGroupName":"org.apache.hadoop.mapreduce.TaskCounter",`+
				`"counter":[{"name":"MAP_INPUT_RECORDS","value":%d},{"name":"CPU_MILLISECONDS","value":%[1]d}]}]}}`,
			ms-3000,
		)
	}
	replies["/jobhistory/attempts/job_1_0001/m/SUCCESSFUL"] = page.String()
	return replies
}

func fromHistoryServer(
	t *testing.T,
	replies testkit.Replies,
) (d analyzer.Diagnosis, server analyzer.Source, requests int64) {
	var count atomic.Int64
	address := testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		count.Add(1)
		replies.ServeHTTP(w, request)
	}))
	client := collectors.NewClient(collectors.Cluster{HistoryServer: []string{address}})
	defer client.Close()
	d = diagnose.Judge(testkit.Must(diagnose.Fetch(t.Context(), client, "job_1_0001")), diagnose.Options{}).Diagnosis
	return d, d.Sources[slices.IndexFunc(d.Sources,
		func(s analyzer.Source) bool { return s.Name == job.SourceHistoryServer })], count.Load()
}

func TestALargeJobTakesFewRequests(t *testing.T) {
	d, server, requests := fromHistoryServer(t, largeReplies())
	if len(d.Findings) != 1 || d.Findings[0].Rule != "map-skew" ||
		!slices.Equal(d.Findings[0].Subject.Tasks, []string{"task_1_0001_m_001711"}) {
		t.Errorf("the findings are %+v", d.Findings)
	}
	if requests > largeMaps/8 || !strings.Contains(server.Detail, "a sample") {
		t.Errorf("%d requests, and the source says %q", requests, server.Detail)
	}
}

func TestAStragglerWhoseCountersAreDeniedGivesNoVerdict(t *testing.T) {
	replies := largeReplies()
	replies["status "+heavyCounters] = "403"
	if d, server, _ := fromHistoryServer(t, replies); d.Verdict != analyzer.Incomplete ||
		server.Status != job.SourcePartial {
		t.Errorf("the verdict is %s, from %+v", d.Verdict, server)
	}
}
