package analyzer

import (
	"cmp"

	"diag/internal/human"
	"diag/job"
)

// maxRestartMS is the most that a master takes from its start to its first task, unless it waits for room.
const maxRestartMS = 30_000

func restartCause(s *study) *cause {
	masters := s.job.Masters
	c := &cause{Finding: Finding{Kind: Slowness}, lasting: true}
	kept := 0
	for i, next := range masters[1:] {
		lostMS, tasks := s.restartLoss(masters[i], next)
		c.waitMS, kept = c.waitMS+float64(lostMS), kept+tasks
	}
	c.waitMS = max(c.waitMS, 1)
	first := masters[0]
	c.Summary, c.Fix, _ = s.explainMaster(c, first, "")
	if s.lostHosts[first.Host] {
		c.Summary, c.Fix, c.Subject.Hosts = "The master was lost with its worker", nodeLostFix(first.Host, s.job.Nodes[first.Host].State), []string{first.Host}
	} else if says := s.yarnSays(first.Host); says != "" {
		c.note("YARN says of %s: %s.", first.Host, says)
	}
	c.Summary, c.Confidence = c.Summary+", and another took over", Confirmed
	c.note("The first of %d masters ran on %s. The job went %s without work that it could keep.", len(masters), first.Host, human.Duration(c.waitMS))
	if kept > 0 {
		c.note("%s had finished, and were recovered.", human.Plural(kept, "task"))
	} else if s.job.Stages != nil {
		c.note("No task was recovered, so the job began again. That is always so for Hive, whose committer cannot recover.")
	}
	return c
}

// restartLoss is the time from a master's last finished task, which its successor recovers, until tasks run again. What the
// unfinished tasks had done by then is not recorded, so it is a lower bound.
func (s *study) restartLoss(dead, next job.Master) (lostMS int64, kept int) {
	keptUntil, resumed := dead.StartMS, int64(0)
	for a := range s.job.Attempts {
		switch {
		case a.StartMS >= next.StartMS:
			resumed = min(cmp.Or(resumed, a.StartMS), a.StartMS)
		case a.State == job.Succeeded && a.FinishMS > dead.StartMS && a.FinishMS <= next.StartMS:
			keptUntil, kept = max(keptUntil, a.FinishMS), kept+1
		}
	}
	lostMS = max(next.StartMS-keptUntil, 0)
	if kept > 0 && resumed > 0 { // otherwise the dead master's own start-up is already counted
		lostMS += min(resumed-next.StartMS, maxRestartMS)
	}
	return lostMS, kept
}
