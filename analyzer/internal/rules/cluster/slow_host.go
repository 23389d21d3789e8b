// Package cluster holds the rules about the hosts on which tasks ran.
package cluster

import (
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// SlowHost is a host on which equal work took longer.
var SlowHost = rule.Rule{
	ID: "slow-host", Kind: cause.Slowness, Title: "A host slowed its tasks",
	Detects: "Tasks that took far longer on a host than their input and CPU time account for. With host samples, " +
		"the resource: CPU contention or steal, kernel time, swapping, a saturated or failing disk, a slow or lossy " +
		"link.",
	Method: "Slow tasks gathering on a host is not enough, since long tasks always end up holding its slots. " +
		"Samples confirm a host on which something was saturated, through others' work or a fault, while its slow " +
		"tasks ran, and rule out one on which nothing was. Timings alone blame a host whose JVM start-up was slow " +
		"too, whose task was slow in every step, or on which more tasks were slow than luck explains; tasks that " +
		"waited on most hosts then blame none. A task that waits for another system, as those of Sqoop and DistCp " +
		"do, counts only if its JVM started slowly too. Tasks that only used up to three times the CPU time point at " +
		"older hardware, which is at most possible. With diag agent, less evidence is needed against a host that " +
		"slowed unrelated jobs around that time.",
	Remedy: "Relieve the resource, or take the host out of service. Speculative execution limits the harm " +
		"meanwhile.",
	NeedsTasks: true,
	Check:      checkSlowHost,
}

func checkSlowHost(p *rule.Pass) cause.Outcome {
	if p.Tool == taskstats.Launcher {
		return cause.RuledOut("a launcher waits for the program that it runs, which says nothing of its host")
	}

	outcome := cause.Found(saturationCauses(p)...)
	explained := map[string]bool{}
	for _, c := range outcome.Causes {
		for _, host := range c.Subject.Hosts {
			explained[host] = true
		}
	}
	outcome.Add(timingsCause(p, lists.Filter(p.Hosts.Stragglers, func(t *hosts.Straggler) bool {
		return !explained[t.Host()]
	})))

	if len(outcome.Causes) == 0 {
		return ruleOutHosts(p)
	}
	return outcome
}

// timingsCause names the hosts that the timings blame, or is nil. Only a few logs are read, so of several slow hosts
// most are merely likely, and they go with those that are confirmed.
func timingsCause(p *rule.Pass, stragglers hosts.Stragglers) *cause.Cause {
	blamedAs := func(confidences ...cause.Confidence) hosts.Stragglers {
		return lists.Filter(stragglers, func(t *hosts.Straggler) bool {
			return slices.Contains(confidences, t.Pace.Blame)
		})
	}
	confirmed, sure := blamedAs(cause.Confirmed), blamedAs(cause.Confirmed, cause.Likely)
	possible := lists.Filter(blamedAs(cause.Possible),
		func(t *hosts.Straggler) bool { return !p.Hosts.Healthy(t.Task) })
	switch {
	case len(sure) > len(confirmed):
		return slowHostCause(p, sure, cause.Likely)
	case len(confirmed) > 0:
		return slowHostCause(p, confirmed, cause.Confirmed)
	case len(possible) > 0:
		return slowHostCause(p, possible, cause.Possible)
	}
	return nil
}

func slowHostCause(p *rule.Pass, blamed hosts.Stragglers, confidence cause.Confidence) *cause.Cause {
	worst := blamed[0]
	c := blamed.Cause(confidence)
	c.Subject.Hosts = lists.Distinct(lists.Map(blamed, (*hosts.Straggler).Host))
	c.Summarize("Equal work took up to %s as long on %s", human.Times(worst.Slowdown()), human.List(c.Subject.Hosts))
	noteTimings(c, p, blamed)
	p.Hosts.NoteYARN(c, c.Subject.Hosts...)

	switch {
	case worst.Pace.OlderHardware():
		c.Note("Their CPU time grew with their length, so they did not wait: the cores there are slower.")
		c.Fix = advice.Say("If that is older hardware, give it fewer containers or use smaller tasks; if not, look " +
			"for a throttled clock.")
	case worst.Pace.SlowCores:
		c.Note("Their CPU time grew with their length, by more than older hardware accounts for.")
		c.Fix = advice.Say("Check %s for a throttled clock, power saving or an overbooked hypervisor, or take it out "+
			"of service.", human.List(c.Subject.Hosts))
	case p.Hosts.Healthy(worst.Task):
		c.Confidence = cause.Possible
		c.Note("But its samples show nothing saturated: %s.", p.Hosts.Figures(worst.Task))
		c.Fix = advice.Say("Look for what samples do not show: a cgroup limit on containers, a throttled clock, or " +
			"slow DataNodes elsewhere.")
	default:
		c.Fix = advice.Say("Check %s for CPU contention, a failing disk or a slow link, or take it out of service:",
			human.List(c.Subject.Hosts)).Paste("diag host " + human.ShellWord(c.Subject.Hosts[0]))
	}

	if speculation := worst.Stage.Role().Speculation; p.Conf.Is(speculation, false) {
		c.Fix = c.Fix.Say("Meanwhile, if its tasks can safely run twice, enable speculative execution:").
			Set(p.Conf.Assign(speculation, true))
	}
	return c
}

func noteTimings(c *cause.Cause, p *rule.Pass, blamed hosts.Stragglers) {
	if i := slices.IndexFunc(blamed, func(t *hosts.Straggler) bool { return t.SlowJVMStart == hosts.Yes }); i >= 0 {
		c.Note("Its JVM start-up, which is the same work everywhere, took %s against %s elsewhere.",
			human.Duration(blamed[i].JVMStartMS()), human.Duration(blamed[i].PeerJVMStartMS))
	}

	worst, pace := blamed[0], blamed[0].Pace
	if worst.OneStretch == hosts.No {
		c.Note("It was slow all through, not in one stretch as a stalled task is.")
	}
	if pace.Tasks > 1 {
		c.Note("%d of the %d tasks on %s were slow.", len(pace.Lagging), pace.Tasks, pace.Host)
	}
	if pace.SlowsOtherJobs {
		c.Note("%s", hosts.DescribeRecord(pace.Host, p.Job.Past.Hosts[pace.Host]))
	}
}
