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

// ContainerWait is the rule container-wait.
var ContainerWait = rule.Rule{
	ID: "container-wait", Kind: cause.Slowness, Title: "Tasks waited for containers",
	Detects: "A running job with nothing scheduled for ten seconds or more. In a finished job: a late first " +
		"container, times at which it had a third or less of its usual containers, containers that its own early " +
		"reducers held, and very many waves of a few tasks.",
	Method: "While the job is stuck, its request is set against the nodes and each limit of its queue. Afterwards " +
		"the gaps before tasks' first attempts show, and the ApplicationMaster's log confirms the first. The give " +
		"and take of an elastic queue is not counted.",
	Remedy: "Lift the limit that is named, ask for a container that fits, or start reducers after the maps.",

	Check:     checkContainerWait,
	CheckText: checkNoProgress,
	Logs:      allocatorLog,
}

// minFirstWaitMS is more than an ApplicationMaster on a busy host takes to set a job up and ask for its containers.
const minFirstWaitMS = 30_000

// usualRank is among the tasks' starts. A first wave may borrow containers that the queue then takes back.
const usualRank = 0.75

func checkContainerWait(p *rule.Pass) cause.Outcome {
	var stuck *cause.Cause
	if starved := findStarved(p.Job); starved != nil {
		stuck = starvedStage(p, starved)
	} else {
		stuck = stuckWithUnknownTasks(p)
	}
	if stuck != nil {
		return cause.Found(stuck)
	}
	return p.WithTasks(checkPastWaits)
}

// stuckWithUnknownTasks cannot tell how long the job has waited. So two of YARN's answers must agree, and a limit
// must show.
func stuckWithUnknownTasks(p *rule.Pass) *cause.Cause {
	if !hasOnlyAM(p.Job) {
		return nil
	}
	own := p.Job.Room.Own
	listedAlike := slices.ContainsFunc(p.Job.Room.Apps, func(a job.App) bool {
		return a.ID == own.ID && a.Containers == 1 && a.Asks.MB > 0
	})

	c := &cause.Cause{Blocking: true, Summary: "The job has only its ApplicationMaster, and waits for containers"}
	if !listedAlike || !newPendingApp(p, own, nil).explain(c) {
		return nil
	}
	c.Confidence = cause.Likely
	return c
}

func starvedStage(p *rule.Pass, starved *starvation) *cause.Cause {
	j := p.Job
	own := cmp.Or(j.Room, &job.Room{}).Own
	containersHaveCome := j.Live() && own.Containers > starved.laterTasks+1
	if !starved.long() || containersHaveCome {
		return nil
	}

	st := p.Stages[starved.stage]
	c := cause.New(cause.Likely)
	c.WaitMS, c.Blocking = float64(starved.ms-handOverMS), true
	c.Fix = guaranteedQueue(p, st, 1)
	if !j.Live() {
		c.Summarize("The job was killed after %s without a container for any task", human.Duration(starved.ms))
		return c
	}
	c.Summarize("No %s has had a container for %s, with %s waiting",
		st.Noun, human.Duration(starved.ms), human.Count(starved.tasks))

	own.Containers = max(own.Containers, 1)
	pending := newPendingApp(p, own, st)
	pending.earlyTasks = starved.laterTasks
	if pending.explain(c) {
		return c
	}
	pending.noteNoLimit(c)
	if own.Asks.MB == 0 {
		c.Confidence = cause.Possible
		c.Note("YARN shows no request for a container, so the ApplicationMaster may not have asked yet; see its log.")
	}
	return c
}

func guaranteedQueue(p *rule.Pass, st *taskstats.Stage, tasks int) advice.Fix {
	inAll := ""
	if p.Conf.Known() {
		mb := int64(tasks)*taskMB(st) + p.Conf.Memory(engine.ApplicationMaster).ContainerMB
		inAll = ", " + human.Megabytes(mb) + " in all"
	}
	return advice.Say("Run at a quieter time, or in a queue with guaranteed capacity for the ApplicationMaster and "+
		"%s%s:",
		human.Plural(tasks, st.Noun), inAll).Set(p.Conf.Assign(engine.Queue, "NAME"))
}

func taskMB(st *taskstats.Stage) int64 {
	return max(st.Conf.Memory(st.Role()).ContainerMB/int64(st.ExecutorSlots()), 1)
}

func startLater(p *rule.Pass) advice.Fix {
	return advice.Say("Start the %ss only when the %ss are done:", p.Conf.ShuffleTask, p.Conf.FileTask).
		Set(p.Conf.StartShuffleAt(1, "1.0")...)
}
