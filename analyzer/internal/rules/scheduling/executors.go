package scheduling

import (
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// WaitForExecutors is container-wait on Spark, whose event log says when each executor came.
func WaitForExecutors(p *rule.Pass) cause.Outcome {
	outcome := cause.RuledOut("no task waited %s for an executor", human.Duration(taskstats.MinQueueWaitMS))
	if starved := findStarved(p.Job); starved != nil && p.MostExecutors(p.Job.AsOfMS, p.Job.AsOfMS) == 0 {
		outcome.Add(starvedStage(p, starved))
	}
	outcome.Add(waitForFirstExecutor(p))

	for _, st := range p.Stages {
		outcome.Add(waitForMoreExecutors(p, st))
		if st.Typical.MS >= 10*p.Conf.TaskOverheadMS { // shorter tasks need to be fewer, not to have more cores
			outcome.Add(fewAtOnce(p, st))
		}
	}
	return outcome
}

// WithoutExecutors is container-wait on a running application as a whole. A stage is not in the event log while
// it waits for its first executor, so this goes by what YARN says.
func WithoutExecutors(p *rule.Pass) cause.Outcome {
	sinceMS := p.AMStartMS()
	for _, e := range p.Executors() {
		sinceMS = max(sinceMS, e.RemovedMS)
	}

	waitMS := p.Job.AsOfMS - sinceMS
	if sinceMS == 0 || waitMS < taskstats.MinQueueWaitMS+executorStartMS {
		return cause.Outcome{}
	}
	c := stuckWithUnknownTasks(p)
	if c == nil {
		return cause.Outcome{}
	}
	c.WaitMS = float64(waitMS - executorStartMS)
	c.Note("It has had no executor for %s.", human.Duration(waitMS))
	return cause.Found(c)
}

// executorStartMS is what a free queue takes to start an executor and have it register.
const executorStartMS = 8000

func waitForFirstExecutor(p *rule.Pass) *cause.Cause {
	if p.FirstMS == 0 {
		return nil
	}

	submitMS := p.Stages[0].SubmitMS
	waitMS := p.FirstMS - submitMS
	if waitMS < taskstats.MinQueueWaitMS+executorStartMS || p.MostExecutors(submitMS, p.FirstMS-executorStartMS) > 0 {
		return nil
	}

	c := cause.New(cause.Confirmed)
	c.WaitMS = float64(waitMS - executorStartMS)
	c.Summarize("The first task waited %s for an executor", human.Duration(waitMS))
	c.Note("The application had none from when %s was submitted.", p.Stages[0].Name)
	c.Fix = guaranteedQueue(p, p.Stages[0], max(p.Stages[0].Slots(), 1))
	return c
}

// waitForMoreExecutors leaves out the waits for cores that the application's other jobs held.
func waitForMoreExecutors(p *rule.Pass, st *taskstats.Stage) *cause.Cause {
	w := waitsOf(st, 1, starvedShare)
	const mostChecked = 200 // each check goes through all executors
	late := 0
	for _, claim := range lists.First(w.claims, mostChecked) {
		middleMS := int64(claim.FromMS+claim.ToMS) / 2
		if claim.MS() >= executorStartMS && 2*p.MostExecutors(middleMS, middleMS)*p.ExecutorSlots() <= w.peak {
			late++
		}
	}
	if 2*late <= min(len(w.claims), mostChecked) {
		return nil
	}

	c := waitingTasks(w, guaranteedQueue(p, st, w.peak))
	c.Summarize("%s of %s waited for more executors", human.Count(len(w.claims)), human.Plural(len(st.Ran), st.Noun))
	return c
}
