package diagnose_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/testkit"
	"diag/job"
)

func wantLabel(t *testing.T, r testkit.Recording, d analyzer.Diagnosis) {
	t.Helper()
	assertLabelNamesRules(t, r)
	assertNothingWrong(t, r, d)
	if got := firstCause(d); !slices.Contains(r.First, got) {
		t.Errorf("the first cause is %s, want one of %v: %+v", got, r.First, d.Findings)
	}
}

// publicOf lists an engine's public recordings, whose labels have other columns than the project's.
func publicOf(t *testing.T, engine string) (all []testkit.Recording) {
	for _, row := range testkit.Table(t, testkit.Shared(t, "engines", "LABELS.tsv")) {
		if strings.HasPrefix(row["case"], engine+"-") {
			all = append(all, testkit.Recording{
				Name: row["case"], JobID: row["unit"], Folder: testkit.Shared(t, "engines", row["case"]),
				First: strings.Split(row["first"], "|"), Never: strings.Fields(row["never"]),
			})
		}
	}
	return all
}

// fromServer diagnoses a job on a cluster of which one handler is all the servers.
func fromServer(t *testing.T, id string, cluster collectors.Cluster, server http.Handler) diagnose.Result {
	t.Helper()
	client := clientOf(t, cluster, server)
	return diagnose.Judge(testkit.Must(diagnose.Fetch(t.Context(), client, id)), diagnose.Options{})
}

func clientOf(t *testing.T, cluster collectors.Cluster, server http.Handler) *collectors.Client {
	address := []string{testkit.Serve(t, server)}
	cluster.ResourceManager, cluster.WebHDFS, cluster.Timeline = address, address, address
	cluster.Rate = 1e6
	client := collectors.NewClient(cluster)
	t.Cleanup(client.Close)
	return client
}

func servers(rest, hdfs, timeline http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", rest)
	mux.Handle("/webhdfs/", hdfs)
	mux.Handle("/ws/v1/timeline/", timeline)
	return mux
}

var (
	inHistory = collectors.Cluster{TezHistoryDir: "hdfs://nn/history"}
	nothing   = testkit.Replies{}
)

func TestEachSourceOfADAGGivesItsCause(t *testing.T) {
	for _, r := range testkit.Recordings(t, testkit.Path("testdata", "tez")) {
		history := r.SimpleHistory()
		records := testkit.TezRecords(history)
		simple := fstest.MapFS{
			"history/history.txt.appattempt" + strings.TrimPrefix(job.ApplicationID(r.JobID), "application") +
				"_000001": {
				Data: history,
			},
		}
		inHDFS := func(files fs.FS) http.Handler { return servers(nothing, &testkit.HDFS{Files: files}, nothing) }

		for source, result := range map[string]diagnose.Result{
			"the folder":         fromPath(r.Folder),
			"the logs alone":     fromPath(filepath.Join(r.Folder, "yarn-logs.txt.gz")),
			"the simple history": fromServer(t, r.JobID, inHistory, inHDFS(simple)),
			"the proto history":  fromServer(t, r.JobID, inHistory, inHDFS(testkit.ProtoHistory(records))),
			"the Timeline Server": fromServer(t, r.JobID, collectors.Cluster{}, servers(nothing, nothing,
				testkit.TimelineOf(records))),
		} {
			t.Run(r.Name+" from "+source, func(t *testing.T) {
				wantLabel(t, r, result.Diagnosis)

				var bundle bytes.Buffer
				if err := job.WriteBundle(&bundle, result.Evidence); err != nil {
					t.Fatal(err)
				}
				again := diagnose.Judge(testkit.Must(job.ReadBundle(&bundle)), diagnose.Options{})
				if !reflect.DeepEqual(again.Diagnosis.Findings, result.Diagnosis.Findings) {
					t.Errorf("its bundle gives %+v", again.Diagnosis.Findings)
				}
			})
		}
	}
}

func TestThePublicDAGsAgreeWithTheirLabelsFromEachSource(t *testing.T) {
	for _, r := range publicOf(t, "tez") {
		sources := []string{r.Folder, filepath.Join(r.Folder, "yarn-logs.txt")}
		for _, pattern := range []string{"sys.db/dag_data/*/" + r.JobID + "_1", "history.txt.*", "timeline"} {
			// The heap's OutOfMemoryError is only in the logs.
			if r.Name != "tez-heap" {
				sources = append(sources, testkit.Must(filepath.Glob(filepath.Join(r.Folder, pattern)))...)
			}
		}

		for _, source := range sources {
			t.Run(r.Name+" from "+filepath.Base(source), func(t *testing.T) {
				j := testkit.Must(diagnose.Load(source, time.UTC))[0]
				if i := slices.IndexFunc(j.Jobs, func(dag *job.Job) bool { return dag.ID == r.JobID }); i >= 0 {
					j = j.Jobs[i]
				}

				d := diagnose.Judge(j, diagnose.Options{}).Diagnosis
				// Each of these sessions first waited in its queue, which was not planted.
				d.Findings = slices.DeleteFunc(d.Findings,
					func(f analyzer.Finding) bool { return f.Rule == "queue-wait" })
				wantLabel(t, r, d)
			})
		}
	}
}

func TestAHistoryThatIsCutOffOrDamagedIsNeverHealthy(t *testing.T) {
	r := testkit.OwnTez(t, "h3-tez-healthy")
	records := testkit.TezRecords(r.SimpleHistory())
	end := slices.IndexFunc(records, func(r testkit.TezRecord) bool { return r.Is("DAG_FINISHED") })

	var simple []byte
	var proto testkit.ProtoFile
	for _, record := range records[:end+1] {
		simple = append(simple, record.Line()...)
		proto.Add(record.Message())
	}

	for form, whole := range map[string][]byte{"simple": simple, "proto": proto.Bytes()} {
		verdict := func(text []byte) analyzer.Verdict {
			jobs, err := collectors.Read(bytes.NewReader(text), form)
			if err != nil {
				return ""
			}
			return analyzer.Analyze(jobs[0]).Verdict
		}
		if got := verdict(whole); got != analyzer.Healthy {
			t.Fatalf("the whole %s history is %q", form, got)
		}

		for part := 1; part < 40; part++ {
			if at := len(whole) * part / 40; verdict(whole[:at]) == analyzer.Healthy {
				t.Errorf("the %s history is healthy when cut off at byte %d", form, at)
			}
		}
		if holed := slices.Concat(whole[:len(whole)*6/10], whole[len(whole)*9/10:]); verdict(
			holed,
		) == analyzer.Healthy {
			t.Errorf("the %s history is healthy without its middle", form)
		}
	}
}

func TestARecordThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	var file testkit.ProtoFile
	file.Add(make([]byte, 65<<20))
	if _, err := collectors.Read(&file, "dag_1_0001_1_1"); !strings.Contains(fmt.Sprint(err), "limit of 64 MB") {
		t.Errorf("got %v", err)
	}
}

// sessionOf runs the DAG of a recording that many times.
func sessionOf(r testkit.Recording, dags int) (records []testkit.TezRecord) {
	numbers := strings.TrimPrefix(r.JobID, "dag")
	for n := 1; n <= dags; n++ {
		for _, record := range testkit.TezRecords(r.SimpleHistory()) {
			if record.Type == "TEZ_DAG_ID" && record.Is("DAG_SUBMITTED") || record.Is("DAG_FINISHED") || n == dags/2 {
				record.Entity = strings.Replace(record.Entity, numbers,
					strings.TrimSuffix(numbers, "1")+strconv.Itoa(n), 1)
				records = append(records, record)
			}
		}
	}
	return records
}

func TestOneDAGOfALongSessionIsReadWithoutTheOthers(t *testing.T) {
	r := testkit.OwnTez(t, "h3-tez-hot-key")
	hdfs := &testkit.HDFS{Files: testkit.ProtoHistory(sessionOf(r, 500))}
	id := strings.TrimSuffix(r.JobID, "1") + "250"

	wantLabel(t, r, fromServer(t, id, inHistory, servers(nothing, hdfs, nothing)).Diagnosis)
	if opened := hdfs.Opened(); len(opened) != 2 || path.Base(opened[0]) != id+"_1" {
		t.Errorf("want the DAG's file and the session's, but opened %v", opened)
	}
}

func TestASessionIsListedByItsDAGsAndReadOnlyOnce(t *testing.T) {
	r := testkit.OwnTez(t, "h3-tez-hot-key")
	records := sessionOf(r, 4)
	hdfs := &testkit.HDFS{Files: testkit.ProtoHistory(records)}
	session := func(id string, dags int) string {
		return fmt.Sprintf(`{"id":%q,"applicationType":"TEZ","state":"FINISHED","finalStatus":"SUCCEEDED",`+
			`"startedTime":%d,"finishedTime":%[2]d,"diagnostics":"submittedDAGs=%d, failedDAGs=0"}`,
			id, records[0].Events[0].TS, dags)
	}
	rm := testkit.Replies{"/ws/v1/cluster/apps": `{"apps":{"app":[` +
		session(job.ApplicationID(r.JobID), 4) + "," + session("application_1_0002", 0) + `]}}`}
	client := clientOf(t, inHistory, servers(rm, hdfs, nothing))

	for listing := range 2 {
		listed := testkit.Must(client.Ended(t.Context(), job.SourceResourceManager, time.Time{}, time.Time{}))
		if len(listed) != 4 || listed[0].ID != r.JobID || listed[3].State != job.Succeeded {
			t.Fatalf("want the four DAGs and no idle session, got %+v", listed)
		}
		if opened := hdfs.Opened(); (listing == 0) != (len(opened) > 0) {
			t.Errorf("listing %d opened %v", listing, opened)
		}
	}
}

func TestALargeDAGIsReadWholeFromTheTimelineServer(t *testing.T) {
	r := testkit.OwnTez(t, "h3-tez-healthy")
	server := testkit.TimelineOf(slices.Collect(testkit.InflateTez(testkit.TezRecords(r.SimpleHistory()), 2100)))
	j := fromServer(t, r.JobID, collectors.Cluster{}, servers(nothing, nothing, server)).Evidence
	if !slices.ContainsFunc(j.Stages, func(s job.Stage) bool { return len(s.Tasks) == 2100 }) {
		t.Errorf("no vertex has all 2,100 tasks: %+v", j.Sources)
	}
}

// hookedQuery is what either of Hive's hooks records of a MapReduce recording's query.
func hookedQuery(r testkit.Recording) (j *job.Job, query string) {
	j = testkit.Must(diagnose.Load(r.Folder, time.UTC))[0]
	return j, string(testkit.Must(json.Marshal(map[string]string{"queryText": j.Query.SQL, "queryPlan": j.Query.Plan})))
}

func TestEitherHookGivesThePlanThatNamesTheCause(t *testing.T) {
	for _, name := range []string{"h2-double-key", "h2-wrong-join"} {
		r := testkit.Own(t, name)
		j, query := hookedQuery(r)
		start, _ := job.QueryStart(j.Query.ID, time.UTC)

		// The query lies in the middle of a busy server's day.
		var file testkit.ProtoFile
		noise := rand.New(rand.NewPCG(1, 1))
		for n := -300; n < 300; n++ {
			id, text := j.Query.ID, query
			if n != 0 {
				id, text = "other", fmt.Sprint(noise.Perm(4000))
			}
			message := testkit.AppendText(testkit.AppendText(nil, 1, "QUERY_SUBMITTED"), 2, id)
			message = testkit.AppendNumber(message, 3, start.Add(time.Duration(n)*10*time.Second).UnixMilli())
			file.Add(
				testkit.AppendText(message, 50,
					string(testkit.AppendText(testkit.AppendText(nil, 1, "QUERY"), 2, text))),
			)
		}
		hdfs := &testkit.HDFS{Files: fstest.MapFS{
			"hook/date=" + start.Format(time.DateOnly) + "/hive_1": {Data: file.Bytes()},
		}}
		timeline := testkit.TimelineServer{"HIVE_QUERY_ID": {
			{"entity": j.Query.ID, "entitytype": "HIVE_QUERY_ID", "otherinfo": map[string]string{"QUERY": query}},
		}}

		history := []string{testkit.Serve(t, r.Replies())}
		for hook, server := range map[string]http.Handler{
			"the proto hook": servers(r.Replies(), hdfs, nothing),
			"ATSHook":        servers(r.Replies(), nothing, timeline),
		} {
			t.Run(name+" by "+hook, func(t *testing.T) {
				cluster := collectors.Cluster{HistoryServer: history, HiveHookDir: "/hook"}
				wantLabel(t, r, fromServer(t, r.JobID, cluster, server).Diagnosis)
			})
		}
	}
}

func FuzzTezHistory(f *testing.F) {
	records := testkit.TezRecords(testkit.OwnTez(f, "h3-tez-failed-assertion").SimpleHistory())
	var simple, messages []byte
	for _, r := range records {
		delete(r.Info, "config")
		if len(simple) < 30_000 {
			simple, messages = append(simple, r.Line()...), append(append(messages, r.Message()...), "\n\n\n"...)
		}
	}

	f.Add(simple, false)
	f.Add(messages, true)
	f.Add(
		[]byte(
			`{"entities":[{"entitytype":"TEZ_DAG_ID","entity":"dag_1_1_1","events":[{"eventtype":"DAG_SUBMITTED",`+
				`"timestamp":1}]}]}`,
		),
		false,
	)
	f.Add([]byte("2026-01-01 00:00:00,000 [INFO] [main] |a.B|: [HISTORY][DAG:dag_1_1_1][Event:TASK_ATTEMPT_FINISHED]: "+
		"taskAttemptId=attempt_1_1_1_00_000000_0, startTime=1, finishTime=9, status=FAILED, diagnostics=x, "+
		"counters=A, B=1"), false)

	f.Fuzz(func(t *testing.T, text []byte, packed bool) {
		if packed { // a change to a packed file would only fail its checksum
			var file testkit.ProtoFile
			for message := range bytes.SplitSeq(text, []byte("\n\n\n")) {
				file.Add(message)
			}
			text = file.Bytes()
		}

		jobs, _ := collectors.Read(bytes.NewReader(text), "history")
		for _, j := range jobs {
			if j != nil && analyzer.Analyze(j).Verdict == analyzer.Healthy && j.State != job.Succeeded {
				t.Errorf("a DAG that is %s is healthy", j.State)
			}
		}
	})
}
