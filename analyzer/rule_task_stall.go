package analyzer

import (
	"cmp"
	"fmt"

	"diag/internal/human"
)

var taskStall = rule{
	Rule: Rule{
		ID: "task-stall", Kind: Slowness, Title: "A task waited for something",
		Detects: "A task with a normal input and a normal CPU time that still took at least twice as long as its peers; or " +
			"most tasks of a stage spending three quarters of their time off the CPU.",
		Method: "A stall is told from a slow host by the extra time lying in one step of the task's progress, by a JVM " +
			"start-up of normal speed, and by the host's other tasks keeping pace. With none of these known, neither is named. " +
			"A wait that all tasks share is only possible until samples clear their hosts, or the job is one that waits " +
			"for another system, as Sqoop and DistCp do. DistCp's own limit on bandwidth is told by the rate of its maps.",
		Remedy: "Find what the task calls or reads at that point: a database, a web service, a lock or a DataNode. Give it a timeout.",
	},
	readsTasks: true,
	settings:   toolSettings,
	check:      checkTaskStall,
}

func checkTaskStall(s *study) outcome {
	if s.tool() == launcher {
		return s.launcherWait()
	}
	if c := s.throttledCopy(); c != nil {
		return found(c)
	}
	stalls := s.delays.where(func(d *delay) bool { return d.host.guilt == "" && d.stallConfidence() != "" })
	if len(stalls) > 0 {
		return found(stallCause(stalls))
	}
	if c := s.commonWait(); c != nil {
		return found(c)
	}
	if missing := s.undecidedDelay(); missing != "" {
		return needs("%s", missing)
	}
	if len(s.delays) > 0 {
		if d := s.delays[0]; d.host.guilt == Possible {
			return needs("the logs of %s and of a typical one, to tell a stall from a slow host", d.name())
		}
		return ruledOut("the tasks that waited did so because of their host")
	}
	return ruledOut("no task took much longer than its input and CPU time account for")
}

// commonWait covers what peers cannot show. Reading and writing alone can keep a task off the CPU for half its time.
func (s *study) commonWait() *cause {
	const waitingRatio = 4
	for _, st := range s.stages {
		waiting := st.where(func(t *sample) bool { return t.offCPU() && t.slow(t.unhinderedMS(), waitingRatio) })
		if 2*len(waiting) <= len(st.samples) {
			continue
		}
		worst := waiting[0]
		c := &cause{Finding: Finding{Confidence: Possible, Summary: someOf(waiting) + " spent most of the time waiting"}}
		c.about(waiting)
		for _, t := range waiting {
			c.claims = append(c.claims, t.span(stragglerRatio*t.unhinderedMS(), t.ms))
		}
		c.note("%s took %s for %s of CPU time.", capitalized(worst.name()), human.Duration(worst.ms), human.Duration(worst.cpuMS))
		if cleared := s.cleared(worst); cleared != "" {
			c.Confidence = Likely
			c.note("Its host was short of nothing: %s.", cleared)
		} else if remote := st.remote(); remote != "" && !s.widespread(CPU) {
			c.Confidence = Likely
			c.note("Such tasks wait for %s.", remote)
		} else {
			c.note("Busy hosts would look the same; their samples tell the two apart.")
		}
		c.Fix = cmp.Or(st.remoteFix(), "Look in a task's log for what they all call or read (a database, a service, an object store), "+
			"and batch those calls or run more tasks at once:\n"+s.logCommand(worst.attempt.Place))
		return c
	}
	return nil
}

// stallConfidence is empty when nothing speaks for a stall.
func (d *delay) stallConfidence() (confidence Confidence) {
	hostWell := d.host.onPace > 0 || d.stage.study.cleared(d.sample) != ""
	switch {
	case d.oneStretch == yes && d.slowBoot == no:
		confidence = Confirmed
	// The first step includes start-up, which a slow host also stretches.
	case d.oneStretch == yes && (d.stretch > 0 || hostWell), d.slowBoot == no && hostWell && d.oneStretch != no:
		confidence = Likely
	case d.remoteWait():
		confidence = Likely
	case hostWell, d.slowBoot == no, d.oneStretch == yes:
		confidence = Possible
	default:
		return ""
	}
	if !known(d.cpuMS) && !d.overtaken {
		return Possible // it may have been computing
	}
	return confidence
}

func stallCause(stalls delays) *cause {
	worst := stalls[0]
	c := stalls.cause(worst.stallConfidence())
	c.Summary = fmt.Sprintf("%s waited for about %s", capitalized(worst.name()), human.Duration(worst.ms-worst.expectedMS))
	if len(stalls) > 1 {
		c.Summary = fmt.Sprintf("%s waited, for up to %s", human.Plural(len(stalls), "task"), human.Duration(worst.ms-worst.expectedMS))
	}
	if steps := worst.attempt.SliceMS; worst.oneStretch == yes && worst.running() {
		c.note("For the last %s it has stood at %s, reading no row and using next to no CPU.", human.Duration(worst.stillMS()), human.Percent(worst.attempt.Progress))
	} else if worst.oneStretch == yes {
		c.note("%s passed in step %d of %d of its progress.", human.Duration(steps[worst.stretch]), worst.stretch+1, len(steps))
	}
	if worst.slowBoot == no {
		c.note("Its JVM started at normal speed: %s against %s.", human.Duration(worst.bootMS()), human.Duration(worst.peerBootMS))
	}
	if h := worst.host; h.onPace > 0 {
		c.note("%s on %s kept pace.", human.Plural(h.onPace, "other task"), h.name)
	}
	if c.Subject.Files = filesOf([]*sample{worst.sample}); worst.stage.remote() != "" {
		c.Subject.Files = nil
		c.note("Such tasks wait for %s.", worst.stage.remote())
	} else if len(c.Subject.Files) > 0 {
		c.note("It read %s.", human.List(c.Subject.Files))
	}
	c.Fix = cmp.Or(worst.stage.remoteFix(), "Look in the task's log for what it called or read (a database, a service, a lock, a DataNode) "+
		"and give that call a timeout:\n"+worst.stage.study.logCommand(worst.attempt.Place))
	return c
}
