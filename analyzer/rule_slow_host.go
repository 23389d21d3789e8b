package analyzer

import (
	"fmt"

	"diag/internal/human"
)

var slowHost = rule{
	Rule: Rule{
		ID: "slow-host", Kind: Slowness, Title: "Equal work took longer on one host",
		Detects: "Tasks that took far longer on a host than their input and CPU time account for.",
		Method: "Slow tasks gathering on a host is not enough, since long tasks always end up holding its slots. A host is " +
			"blamed when its JVM start-up, which is the same work for every task, was slow too; when a task was slow in every " +
			"step of its progress; or when more of its tasks lagged than luck explains among all the hosts compared. Tasks " +
			"that waited on most hosts convict none. Only timings are used, so the finding does not name the resource.",
		Remedy: "Look at the host's CPU, disks and network, or take it out of service. Speculation limits the harm meanwhile.",
	},
	readsTasks: true,
	check:      checkSlowHost,
}

func checkSlowHost(s *study) (result outcome) {
	for _, confidence := range []Confidence{Confirmed, Likely, Possible} {
		if guilty := s.delays.where(func(d *delay) bool { return d.host.guilt == confidence }); len(guilty) > 0 {
			return found(slowHostCause(s, guilty, confidence))
		}
	}
	if missing := s.undecidedDelay(); missing != "" {
		return needs("%s", missing)
	}
	if len(s.delays) > 0 {
		return ruledOut("%s waited, but the signs point away from its host, %s", s.delays[0].name(), s.delays[0].attempt.Host)
	}
	slow := s.samples(func(t *sample) bool { return t.slow(t.stage.typical.ms, stragglerRatio) })
	if len(slow) > 0 {
		return ruledOut("the slow tasks ran on %s, and their input or CPU time accounts for how long they took", human.List(hostsOf(slow)))
	}
	return ruledOut("no host's tasks took noticeably longer than their work needs")
}

// undecidedDelay says what it would take to tell a slow host from a stall, or from neither.
func (s *study) undecidedDelay() string {
	for _, d := range s.delays {
		if d.host.guilt == "" && d.stallConfidence() == "" && d.ms-d.expectedMS >= s.noticeableMS {
			return fmt.Sprintf("the .jhist or the task's log, to tell a slow host from a stall. %s", d.describe())
		}
	}
	return s.withoutPeers()
}

func slowHostCause(s *study, guilty delays, confidence Confidence) *cause {
	c := guilty.cause(confidence)
	worst := guilty[0]
	for _, d := range guilty {
		c.Subject.Hosts = append(c.Subject.Hosts, d.host.name)
	}
	c.Subject.Hosts = distinct(c.Subject.Hosts)
	c.Summary = fmt.Sprintf("Equal work took up to %s as long on %s", human.Times(worst.ms/max(worst.expectedMS, 1)), human.List(c.Subject.Hosts))
	if booted := guilty.where(func(d *delay) bool { return d.slowBoot == yes }); len(booted) > 0 {
		c.note("Its JVM start-up, which is the same work everywhere, took %s against %s elsewhere.",
			human.Duration(booted[0].bootMS()), human.Duration(booted[0].peerBootMS))
	}
	if worst.oneStretch == no {
		c.note("It was slow all through, not in one stretch as a stalled task is.")
	}
	if h := worst.host; h.tasks > 1 {
		c.note("%d of the %d tasks on %s lagged.", len(h.lagging), h.tasks, h.name)
	}
	c.Fix = fmt.Sprintf("Check %s for CPU contention, a failing disk or a slow link (top, iostat -x, sar -n DEV), or take it out of service.",
		human.List(c.Subject.Hosts))
	if key := speculationKey(worst.stage.Name); s.conf[key] == "false" {
		c.Fix += " Meanwhile, if its tasks can safely run twice, let copies race them: " + s.conf.set(key, true)
	}
	return c
}
