package diagnose_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/testkit"
	"diag/job"
)

var inEventDir = collectors.Cluster{SparkEventDir: "hdfs://nn/events"}

var zstdEncoder = testkit.Must(zstd.NewWriter(nil))

// sparkCodecs frame a block of text as Spark's codecs do, by the suffix that each gives a log.
var sparkCodecs = map[string]func(file, text []byte) []byte{
	"":      func(file, text []byte) []byte { return append(file, text...) },
	".zstd": func(file, text []byte) []byte { return zstdEncoder.EncodeAll(text, file) },
	".lz4": func(file, text []byte) []byte {
		packed := make([]byte, lz4.CompressBlockBound(len(text)))
		packed = packed[:testkit.Must(lz4.CompressBlock(text, packed, nil))]
		file = append(file, "LZ4Block\x25"...)
		for _, n := range []int{len(packed), len(text), 0} {
			file = binary.LittleEndian.AppendUint32(file, uint32(n))
		}
		return append(file, packed...)
	},
	".snappy": func(file, text []byte) []byte {
		if len(file) == 0 {
			file = []byte("\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01")
		}
		packed := snappy.Encode(nil, text)
		return append(binary.BigEndian.AppendUint32(file, uint32(len(packed))), packed...)
	},
	".lzf": func(file, text []byte) []byte {
		return append(binary.BigEndian.AppendUint16(append(file, "ZV\x00"...), uint16(len(text))), text...)
	},
}

func packedAs(suffix string, log []byte) (file []byte) {
	for block := range slices.Chunk(log, 32<<10) {
		file = sparkCodecs[suffix](file, block)
	}
	return file
}

func withEvents(files fstest.MapFS) http.Handler {
	return servers(nothing, &testkit.HDFS{Files: files}, nothing)
}

func historyServerOf(t *testing.T, id string, log []byte) []string {
	var download bytes.Buffer
	archive := zip.NewWriter(&download)
	testkit.Must(testkit.Must(archive.Create(id)).Write(log))
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return []string{testkit.Serve(t, testkit.Replies{"/api/v1/applications/" + id + "/logs": download.String()})}
}

func TestEachSourceOfAnApplicationGivesItsCause(t *testing.T) {
	for _, r := range testkit.Recordings(t, testkit.Path("testdata", "spark")) {
		log := r.EventLog()
		results := map[string]diagnose.Result{"the folder": fromPath(r.Folder)}
		if !slices.Contains(r.First, "out-of-memory") { // only the executor's log may have that
			inHDFS := withEvents(fstest.MapFS{"events/" + r.JobID: {Data: log}})
			results["HDFS"] = fromServer(t, r.JobID, inEventDir, inHDFS)
			download := collectors.Cluster{SparkHistoryServer: historyServerOf(t, r.JobID, log)}
			results["the history server"] = fromServer(t, r.JobID, download, withEvents(nil))
		}

		for source, result := range results {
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

func TestInClusterModeTheConsoleLeadsToTheLogsAndThoseToThePythonException(t *testing.T) {
	r := testkit.OwnSpark(t, "h3-spark-python-exception")
	for file, want := range map[string]string{"console.txt.gz": "yarn logs", "yarn-logs.txt.gz": "ValueError"} {
		f := fromPath(filepath.Join(r.Folder, file)).Diagnosis.Findings[0]
		if !strings.Contains(f.Summary+f.Fix, want) {
			t.Errorf("%s gives %+v", file, f)
		}
	}
}

func TestAFullHeapBlamesNeitherTheNodeNorSparksOwnLambda(t *testing.T) {
	f := fromPath(testkit.OwnSpark(t, "h3-spark-full-heap").Folder).Diagnosis.Findings[0]
	if len(f.Subject.Hosts) > 0 || strings.Contains(fmt.Sprint(f.Evidence), "user code") {
		t.Errorf("got %+v", f)
	}
}

func TestFetchFailuresArePutDownToTheExecutorThatWasLost(t *testing.T) {
	d := fromPath(testkit.Shared(t, "corpus", "spark", "tasks_executors_fail_compressed_eventlog.zstd")).Diagnosis
	if len(d.Findings) != 1 || !strings.Contains(fmt.Sprint(d.Findings[0].Evidence), "only because executor 1") {
		t.Errorf("got %+v", d.Findings)
	}
}

func TestEveryCodecAndARollingLogGiveTheSameFindings(t *testing.T) {
	r := testkit.OwnSpark(t, "h3-spark-hot-key")
	log := r.EventLog()
	findings := func(files fstest.MapFS) []analyzer.Finding {
		return fromServer(t, r.JobID, inEventDir, withEvents(files)).Diagnosis.Findings
	}
	want := findings(fstest.MapFS{"events/" + r.JobID: {Data: log}})

	for suffix := range sparkCodecs {
		rolling := fstest.MapFS{}
		lines := slices.Collect(bytes.Lines(log))
		for part := range slices.Chunk(lines, len(lines)/11) { // part 10 sorts before part 2 as text
			name := fmt.Sprintf("events/eventlog_v2_%s/events_%d_%[1]s%[3]s", r.JobID, len(rolling)+1, suffix)
			rolling[name] = &fstest.MapFile{Data: packedAs(suffix, bytes.Join(part, nil))}
		}

		for form, files := range map[string]fstest.MapFS{
			"one file": {"events/" + r.JobID + suffix: {Data: packedAs(suffix, log)}},
			"rolling":  rolling,
		} {
			if got := findings(files); len(got) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %q gives %+v", form, suffix, got)
			}
		}
	}
}

func TestThePublicApplicationsAgreeWithTheirLabels(t *testing.T) {
	for _, r := range publicOf(t, "spark") {
		t.Run(r.Name, func(t *testing.T) {
			d := fromPath(r.Folder).Diagnosis
			// Several first waited in their queue, which was not planted.
			d.Findings = slices.DeleteFunc(d.Findings, func(f analyzer.Finding) bool { return f.Rule == "queue-wait" })
			wantLabel(t, r, d)
		})
	}
}

func TestThePublicEventLogsAreReadWhole(t *testing.T) {
	for name, attempts := range map[string]int64{
		"aqeshuffle_eventlog.zstd": 26, "eventlog_4nodes_8cores_dynamic_alloc.zstd": 235,
		"eventlog_v2_local-1623876083964": 2801, "jdbc_eventlog.zstd": 203, "multiple_attempts": 107,
		"rdd_only_eventlog": 1, "spark2-eventlog.zstd": 6, "tasks_executors_fail_compressed_eventlog.zstd": 8281,
	} {
		d := fromPath(testkit.Shared(t, "corpus", "spark", name)).Diagnosis
		whole := slices.ContainsFunc(d.Sources, func(s analyzer.Source) bool {
			return s.Name == job.SourceEventLog && s.Status == job.SourceRead
		})
		if !whole || *d.Job.Attempts != attempts {
			t.Errorf("%s has %d attempts, from %+v", name, *d.Job.Attempts, d.Sources)
		}
	}
}

func TestAnEventLogThatIsCutOffOrDamagedIsNeverHealthy(t *testing.T) {
	log := testkit.OwnSpark(t, "h3-spark-healthy").EventLog()
	verdict := func(text []byte) analyzer.Verdict {
		jobs, err := collectors.Read(bytes.NewReader(text), "log")
		if err != nil {
			return ""
		}
		return analyzer.Analyze(jobs[0]).Verdict
	}

	for suffix := range sparkCodecs {
		whole := packedAs(suffix, log)
		if got := verdict(whole); got != analyzer.Healthy {
			t.Fatalf("the whole log as %q is %q", suffix, got)
		}
		for part := 1; part < 20; part++ {
			if at := len(whole) * part / 20; verdict(whole[:at]) == analyzer.Healthy {
				t.Errorf("as %q it is healthy when cut off at byte %d", suffix, at)
			}
		}
		if verdict(slices.Concat(whole[:len(whole)*6/10], whole[len(whole)*9/10:])) == analyzer.Healthy {
			t.Errorf("as %q it is healthy without its middle", suffix)
		}
	}
}

func TestAnEventLogThatUnpacksPastTheLimitIsNotReadOn(t *testing.T) {
	start := packedAs(".zstd", testkit.OwnSpark(t, "h3-spark-healthy").EventLog())
	zeros := sparkCodecs[".zstd"](nil, make([]byte, 16<<20))
	terabyte := slices.Concat(start, bytes.Repeat(zeros, 1<<16))

	jobs, err := collectors.Read(bytes.NewReader(terabyte), "log")
	said := fmt.Sprint(err)
	if err == nil {
		said = fmt.Sprint(jobs[0].Sources)
	}
	if !strings.Contains(said, "passes a limit") {
		t.Errorf("got %s", said)
	}
}

func TestALogInAnObjectStoreIsNamedWithItsDownload(t *testing.T) {
	client := clientOf(t, collectors.Cluster{SparkEventDir: "s3a://logs/spark"}, sparkApp("FINISHED", "SUCCEEDED"))
	j := testkit.Must(diagnose.Fetch(t.Context(), client, "application_1_0001"))
	if want := "hadoop fs -get 's3a://logs/spark/*application_1_0001*'"; !strings.Contains(fmt.Sprint(j.Sources),
		want) {
		t.Errorf("its sources are %+v", j.Sources)
	}
}

func sparkApp(state, status string) testkit.Replies {
	return testkit.Replies{"/ws/v1/cluster/apps/application_1_0001": fmt.Sprintf(`{"app":{"id":"application_1_0001",`+
		`"applicationType":"SPARK","state":%q,"finalStatus":%q,"startedTime":%d}}`, state, status,
		time.Now().UnixMilli())}
}

func TestARunningApplicationIsReadOnFromWhereItsLogEnded(t *testing.T) {
	r := testkit.OwnSpark(t, "h3-spark-hot-key")
	log := bytes.ReplaceAll(r.EventLog(), []byte(r.JobID), []byte("application_1_0001"))
	log, _, _ = bytes.Cut(log, []byte(`{"Event":"SparkListenerApplicationEnd"`))

	for suffix := range sparkCodecs {
		whole, file := packedAs(suffix, log), &fstest.MapFile{}
		hdfs := &testkit.HDFS{Files: fstest.MapFS{"events/application_1_0001" + suffix + ".inprogress": file}}
		client := clientOf(t, inEventDir, servers(sparkApp("RUNNING", "UNDEFINED"), hdfs, nothing))

		var j *job.Job
		for _, end := range []int{len(whole) / 2, len(whole) * 3 / 4, len(whole)} {
			file.Data = slices.Clone(whole[:end])
			if j != nil && suffix == "" { // what has been read is not asked for again
				clear(file.Data[:len(whole)/2])
			}
			j = testkit.Must(client.Running(t.Context(), "application_1_0001"))
		}

		got := *diagnose.Judge(j, diagnose.Options{}).Diagnosis.Job.Attempts
		if want := bytes.Count(log, []byte(`"SparkListenerTaskEnd"`)); int(got) != want || len(hdfs.Opened()) != 3 {
			t.Errorf("as %q it has %d attempts, want %d from three requests: %+v", suffix, got, want, j.Sources)
		}
	}
}

func TestAStreamKeepsABoundedNumberOfItsBatches(t *testing.T) {
	stream := bytes.NewBuffer(beforeQueries(t))

	const batches = 3000
	startMS := time.Now().Add(time.Hour).UnixMilli()
	for n := range int64(batches) {
		stage := fmt.Sprintf(`{"Stage ID":%d,"Stage Attempt ID":0,"Stage Name":"start at clicks.py:9",`+
			`"Number of Tasks":1,"Submission Time":%d,"Completion Time":%d}`, n, startMS+n*1000, startMS+n*1000+500)
		fmt.Fprintf(stream,
			`{"Event":"SparkListenerJobStart","Job ID":%[1]d,"Submission Time":%[2]d,"Stage Infos":[%[4]s]}
{"Event":"SparkListenerStageSubmitted","Stage Info":%[4]s}
{"Event":"SparkListenerTaskEnd","Stage ID":%[1]d,"Task End Reason":{"Reason":"Success"},"Task Info":`+
				`{"Task ID":%[1]d,"Index":0,"Launch Time":%[2]d,"Finish Time":%[3]d,"Executor ID":"1","Host":"a"}}
{"Event":"SparkListenerStageCompleted","Stage Info":%[4]s}
{"Event":"SparkListenerJobEnd","Job ID":%[1]d,"Completion Time":%[3]d,"Job Result":{"Result":"JobSucceeded"}}
`, n, startMS+n*1000, startMS+n*1000+500, stage)
	}

	j := testkit.Must(collectors.Read(stream, "log"))[0]
	if len(j.Jobs) > 200 || len(j.Jobs)+j.Driver.LeftOut != batches {
		t.Errorf("it keeps %d batches, and leaves out %d", len(j.Jobs), j.Driver.LeftOut)
	}
}

func TestAnEventLogGivesTheSameAsUsersSaveIt(t *testing.T) {
	r := testkit.OwnSpark(t, "h3-spark-hot-key")
	for name, text := range map[string][]byte{
		"CRLF":    bytes.ReplaceAll(r.EventLog(), []byte("\n"), []byte("\r\n\r\n")),
		"a BOM":   append([]byte("\ufeff"), r.EventLog()...),
		"a title": append([]byte("the log of last night\n"), r.EventLog()...),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "saved.txt")
			if err := os.WriteFile(path, text, 0o600); err != nil {
				t.Fatal(err)
			}
			wantLabel(t, r, fromPath(path).Diagnosis)
		})
	}
}

func FuzzEventLog(f *testing.F) {
	var short []byte
	for line := range bytes.Lines(testkit.OwnSpark(f, "h3-spark-python-exception").EventLog()) {
		if len(line) < 6000 && len(short) < 30_000 {
			short = append(short, line...)
		}
	}
	for suffix := range sparkCodecs {
		f.Add(packedAs(suffix, short))
	}
	f.Add([]byte("ZV\x01\x00\x06\x00\x08\x02abc\x60\x02"))

	f.Fuzz(func(t *testing.T, text []byte) {
		jobs, _ := collectors.Read(bytes.NewReader(text), "log")
		for _, j := range jobs {
			if j != nil && analyzer.Analyze(j).Verdict == analyzer.Healthy && j.State != job.Succeeded {
				t.Errorf("an application that is %s is healthy", j.State)
			}
		}
	})
}
