package taskstats

import (
	"cmp"
	"math"

	"diag/analyzer/internal/lists"
	"diag/job"
)

// LogOf is what an attempt's log shows, or empty if it was not read.
func (s *Stats) LogOf(a *job.Attempt) job.Log {
	if s.Conf.HasExecutors {
		return s.logInExecutor(a)
	}
	if !s.Conf.ReusesContainers || s.Job.Excerpt {
		return s.Job.Logs[a.Container]
	}
	log, c := s.Job.Logs[a.ID], s.containers[a.Container]
	if c == nil {
		return log
	}
	// What the container wrote by itself ends with its last attempt. Thread dumps are taken of its slowest.
	shared := s.Job.Logs[a.Container]
	if c.last == a && a.State != job.Succeeded {
		log.Trace = cmp.Or(log.Trace, shared.Trace)
		log.Stdout, log.Stderr = shared.Stdout, shared.Stderr
	}
	if c.longest == a {
		log.Stacks = shared.Stacks
	}
	return log
}

// Log is what the task's log shows, or empty.
func (t *Task) Log() job.Log {
	if t.Stage.Job.Uber {
		return job.Log{} // the one log mixes all tasks
	}
	return t.Stage.LogOf(t.Attempt)
}

// LoggedStartupMS needs no agreement between clocks: it is the attempt's length less the work that its log spans.
func (t *Task) LoggedStartupMS() float64 {
	log := t.Log()
	return max(LengthMS(t.Attempt)-Between(log.WorkMS, log.DoneMS), 0)
}

// JVMStartMS is how long the JVM took to get ready: the same work for every task, so a measure of its host.
func (t *Task) JVMStartMS() float64 {
	if t.Stage.Conf.HasExecutors { // their tasks start no JVM
		return math.NaN()
	}
	log := t.Log()
	return Between(log.FirstMS, log.WorkMS)
}

// Between is the time between two lines of a log, or NaN if either is missing.
func Between(fromMS, toMS int64) float64 {
	if fromMS == 0 || toMS <= fromMS {
		return math.NaN()
	}
	return float64(toMS - fromMS)
}

// FilesOf lists the files that the tasks' logs name.
func FilesOf(tasks ...*Task) []string {
	var files []string
	for _, t := range tasks {
		for _, input := range t.Log().Inputs {
			files = append(files, input.Path)
		}
	}
	return lists.Distinct(files)
}
