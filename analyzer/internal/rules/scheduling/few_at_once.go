package scheduling

import (
	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

const (
	// Many tasks in a few containers are manyWaves of at most fewSlots, or endlessWaves of any number.
	manyWaves, fewSlots = 25, 10
	endlessWaves        = 200
	// wantedWaves is as few as the fix aims at, with at most mostGrowth times the containers.
	wantedWaves, mostGrowth = 10, 10
)

// fewAtOnce is nil unless a stage's tasks took turns in a steady, small number of containers.
func fewAtOnce(p *rule.Pass, st *taskstats.Stage) *cause.Cause {
	slots := st.Slots()
	waves := len(st.Ran) / max(slots, 1)
	if !st.Queued() || st.WaitsForRemote() || waves < endlessWaves && (waves < manyWaves || slots > fewSlots) {
		return nil
	}

	// Each host that ran a task has room for one, so the job's own hosts show capacity where the cluster's is unknown.
	room := len(taskstats.HostsOf(st.Ran))
	if p.Job.ClusterMB > 0 {
		room = int(p.Job.ClusterMB / taskMB(st))
	}
	limit := st.Role().RunningLimit
	limited := p.Conf.Size(limit) > 0 && int64(slots/p.ExecutorSlots()) >= p.Conf.Size(limit)
	wanted := min(len(st.Ran)/wantedWaves, mostGrowth*slots)

	c := cause.New(cause.Likely)
	switch {
	case room >= 2*slots && (p.Job.ClusterMB > 0 || slots <= fewSlots):
		wanted = min(wanted, room)
		c.Note("The cluster has room for at least %s.", human.Count(room))
	case p.Job.ClusterMB > 0, !limited && waves < endlessWaves:
		return nil // the job may have had all that there is
	default:
		c.Note("The cluster's size is unknown.")
	}

	c.InStage(st)
	c.MoreSlots = map[int]int{st.Index: wanted - slots}
	c.Summarize("%s ran only %d at a time", human.Plural(len(st.Ran), st.Noun), slots)
	c.Note("That made %s. The saving is for %d at once.", human.Plural(waves, "wave"), wanted)
	c.Fix = advice.Say("The queue's capacity or its limit for one user held the job to that.").
		Then(guaranteedQueue(p, st, wanted))
	if limited {
		c.Confidence = cause.Confirmed
		c.Fix = advice.Say("The job limits itself. Unless that protects a system which its tasks call, raise it:").
			Set(p.Conf.Assign(limit, (wanted+p.ExecutorSlots()-1)/p.ExecutorSlots()))
	}
	return c
}
