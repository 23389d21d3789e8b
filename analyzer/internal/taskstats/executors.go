package taskstats

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/job"
)

// Executors are those of the Spark application that the job is, or is a part of.
func (s *Stats) Executors() []job.Executor { return cmp.Or(s.Job.Driver, &job.Driver{}).Executors }

// MostExecutors is how many there were at once between two times.
func (s *Stats) MostExecutors(fromMS, toMS int64) int {
	var starts, ends []int64
	for _, e := range s.Executors() {
		if endMS := cmp.Or(e.RemovedMS, math.MaxInt64); e.AddedMS <= toMS && endMS > fromMS {
			starts, ends = append(starts, max(e.AddedMS, fromMS)), append(ends, endMS)
		}
	}
	return stats.MostAtOnce(starts, ends)
}

// ExecutorSlots is how many tasks an executor runs at once. A cluster's default for its cores is not in the settings.
func (s *Stats) ExecutorSlots() int {
	if all := s.Executors(); len(all) > 0 && all[0].Cores > 0 {
		return max(all[0].Cores/int(max(s.Conf.Size(engine.TaskCores), 1)), 1)
	}
	return int(s.Conf.TasksInContainer())
}

// TaskMB is one task's share of its container.
func (st *Stage) TaskMB() int64 { return max(st.Memory().ContainerMB/int64(st.ExecutorSlots()), 1) }

var fetchedFrom = regexp.MustCompile(`\AFetchFailed\((?:BlockManagerId\((\w+), ([^,)]+)|null)`)

// FetchedFrom returns the host from which a Spark attempt could not fetch, which is empty if it was told of no output
// at all, and whether that is how it failed.
func FetchedFrom(a *job.Attempt) (host string, failed bool) {
	match := fetchedFrom.FindStringSubmatch(a.Diagnostics)
	if match == nil {
		return "", false
	}
	return match[2], true
}

// LostBehind returns the executor whose loss made an attempt's fetch fail, or nil. The driver may learn of the loss
// some time after the fetch has failed.
func (s *Stats) LostBehind(a *job.Attempt) *job.Executor {
	const learnMS = 2 * 60_000
	match := fetchedFrom.FindStringSubmatch(a.Diagnostics)
	if match == nil {
		return nil
	}

	var lost *job.Executor
	for i, e := range s.Executors() {
		named := match[1] == e.ID || match[1] == "" && (lost == nil || e.RemovedMS > lost.RemovedMS)
		if named && e.RemovedMS > 0 && e.RemovedMS <= a.FinishMS+learnMS && !releasedExecutor.MatchString(e.Reason) {
			lost = &s.Executors()[i]
		}
	}
	return lost
}

// releasedExecutor is the reason for one that the driver gave back.
var releasedExecutor = regexp.MustCompile(`killed by driver|exited from explicit termination request`)

// logInExecutor takes from an executor's one log what can be the attempt's: the files that make up its input, and how
// the executor ended if the attempt ended with it.
func (s *Stats) logInExecutor(a *job.Attempt) (log job.Log) {
	const readAheadBytes = 256 << 10
	shared := s.Job.Logs[a.Container]
	if strings.HasPrefix(a.Diagnostics, "ExecutorLostFailure") {
		log.Trace, log.Stdout, log.Stderr = shared.Trace, shared.Stdout, shared.Stderr
	}

	bytes, _ := a.Measures.Get(job.InputBytes)
	for _, input := range shared.Inputs {
		if bytes > 0 && input.Length <= bytes && bytes-input.Length <= min(bytes/50, readAheadBytes) {
			log.Inputs = append(log.Inputs, input)
		}
	}
	if len(log.Inputs) > 1 && !sameSuffix(log.Inputs) {
		log.Inputs = nil
	}
	log.Inputs = lists.First(log.Inputs, 1)
	return log
}

// sameSuffix reports whether it hardly matters which of the files was read.
func sameSuffix(inputs []job.Input) bool {
	return !slices.ContainsFunc(inputs, func(i job.Input) bool { return path.Ext(i.Path) != path.Ext(inputs[0].Path) })
}
