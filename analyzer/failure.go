package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// The ids of the rules that share out failed attempts.
const (
	containerMemoryLimitID = "container-memory-limit"
	outOfMemoryID          = "out-of-memory"
	taskTimeoutID          = "task-timeout"
	taskExceptionID        = "task-exception"
)

// failure is a failed attempt, with the rule that explains it.
type failure struct {
	rule    string
	stage   *stage
	task    *job.Task
	attempt *job.Attempt
	// sample is the task's, or nil if it never ran.
	sample *sample
	trace  trace
	// fatal marks the attempt that ended the job.
	fatal bool
}

// The message must start the text, where no row that an exception quotes can stand.
var timeoutMessage = regexp.MustCompile(`\A(?:AttemptID:\S+ )?(?:Timed out after (\d+) secs|task timeout set: (\d+)s, taskTimedOut: (true|false)(?:; task stuck timeout set: (\d+)s)?)`)

// classifyFailures returns the failed attempts: the fatal one, the rest of its task, and then the others.
func classifyFailures(s *study) (failures []failure) {
	fatalTask, lastWorkMS := s.fatalTask(), s.lastWorkMS()
	for _, st := range s.stages {
		next := 0 // samples are in the tasks' order, without those that never ran
		for i := range st.Tasks {
			f := failure{stage: st, task: &st.Tasks[i]}
			if next < len(st.samples) && st.samples[next].task == f.task {
				f.sample, next = st.samples[next], next+1
			}
			f.fatal = f.task == fatalTask
			for n := range slices.Backward(f.task.Attempts) {
				if f.attempt = &f.task.Attempts[n]; f.attempt.State == job.Failed {
					f.rule, f.trace = classify(f.attempt, s.job.Logs[f.attempt.Container].Trace)
					if s.lostWithHost(f, lastWorkMS) {
						f.rule = nodeLostID
					}
					failures, f.fatal = append(failures, f), false
				}
			}
		}
	}
	slices.SortStableFunc(failures, func(a, b failure) int { return btoi(b.task == fatalTask) - btoi(a.task == fatalTask) })
	return failures
}

func classify(a *job.Attempt, logged string) (rule string, root trace) {
	message := a.Diagnostics
	if masterSays(unfetchableMessage, a) {
		return fetchFailureID, trace{} // the map was sound; its output could not be served
	}
	if _, ok := parseOverrun(message); ok && !strings.HasPrefix(message, "Error: ") {
		return containerMemoryLimitID, trace{}
	}
	if timeoutMessage.MatchString(message) {
		return taskTimeoutID, trace{}
	}
	switch root = rootOf(message, logged); {
	case root.outOfMemory():
		return outOfMemoryID, root
	case root.noRoom():
		return diskFullID, root
	case shuffleFailedReason.MatchString(root.message):
		return fetchFailureID, root
	}
	return taskExceptionID, root
}

// fatalTask is the task whose failure ended the job, or nil.
func (s *study) fatalTask() (fatal *job.Task) {
	if s.job.State == job.Succeeded || s.job.State == job.Killed {
		return nil
	}
	most := 0
	for _, st := range s.stages {
		for i := range st.Tasks {
			task := &st.Tasks[i]
			if task.State == job.Failed && strings.Contains(s.job.Diagnostics, task.ID) {
				return task
			}
			if task.State == job.Failed && len(task.Attempts) > most {
				fatal, most = task, len(task.Attempts)
			}
		}
	}
	return fatal
}

// explainFailures gives a rule one cause for each kind of its failures. Describe words the first failure of a kind.
func (s *study) explainFailures(rule string, describe func(*cause, failure)) outcome {
	if len(s.failures) == 0 {
		return ruledOut("no attempt failed")
	}
	// A job can fail in a thousand slightly different ways; the first few say enough.
	const maxKinds = 3
	own := filter(s.failures, func(f failure) bool { return f.rule == rule })
	// Only a few logs are read, so a failure with no frame goes with the first of its class that has one.
	frames := map[string]string{}
	for _, f := range own {
		class := f.stage.Name + f.trace.class
		frames[class] = cmp.Or(frames[class], f.site())
	}
	kind := func(f failure) string {
		class := f.stage.Name + f.trace.class
		return class + cmp.Or(f.site(), frames[class])
	}
	result := ruledOut("the failed attempts ended in another way")
	for _, first := range firstOfEach(own, maxKinds, kind) {
		alike := slices.DeleteFunc(slices.Clone(own), func(f failure) bool { return kind(f) != kind(first) })
		c := s.failureCause(alike)
		describe(c, first)
		s.noteSpread(c, alike)
		result.causes = append(result.causes, c)
	}
	return result
}

// site tells failures of one class apart. A full heap fails whichever code asks next, so there it is what filled the heap.
func (f failure) site() string {
	if f.rule == outOfMemoryID && f.trace.frame != "" && fullHeap.MatchString(f.trace.message) {
		return cmp.Or(f.heapUse().what, "its own objects")
	}
	return f.trace.frame
}

// failureCause is a failure if it ended the job or might have. Otherwise it only cost time.
func (s *study) failureCause(alike []failure) *cause {
	c := &cause{Finding: Finding{Confidence: Confirmed, Kind: Slowness}, fatal: alike[0].fatal, lasting: true}
	for _, f := range alike {
		c.Subject.Tasks = append(c.Subject.Tasks, f.task.ID)
		if f.task.State == job.Succeeded && f.sample != nil && f.attempt.Ran() {
			c.claims = append(c.claims, f.sample.lost(f.attempt))
		} else if f.task.State != job.Succeeded && s.job.State != job.Succeeded {
			c.Kind = Failure
		}
		for _, input := range s.job.Logs[f.attempt.Container].Inputs {
			c.Subject.Files = append(c.Subject.Files, input.Path)
		}
	}
	if s.tool() == distCp {
		c.Subject.Files = nil // the logs name only its listing
	}
	c.Subject.Tasks, c.Subject.Files = distinct(c.Subject.Tasks), distinct(c.Subject.Files)
	return c
}

// noteSpread says where the failures fell, which tells bad data from bad code from a bad host.
func (s *study) noteSpread(c *cause, alike []failure) {
	var hosts []string
	for _, f := range alike {
		hosts = append(hosts, f.attempt.Host)
	}
	first := alike[0]
	who := taskName(first.stage, first.task)
	if slices.ContainsFunc(alike, func(f failure) bool { return f.stage != first.stage }) {
		who = human.Plural(len(c.Subject.Tasks), "task")
	} else if tasks := len(c.Subject.Tasks); tasks > 1 {
		who = human.Count(tasks) + " of " + human.Plural(len(first.stage.Tasks), first.stage.noun())
	}
	text := fmt.Sprintf("%s of %s failed this way, on %s", human.Plural(len(alike), "attempt"), who, cmp.Or(human.List(distinct(hosts)), "no host"))
	switch {
	case first.fatal:
		text += ", which ended the job"
	case first.task.State == job.Succeeded:
		text += "; a later attempt succeeded"
	}
	c.note("%s.", text)
	if len(c.Subject.Files) > 0 {
		c.note("The input was %s.", human.List(c.Subject.Files))
	}
}

// noteFrame names the code that was running.
func (c *cause) noteFrame(t trace) {
	switch {
	case t.userCode:
		c.note("First frame of user code: %s", t.frame)
	case t.frame != "":
		c.note("Thrown in %s", t.frame)
	}
}
