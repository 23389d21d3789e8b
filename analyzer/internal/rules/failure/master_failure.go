package failure

import (
	"regexp"
	"strconv"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/internal/human"
	"diag/internal/knownerrors"
	"diag/job"
)

// MasterFailure is the rule master-failure.
var MasterFailure = rule.Rule{
	ID: "master-failure", Kind: cause.Failure, Title: "The ApplicationMaster failed",
	Detects: "A job that failed in its ApplicationMaster rather than in a task: that died, could not start, or threw " +
		"while setting the job up or committing it. Also the time lost when a second attempt had to take over, and " +
		"a failed action of Oozie 5, which runs in the ApplicationMaster.",
	Method: "A dead ApplicationMaster leaves no history, so the ResourceManager's message and the container's log " +
		"are read. They tell a full heap, a container over its limit, a signal and an exception apart.",
	Remedy: "It depends on the cause: more memory for the ApplicationMaster, fewer tasks, or fixing what it threw on.",

	OfApplication: true,
	Check:         checkAM,
	Logs:          amLogs,
}

var (
	amGivenUp    = regexp.MustCompile(`\AApplication \S+ failed (\d+) times`)
	amExitCode   = regexp.MustCompile(`exitCode: (-?\d+)`)
	amFailedStep = regexp.MustCompile(`(?m)^Job (init|setup|commit) failed`)
)

func hasFailed(j *job.Job) bool { return j.State == job.Failed || j.State == job.Errored }

func amLogs(p *rule.Pass) []job.Place {
	attempts := p.Job.Masters
	failedOutsideTasks := hasFailed(p.Job) && failures.FatalTask(p.Stats) == nil
	if len(attempts) > 1 || len(attempts) == 1 && failedOutsideTasks {
		return []job.Place{p.LastAM().Place, attempts[0].Place}
	}
	return nil
}

func checkAM(p *rule.Pass) cause.Outcome {
	j := p.Job
	failed := hasFailed(j)
	switch {
	case j.State == job.Incomplete || j.State == "":
		return cause.Needs("the end of the job's history, or the ResourceManager's record of it")
	case failed && (amGivenUp.MatchString(j.Diagnostics) || amFailedStep.MatchString(j.Diagnostics)):
		return cause.Found(deadAM(p))
	case failed && p.LaunchesInAM() && len(j.Masters) > 0:
		return cause.Found(failedAction(p, p.LastAM().Place, j.Diagnostics))
	case len(j.Masters) > 1 && j.Masters[0].StartMS > 0:
		return cause.Found(restartedAM(p))
	case !failed:
		return cause.RuledOut("the ApplicationMaster did not fail")
	case failures.FatalTask(p.Stats) != nil || strings.HasPrefix(j.Diagnostics, "Task failed"):
		return cause.RuledOut("the ApplicationMaster ended the job because a task had failed")
	case j.State == job.Errored:
		return cause.Found(deadAM(p))
	case j.Masters != nil && len(j.Masters) == 0, wasRejected(p):
		return cause.RuledOut("no ApplicationMaster was ever started")
	case p.Console().Submission == job.Submitted && j.Diagnostics == "" && j.Masters == nil:
		return cause.Found(neverRanTasks(p))
	}

	threw := failures.ParseTrace(j.Diagnostics).Class != ""
	if c := deadAM(p); c.Confidence == cause.Confirmed && (threw || len(j.Masters) > 0) {
		if c.KnownError == "" {
			c.Confidence = cause.Likely // it threw, but nothing says that this ended the job
		}
		return cause.Found(c)
	}
	return cause.Needs("a message or an ApplicationMaster's log that says why the job failed")
}

// neverRanTasks is all that Hive's console shows of an ApplicationMaster that could not start.
func neverRanTasks(p *rule.Pass) *cause.Cause {
	c := cause.New(cause.Likely)
	c.Fatal = true
	c.Summary = "The ApplicationMaster never started the job's tasks"
	c.Note("YARN took the job, and it failed with no tasks. The client prints no reason for that; only YARN has it.")
	c.Fix = advice.Say("Give diag the output of these commands, or the job's id where it can reach the cluster:").
		Paste(advice.StatusCommand(p.Job), advice.LogCommand(p.Job, job.Place{}))
	return c
}

func deadAM(p *rule.Pass) *cause.Cause {
	message, last := p.Job.Diagnostics, p.LastAM()
	c := explainAM(p, last, message)
	c.Fatal = true
	if step := amFailedStep.FindStringSubmatch(message); step != nil && c.KnownError == "" {
		c.Summary += " in the job's " + step[1]
	} else if step != nil {
		c.Note("The ApplicationMaster failed on it in the job's %s.", step[1])
	}
	if times := amGivenUp.FindStringSubmatch(message); times != nil {
		attempts, _ := strconv.Atoi(times[1]) // an absurd number reads as 0
		c.Note("YARN gave up after %s to run the ApplicationMaster%s.",
			human.Plural(attempts, "attempt"), human.Labelled(", the last on ", last.Host))
	}
	return c
}

// explainAM says why an attempt of the ApplicationMaster ended, from YARN's message and its own log.
func explainAM(p *rule.Pass, am job.Master, message string) *cause.Cause {
	c := cause.New(cause.Confirmed)
	memory := p.Conf.Memory(engine.ApplicationMaster)
	if overrun, overran := failures.ParseOverrun(message); overran {
		c.Summarize("YARN killed the %s for using %s", p.Conf.MasterNoun(), overrun)
		explainOverrun(c, overrun, memory)
		return c
	}

	log := p.Job.Logs[am.Container]
	root := failures.RootOf(message, log)
	if python := failures.PythonRoot(log.Stdout); p.Conf.HasExecutors && python.Class != "" {
		root = python
	} else if java := failures.ParseTrace(log.Stdout); p.Conf.HasExecutors && python.Frame != "" && java.Class != "" {
		root = java
	}
	if root.OutOfMemory() {
		explainAMOutOfMemory(p, c, root, memory)
		return c
	}
	known, isKnown := findKnown(p, knownerrors.RoleAM, message, log.Trace, log.Stderr, log.Stdout)
	if isKnown && (!known.Symptom || p.Conf.HasExecutors && namesCause(known, root)) {
		describeKnown(c, known, root)
		return c
	}

	if code := amExitCode.FindStringSubmatch(message); code != nil {
		c.Note("Its container ended with exit code %s.", code[1])
		if what, fix := explainAMExit(p, code[1]); what != "" {
			c.Summary, c.Fix = "The "+p.Conf.MasterNoun()+" "+what, fix
			if root.Telling() {
				root.NoteRoot(c)
			}
			return c
		}
	}

	readLog := advice.Say("The %s's log has more:", p.Conf.MasterNoun()).Paste(advice.LogCommand(p.Job, am.Place))
	switch {
	case root.Telling():
		root.NoteRoot(c)
		c.Summary = "The " + p.Conf.MasterNoun() + " threw " + root.ShortClass()
		c.Fix = lookUp(root).Then(readLog)
	case strings.Contains(message, "timed out"):
		c.Confidence = cause.Likely
		c.Summary = "The ApplicationMaster stopped answering"
		c.Fix = advice.Say("Its node was lost, or it spent its time collecting garbage.").Then(readLog)
	default:
		c.Confidence = cause.Likely
		c.Summary, c.Fix = "The "+p.Conf.MasterNoun()+" died without naming a cause", readLog
		if noteLastWords(c, message, log) {
			c.Summary = "The " + p.Conf.MasterNoun() + "'s process failed"
		} else if message != "" {
			c.Note("YARN says: %s", failures.QuoteMessage(message))
		}
	}
	return c
}

// explainAMExit words the exit codes that say more than that something was thrown.
func explainAMExit(p *rule.Pass, code string) (what string, fix advice.Fix) {
	switch code {
	case "137":
		return "was killed by SIGKILL", advice.Say("Look in the node's kernel log (dmesg) for the out-of-memory " +
			"killer; otherwise someone killed it. Then run the job again.")
	case "143":
		return "was ended by SIGTERM",
			advice.Say("Ask the administrator what stopped it on that node, and run the job again.")
	case "-100":
		return "was lost with its node",
			advice.Say("Run the job again. To survive this, raise %s.", p.Conf.Key(engine.AMAttempts))
	case "-101":
		return "lost its node's disks", advice.Say("Tell the administrator about that node, and run the job again.")
	case "-102":
		return "was preempted", advice.Say("Use a queue with guaranteed capacity.")
	case "-1000":
		return "could not fetch the job's files", advice.Say("Check that the job's jars and cache files exist, are " +
			"readable and did not change after submission.")
	}
	return "", nil
}
