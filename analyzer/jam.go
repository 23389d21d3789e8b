package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

const (
	queueKey   = "mapreduce.job.queuename"
	maxAppName = 60
)

// jam is an application that waits now, set against what the scheduler has to give.
type jam struct {
	*job.Room
	study *study
	app   job.App
	// path is its queue and those above, the root last. It is empty if the queues are not known.
	path []*job.Queue
	// noun is what needs a container, and sized the settings that size it, which have no keys for another engine.
	noun  string
	sized memory
	// reducers are the job's own, which run while it waits.
	reducers int
}

// newJam takes the stage that waits, or nil for a master or for tasks that are not known.
func (s *study) newJam(app job.App, st *stage) *jam {
	m := &jam{Room: cmp.Or(s.job.Room, &job.Room{}), study: s, app: app, noun: "task"}
	switch {
	case st != nil:
		m.noun, m.sized = st.noun(), s.conf.memory(st.Name)
		if s.conf != nil {
			m.app.Asks.MB = cmp.Or(app.Asks.MB, m.sized.containerMB)
		}
	case app.Containers == 0:
		if m.noun = "master"; s.job.Engine == job.MapReduce {
			m.sized = s.conf.masterMemory()
		}
	}
	for i := range slices.Backward(m.Queues) {
		if m.Queues[i].Holds(app.Queue) {
			m.path = append(m.path, &m.Queues[i])
		}
	}
	return m
}

func (m *jam) forMaster() bool { return m.app.Containers == 0 }

// explain completes the cause with why the application waits, and reports whether it could.
func (m *jam) explain(c *cause) bool {
	limits := m.limits()
	if len(limits) == 0 {
		return false
	}
	first := limits[0]
	if deeper := cmp.Or(m.ownReducers(first), m.launchers(first)); deeper != nil {
		first = *deeper
		limits = append([]limit{first}, limits...)
	}
	c.Summary, c.Fix, c.Confidence = c.Summary+": "+first.reason, first.fix, Confirmed
	if first.doubted {
		c.Confidence = Likely
	}
	for _, l := range limits {
		c.note("%s", l.figures)
	}
	m.noteHolders(c, first)
	m.noteWorkers(c)
	if other := m.roomierQueue(); other != nil && !first.anywhere && m.app.ID == m.Own.ID {
		c.Fix = withCaveat(c.Fix, fmt.Sprintf("Queue %s has room. If you may use it: yarn application -movetoqueue %s -queue %s",
			other.Name, human.ShellWord(m.app.ID), human.ShellWord(m.submitName(other))))
	}
	return true
}

// withCaveat adds a sentence to the end of a fix, below any lines to paste.
func withCaveat(fix, caveat string) string {
	if strings.Contains(fix, "\n") && !strings.Contains(fix, "\n\n") {
		return fix + "\n\n" + caveat
	}
	return fix + " " + caveat
}

// unexplained says what was looked at in vain.
func (m *jam) unexplained(c *cause) {
	switch {
	case m.Workers == nil || m.Scheduler == "":
		c.note("The scheduler's state, which would say why, was not read.")
	case len(m.path) == 0 || !m.path[0].Leaf:
		c.note("A worker has room for it. The limits of its queue could not be read.")
	default:
		c.note("A worker has room for it, and no limit that the scheduler shows is reached. It does not show reservations, " +
			"the hosts that a job refuses, or the limits of a partition.")
	}
	m.noteWorkers(c)
}

// ownReducers is the deeper cause when the job's reducers hold the room that the limit denies its maps.
func (m *jam) ownReducers(l limit) *limit {
	heldMB := m.app.Held.MB - m.app.MasterMB // no map runs
	if m.reducers == 0 || l.scope == nil || heldMB < m.app.Asks.MB {
		return nil
	}
	return &limit{
		reason:  "its own reducers hold the containers that its maps need",
		figures: fmt.Sprintf("With %s, started early and waiting for the maps' output, the job holds %s.", human.Plural(m.reducers, "reducer"), megabytes(m.app.Held.MB)),
		fix:     m.study.laterReducers(), anywhere: true,
	}
}

// launchers is the deeper cause when nothing that holds the room can end before a job like this one runs.
func (m *jam) launchers(l limit) *limit {
	q := l.scope
	if q == nil || q.Launchers == 0 || job.IsLauncher(m.app.Name) || q.Launchers+q.Idle < q.Running {
		return nil
	}
	deeper := &limit{
		reason: fmt.Sprintf("launchers hold the room in %s while they wait for their own children", q.Name), scope: q, doubted: true,
		figures: fmt.Sprintf("Apart from masters that wait, all that runs there is %s. A launcher ends only after the jobs that it started.",
			human.Plural(q.Launchers, "launcher")),
		fix: "Give launchers a queue of their own, with oozie.launcher." + queueKey + " in the workflow (oozie.launcher.queue from Oozie 5, " +
			"templeton.hadoop.queue.name in WebHCat). That is the cure; the rest frees this job. " + l.fix,
	}
	for _, app := range m.Apps {
		if job.LaunchedBy(app.Name, m.app.Name) && q.Holds(app.Queue) {
			deeper.doubted = false
			deeper.figures += fmt.Sprintf(" %s started %s.", app.ID, m.app.ID)
		}
	}
	return deeper
}

func (m *jam) noteHolders(c *cause, l limit) {
	const shown = 3
	if l.scope == nil {
		return
	}
	holders := filter(m.Apps, func(a job.App) bool {
		return a.Containers > 0 && l.scope.Holds(a.Queue) && (!l.perUser || a.User == m.app.User)
	})
	for _, a := range holders[:min(len(holders), shown)] {
		who := fmt.Sprintf("%s (%q, of %s in %s)", a.ID, human.Clip(a.Name, maxAppName), human.Clip(a.User, maxAppName), a.Queue)
		if a.ID == m.Own.ID {
			who = "This job"
		}
		c.note("%s holds %s in %s, %s after its submission.", who, megabytes(a.Held.MB), human.Plural(a.Containers, "container"), human.Duration(a.ElapsedMS))
	}
	if more := l.scope.Running - shown; more > 0 && !l.perUser {
		c.note("With smaller ones, %s are running there.", human.Plural(l.scope.Running, "application"))
	}
	if m.forMaster() && m.app.Ahead > 0 {
		c.note("It is behind %s in the queue.", human.Plural(m.app.Ahead, "other waiting application"))
	}
}

func (m *jam) noteWorkers(c *cause) {
	w := m.Workers
	if w == nil || w.Down == 0 {
		return
	}
	hosts := slices.Sorted(maps.Keys(w.Reports))
	c.note("%s of %s: unhealthy or lost (%s).", human.Count(w.Down), human.Plural(w.Down+w.Healthy, "worker"), human.List(hosts))
	if i := slices.IndexFunc(hosts, func(host string) bool { return w.Reports[host].Health != "" }); i >= 0 {
		c.note("%s reports %q.", hosts[i], human.Clip(w.Reports[hosts[i]].Health, maxMessage))
	}
	if w.Healthy == 0 {
		c.Subject.Hosts = hosts
	}
}

// roomierQueue is the queue with the most room of those where no limit would hold the application, or nil.
func (m *jam) roomierQueue() (best *job.Queue) {
	const tried = 10
	free := func(q *job.Queue) int64 { return q.Max.MB - q.Used.MB }
	var others []*job.Queue
	for i := range m.Queues {
		if q := &m.Queues[i]; q.Leaf && q.Waiting == 0 && q.Name != m.app.Queue && q.Name != "root" && m.app.Label == "" {
			others = append(others, q)
		}
	}
	slices.SortStableFunc(others, func(a, b *job.Queue) int {
		return cmp.Or(cmp.Compare(free(b), free(a)), cmp.Compare(b.ShareMB, a.ShareMB))
	})
	for _, q := range others[:min(len(others), tried)] {
		moved := m.app
		moved.Queue, moved.Asks.MB = q.Name, moved.Asks.MB+moved.Held.MB
		there := m.study.newJam(moved, nil)
		if len(there.queueLimits(false)) == 0 && (q.MasterLimitMB == 0 || q.Running == 0 || q.MastersMB+m.app.Asks.MB <= q.MasterLimitMB) {
			return q
		}
	}
	return nil
}

// submitName is the name that a client gives: the Capacity Scheduler before Hadoop 3.3 takes only the last part.
func (m *jam) submitName(q *job.Queue) string {
	if m.Scheduler == job.CapacityScheduler {
		return q.Name[strings.LastIndexByte(q.Name, '.')+1:]
	}
	return q.Name
}

func megabytes(mb int64) string { return human.Count(mb) + " MB" }

// MayBeStuck reports whether the scheduler's state is worth reading for the job.
func MayBeStuck(j *job.Job) bool {
	if j.Room == nil || j.Room.Own.ElapsedMS < minQueueWaitMS {
		return false
	}
	return j.State == job.Accepted || job.IsLauncher(j.Name) || starving(j).long() || onlyMaster(j)
}

// onlyMaster reports whether YARN has the job asking for containers, and holding none but its master's.
func onlyMaster(j *job.Job) bool {
	return j.State == job.Running && j.Room != nil && j.Room.Own.Containers == 1 && j.Room.Own.Asks.MB > 0
}
