package analyzer_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

const (
	unfetchable = "Too many fetch failures. Failing the attempt. Last failure reported by attempt_1_0001_r_000000_0 from host host2"
	// Hadoop 2 first says how the container of the finished map ended.
	unusable = "Container killed by the ApplicationMaster.\nTaskAttempt killed because it ran on unusable node host1:8041"
	gaveUp   = "Error: org.apache.hadoop.mapreduce.task.reduce.Shuffle$ShuffleError: error in shuffle in fetcher#1\n" +
		"Caused by: java.io.IOException: Exceeded MAX_FAILED_UNIQUE_FETCHES; bailing-out."
	// rerunMS is how long after the maps their lost output is made again.
	rerunMS = 200_000
)

// shuffle is six maps on three hosts, of which those with a message lose their output, and three reducers of a minute.
type shuffle struct {
	lost map[int]string
	// failedFetches and fetchMS are by reducer.
	failedFetches, fetchMS [3]int64
	// late says that the reducers had their input before anything was lost.
	late bool
}

func (sh shuffle) job() *job.Job {
	j := cluster{hosts: 3}.run(tasks(6, nil))
	mapsEnd := j.FinishMS
	ready, workMS := mapsEnd, int64(60_000)
	for i, message := range sh.lost {
		task := &j.Stages[0].Tasks[i]
		first := task.Attempts[0]
		again := first
		again.Host, again.FinishMS, again.StartMS = "host3", mapsEnd+rerunMS, mapsEnd+rerunMS-(first.FinishMS-first.StartMS)
		first.State, first.Diagnostics = map[bool]job.State{true: job.Killed, false: job.Failed}[message == unusable], message
		task.Attempts, ready = []job.Attempt{first, again}, again.FinishMS
	}
	if sh.late {
		ready, workMS = mapsEnd, 2*rerunMS
	}
	j.Conf["mapreduce.reduce.memory.mb"], j.Stages[1].Planned = "1", 3 // so that their wait wastes little
	for i := range 3 {
		a := job.Attempt{State: job.Succeeded, StartMS: mapsEnd, FetchedMS: ready + 3000 + sh.fetchMS[i]}
		a.Host, a.Container, a.FinishMS = fmt.Sprint("host", i), fmt.Sprint("reducer", i), a.FetchedMS+workMS
		a.Measures.Set(job.InputRows, 1e6)
		a.Measures.Set(job.CPUMS, workMS)
		a.Measures.Set(job.FailedFetches, sh.failedFetches[i])
		j.Stages[1].Tasks = append(j.Stages[1].Tasks, job.Task{ID: fmt.Sprint("task_1_0001_r_", i), State: job.Succeeded, Attempts: []job.Attempt{a}})
		j.FinishMS = max(j.FinishMS, a.FinishMS)
	}
	return j
}

// harms leaves out the waste, which these jobs have by the way.
func harms(j *job.Job) analyzer.Diagnosis {
	d := analyzer.Analyze(j)
	d.Findings = slices.DeleteFunc(d.Findings, func(f analyzer.Finding) bool { return f.Kind == analyzer.Waste })
	return d
}

func wantHosts(t *testing.T, f analyzer.Finding, hosts ...string) {
	t.Helper()
	if !slices.Equal(f.Subject.Hosts, hosts) {
		t.Errorf("%s blames %q, want %q", f.Rule, f.Subject.Hosts, hosts)
	}
}

func wantSaving(t *testing.T, f analyzer.Finding, ms int64) {
	t.Helper()
	if saved := *cmp.Or(f.SavingMS, new(int64)); saved < ms-2000 || saved > ms+2000 {
		t.Errorf("%s saves %d, want %d", f.Rule, saved, ms)
	}
}

func TestALostWorkerTakesTheFetchFailuresThatFollow(t *testing.T) {
	d := harms(shuffle{lost: map[int]string{1: unfetchable, 4: unusable}, failedFetches: [3]int64{4, 4, 4}}.job())
	wantFindings(t, d, "node-lost confirmed")
	wantHosts(t, d.Findings[0], "host1")
	wantSaving(t, d.Findings[0], rerunMS)
	if got := d.Findings[0].Explains; !slices.Equal(got, []string{"fetch-failure", "task-retries"}) {
		t.Errorf("it explains %q", got)
	}
}

func TestAWorkerThatOnlyYARNKnowsToBeGone(t *testing.T) {
	j := shuffle{lost: map[int]string{1: unfetchable}}.job()
	j.Nodes = map[string]job.Node{"host1": {State: "DECOMMISSIONED"}}
	d := harms(j)
	wantFindings(t, d, "node-lost likely")
	wantText(t, d.Findings[0], "refreshNodes -g")

	// It went on working, so it was removed after the job.
	j.Stages[1].Tasks[1].Attempts[0].StartMS += rerunMS
	wantFindings(t, harms(j), "fetch-failure confirmed")
}

func TestOutputThatNoReducerNeededCostsNothing(t *testing.T) {
	wantFindings(t, harms(shuffle{lost: map[int]string{4: unusable}, late: true}.job()))
}

func TestReducersThatEndedBeforeALossAreNoPeers(t *testing.T) {
	j := shuffle{lost: map[int]string{4: unfetchable}}.job()
	for i := range 2 {
		a := &j.Stages[1].Tasks[i].Attempts[0]
		a.FetchedMS, a.FinishMS = a.FetchedMS-rerunMS, a.FinishMS-rerunMS
	}
	wantFindings(t, harms(j), "fetch-failure confirmed")
}

func TestATimeoutOnALostWorkerIsNoHang(t *testing.T) {
	j := cluster{hosts: 3}.run(tasks(3, map[int]task{1: {failures: []string{"Container released on a *lost* node", "Timed out after 600 secs"}}}))
	j.Stages[0].Tasks[1].Attempts[2].Host = "host3"
	wantFindings(t, harms(j), "node-lost confirmed")
}

func TestFetchFailuresSuspectTheServingHost(t *testing.T) {
	for name, c := range map[string]struct {
		run     shuffle
		servers []string
		hosts   []string
		saving  int64
	}{
		"one host's maps":       {shuffle{lost: map[int]string{1: unfetchable, 4: unfetchable}}, nil, []string{"host1"}, rerunMS},
		"all fail for one host": {shuffle{lost: map[int]string{3: unfetchable, 4: unfetchable, 5: unfetchable}}, nil, []string{"host2"}, rerunMS},
		"all fail for all": {
			shuffle{lost: map[int]string{3: unfetchable, 4: unfetchable, 5: unfetchable}, failedFetches: [3]int64{3, 3, 3}}, nil, nil, rerunMS,
		},
		"retries, named in the log": {shuffle{failedFetches: [3]int64{2}, fetchMS: [3]int64{90_000}}, []string{"host2"}, []string{"host2"}, 90_000},
		"retries, with no log":      {shuffle{failedFetches: [3]int64{2}, fetchMS: [3]int64{90_000}}, nil, nil, 90_000},
	} {
		t.Run(name, func(t *testing.T) {
			j := c.run.job()
			j.Logs["reducer0"] = job.Log{FailedServers: c.servers}
			d := harms(j)
			wantFindings(t, d, "fetch-failure confirmed")
			wantHosts(t, d.Findings[0], c.hosts...)
			wantSaving(t, d.Findings[0], c.saving)
		})
	}
	wantFindings(t, harms(shuffle{failedFetches: [3]int64{1}}.job()))
}

func TestReducersThatGiveUpFetchingEndTheJob(t *testing.T) {
	j := shuffle{}.job()
	task := &j.Stages[1].Tasks[0]
	j.State, task.State, task.Attempts[0].State, task.Attempts[0].Diagnostics = job.Failed, job.Failed, job.Failed, gaveUp
	d := harms(j)
	wantFindings(t, d, "fetch-failure confirmed")
	if d.Findings[0].Kind != analyzer.Failure {
		t.Errorf("its kind is %s", d.Findings[0].Kind)
	}
}

func TestFullDisks(t *testing.T) {
	const noSpace = "FSError: java.io.IOException: No space left on device"
	const remote = "Error: org.apache.hadoop.ipc.RemoteException(java.io.IOException): "
	for message, want := range map[string][]string{
		noSpace: {"disk-full confirmed", "local disks of host1 were full"},
		"Error: org.apache.hadoop.util.DiskChecker$DiskErrorException: Could not find any valid local directory for output/spill0.out": {"disk-full confirmed", "host1"},
		"Error: org.apache.hadoop.hdfs.protocol.NSQuotaExceededException: The NameSpace quota (directories and files) of directory /my data is exceeded: quota=1000 file count=1001": {
			"disk-full confirmed", "quota of 1,000 files", "-count -q -h '/my data'",
		},
		remote + "File /out/part-0 could only be written to 0 of the 1 minReplication nodes.":               {"disk-full likely", "No DataNode"},
		`Error: java.lang.NumberFormatException: For input string: "No space left on device"`:               {"task-exception confirmed"},
		"Error: java.io.IOException: bad row\nToo many fetch failures\nContainer released on a *lost* node": {"task-exception confirmed"},
	} {
		d := analyzer.Analyze(failedWith(message, message))
		wantFindings(t, d, want[0])
		wantText(t, d.Findings[0], want[1:]...)
	}
	j := failedWith(noSpace, noSpace)
	j.Stages[0].Tasks[1].Attempts[0].Host = "host2"
	f := analyzer.Analyze(j).Findings[0]
	wantHosts(t, f)
	wantText(t, f, "too large", "split.maxsize=67108864")
}

func TestARestartedMastersLostTime(t *testing.T) {
	const downMS = 300_000
	for _, recovered := range []int{0, 3} {
		j := cluster{hosts: 3}.run(tasks(6, nil))
		for _, task := range j.Stages[0].Tasks[recovered:] {
			task.Attempts[0].StartMS, task.Attempts[0].FinishMS = task.Attempts[0].StartMS+downMS, task.Attempts[0].FinishMS+downMS
		}
		j.FinishMS += downMS
		j.Masters = append(j.Masters, job.Master{StartMS: j.Stages[0].Tasks[recovered].Attempts[0].StartMS - 3000})
		d := harms(j)
		wantFindings(t, d, "master-failure confirmed")
		wantSaving(t, d.Findings[0], downMS)
	}
}
