package scheduling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// pendingApp is an application that waits now, set against what the scheduler has to give.
type pendingApp struct {
	*job.Room
	pass *rule.Pass
	app  job.App
	// path is its queue and those above, the root last. It is empty if the queues are not known.
	path []*job.Queue
	// noun is what needs a container. Its memory is nil if the settings that size it are not known.
	noun   string
	memory *engine.Memory
	// earlyTasks are the job's own, which run while it waits and need the output of those that wait.
	earlyTasks int
}

// newPendingApp takes the stage that waits, or nil for an ApplicationMaster or for tasks that are not known.
func newPendingApp(p *rule.Pass, app job.App, st *taskstats.Stage) *pendingApp {
	a := &pendingApp{Room: cmp.Or(p.Job.Room, &job.Room{}), pass: p, app: app, noun: "task"}
	switch {
	case st != nil:
		a.noun, a.memory = st.Noun, new(p.Conf.Memory(st.Role()))
		if p.Conf.Known() {
			a.app.Asks.MB = cmp.Or(app.Asks.MB, a.memory.ContainerMB)
		}
	case a.needsAM():
		a.noun = "ApplicationMaster"
		if p.Conf.Has(engine.AMMB) {
			a.memory = new(p.Conf.Memory(engine.ApplicationMaster))
		}
	}

	for i := range slices.Backward(a.Queues) {
		if a.Queues[i].Holds(app.Queue) {
			a.path = append(a.path, &a.Queues[i])
		}
	}
	return a
}

func (a *pendingApp) needsAM() bool { return a.app.Containers == 0 }

// explain completes the cause with why the application waits, and reports whether it could.
func (a *pendingApp) explain(c *cause.Cause) bool {
	limits := a.limits()
	if len(limits) == 0 {
		return false
	}
	if deeper := cmp.Or(a.heldByOwnTasks(limits[0]), a.heldByLaunchers(limits[0])); deeper != nil {
		limits = slices.Insert(limits, 0, deeper)
	}

	first := limits[0]
	c.Summary += ": " + first.reason
	c.Fix, c.Confidence = first.fix, cause.Confirmed
	if first.inferred {
		c.Confidence = cause.Likely
	}
	for _, l := range limits {
		c.Note("%s", l.figures)
	}
	a.noteHolders(c, first)
	a.noteIdleSessions(c, first)
	a.noteNodes(c)

	if other := a.freerQueue(); other != nil && !first.inEveryQueue && a.app.ID == a.Own.ID {
		c.Fix = c.Fix.Say("Queue %s has free capacity. If you may use it:", other.Name).
			Paste(fmt.Sprintf("yarn application -movetoqueue %s -queue %s",
				human.ShellWord(a.app.ID), human.ShellWord(a.submitName(other))))
	}
	return true
}

// noteNoLimit says what was looked at in vain.
func (a *pendingApp) noteNoLimit(c *cause.Cause) {
	switch {
	case a.Workers == nil || a.Scheduler == "":
		c.Note("The scheduler's state, which would say why, was not read.")
	case len(a.path) == 0 || !a.path[0].Leaf:
		c.Note("A node has capacity for it. The limits of its queue could not be read.")
	default:
		c.Note("A node has capacity for it, and no limit that the scheduler shows is reached. It does not show "+
			"reservations, the hosts that a job refuses or, in every version, %s.", engine.MaxParallelApps)
	}
	a.noteNodes(c)
}

// heldByOwnTasks is the deeper cause when the job's reducers use the capacity that the limit denies its maps.
func (a *pendingApp) heldByOwnTasks(l *limit) *limit {
	heldMB := a.app.Held.MB - a.app.MasterMB
	if a.earlyTasks == 0 || l.queue == nil || heldMB < a.app.Asks.MB {
		return nil
	}
	early := a.pass.Conf.ShuffleTask
	return &limit{
		reason: fmt.Sprintf("its own %ss hold the containers that its %ss need", early, a.noun),
		figures: fmt.Sprintf("With %s, started early and waiting for the %ss' output, the job holds %s.",
			human.Plural(a.earlyTasks, early), a.noun, human.Megabytes(a.app.Held.MB)),
		fix:          startLater(a.pass),
		inEveryQueue: true,
	}
}

// heldByLaunchers is the deeper cause when nothing that uses the capacity can end before a job like this one runs.
func (a *pendingApp) heldByLaunchers(l *limit) *limit {
	q := l.queue
	if q == nil || q.Launchers == 0 || job.IsLauncher(a.app.Name) || q.Launchers+q.Idle < q.Running {
		return nil
	}
	deeper := &limit{
		reason: fmt.Sprintf("launchers use the capacity of %s while they wait for their own children", q.Name),
		figures: fmt.Sprintf("Apart from ApplicationMasters that wait, all that runs there is %s. A launcher ends "+
			"only after the jobs that it started.", human.Plural(q.Launchers, "launcher")),
		fix: advice.Say("Give launchers a queue of their own, with %s in the workflow (%s from Oozie 5, %s in "+
			"WebHCat). That is the lasting fix; the rest frees this job.",
			engine.CommonKey(engine.Oozie4LauncherQueue), engine.CommonKey(engine.Oozie5LauncherQueue),
			engine.CommonKey(engine.WebHCatQueue)).Then(l.fix),
		queue: q, inferred: true,
	}
	for _, other := range a.Apps {
		if job.LaunchedBy(other.Name, a.app.Name) && q.Holds(other.Queue) {
			deeper.inferred = false
			deeper.figures += fmt.Sprintf(" %s started %s.", other.ID, a.app.ID)
		}
	}
	return deeper
}

func (a *pendingApp) noteHolders(c *cause.Cause, l *limit) {
	const shown = 3
	if l.queue == nil {
		return
	}
	holders := lists.Filter(a.Apps, func(other job.App) bool {
		return other.Containers > 0 && !other.Hidden && l.queue.Holds(other.Queue) &&
			(!l.perUser || other.User == a.app.User)
	})
	for _, holder := range lists.First(holders, shown) {
		who := fmt.Sprintf("%s (%q, of %s in %s)",
			holder.ID, human.Clip(holder.Name, human.MaxName), human.Clip(holder.User, human.MaxName), holder.Queue)
		if holder.ID == a.Own.ID {
			who = "This job"
		}
		c.Note("%s holds %s in %s, %s after its submission.", who, human.Megabytes(holder.Held.MB),
			human.Plural(holder.Containers, "container"), human.Duration(holder.ElapsedMS))
	}

	if slices.ContainsFunc(a.Apps, func(other job.App) bool { return other.Hidden && other.Containers > 0 }) {
		c.Note("ACLs hide what other users' applications hold; %s are running there in all.",
			human.Count(l.queue.Running))
	} else if l.queue.Running > shown && !l.perUser {
		c.Note("With smaller ones, %s are running there.", human.Plural(l.queue.Running, "application"))
	}
	if a.needsAM() && a.app.Ahead > 0 {
		c.Note("It is behind %s in the queue.", human.Plural(a.app.Ahead, "other waiting application"))
	}
}

func (a *pendingApp) noteNodes(c *cause.Cause) {
	nodes := a.Workers
	if nodes == nil || nodes.Down == 0 {
		return
	}
	hosts := slices.Sorted(maps.Keys(nodes.Reports))
	c.Note("%s of %s: unhealthy or lost (%s).",
		human.Count(nodes.Down), human.Plural(nodes.Down+nodes.Healthy, "node"), human.List(hosts))
	if i := slices.IndexFunc(hosts, func(host string) bool { return nodes.Reports[host].Health != "" }); i >= 0 {
		c.Note("%s reports %q.", hosts[i], human.Clip(nodes.Reports[hosts[i]].Health, human.MaxMessage))
	}
	if nodes.Healthy == 0 {
		c.Subject.Hosts = hosts
	}
}

// freerQueue is the queue with the most free capacity of those where no limit would hold the application, or nil.
func (a *pendingApp) freerQueue() *job.Queue {
	const tried = 10
	var others []*job.Queue
	for i := range a.Queues {
		q := &a.Queues[i]
		if q.Leaf && q.Waiting == 0 && q.Name != a.app.Queue && q.Name != "root" && a.app.Label == "" {
			others = append(others, q)
		}
	}
	freeMB := func(q *job.Queue) int64 { return q.Max.MB - q.Used.MB }
	slices.SortStableFunc(others, func(x, y *job.Queue) int {
		return cmp.Or(cmp.Compare(freeMB(y), freeMB(x)), cmp.Compare(y.ShareMB, x.ShareMB))
	})

	for _, q := range lists.First(others, tried) {
		moved := a.app
		moved.Queue = q.Name
		moved.Asks.MB += moved.Held.MB
		withinAMLimit := q.MasterLimitMB == 0 || q.Running == 0 || q.MastersMB+a.app.Asks.MB <= q.MasterLimitMB
		if withinAMLimit && len(newPendingApp(a.pass, moved, nil).queueLimits(memoryOnly)) == 0 {
			return q
		}
	}
	return nil
}

// submitName is the name that a client gives: the Capacity Scheduler before Hadoop 3.3 takes only the last part.
func (a *pendingApp) submitName(q *job.Queue) string {
	if a.Scheduler == job.CapacityScheduler {
		return q.Name[strings.LastIndexByte(q.Name, '.')+1:]
	}
	return q.Name
}

// noteIdleSessions is for a queue in which they are a third of the applications that have started.
func (a *pendingApp) noteIdleSessions(c *cause.Cause, l *limit) {
	q := l.queue
	if q == nil || !a.needsAM() || q.Sessions == 0 || 3*q.Sessions < q.Running {
		return
	}
	c.Note("Idle Tez sessions, which run no task, are %s of the %s there.",
		human.Count(q.Sessions), human.Plural(q.Running, "running application"))
	c.Fix = c.Fix.Say("Closing the Hive connections that are idle ends their sessions, and so makes room too.")
}
