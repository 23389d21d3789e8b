package cluster

import (
	"cmp"
	"maps"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// maxJoinedTasks is how many of a host's slowest tasks, and of its others, are set against its samples.
const maxJoinedTasks = 200

// slowedTask is a task that was slow while a resource of its host was saturated.
type slowedTask struct {
	*taskstats.Task
	hosts.Saturation
	machine *hosts.Machine
	delay   taskstats.Claim
	// straggler is set if it was slow against its peers, and not only against its own CPU time.
	straggler *hosts.Straggler
}

// saturationCauses joins the samples to the slow tasks, and returns a cause for each resource that explains some.
func saturationCauses(p *rule.Pass) []*cause.Cause {
	byResource := map[hosts.Resource][]slowedTask{}
	for _, m := range p.Hosts.MachinesByName() {
		for _, t := range slowedOn(p, m) {
			byResource[t.Resource] = append(byResource[t.Resource], t)
		}
	}

	var causes []*cause.Cause
	for _, resource := range slices.Sorted(maps.Keys(byResource)) {
		tasks := byResource[resource]
		slices.SortStableFunc(tasks, func(a, b slowedTask) int { return cmp.Compare(b.delay.MS(), a.delay.MS()) })
		causes = append(causes, saturationCause(p, tasks))
	}
	return causes
}

// tasksOn parts a host's tasks into the slow ones and those that kept their pace.
func tasksOn(p *rule.Pass, m *hosts.Machine) (slow []slowedTask, onPace []*taskstats.Task) {
	lagged := map[*job.Attempt]bool{}
	for _, t := range p.Hosts.Lagging {
		if t.Host() == m.Name {
			slow = append(slow, slowedTask{Task: t.Task, machine: m, delay: t.Delay, straggler: t})
			lagged[t.Attempt] = true
		}
	}

	for _, t := range p.BySlowness {
		switch {
		case t.Host() != m.Name || lagged[t.Attempt]:
		case t.OffCPU():
			slow = append(slow, slowedTask{Task: t, machine: m, delay: t.Span(t.UnhinderedMS(), t.MS)})
		case t.MS >= hosts.MinPaceMS:
			onPace = append(onPace, t)
		}
	}
	return lists.First(slow, maxJoinedTasks), lists.First(onPace, maxJoinedTasks)
}

func slowedOn(p *rule.Pass, m *hosts.Machine) []slowedTask {
	slow, onPace := tasksOn(p, m)

	// balanceMS is how much longer tasks were slow under a saturation than they kept their pace under it.
	balanceMS := map[hosts.Resource]float64{}
	var slowed, inKernel []slowedTask
	for _, t := range slow {
		if found := lists.Filter(m.Saturations(m.During(t.Task)), t.explainedBy); len(found) > 0 {
			t.Saturation = found[0]
			slowed = append(slowed, t)
			balanceMS[t.Resource] += t.MS
		}
	}
	for _, t := range onPace {
		for _, s := range m.Saturations(m.During(t)) {
			balanceMS[s.Resource] -= t.MS
			if s.Resource == hosts.Kernel {
				inKernel = append(inKernel, slowedTask{Task: t, Saturation: s, machine: m, delay: kernelTime(t, m)})
			}
		}
	}
	slowed = lists.Filter(slowed, func(t slowedTask) bool {
		return balanceMS[t.Resource] > 0 || t.Resource == hosts.Kernel
	})

	// Kernel time counts as the tasks' own CPU time, so where every host has it no task stands out.
	if len(inKernel) > 0 && p.Hosts.Widespread(hosts.Kernel) {
		slowed = append(slowed, inKernel...)
	}
	return slowed
}

func (t slowedTask) explainedBy(s hosts.Saturation) bool {
	switch {
	case t.Stage.WaitsForRemote() && (t.straggler == nil || t.straggler.MayWaitForRemote()):
		return false
	case s.Resource == hosts.Disk || s.Resource == hosts.Network || s.Resource == hosts.Memory:
		return true // these can hold a task in one stretch too
	case t.straggler == nil:
		return !s.Unqueued
	}
	return t.straggler.OneStretch != hosts.Yes || t.straggler.SlowJVMStart == hosts.Yes
}

// kernelTime claims the part of a task's time that the kernel took beyond its usual share.
func kernelTime(t *taskstats.Task, m *hosts.Machine) taskstats.Claim {
	const usualShare = 0.15
	during := m.During(t)
	return t.Span(t.MS*(1+usualShare-during.Machine(job.CPUSystem)/during.CPU()), t.MS)
}

func saturationCause(p *rule.Pass, tasks []slowedTask) *cause.Cause {
	worst := tasks[0]
	c := cause.New(cause.Likely)
	for _, t := range tasks {
		c.Claim(t.delay)
		c.About(t.Task)
	}
	c.Subject.Hosts = lists.Distinct(lists.Map(tasks, slowedTask.Host))
	c.Subject.Resource = string(worst.Resource)
	c.Summarize("Tasks on %s were slowed by %s", human.List(c.Subject.Hosts), worst.What)
	c.Fix = advice.Parse(worst.Fix)

	switch {
	case worst.straggler != nil:
		c.Note("%s.", worst.straggler)
	case worst.OffCPU():
		c.Note("%s on %s took %s for %s of CPU time.",
			worst.Title(), worst.Host(), human.Duration(worst.MS), human.Duration(worst.CPUMS))
	default:
		c.Note("No task stands out, as the kernel's time counts as each task's own CPU time.")
		if len(p.Hosts.Machines) == 1 && len(taskstats.HostsOf(p.BySlowness)) > 1 {
			c.Confidence = cause.Possible // it kept pace with hosts of which nothing is known
		}
	}
	if len(tasks) > 1 {
		c.Note("%s ran while that lasted.", human.Plural(len(tasks), "slow task"))
	}

	unusual := noteSamples(c, p, worst)
	if t := worst.straggler; t != nil {
		blamedByTimings := t.Pace.Blame == cause.Confirmed || t.Pace.Blame == cause.Likely
		switch {
		case blamedByTimings, unusual && !worst.Unqueued:
			c.Confidence = cause.Confirmed
		case !unusual && (worst.Unqueued || t.OneStretch == hosts.Yes):
			c.Confidence = cause.Possible
		}
	}
	p.Hosts.NoteYARN(c, c.Subject.Hosts...)
	return c
}

// noteSamples sets the host's figures beside its own before the job and another host's. It reports whether either of
// those lacks the saturation.
func noteSamples(c *cause.Cause, p *rule.Pass, t slowedTask) (unusual bool) {
	m, during := t.machine, t.machine.During(t.Task)
	c.Note("While it ran, %s had %s (%s).", m.Name, during.Figures(), m.Samples.Source)
	for _, other := range m.Saturations(during) {
		if other.Resource != t.Resource {
			c.Note("It also had %s.", other.What)
		}
	}

	if before := m.BeforeJob(); before.HasFigures() {
		unusual = !m.Saturated(before, t.Resource)
		c.Note("Before the job it had %s.", before.Figures())
	}
	for _, peer := range p.Hosts.MachinesByName() {
		sameTime := peer.Between(during.FromMS, during.ToMS)
		if !slices.Contains(c.Subject.Hosts, peer.Name) && sameTime.HasFigures() &&
			!peer.Saturated(sameTime, t.Resource) {
			c.Note("At the same time %s had %s.", peer.Name, sameTime.Figures())
			return true
		}
	}
	return unusual
}
