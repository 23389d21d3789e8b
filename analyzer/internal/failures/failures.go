// Package failures sorts a job's failed attempts by how they ended.
package failures

import (
	"slices"
	"strings"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// Kind is how an attempt failed.
type Kind int

// The kinds. Exception is also that of an attempt that ended with no explanation.
const (
	Exception Kind = iota
	ContainerLimit
	// Sigkill is a kill that nothing in Hadoop accounts for.
	Sigkill
	OutOfMemory
	TimedOut
	DiskFull
	FetchFailed
	NodeLost
)

// Failure is a failed attempt.
type Failure struct {
	Kind    Kind
	Stage   *taskstats.Stage
	Task    *job.Task
	Attempt *job.Attempt
	// Figures are the task's, or nil if it never ran.
	Figures *taskstats.Task
	Trace   Trace
	// Log is its own or, where that was not read, what an attempt with the same message logged of its failure.
	Log job.Log
	// LostExecutor is set for a fetch that failed because of that loss. The rest then says how the executor ended.
	LostExecutor *job.Executor
	// Fatal marks the attempt that ended the job.
	Fatal bool
}

// Failures lists the fatal attempt, the rest of its task, and then the others.
type Failures []Failure

// New finds the job's failed attempts.
func New(s *taskstats.Stats) Failures {
	fatalTask, gone, logs := FatalTask(s), goneHosts(s), logsByMessage(s)
	var fatal, others Failures
	for _, st := range s.Stages {
		ran := st.Ran
		for i := range st.Listed {
			f := Failure{Stage: st, Task: &st.Listed[i]}
			if len(ran) > 0 && ran[0].Task == f.Task {
				f.Figures, ran = ran[0], ran[1:]
			}
			if f.Task == fatalTask {
				fatal = f.attempts(gone, logs)
			} else {
				others = append(others, f.attempts(gone, logs)...)
			}
		}
	}
	if len(fatal) > 0 {
		fatal[0].Fatal = true
	}
	return append(fatal, others...)
}

// attempts returns the task's failures, the last first.
func (f Failure) attempts(gone goneSince, logs map[string]job.Log) Failures {
	var all Failures
	for i := range slices.Backward(f.Task.Attempts) {
		f.Attempt = &f.Task.Attempts[i]
		if f.Attempt.State != job.Failed {
			continue
		}
		if f.LostExecutor = f.Stage.LostBehind(f.Attempt); f.LostExecutor != nil {
			f.Attempt = new(*f.Attempt)
			f.Attempt.Place, f.Attempt.Diagnostics = f.LostExecutor.Place(),
				"ExecutorLostFailure: "+f.LostExecutor.Reason
		}

		f.Log = f.Stage.LogOf(f.Attempt)
		if !explainsFailure(f.Log) {
			f.Log = logs[thrownMessage(f.Attempt)]
		}
		f.Kind, f.Trace = classify(f.Attempt, f.Log)
		if gone.explains(f) {
			f.Kind = NodeLost
		}
		all = append(all, f)
	}
	return all
}

// logsByMessage has the first log of the attempts that threw each message, as only a few logs are read.
func logsByMessage(s *taskstats.Stats) map[string]job.Log {
	logs := map[string]job.Log{}
	for a := range s.Job.Attempts {
		message, log := thrownMessage(a), s.LogOf(a)
		if _, seen := logs[message]; !seen && message != "" && explainsFailure(log) {
			logs[message] = job.Log{Trace: log.Trace, Stderr: log.Stderr, Stdout: log.Stdout}
		}
	}
	return logs
}

// thrownMessage leaves out what YARN adds of the container's end, with its time.
func thrownMessage(a *job.Attempt) string {
	if a.State != job.Failed || !taskstats.Threw(a) {
		return ""
	}
	if end := containerEnd.FindStringIndex(a.Diagnostics); end != nil {
		return strings.TrimSpace(a.Diagnostics[:end[0]])
	}
	return strings.TrimSpace(a.Diagnostics)
}

func explainsFailure(log job.Log) bool {
	return log.Trace != "" || log.Stderr != "" || log.Stdout != ""
}

// Recovered reports whether a later attempt of the task succeeded. A console shows that only by the job's success.
func (f Failure) Recovered() bool {
	return f.Task.State == job.Succeeded || f.Stage.Job.State == job.Succeeded && f.Task.State != job.Failed
}

// Unexplained reports whether the process ended without a word, as it does when it is killed or its heap is full.
func (f Failure) Unexplained() bool { return f.Kind == Exception && f.Trace.Class == "" }

func classify(a *job.Attempt, log job.Log) (Kind, Trace) {
	if _, unfetched := taskstats.FetchedFrom(a); unfetched || taskstats.Unfetchable(a) {
		return FetchFailed, Trace{} // the task was sound; its output could not be served
	}
	if _, overran := ParseOverrun(a.Diagnostics); overran && !taskstats.Threw(a) {
		return ContainerLimit, Trace{}
	}
	if _, timedOut := ParseTimeout(a.Diagnostics); timedOut && !taskstats.Threw(a) {
		return TimedOut, Trace{}
	}

	root := RootOf(a.Diagnostics, log)
	message := root.Message
	switch {
	case root.OutOfMemory():
		return OutOfMemory, root
	case NoLocalSpace.MatchString(message), OverQuota.MatchString(message), NoDataNode.MatchString(message):
		return DiskFull, root
	case gaveUpFetching.MatchString(message):
		return FetchFailed, root
	case gotSigkill(a):
		return Sigkill, Trace{}
	case !root.Telling() && executorOutOfMemory.MatchString(a.Diagnostics) && log.Stdout+log.Stderr == "":
		return OutOfMemory, Trace{Class: outOfMemoryClass, Inferred: true}
	}
	return Exception, root
}

// FatalTask is the task whose failure ended the job, or nil.
func FatalTask(s *taskstats.Stats) *job.Task {
	if s.Job.State == job.Succeeded || s.Job.State == job.Killed {
		return nil
	}
	var mostTried *job.Task
	most := 0
	for _, st := range s.Stages {
		for i := range st.Listed {
			task := &st.Listed[i]
			switch {
			case task.State != job.Failed:
			case strings.Contains(s.Job.Diagnostics, task.ID):
				return task
			case len(task.Attempts) > most:
				mostTried, most = task, len(task.Attempts)
			}
		}
	}
	return mostTried
}

// Of returns the failures of one kind.
func (all Failures) Of(kind Kind) Failures {
	return lists.Filter(all, func(f Failure) bool { return f.Kind == kind })
}

// Attempts returns the attempts for look-up.
func (all Failures) Attempts() map[*job.Attempt]bool {
	attempts := map[*job.Attempt]bool{}
	for _, f := range all {
		attempts[f.Attempt] = true
	}
	return attempts
}

// Hosts lists where each attempt ran.
func (all Failures) Hosts() []string {
	return lists.Map(all, func(f Failure) string { return f.Attempt.Host })
}

// EndedJob reports whether that attempt's failure ended the job.
func (all Failures) EndedJob(a *job.Attempt) bool {
	return len(all) > 0 && all[0].Fatal && all[0].Attempt == a
}

// goneSince has each host that was lost in the job or is out of service now, with the start of its last attempt that
// was kept. What failed there before that was not lost with it.
type goneSince map[string]int64

func goneHosts(s *taskstats.Stats) goneSince {
	gone := goneSince{}
	for host := range s.LostHosts {
		gone[host] = 0
	}
	for host, node := range s.Job.Nodes {
		if node.State != "" && node.State != "NEW" && node.State != "DECOMMISSIONING" {
			gone[host] = 0
		}
	}
	for a := range s.Job.Attempts {
		if sinceMS, isGone := gone[a.Host]; isGone && a.State == job.Succeeded {
			gone[a.Host] = max(sinceMS, a.StartMS)
		}
	}
	return gone
}

// explains reports whether a failure follows from its node's loss. YARN takes ten minutes to notice that, which is also
// how long a task may be silent.
func (gone goneSince) explains(f Failure) bool {
	a := f.Attempt
	sinceMS, isGone := gone[a.Host]
	lostInJob := f.Stage.LostHosts[a.Host]
	switch {
	case taskstats.LostWithNode(a):
		return true
	case !isGone:
		return false
	case taskstats.OutputLost(a):
		return lostInJob || sinceMS < f.Task.Attempts[len(f.Task.Attempts)-1].StartMS
	case sinceMS > a.StartMS:
		return false
	}
	silent := f.Kind == TimedOut && f.Task.State == job.Succeeded
	return lostInJob && (silent || strings.HasPrefix(a.Diagnostics, "Container launch failed"))
}
