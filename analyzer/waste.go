package analyzer

import (
	"cmp"
	"math"

	"diag/job"
)

const (
	// gbHour is in the unit in which memory is tallied, MB × ms.
	gbHour = 1024 * 3600_000
	// Waste is notable from notableShare of what the job held and minWaste, or from noticeableShare and largeWaste.
	notableShare = 0.15
	minWaste     = 0.01 * gbHour
	largeWaste   = 10 * gbHour
)

// wasteRule makes a rule that claims no time. What a job that failed or still runs would have needed is unknown.
func wasteRule(about Rule, check func(*study) outcome, settings ...string) rule {
	about.Kind = Waste
	return rule{Rule: about, readsTasks: true, optional: true, settings: settings, check: func(s *study) outcome {
		switch {
		case s.job.State != job.Succeeded:
			return outcome{}
		case s.conf == nil:
			return noConf
		}
		return check(s)
	}}
}

// heldMBMS is the memory that the job asked for, times how long it held it. A scheduler may round requests up.
func (s *study) heldMBMS() (held float64) {
	j := s.job
	if len(j.Masters) > 0 && j.Masters[0].StartMS > 0 {
		held = float64(s.conf.masterMemory().containerMB) * float64(max(cmp.Or(j.FinishMS, j.AsOfMS, s.lastMS)-j.Masters[0].StartMS, 0))
	}
	if j.Uber {
		return held
	}
	for _, st := range s.stages {
		containerMB := float64(st.memory().containerMB)
		for _, task := range st.Tasks {
			for i := range task.Attempts {
				if a := &task.Attempts[i]; a.Ran() {
					held += containerMB * float64(a.FinishMS-a.StartMS)
				}
			}
		}
	}
	return held
}

func (s *study) notable(wastedMBMS float64) bool {
	held := s.heldMBMS()
	return wastedMBMS >= max(minWaste, notableShare*held) || wastedMBMS >= max(largeWaste, noticeableShare*held)
}

// tallyMemory gives each waste finding its figure, and returns what the job held and wasted in all.
func (s *study) tallyMemory(causes []*cause) (heldGBHours, wastedGBHours *float64) {
	if s.conf == nil || s.job.Stages == nil || s.job.Engine != job.MapReduce || s.cutOff() {
		return nil, nil
	}
	held, wasted := s.heldMBMS(), 0.0
	for _, c := range causes {
		if c.Kind != Waste {
			continue
		}
		if c.wastedMBMS == 0 && !s.job.Uber { // lost attempts, which did not delay the job
			for _, change := range c.granted.Changes {
				c.wastedMBMS += float64(change.MS) * float64(s.stages[change.Stage].memory().containerMB)
			}
		}
		if c.wastedMBMS > 0 {
			c.WastedGBHours, wasted = inGBHours(c.wastedMBMS), wasted+c.wastedMBMS
		}
	}
	return inGBHours(held), inGBHours(min(wasted, held))
}

func inGBHours(mbMS float64) *float64 {
	const precision = 1e4
	return new(math.Round(mbMS/gbHour*precision) / precision)
}
