package scheduling

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// NoContainerReuse is the rule no-container-reuse.
var NoContainerReuse = rule.Rule{
	ID: "no-container-reuse", Kind: cause.Slowness, Title: "Each task had to start a container of its own",
	Detects: "A DAG of two waves of tasks or more, in which four in five of the later tasks got a new container.",
	Method: "It claims the launch of each such container, and the task's own start-up in a new JVM. Containers that " +
		"were lost with a failed attempt do not count.",
	Remedy: "Turn container reuse on, or keep idle containers for longer.",

	NeedsTasks: true,
	Check:      checkContainerReuse,
}

func checkContainerReuse(p *rule.Pass) cause.Outcome {
	if !p.Conf.Has(engine.ContainerReuse) {
		return cause.Outcome{}
	}
	tasks := p.Where(func(t *taskstats.Task) bool {
		return t.Succeeded() && len(t.Attempts) == 1 && t.Attempt.Container != ""
	})
	slices.SortStableFunc(tasks,
		func(a, b *taskstats.Task) int { return cmp.Compare(a.Attempt.StartMS, b.Attempt.StartMS) })
	slots := p.MostAtOnce()
	later := tasks[min(slots, len(tasks)):]
	anew := lists.Filter(later, (*taskstats.Task).Cold)
	if len(later) < max(slots, taskstats.MinPeers) || 5*len(anew) < 4*len(later) {
		return cause.RuledOut("%s ran in %s", human.Plural(len(p.BySlowness), "task"),
			human.Plural(p.Containers(), "container"))
	}

	c := cause.New(cause.Likely)
	launchMS := func(t *taskstats.Task) float64 { return stats.Or(t.Measure(job.LaunchMS), 0) }
	for _, t := range anew {
		startMS := float64(t.Attempt.StartMS)
		c.Claim(taskstats.Claim{Task: t, FromMS: startMS - launchMS(t), ToMS: startMS}, t.Span(0, t.Stage.StartupMS))
	}
	c.Summarize("%s ran in %s", human.Plural(len(p.BySlowness), "task"), human.Plural(p.Containers(), "container"))
	c.Note("At most %s ran at once, so that many containers would have done.", human.Count(slots))
	c.Note("A typical one took %s to launch, and its task about %s more to start.",
		human.Duration(stats.Median(anew, launchMS)),
		human.Duration(stats.Median(anew, func(t *taskstats.Task) float64 { return t.Stage.StartupMS })))

	c.Fix = advice.Say("Let a container run one task after another:").Set(p.Conf.Assign(engine.ContainerReuse, true))
	switch {
	case p.Conf.Is(engine.ContainerReuse, false):
		c.Confidence = cause.Confirmed
	case p.Conf.Known():
		// The ApplicationMaster does not start if the most is below the least.
		leastMS := max(10_000, 2*p.Conf.Size(engine.ContainerIdleMS))
		mostMS := max(2*leastMS, p.Conf.Size(engine.ContainerIdleMaxMS))
		c.Fix = advice.Say("Reuse is on, so the containers were released or taken back between tasks. Unless the "+
			"scheduler preempted them, keep idle ones for longer:").
			Set(p.Conf.Assign(engine.ContainerIdleMS, leastMS), p.Conf.Assign(engine.ContainerIdleMaxMS, mostMS))
	}
	return cause.Found(c)
}
