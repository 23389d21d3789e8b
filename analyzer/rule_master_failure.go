package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"diag/job"
)

var masterFailure = rule{
	Rule: Rule{
		ID: "master-failure", Kind: Failure, Title: "The application master failed",
		Detects: "A job that failed in its master rather than in a task: the master died, could not start, or threw while " +
			"setting the job up or committing it. Also the time lost when a second master had to take over, and " +
			"a failed action of Oozie 5, which runs in the master.",
		Method: "A dead master leaves no history, so the ResourceManager's message and the master's log are read. They tell " +
			"a full heap, a container over its limit, a signal and an exception apart.",
		Remedy: "It depends on the cause: more memory for the master, fewer tasks, or mending what it threw on.",
	},
	check: checkMasterFailure,
}

var (
	masterDied = regexp.MustCompile(`\AApplication \S+ failed (\d+) times`)
	masterExit = regexp.MustCompile(`exitCode: (-?\d+)`)
	masterStep = regexp.MustCompile(`(?m)^Job (init|setup|commit) failed`)
)

// masterExits explains exit codes that say more than that something was thrown.
var masterExits = map[string]struct{ what, fix string }{
	"137":   {"was killed by SIGKILL", "Look in the worker's kernel log (dmesg) for the out-of-memory killer; otherwise someone killed it. Then run the job again."},
	"143":   {"was ended by SIGTERM", "Ask the administrator what stopped it on that worker, and run the job again."},
	"-100":  {"was lost with its worker", "Run the job again. To survive this, raise mapreduce.am.max-attempts."},
	"-101":  {"lost its worker's disks", "Tell the administrator about that worker, and run the job again."},
	"-102":  {"was preempted", "Use a queue with guaranteed room."},
	"-1000": {"could not fetch the job's files", "Check that the job's jars and cache files exist, are readable and did not change after submission."},
}

func checkMasterFailure(s *study) outcome {
	j := s.job
	switch failed := j.State == job.Failed || j.State == job.Errored; {
	case j.State == job.Incomplete:
		return needs("the end of the job's history, or the ResourceManager's record of it")
	case failed && (masterDied.MatchString(j.Diagnostics) || masterStep.MatchString(j.Diagnostics)):
		return found(deadMasterCause(s))
	case failed && s.tool() == launcher && j.Engine != job.MapReduce && len(j.Masters) > 0:
		return found(s.actionCause(j.Masters[len(j.Masters)-1].Place, j.Diagnostics))
	case len(j.Masters) > 1 && j.Masters[0].StartMS > 0:
		return found(restartCause(s))
	case !failed:
		return ruledOut("the master did not fail")
	case s.fatalTask() != nil || strings.HasPrefix(j.Diagnostics, "Task failed"):
		return ruledOut("the master ended the job in good order, because a task had failed")
	case j.State == job.Errored:
		return found(deadMasterCause(s))
	case j.Masters != nil && len(j.Masters) == 0:
		return ruledOut("no master was ever started")
	}
	if c := deadMasterCause(s); c.Confidence == Confirmed {
		c.Confidence = Likely // the master threw, but nothing says that this ended the job
		return found(c)
	}
	return needs("a message or a master's log that says why the job failed")
}

func deadMasterCause(s *study) *cause {
	j := s.job
	var last job.Master
	if len(j.Masters) > 0 {
		last = j.Masters[len(j.Masters)-1]
	}
	c := &cause{fatal: true}
	c.Summary, c.Fix, c.Confidence = s.explainMaster(c, last, j.Diagnostics)
	if step := masterStep.FindStringSubmatch(j.Diagnostics); step != nil {
		c.Summary += " in the job's " + step[1]
	}
	if times := masterDied.FindStringSubmatch(j.Diagnostics); times != nil {
		c.note("YARN gave up after %s attempt(s) at the master, the last on %s.", times[1], cmp.Or(last.Host, "no host"))
	}
	return c
}

func (s *study) explainMaster(c *cause, master job.Master, message string) (summary, fix string, confidence Confidence) {
	memory := s.conf.masterMemory()
	if s.job.Engine != job.MapReduce {
		memory.containerKey, memory.optionsKey = "the master's container size in MB", "the master's JVM options"
	}
	if o, ok := parseOverrun(message); ok {
		why, fix := o.explain(s.conf, memory)
		c.note("%s", why)
		return fmt.Sprintf("YARN killed the master for using %s", o), fix, Confirmed
	}
	var code string
	if match := masterExit.FindStringSubmatch(message); match != nil {
		code = match[1]
		c.note("Its container ended with exit code %s.", code)
	}
	if exit, ok := masterExits[code]; ok {
		return "The master " + exit.what, exit.fix, Confirmed
	}
	readLog := "The master's log has more:\n" + s.logCommand(master.Place)
	switch root := rootOf(message, s.job.Logs[master.Container].Trace); {
	case root.outOfMemory():
		c.noteFrame(root)
		summary, fix = s.masterOutOfMemory(root, memory)
		return summary, fix, Confirmed
	case root.class != "":
		c.note("Root exception: %s", root)
		c.noteFrame(root)
		return "The master threw " + root.shortClass(), "Mend what that exception names. " + readLog, Confirmed
	case strings.Contains(message, "timed out"):
		return "The master stopped answering", "Its worker was lost, or it spent its time collecting garbage. " + readLog, Likely
	}
	return "The master died without naming a cause", readLog, Likely
}
