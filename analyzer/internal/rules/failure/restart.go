package failure

import (
	"cmp"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/rule"
	"diag/internal/human"
	"diag/job"
)

// maxRestartMS is the most that an ApplicationMaster takes from its start to its first task, unless it waits for
// capacity.
const maxRestartMS = 30_000

// restartedAM is the time that was lost when a later attempt of the ApplicationMaster took over.
func restartedAM(p *rule.Pass) *cause.Cause {
	attempts := p.Job.Masters
	first := attempts[0]
	c := explainAM(p, first, "")
	if p.LostHosts[first.Host] {
		c.Summary = "The ApplicationMaster was lost with its node"
		c.Fix = advice.NodeLost(first.Host, p.Job.Nodes[first.Host].State)
		c.Subject.Hosts = []string{first.Host}
	} else {
		p.Hosts.NoteYARN(c, first.Host)
	}
	c.Summary += ", and another took over"
	c.Kind, c.Confidence, c.AlwaysReport = cause.Slowness, cause.Confirmed, true

	recovered := 0
	for i, next := range attempts[1:] {
		lostMS, tasks := restartLoss(p.Job, attempts[i], next)
		c.WaitMS += float64(lostMS)
		recovered += tasks
	}
	c.WaitMS = max(c.WaitMS, 1)

	c.Note("The first of its %d attempts ran on %s. The job went %s without work that it could keep.",
		len(attempts), cmp.Or(first.Host, "a host that is not known"), human.Duration(c.WaitMS))
	if recovered > 0 {
		c.Note("%s had finished, and were recovered.", human.Plural(recovered, "task"))
	} else if p.HasTasks() {
		c.Note("No task was recovered, so the job began again. That is always so for Hive, whose committer cannot " +
			"recover.")
	}
	return c
}

// restartLoss is the time from an attempt's last finished task, which its successor recovers, until tasks run again.
// What the unfinished tasks had done by then is not recorded, so it is a lower bound.
func restartLoss(j *job.Job, dead, next job.Master) (lostMS int64, recovered int) {
	keptUntilMS, resumedMS := dead.StartMS, int64(0)
	for a := range j.Attempts {
		switch {
		case a.StartMS >= next.StartMS:
			resumedMS = min(cmp.Or(resumedMS, a.StartMS), a.StartMS)
		case a.State == job.Succeeded && a.FinishMS > dead.StartMS && a.FinishMS <= next.StartMS:
			keptUntilMS = max(keptUntilMS, a.FinishMS)
			recovered++
		}
	}

	lostMS = max(next.StartMS-keptUntilMS, 0)
	// With nothing recovered, the dead attempt's own start-up is already counted.
	if recovered > 0 && resumedMS > 0 {
		lostMS += min(resumedMS-next.StartMS, maxRestartMS)
	}
	return lostMS, recovered
}
