package spark

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"diag/collectors/internal/trace"
	"diag/job"
)

const (
	// maxTasks is of one execution, and maxTries of one task.
	maxTasks = 2_000_000
	maxTries = 200
	// maxStarted is more attempts than a cluster runs at once.
	maxStarted = 200_000
	// maxMessages is how many different messages are kept whole.
	maxMessages = 1000
)

type taskEvent struct {
	Stage        int `json:"Stage ID"`
	StageAttempt int `json:"Stage Attempt ID"`
	Info         struct {
		ID    int64 `json:"Task ID"`
		Index int
		// Partition is there from Spark 3.3.
		Partition      *int   `json:"Partition ID"`
		Executor       string `json:"Executor ID"`
		Host, Locality string
		LaunchMS       int64 `json:"Launch Time"`
		FinishMS       int64 `json:"Finish Time"`
	} `json:"Task Info"`
	End     endReason    `json:"Task End Reason"`
	Metrics *taskMetrics `json:"Task Metrics"`
}

type endReason struct {
	Reason, Description, Message string
	Class                        string `json:"Class Name"`
	Trace                        string `json:"Full Stack Trace"`
	Loss                         string `json:"Loss Reason"`
	Kill                         string `json:"Kill Reason"`
	CausedByApp                  *bool  `json:"Exit Caused By App"`
	Server                       struct {
		Executor string `json:"Executor ID"`
		Host     string
	} `json:"Block Manager Address"`
}

type taskMetrics struct {
	DeserializeMS  int64 `json:"Executor Deserialize Time"`
	DeserializeCPU int64 `json:"Executor Deserialize CPU Time"`
	CPU            int64 `json:"Executor CPU Time"`
	GCMS           int64 `json:"JVM GC Time"`
	SpilledBytes   int64 `json:"Disk Bytes Spilled"`
	Fetched        struct {
		WaitMS int64 `json:"Fetch Wait Time"`
		Remote int64 `json:"Remote Bytes Read"`
		Local  int64 `json:"Local Bytes Read"`
		Rows   int64 `json:"Total Records Read"`
	} `json:"Shuffle Read Metrics"`
	Shuffled struct {
		Bytes int64 `json:"Shuffle Bytes Written"`
		Rows  int64 `json:"Shuffle Records Written"`
	} `json:"Shuffle Write Metrics"`
	Read struct {
		Bytes int64 `json:"Bytes Read"`
		Rows  int64 `json:"Records Read"`
	} `json:"Input Metrics"`
	Written struct {
		Bytes int64 `json:"Bytes Written"`
		Rows  int64 `json:"Records Written"`
	} `json:"Output Metrics"`
}

// numberAfter finds a key without decoding the event. No string can hold one, as its closing quote would be escaped.
// Keys are sought without their opening quote, since a search is quick only if its first byte is rare.
func numberAfter(line []byte, key string) int64 {
	_, rest, _ := bytes.Cut(line, []byte(key))
	rest = bytes.TrimLeft(rest, " ")
	n, _ := strconv.ParseInt(string(rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]), 10, 64) // absent is 0
	return n
}

// decodeTaskStart keeps the line undecoded, as it is needed only if the attempt never ends.
func decodeTaskStart(line []byte) event {
	line = bytes.Clone(line)
	_, executor, _ := bytes.Cut(line, []byte(`Executor ID":"`))
	executor, _, _ = bytes.Cut(executor, []byte(`"`))
	id, launchMS := numberAfter(line, `Task ID":`), numberAfter(line, `Launch Time":`)

	return func(l *Log) {
		l.slots[string(executor)].take(launchMS)
		if len(l.started) < maxStarted && len(line) < 4<<10 {
			l.started[id] = line
		}
	}
}

func decodeTaskEnd(line []byte) event {
	// Two thirds of the event are figures that its stage sums up. They come last in "Task Info".
	var heapBytes int64
	info, sums, _ := bytes.Cut(line, []byte(`Accumulables":[`))
	if end := bytes.Index(sums, []byte(`Task Metrics":{`)); end > 0 && bytes.HasSuffix(info, []byte(`,"`)) {
		heapBytes = numberAfter(sums[max(0, end-1000):end], `JVMHeapMemory":`)
		line = append(append(info[:len(info)-2], `},"`...), sums[end:]...) // in place, as nothing reads it again
	}
	// A quarter of the rest is not needed either.
	if before, pushed, found := bytes.Cut(line, []byte(`Based Shuffle":{`)); found {
		line = append(line[:len(before)+len(`Based Shuffle":{`)], pushed[max(bytes.IndexByte(pushed, '}'), 0):]...)
	}

	var e taskEvent
	if !decodes(line, &e) {
		return (*Log).damagedEvent
	}
	return func(l *Log) { l.taskEnd(&e, heapBytes) }
}

func (l *Log) taskEnd(e *taskEvent, heapBytes int64) {
	delete(l.started, e.Info.ID)
	if executor := l.executors[e.Info.Executor]; executor != nil {
		executor.PeakHeapBytes = max(executor.PeakHeapBytes, heapBytes)
	}

	a := l.attemptOf(e)
	a.FinishMS = l.at(e.Info.FinishMS)
	if e.End.Reason != resubmitted {
		a.FinishMS = l.slots[e.Info.Executor].release(a.StartMS, a.FinishMS)
	}
	a.State, a.Diagnostics = e.End.outcome()
	a.Diagnostics = l.message(a.Diagnostics)
	if a.Ran() && e.End.Reason != resubmitted {
		l.driver.TaskMS += a.FinishMS - a.StartMS
	}

	st := l.stages[e.Stage]
	if st == nil {
		return
	}
	if st.of.tasks == maxTasks {
		l.noteDamage(fmt.Errorf("an execution has more than the limit of %d tasks", maxTasks))
		return
	}
	if e.Metrics != nil && e.End.Reason != resubmitted {
		st.count(&a, e.Metrics)
	}
	st.of.tasks++
	st.add(e, a)
}

var localities = map[string]string{
	"PROCESS_LOCAL": "NODE_LOCAL", "NODE_LOCAL": "NODE_LOCAL", "RACK_LOCAL": "RACK_LOCAL", "ANY": "OFF_SWITCH",
}

func (l *Log) attemptOf(e *taskEvent) job.Attempt {
	a := job.Attempt{
		ID: "TID " + strconv.FormatInt(e.Info.ID, 10), State: job.Incomplete,
		StartMS: l.at(e.Info.LaunchMS), Locality: localities[e.Info.Locality],
	}
	if executor := l.executors[e.Info.Executor]; executor != nil {
		a.Place = executor.Place()
		a.Container = cmp.Or(a.Container, executor.ID)
	} else {
		a.Host = clip(e.Info.Host)
	}
	return a
}

// resubmitted is the second end of an attempt that had succeeded, and whose output was lost with its executor.
const resubmitted = "Resubmitted"

// outcome words the message as the driver's log does, and starts an exception as Hadoop does.
func (r *endReason) outcome() (job.State, string) {
	switch r.Reason {
	case "Success":
		return job.Succeeded, ""
	case "ExceptionFailure":
		return job.Failed, "Error: " + trace.Shorten(cmp.Or(r.Trace, r.Class+": "+r.Description))
	case "ExecutorLostFailure":
		state := job.Failed
		if r.CausedByApp != nil && !*r.CausedByApp {
			state = job.Killed
		}
		return state, "ExecutorLostFailure: " + trace.Shorten(r.Loss)
	case "FetchFailed":
		server := "null"
		if r.Server.Executor != "" {
			server = fmt.Sprintf("BlockManagerId(%s, %s)", clip(r.Server.Executor), clip(r.Server.Host))
		}
		return job.Failed, "FetchFailed(" + server + ", message=\n" + trace.Shorten(r.Message)
	case "TaskKilled", "TaskCommitDenied", resubmitted:
		return job.Killed, strings.TrimSpace(r.Reason + " " + clip(r.Kill))
	}
	return job.Failed, clip(r.Reason)
}

// message shares the text among the thousands of attempts that can fail alike.
func (l *Log) message(text string) string {
	if known, ok := l.messages[text]; ok || len(text) < 100 {
		return cmp.Or(known, text)
	}
	if len(l.messages) >= maxMessages {
		return clip(text)
	}
	l.messages[text] = text
	return text
}

func (st *stage) count(a *job.Attempt, m *taskMetrics) {
	set := func(which job.Measure, value int64) { a.Measures.Set(which, max(value, 0)) }
	fetched := m.Fetched.Remote + m.Fetched.Local
	set(job.InputRows, m.Read.Rows+m.Fetched.Rows)
	set(job.InputBytes, m.Read.Bytes+fetched)
	set(job.OutputRows, m.Written.Rows+m.Shuffled.Rows)
	set(job.WrittenBytes, m.Written.Bytes)
	set(job.ShuffleBytes, m.Shuffled.Bytes)
	set(job.LocalWrittenBytes, m.SpilledBytes)
	set(job.GCMS, m.GCMS)
	if m.DeserializeCPU > 0 {
		set(job.DeserializeMS, m.DeserializeMS)
		set(job.DeserializeCPUMS, m.DeserializeCPU/int64(time.Millisecond))
	}
	if m.CPU > 0 && !st.inPython {
		// Spark times the task's own thread, which stands still while the collector's threads work.
		set(job.CPUMS, (m.CPU+m.DeserializeCPU)/int64(time.Millisecond)+max(m.GCMS, 0))
	}

	// A task fetches while it works. Its waits are put at its start, where a reducer has them.
	if len(st.parents) > 0 && a.State == job.Succeeded && a.Ran() {
		a.FetchedMS = a.StartMS + min(max(m.Fetched.WaitMS, 0), a.FinishMS-a.StartMS)
	}
	st.fileBytes, st.shuffleBytes = st.fileBytes+m.Read.Bytes, st.shuffleBytes+fetched
	st.writtenBytes, st.shuffled = st.writtenBytes+m.Written.Bytes, st.shuffled || m.Shuffled.Bytes > 0
}

// partitionOf allows for a later attempt of the stage, which numbers only the partitions that it runs. Where the event
// does not name the partition, it counts as a further one.
func (st *stage) partitionOf(e *taskEvent) int {
	if p := e.Info.Partition; p != nil && *p >= 0 {
		return *p
	}
	if e.StageAttempt <= 0 {
		return e.Info.Index
	}
	return e.StageAttempt*st.planned + e.Info.Index
}

func (st *stage) add(e *taskEvent, a job.Attempt) {
	partition := st.partitionOf(e)
	i, known := st.byPartition[partition]
	if !known {
		i, st.byPartition[partition] = len(st.tasks), len(st.tasks)
		st.tasks = append(st.tasks, job.Task{ID: "task_" + strconv.Itoa(st.id) + "_" + strconv.Itoa(partition)})
	}

	t := &st.tasks[i]
	switch same := slices.IndexFunc(t.Attempts, func(other job.Attempt) bool { return other.ID == a.ID }); {
	case same >= 0:
		t.Attempts[same].State, t.Attempts[same].Diagnostics = a.State, a.Diagnostics
	case len(t.Attempts) < maxTries:
		t.Attempts = append(t.Attempts, a)
	}
}
