package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"diag/internal/human"
)

var slowHost = rule{
	Rule: Rule{
		ID: "slow-host", Kind: Slowness, Title: "A host slowed its tasks",
		Detects: "Tasks that took far longer on a host than their input and CPU time account for. With host samples, the " +
			"resource: CPU contention or steal, kernel time, swapping, a saturated or failing disk, a slow or lossy link.",
		Method: "Slow tasks gathering on a host is not enough, since long tasks always end up holding its slots. Samples " +
			"convict a host that was short of something, through others' work or a fault, while its slow tasks ran, and clear " +
			"one that was not. Timings alone convict a host whose JVM start-up was slow too, whose task was slow in every " +
			"step, or on which more tasks lagged than luck explains; tasks that waited on most hosts then convict none. " +
			"A task that waits for another system, as those of Sqoop and DistCp do, counts only if its JVM started slowly too. " +
			"Tasks that only used up to three times the CPU time point at older hardware, which is at most possible. " +
			"With diag agent, a host that slowed unrelated jobs around that time is convicted on less.",
		Remedy: "Relieve the resource, or take the host out of service. Speculation limits the harm meanwhile.",
	},
	readsTasks: true,
	check:      checkSlowHost,
}

func checkSlowHost(s *study) outcome {
	if s.tool() == launcher {
		return ruledOut("a launcher waits for the program that it runs, which says nothing of its host")
	}
	result := outcome{causes: s.shortages()}
	suspects := s.delays.where(func(d *delay) bool {
		return !slices.ContainsFunc(result.causes, func(c *cause) bool { return slices.Contains(c.Subject.Hosts, d.host.name) })
	})
	for _, confidence := range []Confidence{Confirmed, Likely, Possible} {
		guilty := suspects.where(func(d *delay) bool {
			return d.host.guilt == confidence && (confidence != Possible || s.cleared(d.sample) == "")
		})
		if len(guilty) > 0 {
			return found(append(result.causes, slowHostCause(s, guilty, confidence))...)
		}
	}
	if len(result.causes) > 0 {
		return result
	}
	return s.acquitHosts()
}

func (s *study) acquitHosts() outcome {
	slow := s.samples(func(t *sample) bool { return t.slow(t.stage.typical.ms, stragglerRatio) || t.offCPU() })
	suspects := slow
	if len(slow) == 0 {
		suspects = s.bySlowness
	}
	suspects = firstOfEach(suspects, maxSubjects, func(t *sample) string { return t.attempt.Host })
	var figures, busy []string
	for _, t := range suspects {
		if cleared := s.cleared(t); cleared != "" {
			figures = append(figures, cleared)
		} else if m := s.machines[t.attempt.Host]; m != nil && m.during(t).figures() != "" {
			busy = append(busy, m.name+" had "+m.during(t).figures())
		}
	}
	shown := strings.Join(slices.Concat(figures, busy)[:min(len(figures)+len(busy), 3)], "; ")
	if shown == "" && len(suspects) > 0 {
		shown = "that is by timings alone, with no host samples"
	}
	waiting := s.samples((*sample).offCPU)
	switch missing := s.undecidedDelay(); {
	case len(figures) == len(suspects) && len(suspects) > 0:
		return ruledOut("while the slowest tasks ran, no host was short of anything but for the job's own work: %s", shown)
	case missing != "":
		return needs("%s", missing)
	case len(s.delays) > 0 && s.delays[0].remoteWait():
		return ruledOut("%s waited, as such tasks do for %s, and nothing points at its host", s.delays[0].name(), s.delays[0].stage.remote())
	case 2*len(waiting) > len(s.bySlowness) && waiting[0].stage.remote() != "":
		return needs("a task that does not wait for %s, to judge its host by", waiting[0].stage.remote())
	case len(s.delays) > 0:
		return ruledOut("%s waited, but the signs point away from its host, %s%s", s.delays[0].name(), s.delays[0].attempt.Host, human.Labelled("; ", shown))
	case 2*len(waiting) > len(s.bySlowness) && s.cleared(waiting[0]) == "":
		return needs("samples of the hosts: most tasks were off the CPU for over half their time, as on busy hosts or when they wait for a service")
	case len(slow) > 0:
		return ruledOut("%s%s", s.slowByTheirWork(slow), human.Labelled("; ", shown))
	}
	return ruledOut("no host's tasks took noticeably longer than their work needs%s", human.Labelled("; ", shown))
}

func (s *study) slowByTheirWork(slow []*sample) string {
	hosts, worst := hostsOf(slow), slow[0]
	text := "the slow tasks ran on " + human.List(hosts)
	there := map[string]bool{}
	for _, host := range hosts {
		there[host] = true
	}
	if normal := s.samples(func(t *sample) bool { return there[t.attempt.Host] && t.ms <= onPaceRatio*t.stage.typical.ms }); len(normal) > 0 {
		text += ", as did " + human.Plural(len(normal), "normal one")
	}
	if !known(worst.cpuMS) {
		return text + ", and their input accounts for their time"
	}
	return text + fmt.Sprintf(", and their work accounts for their time: %s used %s of CPU against a typical %s",
		worst.name(), human.Duration(worst.cpuMS), human.Duration(worst.stage.typical.cpuMS))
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
	if text := worst.host.repute; text != "" {
		c.note("%s", text)
	}
	s.noteYARN(c)
	c.Fix = fmt.Sprintf("Check %s for CPU contention, a failing disk or a slow link (diag host), or take it out of service.",
		human.List(c.Subject.Hosts))
	if worst.host.older() {
		c.note("Their CPU time grew with their length, so they did not wait: the cores there are slower.")
		c.Fix = "If that is older hardware, give it fewer containers or use smaller tasks; if not, look for a throttled clock."
	} else if cleared := s.cleared(worst.sample); cleared != "" {
		c.Confidence = Possible
		c.note("But its samples show no shortage: %s.", cleared)
		c.Fix = "Look for what samples do not show: a cgroup limit on containers, a throttled clock, or slow DataNodes elsewhere."
	}
	if key := speculationKey(worst.stage.Name); s.conf[key] == "false" {
		c.Fix += " Meanwhile, if its tasks can safely run twice, let copies race them: " + s.conf.set(key, true)
	}
	return c
}
