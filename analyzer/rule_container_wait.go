package analyzer

import (
	"cmp"
	"fmt"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// minFirstWaitMS is more than a master on a busy host takes to set a job up and ask for its containers.
const minFirstWaitMS = 30_000

var containerWait = rule{
	Rule: Rule{
		ID: "container-wait", Kind: Slowness, Title: "Tasks waited for containers",
		Detects: "A running job with nothing scheduled for ten seconds or more, and time for which a finished job's tasks could have " +
			"run but had fewer containers than at its best.",
		Method: "While the job is stuck, its request is set against the workers and each limit of its queue. Afterwards only the gaps " +
			"before tasks' first attempts show; tasks that take turns in a steady number of containers are not counted.",
		Remedy: "Lift the limit that is named, ask for a container that fits, or start reducers after the maps.",
	},
	check: checkContainerWait,
}

func checkContainerWait(s *study) outcome {
	if c := s.stuckWithMaster(); c != nil {
		return found(c)
	}
	return s.apply(rule{readsTasks: true}, s.pastWaits)
}

func (s *study) stuckWithMaster() *cause {
	j, starved := s.job, starving(s.job)
	own := cmp.Or(j.Room, &job.Room{}).Own
	c := &cause{Finding: Finding{Confidence: Likely}, blocking: true}
	if starved == nil {
		// Its tasks are unknown, so how long it has waited is too. Two of YARN's answers must agree, and a limit must show.
		listed := func(a job.App) bool { return a.ID == own.ID && a.Containers == 1 && a.Asks.MB > 0 }
		c.Summary = "The job has only its master, and waits for containers"
		if !onlyMaster(j) || !slices.ContainsFunc(j.Room.Apps, listed) || !s.newJam(own, nil).explain(c) {
			return nil
		}
		c.Confidence = Likely
		return c
	}
	if !starved.long() || j.Live() && own.Containers > starved.reducers+1 { // containers have come, and their tasks are starting
		return nil
	}
	st := s.stages[starved.stage]
	c.waitMS = float64(starved.ms - handOverMS)
	c.Summary = fmt.Sprintf("No %s has had a container for %s, with %s waiting", st.noun(), human.Duration(starved.ms), human.Count(starved.tasks))
	c.Fix = s.roomAdvice(st, 1)
	if !j.Live() {
		c.Summary = fmt.Sprintf("The job was killed after %s without a container for any task", human.Duration(starved.ms))
		return c
	}
	own.Containers = max(own.Containers, 1)
	m := s.newJam(own, st)
	if m.reducers = starved.reducers; !m.explain(c) {
		m.unexplained(c)
		if own.Asks.MB == 0 {
			c.Confidence = Possible
			c.note("YARN shows no request for a container, so the master may not have asked yet; see its log.")
		}
	}
	return c
}

func (s *study) pastWaits() outcome {
	j := s.job
	switch {
	case j.Uber:
		return ruledOut("an uber job needs no containers for its tasks")
	case s.firstMS == 0:
		return ruledOut("no task has waited for a container for %s", human.Duration(minQueueWaitMS))
	}
	var result outcome
	if ms := s.firstMS - j.LaunchMS; j.LaunchMS > 0 && len(j.Masters) <= 1 && ms >= minFirstWaitMS {
		c := &cause{Finding: Finding{Confidence: Likely}, waitMS: float64(ms - handOverMS)}
		c.Summary = fmt.Sprintf("The first task got its container %s after the master was ready", human.Duration(ms))
		c.note("That time also holds the job's set-up, which makes its output folder.")
		c.Fix = s.roomAdvice(s.stages[0], max(s.stages[0].waits().peak, 1))
		result.causes = append(result.causes, c)
	}
	for _, st := range s.stages {
		w := st.waits()
		if result.ruledOut == "" && w.peak > 0 {
			result.ruledOut = fmt.Sprintf("tasks started within %s of a slot coming free; up to %s ran at once", human.Duration(floorMS), human.Plural(w.peak, st.noun()))
		}
		if len(w.claims) > 0 {
			result.causes = append(result.causes, w.cause())
		}
	}
	return result
}

func (w waits) cause() *cause {
	st, longest := w.stage, w.longest()
	s := st.study
	c := &cause{Finding: Finding{Confidence: Likely}, claims: w.claims}
	for _, claim := range w.claims {
		c.Subject.Tasks = append(c.Subject.Tasks, claim.task.task.ID)
	}
	c.Summary = fmt.Sprintf("%s of %s waited for a container", human.Count(len(w.claims)), human.Plural(len(st.samples), st.noun()))
	c.note("At its best the job ran %s at once. Had it always, %s would have started %s sooner.",
		human.Plural(w.peak, st.noun()), longest.task.name(), human.Duration(longest.toMS-longest.fromMS))
	c.Fix = s.roomAdvice(st, w.peak)
	if reducers, ms := w.heldByReducers(); ms >= w.totalMS()/2 {
		c.Summary += ", while the job's own reducers held some"
		c.note("%s had started early.", human.Plural(reducers, "reducer"))
		c.Fix = s.laterReducers()
	}
	return c
}

func (s *study) roomAdvice(st *stage, tasks int) string {
	mb := int64(tasks)*s.conf.memory(st.Name).containerMB + s.conf.masterMemory().containerMB
	return fixText(fmt.Sprintf("Run at a quieter time, or in a queue that is guaranteed room for the master and %s%s:",
		human.Plural(tasks, st.noun()), s.ifConf(", %s in all", megabytes(mb))), s.conf.set(queueKey, "NAME"), "")
}

func (s *study) laterReducers() string {
	return fixText("Start the reducers only when the maps are done:", s.conf.set(slowStartKey, "1.0"), "")
}
