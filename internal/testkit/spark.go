package testkit

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// OwnSpark returns one of the project's recordings of Spark.
func OwnSpark(t testing.TB, name string) Recording {
	t.Helper()
	return recordingIn(t, Path("testdata", "spark"), name)
}

// EventLog is the text of a Spark recording's last attempt.
func (r Recording) EventLog() []byte {
	logs := Must(filepath.Glob(filepath.Join(r.Folder, r.JobID+"*")))
	return Gunzip(Must(os.ReadFile(logs[len(logs)-1])))
}

var (
	sparkTime  = regexp.MustCompile(`\b1\d{12}\b`)
	taskFields = regexp.MustCompile(
		`"(Task ID|Index|Partition ID|Launch Time|Finish Time|Executor ID|Host)":"?[\d.]+"?`,
	)
	taskCount = regexp.MustCompile(`("Stage ID":0,[^{]*"Number of Tasks":)\d+`)
)

// InflateSpark writes a recorded log whose stage 0 has that many tasks, which run in waves on 100 executors.
func InflateSpark(to io.Writer, log []byte, tasks int) error {
	const executors, waveMS = 100, 6000
	waves := (tasks + executors - 1) / executors
	ofStage0 := func(line []byte, event string) bool {
		return bytes.HasPrefix(line, []byte(`{"Event":"SparkListener`+event+`","Stage ID":0,`))
	}

	var model []byte
	for line := range bytes.Lines(log) {
		if ofStage0(line, "TaskEnd") {
			model = line
		}
	}
	// The numbers that differ become verbs of a format.
	format := taskFields.ReplaceAllStringFunc(string(model), func(field string) string {
		name := taskFields.FindStringSubmatch(field)[1]
		return `"` + name + `":` + map[string]string{
			"Task ID": "1%09[1]d", "Index": "%[1]d", "Partition ID": "%[1]d", "Launch Time": "%[2]d",
			"Finish Time": "%[3]d", "Executor ID": `"1%03[4]d"`, "Host": `"worker%[4]d"`,
		}[name]
	})

	out := bufio.NewWriter(to)
	var startMS int64
	for line := range bytes.Lines(log) {
		switch {
		case ofStage0(line, "TaskEnd"):
		case ofStage0(line, "TaskStart") && startMS > 0:
		case ofStage0(line, "TaskStart"):
			startMS = Must(strconv.ParseInt(string(sparkTime.Find(line)), 10, 64))
			for n := range executors {
				fmt.Fprintf(out, `{"Event":"SparkListenerExecutorAdded","Timestamp":%d,"Executor ID":"1%03d",`+
					`"Executor Info":{"Host":"worker%[2]d","Total Cores":1,"Log Urls":{}}}`+"\n", startMS, n)
			}
			for n := range tasks {
				launchMS := startMS + int64(n/executors)*waveMS
				fmt.Fprintf(out, `{"Event":"SparkListenerTaskStart","Stage ID":0,"Stage Attempt ID":0,"Task Info":`+
					`{"Task ID":1%09[1]d,"Index":%[1]d,"Attempt":0,"Launch Time":%[2]d,"Executor ID":"1%03[3]d",`+
					`"Host":"worker%[3]d","Locality":"NODE_LOCAL","Speculative":false,"Getting Result Time":0,`+
					`"Finish Time":0,"Failed":false,"Killed":false,"Accumulables":[]}}`+"\n", n, launchMS, n%executors)
				fmt.Fprintf(out, format, n, launchMS, launchMS+waveMS-int64(n*7919%500), n%executors)
			}
		default:
			_, _ = out.Write(sparkTime.ReplaceAllFunc(taskCount.ReplaceAll(line, fmt.Append(nil, "${1}", tasks)),
				func(text []byte) []byte {
					ms := Must(strconv.ParseInt(string(text), 10, 64))
					if startMS > 0 && ms > startMS {
						ms += int64(waves) * waveMS
					}
					return strconv.AppendInt(nil, ms, 10)
				}))
		}
	}
	return out.Flush()
}
