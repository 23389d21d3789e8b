package scheduling

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

func checkPastWaits(p *rule.Pass) cause.Outcome {
	switch {
	case p.Job.Uber:
		return cause.RuledOut("an uber job needs no containers for its tasks")
	case p.FirstMS == 0:
		return cause.RuledOut("no task has waited for a container for %s", human.Duration(taskstats.MinQueueWaitMS))
	}

	outcome := checkFirstContainer(p)
	for _, st := range p.Stages {
		w := waitsOf(st, usualRank, starvedShare)
		if outcome.RuledOut == "" && w.peak > 0 {
			outcome.RuledOut = "while tasks were pending, the job never fell to a third of its usual " +
				human.Plural(w.peak, st.Noun) + " at once for " + human.Duration(taskstats.FloorMS)
		}
		switch early := heldByOwnConsumers(p, st); {
		case early != nil:
			outcome.Add(early)
		case len(w.claims) > 0:
			outcome.Add(waitingTasks(w, guaranteedQueue(p, st, w.peak)))
		}
		outcome.Add(fewAtOnce(p, st))
	}
	return outcome
}

// firstWaitMS is from the job's set-up to its first task.
func firstWaitMS(p *rule.Pass) int64 {
	if p.Job.LaunchMS == 0 || len(p.Job.Masters) > 1 || p.FirstMS == 0 || p.Job.Uber {
		return 0
	}
	roots := lists.Filter(p.Stages, func(st *taskstats.Stage) bool { return len(st.Parents) == 0 && len(st.Ran) > 0 })
	askedMS := stats.Larger(float64(p.Job.LaunchMS), stats.Min(roots, (*taskstats.Stage).RunnableMS))
	return firstAllocatedMS(p) - int64(askedMS)
}

func firstAllocatedMS(p *rule.Pass) int64 {
	allocatedMS := p.FirstMS
	for a := range p.Job.Attempts {
		if a.Ran() {
			allocatedMS = min(allocatedMS, taskstats.AllocatedMS(a))
		}
	}
	return allocatedMS
}

// loggedWaitMS is from the first request for a container to the first container, or 0 without the log. A DAG has its
// own.
func loggedWaitMS(p *rule.Pass) int64 {
	return cmp.Or(p.Job.Logs[p.Job.ID].ContainerWaitMS, p.Job.Logs[p.LastAM().Container].ContainerWaitMS)
}

// allocatorLog is the ApplicationMaster's, which says when it asked for containers and when it got one.
func allocatorLog(p *rule.Pass) []job.Place {
	if float64(firstWaitMS(p)) < max(taskstats.MinQueueWaitMS, p.NoticeableMS) {
		return nil
	}

	place := p.LastAM().Place
	if job.IsDAG(p.Job.ID) {
		place.LogKey = p.Job.ID
	}
	return []job.Place{place}
}

func checkFirstContainer(p *rule.Pass) cause.Outcome {
	c := cause.New(cause.Likely)
	waitMS, loggedMS := firstWaitMS(p), loggedWaitMS(p)
	switch {
	case waitMS < taskstats.MinQueueWaitMS, loggedMS > 0 && loggedMS < taskstats.MinQueueWaitMS:
		return cause.Outcome{}
	case loggedMS > 0:
		c.Confidence, waitMS = cause.Confirmed, min(loggedMS, waitMS)
		c.Summarize("The first task waited %s for its container", human.Duration(waitMS))
		c.Note("The ApplicationMaster's log shows when it asked for containers, and when it got the first.")
	case waitMS >= minFirstWaitMS:
		c.Summarize("The first task got its container %s after the ApplicationMaster was ready", human.Duration(waitMS))
		c.Note("That time also holds the job's set-up, which makes its output folder.")
	case len(allocatorLog(p)) > 0:
		return cause.Needs("the ApplicationMaster's log, to tell a wait from the job's set-up in the %s before the "+
			"first task", human.Duration(waitMS))
	default:
		return cause.Outcome{}
	}
	c.WaitMS = float64(waitMS - handOverMS)
	c.Fix = guaranteedQueue(p, p.Stages[0], max(waitsOf(p.Stages[0], usualRank, 0).peak, 1))
	return cause.Found(c)
}

func waitingTasks(w waits, fix advice.Fix) *cause.Cause {
	st := w.stage
	c := cause.New(cause.Likely)
	c.InStage(st)
	c.Claim(w.claims...)
	for _, claim := range w.claims {
		c.Subject.Tasks = append(c.Subject.Tasks, claim.Task.ID)
	}
	c.Summarize("%s of %s waited for a container", human.Count(len(w.claims)), human.Plural(len(st.Ran), st.Noun))

	longest := slices.MaxFunc(w.claims, func(a, b taskstats.Claim) int { return cmp.Compare(a.MS(), b.MS()) })
	c.Note("%s waited %s for a container. At other times the job ran %s at once, and then as few as %d.",
		longest.Task.Title(), human.Duration(longest.MS()), human.Plural(w.peak, st.Noun), w.least)
	c.Fix = fix
	return c
}

// heldByOwnConsumers is nil unless the tasks that fetch a stage's output took containers that it could have used.
func heldByOwnConsumers(p *rule.Pass, st *taskstats.Stage) *cause.Cause {
	w := waitsOf(st, 1, 1)
	if len(w.claims) == 0 {
		return nil
	}
	early, heldMS := w.heldByConsumers()
	if early == 0 || heldMS < w.totalMS()/2 {
		return nil
	}

	c := waitingTasks(w, startLater(p))
	c.Summary += ", while the job's own " + st.ConsumerNoun() + "s held some"
	c.Note("%s had started early.", human.Plural(early, st.ConsumerNoun()))
	// What the containers were not held for, the queue took back.
	c.UnfixedShare = max(1-heldMS/w.totalMS(), 0)
	for _, consumer := range st.Consumers {
		c.Adds = append(c.Adds, shuffleAfterwards(consumer)...)
	}
	c.Note("The saving allows for their start-up and shuffle, which would no longer overlap the %ss.", st.Noun)
	return c
}

// shuffleAfterwards is the start-up and shuffle that the tasks which started early would have to do after the maps.
func shuffleAfterwards(st *taskstats.Stage) []cause.Added {
	// A gigabit link's pace, for where no task of a later wave shows it.
	const fetchByteMS = 0.00001
	isEarly := func(t *taskstats.Task) bool { return float64(t.Attempt.StartMS) < st.ReadyMS }
	late := st.Where(func(t *taskstats.Task) bool { return !isEarly(t) && t.Attempt.FetchedMS > 0 })
	lateMS := stats.Median(late, (*taskstats.Task).ShuffleMS)

	var adds []cause.Added
	for _, t := range st.Where(isEarly) {
		wholeMS := stats.Or(lateMS, st.Producers[0].StartupMS+stats.Or(t.Bytes, 0)*fetchByteMS+t.ShuffleMS())
		adds = append(adds, cause.Added{Task: t, MS: max(wholeMS-t.ShuffleMS(), 0)})
	}
	return adds
}
