package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// maxHeldTasks is how many of a host's slowest tasks, and of its others, are set against its samples.
const maxHeldTasks = 200

// held is a task that was slow while its host was short of something.
type held struct {
	*sample
	strain
	machine *machine
	lost    claim
	// delay is set if it was slow against its peers, and not only against its own CPU time.
	delay *delay
}

// offCPU reports whether a task took far longer than its own CPU time. That needs no peers, so it holds when all are slow.
func (t *sample) offCPU() bool {
	return !t.stage.study.job.Uber && t.attempt.State != job.Failed && t.ms-t.computeMS < t.ms/2 && t.slow(t.unhinderedMS(), stragglerRatio)
}

func (t *sample) unhinderedMS() float64 {
	return min(t.stage.startupMS, maxAssumedStartupMS) + t.ms - t.computeMS + t.cpuMS
}

// shortages joins the samples to the slow tasks, and returns a cause for each resource that explains some.
func (s *study) shortages() (causes []*cause) {
	byResource := map[Resource][]held{}
	for _, m := range s.machinesByName() {
		for _, h := range m.heldTasks() {
			byResource[h.resource] = append(byResource[h.resource], h)
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(byResource)) {
		tasks := byResource[resource]
		slices.SortStableFunc(tasks, func(a, b held) int { return cmp.Compare(b.lost.toMS-b.lost.fromMS, a.lost.toMS-a.lost.fromMS) })
		causes = append(causes, s.shortageCause(tasks))
	}
	return causes
}

func (m *machine) heldTasks() (all []held) {
	s := m.study
	var slow []held
	lagged := map[*job.Attempt]bool{}
	for _, d := range s.lagging.where(func(d *delay) bool { return d.attempt.Host == m.name }) {
		slow, lagged[d.attempt] = append(slow, held{sample: d.sample, lost: d.lostSpan, delay: d}), true
	}
	var unhindered []*sample
	for _, t := range s.samples(func(t *sample) bool { return t.attempt.Host == m.name && !lagged[t.attempt] }) {
		if t.offCPU() {
			slow = append(slow, held{sample: t, lost: t.span(t.unhinderedMS(), t.ms)})
		} else if t.ms >= minPaceMS {
			unhindered = append(unhindered, t)
		}
	}
	balanceMS := map[Resource]float64{}
	for _, h := range slow[:min(len(slow), maxHeldTasks)] {
		strains := slices.DeleteFunc(m.strains(m.during(h.sample)), func(s strain) bool { return !h.explainedBy(s) })
		if len(strains) > 0 {
			h.strain, h.machine = strains[0], m
			all, balanceMS[h.resource] = append(all, h), balanceMS[h.resource]+h.ms
		}
	}
	// A shortage under which tasks kept their pace for as long explains nothing.
	var inKernel []held
	for _, t := range unhindered[:min(len(unhindered), maxHeldTasks)] {
		for _, strain := range m.strains(m.during(t)) {
			if balanceMS[strain.resource] -= t.ms; strain.resource == Kernel {
				inKernel = append(inKernel, held{sample: t, strain: strain, machine: m, lost: t.kernelTime(m.during(t))})
			}
		}
	}
	all = slices.DeleteFunc(all, func(h held) bool { return balanceMS[h.resource] <= 0 && h.resource != Kernel })
	// Kernel time counts as the tasks' own CPU time, so where every host has it no task stands out.
	if len(inKernel) > 0 && s.widespread(Kernel) {
		all = append(all, inKernel...)
	}
	return all
}

func (h held) explainedBy(s strain) bool {
	switch d := h.delay; {
	case h.stage.remote() != "" && (d == nil || d.remoteWait()):
		return false
	case s.resource == Disk || s.resource == Network || s.resource == Memory:
		return true // these can hold a task in one stretch too
	case d == nil:
		return !s.unqueued
	default:
		return d.oneStretch != yes || d.slowBoot == yes
	}
}

// kernelTime claims the part of a task's time that the kernel took beyond its usual share.
func (t *sample) kernelTime(r reading) claim {
	const usualShare = 0.15
	return t.span(t.ms*(1+usualShare-r.machine(job.CPUSystem)/r.cpu()), t.ms)
}

// widespread reports whether most of the hosts with samples were short of a resource.
func (s *study) widespread(resource Resource) bool {
	short := 0
	for _, m := range s.machines {
		short += btoi(m.short(m.duringJob(), resource))
	}
	return 2*short > len(s.machines)
}

func (s *study) shortageCause(tasks []held) *cause {
	worst, m := tasks[0], tasks[0].machine
	c := &cause{Finding: Finding{Confidence: Likely, Fix: worst.fix}}
	for _, h := range tasks {
		c.claims = append(c.claims, h.lost)
		c.Subject.Hosts, c.Subject.Tasks = append(c.Subject.Hosts, h.machine.name), append(c.Subject.Tasks, h.task.ID)
	}
	c.Subject.Hosts, c.Subject.Resource = distinct(c.Subject.Hosts), worst.resource
	c.Summary = fmt.Sprintf("Tasks on %s were slowed by %s", human.List(c.Subject.Hosts), worst.what)
	switch {
	case worst.delay != nil:
		c.note("%s.", worst.delay.describe())
	case worst.offCPU():
		c.note("%s on %s took %s for %s of CPU time.", capitalized(worst.name()), m.name, human.Duration(worst.ms), human.Duration(worst.cpuMS))
	default:
		c.note("No task stands out, as the kernel's time counts as each task's own CPU time.")
		if len(s.machines) == 1 && len(hostsOf(s.bySlowness)) > 1 {
			c.Confidence = Possible // it kept pace with hosts of which nothing is known
		}
	}
	if len(tasks) > 1 {
		c.note("%s ran under that shortage.", human.Plural(len(tasks), "slow task"))
	}
	during := m.during(worst.sample)
	c.note("While it ran, %s had %s (%s).", m.name, during.figures(), m.host.Source)
	for _, other := range m.strains(during) {
		if other.resource != worst.resource {
			c.note("It also had %s.", other.what)
		}
	}
	unusual := false
	if before := m.beforeJob(); before.figures() != "" {
		unusual = !m.short(before, worst.resource)
		c.note("Before the job it had %s.", before.figures())
	}
	for _, peer := range s.machinesByName() {
		if r := peer.between(during.fromMS, during.toMS); !slices.Contains(c.Subject.Hosts, peer.name) && r.figures() != "" && !peer.short(r, worst.resource) {
			unusual = true
			c.note("At the same time %s had %s.", peer.name, r.figures())
			break
		}
	}
	if d := worst.delay; d != nil && (unusual && !worst.unqueued || d.host.guilt == Confirmed || d.host.guilt == Likely) {
		c.Confidence = Confirmed
	} else if d != nil && (worst.unqueued || d.oneStretch == yes) && !unusual {
		c.Confidence = Possible
	}
	s.noteYARN(c)
	return c
}

func (s *study) noteYARN(c *cause) {
	for _, host := range c.Subject.Hosts[:min(len(c.Subject.Hosts), 3)] {
		if says := s.yarnSays(host); says != "" {
			c.note("YARN says of %s: %s.", host, says)
		}
	}
}

// cleared words the figures of a task's host if its samples were enough and show no shortage while the task ran.
func (s *study) cleared(t *sample) string {
	m := s.machines[t.attempt.Host]
	if m == nil || !m.during(t).thorough() || len(m.strains(m.during(t))) > 0 {
		return ""
	}
	return m.name + " had " + m.during(t).figures()
}
