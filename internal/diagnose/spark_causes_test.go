package diagnose_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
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

func application(t *testing.T, recording string) *job.Job {
	return testkit.Must(diagnose.Load(testkit.OwnSpark(t, "h3-spark-"+recording).Folder, time.UTC))[0]
}

func readEventLog(log []byte) *job.Job {
	return testkit.Must(collectors.Read(bytes.NewReader(log), "log"))[0]
}

func ofEventLog(log []byte) analyzer.Diagnosis { return analyzer.Analyze(readEventLog(log)) }

// beforeQueries is the start of an event log, up to its first execution.
func beforeQueries(t *testing.T) []byte {
	log := testkit.OwnSpark(t, "h3-spark-healthy").EventLog()
	start, _, _ := bytes.Cut(log, []byte(`{"Event":"org.apache.spark.sql`))
	return slices.Clone(start)
}

func wantFinding(t *testing.T, d analyzer.Diagnosis, rule string, parts ...string) analyzer.Finding {
	t.Helper()
	i := slices.IndexFunc(d.Findings, func(f analyzer.Finding) bool { return f.Rule == rule })
	if i < 0 {
		t.Fatalf("no %s in %+v", rule, d.Findings)
	}
	for _, part := range parts {
		if !strings.Contains(d.Findings[i].Summary+d.Findings[i].Fix, part) {
			t.Errorf("no %q in %+v", part, d.Findings[i])
		}
	}
	return d.Findings[i]
}

func TestSparksFixesFitTheirCauses(t *testing.T) {
	for recording, want := range map[string]struct{ does, doesNot string }{
		"spill":           {"--conf spark.sql.shuffle.partitions=12", "PARTITION BY"},
		"whole-window":    {"PARTITION BY", "shuffle.partitions"},
		"python-memory":   {"--conf spark.executor.memoryOverhead=1024m", "spark.executor.memory="},
		"large-broadcast": {"--conf spark.sql.autoBroadcastJoinThreshold=-1", "spark.driver.memory"},
		"small-driver":    {"--conf spark.driver.memory=1024m", "spark.executor.memory"},
		"many-files":      {"columns of partitionBy()", "hive."},
	} {
		fix := analyzer.Analyze(application(t, recording)).Findings[0].Fix
		if !strings.Contains(fix, want.does) || strings.Contains(fix, want.doesNot) {
			t.Errorf("%s gives %s", recording, fix)
		}
	}
}

func TestAnExecutorThatYARNKilledNeedsOverheadAndNotHeap(t *testing.T) {
	log := regexp.MustCompile(`Container from a bad node(?:[^"\\]|\\.)*`).ReplaceAll(
		testkit.OwnSpark(t, "h3-spark-full-heap").EventLog(),
		[]byte("Container killed by YARN for exceeding physical memory limits. 1.1 GB of 1 GB physical memory used."))

	f := ofEventLog(log).Findings[0]
	if f.Rule != "container-memory-limit" || !strings.Contains(f.Fix, "--conf spark.executor.memoryOverhead=768m") {
		t.Errorf("got %+v", f)
	}
}

func TestAProgramThatThrowsAfterItsJobsIsExplainedByItsConsole(t *testing.T) {
	app := application(t, "healthy")
	app.State, app.Console.Error = job.Failed, "Traceback (most recent call last):\n"+
		"  File \"/jobs/rates.py\", line 27, in <module>\n    print(1 / total)\nZeroDivisionError: division by zero"
	wantFinding(t, analyzer.Analyze(app), "job-failure", "ZeroDivisionError", "rates.py:27")
}

func TestAClientThatRanNoJobIsNotCalledHealthy(t *testing.T) {
	log := testkit.OwnSpark(t, "h3-spark-healthy").EventLog()
	end := log[bytes.LastIndex(log, []byte(`{"Event":"SparkListenerApplicationEnd"`)):]
	if d := ofEventLog(slices.Concat(beforeQueries(t), end)); d.Verdict == analyzer.Healthy {
		t.Errorf("got %+v", d)
	}
}

func TestAnInterruptedQueryFailsAnApplicationButEndsAStream(t *testing.T) {
	log := testkit.OwnSpark(t, "h3-spark-healthy").EventLog()
	last := bytes.LastIndex(log, []byte(`"errorMessage":"`)) + len(`"errorMessage":"`)
	log = slices.Concat(log[:last], []byte("java.lang.InterruptedException"), log[last:])
	stream := regexp.MustCompile(`"description":"collect[^"]*`).
		ReplaceAll(log, []byte(`"description":"clicks\nid = b393-9996\nrunId = 63d7-41cb\nbatch = 7`))

	if state := ofEventLog(log).Job.State; state != job.Failed {
		t.Errorf("the application is %s", state)
	}
	d := ofEventLog(stream)
	if d.Job.State != job.Succeeded || d.Timeline[0].CallSite != "a batch of the stream clicks" {
		t.Errorf("the stream is %s, with %+v", d.Job.State, d.Timeline)
	}
}

func TestTasksThatTheDriverHoldsBackRuleNothingOutAndDoNotStraggle(t *testing.T) {
	r := testkit.OwnSpark(t, "h3-spark-slow-host")
	log := bytes.ReplaceAll(r.EventLog(), []byte(r.JobID), []byte("application_1_0001"))
	ends := regexp.MustCompile(`\{"Event":"SparkListenerTaskEnd"`).FindAllIndex(log, -1)
	file := &fstest.MapFile{Data: log[:ends[5][0]]}

	hdfs := &testkit.HDFS{Files: fstest.MapFS{"events/application_1_0001.inprogress": file}}
	client := clientOf(t, inEventDir, servers(sparkApp("RUNNING", "UNDEFINED"), hdfs, nothing))
	d := analyzer.Analyze(testkit.Must(client.Running(t.Context(), "application_1_0001")))
	for _, straggler := range d.Running.Stragglers {
		if straggler.ElapsedMS > time.Minute.Milliseconds() {
			t.Errorf("its log does not show that it runs on: %+v", straggler)
		}
	}
	if !strings.Contains(fmt.Sprint(d.NotChecked), "gc-pressure the running tasks") {
		t.Errorf("not checked: %+v", d.NotChecked)
	}
}

// loop is an application that runs one action that many times, each with 200 empty tasks of 60 ms on three cores.
func loop(t *testing.T, turns int) []byte {
	start := beforeQueries(t)
	out := bytes.NewBuffer(start)
	added := regexp.MustCompile(`ExecutorAdded","Timestamp":(\d+)`).FindAllSubmatch(start, -1)
	ms := testkit.Must(strconv.Atoi(string(added[len(added)-1][1]))) + 1000

	const tasks, taskMS = 200, 60
	for turn := range turns {
		stage := fmt.Sprintf(`{"Stage ID":%d,"Stage Name":"count at rank.py:9","Number of Tasks":%d,`+
			`"Submission Time":%d,"Completion Time":%d}`, turn, tasks, ms, ms+67*taskMS)
		fmt.Fprintf(out, `{"Event":"SparkListenerJobStart","Job ID":%d,"Submission Time":%d,"Stage Infos":[%s]}`+"\n"+
			`{"Event":"SparkListenerStageSubmitted","Stage Info":%[3]s}`+"\n", turn, ms, stage)
		for n := range tasks {
			fmt.Fprintf(out, `{"Event":"SparkListenerTaskEnd","Stage ID":%d,"Task End Reason":{"Reason":"Success"},`+
				`"Task Info":{"Task ID":%d,"Index":%d,"Launch Time":%d,"Finish Time":%d,"Executor ID":"%d"},`+
				`"Task Metrics":{"Executor CPU Time":1000000}}`+"\n",
				turn, turn*tasks+n, n, ms+n/3*taskMS, ms+(n/3+1)*taskMS, n%3+1)
		}
		ms += 67 * taskMS
		fmt.Fprintf(out, `{"Event":"SparkListenerStageCompleted","Stage Info":%s}`+"\n"+
			`{"Event":"SparkListenerJobEnd","Job ID":%d,"Completion Time":%d}`+"\n", stage, turn, ms)
	}
	fmt.Fprintf(out, `{"Event":"SparkListenerApplicationEnd","Timestamp":%d}`+"\n", ms)
	return out.Bytes()
}

func TestTheSmallLossesOfALoopAddUp(t *testing.T) {
	if d := ofEventLog(loop(t, 1)); len(d.Findings) > 0 {
		t.Errorf("one turn gives %+v", d.Findings)
	}

	d := ofEventLog(loop(t, 30))
	f := wantFinding(t, d, "small-tasks", "29 more times")
	if len(d.Findings) != 1 || *f.SavingMS < 90_000 || *f.SavingMS > 121_000 {
		t.Errorf("30 turns of four seconds give %+v, which saves %d", d.Findings, *f.SavingMS)
	}
}

// stretch makes everything in an application take that many times as long.
func stretch(log []byte, times int) []byte {
	startMS := 0
	return regexp.MustCompile(`":1\d{12}\b`).ReplaceAllFunc(log, func(text []byte) []byte {
		ms := testkit.Must(strconv.Atoi(string(text[2:])))
		if startMS == 0 {
			startMS = ms
		}
		return fmt.Appendf(nil, `":%d`, startMS+(ms-startMS)*times)
	})
}

func TestExecutorsThatAreTooManyOrTooLarge(t *testing.T) {
	log := stretch(testkit.OwnSpark(t, "h3-spark-one-partition").EventLog(), 20)
	wantFinding(t, ofEventLog(log), "too-few-reducers")

	app := readEventLog(log)
	app.Conf["spark.executor.memory"] = "8g"
	for n := range 9 {
		idle := app.Driver.Executors[0]
		idle.ID = strconv.Itoa(100 + n)
		app.Driver.Executors = append(app.Driver.Executors, idle)
	}
	for i := range app.Driver.Executors {
		app.Driver.Executors[i].PeakHeapBytes = 900 << 20
	}
	app.Driver.ExecutorMS *= 4

	d := analyzer.Analyze(app)
	wantFinding(t, d, "idle-executors", "12 executors did", "--conf spark.executor.instances=")
	wantFinding(t, d, "oversized-containers", "--conf spark.executor.memory=2048m", "memoryOverhead=384m")
}

func TestTheConsoleAloneNamesTheDriverThatLostItsResults(t *testing.T) {
	d := fromPath(filepath.Join(testkit.OwnSpark(t, "h3-spark-small-driver").Folder, "console.txt.gz")).Diagnosis
	if f := d.Findings[0]; !strings.Contains(f.Fix, "spark.driver.memory") {
		t.Errorf("got %+v", f)
	}
}

func TestAComparisonOfApplicationsNamesTheOperatorsThatChanged(t *testing.T) {
	shuffled, broadcast := application(t, "hot-key"), application(t, "healthy")
	changes := fmt.Sprint(analyzer.Compare(shuffled, broadcast).Changes)
	if !regexp.MustCompile(`now has [^.]*BroadcastHashJoin[^.]* in place of [^.]*SortMergeJoin`).MatchString(changes) {
		t.Errorf("got %s", changes)
	}
	if same := analyzer.Compare(broadcast, broadcast).Changes; len(same) > 0 {
		t.Errorf("a run differs from itself by %+v", same)
	}
}

// The bundle is of a lab application, saved while another held the cluster.
func TestAnApplicationThatGetsNoExecutorIsHeldUp(t *testing.T) {
	d := fromPath(filepath.Join("testdata", "spark-without-executors.diag")).Diagnosis
	f := wantFinding(t, d, "container-wait", "no node has capacity")
	if d.HeldUpBy().Rule != f.Rule || f.SavingMS == nil {
		t.Errorf("got %+v", d)
	}
}

func TestABroadcastIsBlamedOnlyIfItIsLargeAndSlow(t *testing.T) {
	withBroadcast := func(bytes, ms int64) analyzer.Diagnosis {
		app := application(t, "healthy")
		for _, execution := range app.Jobs {
			for _, stage := range execution.Stages {
				for i := range stage.Plan {
					if n := &stage.Plan[i]; n.Name == "BroadcastExchange" {
						n.Bytes, n.MS, n.Rows = bytes, ms, 5_000_000
					}
				}
			}
		}
		return analyzer.Analyze(app)
	}

	wantFinding(t, withBroadcast(900<<20, 6000), "large-broadcast", "900 MB", "MERGE hint")
	for _, d := range []analyzer.Diagnosis{withBroadcast(900<<20, 500), withBroadcast(1<<20, 6000)} {
		if len(d.Findings) > 0 {
			t.Errorf("got %+v", d.Findings)
		}
	}
}
