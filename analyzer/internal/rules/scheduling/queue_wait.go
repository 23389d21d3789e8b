// Package scheduling has the rules about waiting for YARN's scheduler, and about losing containers to it.
package scheduling

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// QueueWait is the rule queue-wait.
var QueueWait = rule.Rule{
	ID: "queue-wait", Kind: cause.Slowness, Title: "The job waited in its queue",
	Detects: "Ten seconds or more between submission and the start of the ApplicationMaster.",
	Method: "While the job waits, its ApplicationMaster's request is set against the nodes and each limit of its " +
		"queue; a launcher is judged by its waiting child. From Hadoop 2.10 and 3.2 the ResourceManager records when " +
		"it launched the ApplicationMaster, which confirms the wait. Otherwise that container's own start time is " +
		"used, which includes fetching its files.",
	Remedy: "Run in a queue with free capacity or at a quieter time, or raise the queue's capacity or its AM " +
		"resource limit.",

	OfApplication: true,
	Check:         checkQueueWait,
	CheckText:     checkWaitInConsole,
}

// admissionMS is what a free queue takes to start an ApplicationMaster: a scheduler heartbeat and a JVM.
const admissionMS = 2000

func checkQueueWait(p *rule.Pass) cause.Outcome {
	if p.Job.Live() {
		if outcome, waiting := checkWaitingNow(p); waiting {
			return outcome
		}
	}
	if p.Job.SessionWaitMS >= taskstats.MinQueueWaitMS {
		return cause.Found(sessionWait(p))
	}
	return checkPastWait(p)
}

func sessionWait(p *rule.Pass) *cause.Cause {
	c := cause.New(cause.Likely)
	c.WaitMS = float64(p.Job.SessionWaitMS - admissionMS)
	c.Summarize("The query waited %s for its Tez session in queue %s", human.Duration(p.Job.SessionWaitMS), p.Job.Queue)
	c.Note("That was before the DAG was submitted, and includes copying Tez's jars to the ApplicationMaster's node.")
	c.Fix = otherQueue(p)
	return c
}

func checkPastWait(p *rule.Pass) cause.Outcome {
	j := p.Job
	leftMS, confidence := p.AMStartMS(), cause.Likely
	neverStarted := j.Masters != nil && len(j.Masters) == 0 && j.Stages == nil && j.State != job.Succeeded && !j.Live()
	switch {
	case j.AdmitMS > 0:
		confidence = cause.Confirmed
	case neverStarted:
		leftMS = j.FinishMS
	case leftMS > 0 && p.Conf.HasExecutors: // an event log has only the time at which it had started and registered
		leftMS = max(leftMS-minFirstWaitMS, j.SubmitMS)
	case leftMS == 0: // the job's launch comes after all of its ApplicationMaster's start-up
		leftMS, confidence = j.LaunchMS, cause.Possible
	}
	if j.SubmitMS == 0 || leftMS == 0 {
		return cause.Needs("the time at which the ApplicationMaster started, which this ResourceManager does not " +
			"record")
	}
	waitMS := max(leftMS-j.SubmitMS, 0)
	if waitMS < taskstats.MinQueueWaitMS {
		return cause.RuledOut("the job left the queue after %s; a wait counts from %s",
			human.Duration(waitMS), human.Duration(taskstats.MinQueueWaitMS))
	}

	c := cause.New(confidence)
	c.WaitMS = float64(waitMS - admissionMS)
	c.Summarize("The job waited %s in queue %s", human.Duration(waitMS), j.Queue)
	if neverStarted {
		c.Note("It ended without ever getting a container for its ApplicationMaster.")
	} else if j.FinishMS > leftMS {
		c.Note("Its ApplicationMaster started %s after submission; the rest of the job took %s.",
			human.Duration(waitMS), human.Duration(j.FinishMS-leftMS))
	}
	if j.AdmitMS == 0 && !neverStarted {
		allowForCache(p, c)
	}
	c.Fix = otherQueue(p)
	return cause.Found(c)
}

// allowForCache doubts a wait that the ApplicationMaster's copying of large files could fill, on a link or disk a
// fifth as fast as usual.
func allowForCache(p *rule.Pass, c *cause.Cause) {
	const slowCopy = 5
	cache, _ := p.Conf.Cache()
	if cache.Bytes() < engine.LargeCacheBytes {
		return
	}
	copyMS := cache.Bytes() * engine.CopyByteMS
	c.Note("That includes copying %s of cached files.", human.Bytes(cache.Bytes()))
	if c.WaitMS < slowCopy*copyMS {
		c.Confidence = cause.Possible
	}
	c.WaitMS = max(c.WaitMS-copyMS, 0)
}

func submitElsewhere(p *rule.Pass) advice.Fix {
	blame := "Nothing in the job is at fault."
	if p.Conf.HasExecutors {
		blame = "The wait is not the application's fault."
	}
	return advice.Say("%s Submit it at a quieter time, or to a queue with free capacity:", blame).
		Set(p.Conf.Assign(engine.Queue, "NAME"))
}

// otherQueue is for a wait in a queue whose limits were not seen.
func otherQueue(p *rule.Pass) advice.Fix {
	return submitElsewhere(p).
		Say("If %s had free memory, its AM resource limit was reached: %s (Capacity Scheduler) or %s (Fair Scheduler).",
			cmp.Or(p.Job.Queue, "its queue"), engine.MaximumAMPercent, engine.MaxAMShare)
}

// checkWaitingNow judges a job that has no ApplicationMaster now, or a launcher whose child has none.
func checkWaitingNow(p *rule.Pass) (outcome cause.Outcome, waiting bool) {
	j := p.Job
	scheduler := cmp.Or(j.Room, &job.Room{})
	app, who := scheduler.Own, "The job"
	waitMS := j.AsOfMS - cmp.Or(scheduler.AskedMS, j.SubmitMS)
	child := slices.IndexFunc(scheduler.Apps, func(a job.App) bool {
		return job.LaunchedBy(j.Name, a.Name) && a.Containers == 0 && a.ElapsedMS >= taskstats.MinQueueWaitMS
	})

	switch {
	case child >= 0:
		app = scheduler.Apps[child]
		waitMS, who = app.ElapsedMS, "The launcher's child, "+app.ID+","
	case j.State == job.Running, j.AdmitMS > 0 && scheduler.AskedMS == 0:
		return cause.Outcome{}, false
	case app.Hidden:
		return cause.Needs("permission to see the job, whose times its ACL hides"), true
	case app.Containers > 0:
		return cause.RuledOut("the job has a container for its ApplicationMaster, which is starting"), true
	case waitMS < taskstats.MinQueueWaitMS || j.SubmitMS == 0:
		return cause.RuledOut("the job has waited %s for its ApplicationMaster; a wait counts from %s",
			human.Duration(max(waitMS, 0)), human.Duration(taskstats.MinQueueWaitMS)), true
	}

	c := cause.New(cause.Confirmed)
	c.WaitMS, c.Blocking = float64(waitMS-admissionMS), true
	c.Summarize("%s has been waiting for %s to start", who, human.Duration(waitMS))
	c.Fix = otherQueue(p)
	if j.State != job.Accepted && child < 0 {
		c.Note("It is still %s: the ResourceManager has not handed it to the scheduler.", j.State)
		c.Fix = advice.Say("Have the administrator look at the ResourceManager's log. It stores the job and renews " +
			"its tokens first, and either can hang.")
		return cause.Found(c), true
	}

	pending := newPendingApp(p, app, nil)
	if !pending.explain(c) {
		pending.noteNoLimit(c)
		if len(pending.path) > 0 && pending.path[0].MasterLimitMB > 0 {
			c.Fix = submitElsewhere(p)
		}
	}
	return cause.Found(c), true
}
