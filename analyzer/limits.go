package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// maxMasterShare leaves a queue's tasks as much room as its masters. Beyond it, masters starve each other's tasks.
const maxMasterShare = 0.5

// limit is something that denies an application its container.
type limit struct {
	reason, figures, fix string
	// scope is the queue whose applications hold the room, or nil if none is to blame. perUser narrows that to the user's.
	scope   *job.Queue
	perUser bool
	// doubted marks one that the scheduler does not show for certain, and anywhere one that no other queue would lift.
	doubted, anywhere bool
}

// limits lists all that deny the container: those that waiting does not lift, or else the narrowest first.
func (m *jam) limits() []limit {
	if m.Workers == nil {
		return nil
	}
	if l := cmp.Or(m.noWorker(), m.noWorkerLargeEnough(), m.queueTooSmall()); l != nil {
		return []limit{*l}
	}
	// The Capacity Scheduler counts cores only with a calculator that it does not name.
	limits := m.roomLimits(m.Scheduler == job.FairScheduler)
	if len(limits) == 0 {
		limits = m.roomLimits(true)
		for i := range limits {
			limits[i].doubted = true
		}
	}
	if hidden := m.hiddenMasterShare(); hidden != nil && len(limits) == 0 {
		return []limit{*hidden}
	}
	return limits
}

func (m *jam) roomLimits(cores bool) []limit {
	limits := m.queueLimits(cores)
	if full := m.clusterFull(cores); full != nil {
		if m.Workers.Free.MB < m.needs().MB { // then no queue's limit is worth raising
			return append([]limit{*full}, limits...)
		}
		limits = append(limits, *full)
	}
	return limits
}

// needs is the least that the container can be, where its size is not shown.
func (m *jam) needs() job.Size {
	return job.Size{MB: max(m.app.Asks.MB, 1), Cores: max(m.app.Asks.Cores, 1)}
}

func (m *jam) fits(room job.Size, cores bool) bool {
	return room.MB >= m.needs().MB && (!cores || room.Cores >= m.needs().Cores)
}

func (m *jam) asks() string {
	if m.app.Asks.MB == 0 {
		return fmt.Sprintf("its %s needs a container", m.noun)
	}
	return fmt.Sprintf("its %s needs %s", m.noun, amount(m.app.Asks, m.app.Asks.Cores > 1))
}

func amount(size job.Size, cores bool) string {
	if cores {
		return megabytes(size.MB) + " and " + human.Plural(max(size.Cores, 0), "core")
	}
	return megabytes(size.MB)
}

func (m *jam) noWorker() *limit {
	w := m.Workers
	if w.Healthy > 0 {
		return nil
	}
	l := &limit{
		reason: "no worker is healthy", figures: "The ResourceManager has no worker to give a container on.", anywhere: true,
		fix: "Have the administrator start or mend the NodeManagers; `yarn node -list -all` shows them. The job then starts by itself.",
	}
	if label := human.Clip(m.app.Label, maxAppName); label != "" {
		l.reason = fmt.Sprintf("no healthy worker has the label %q", label)
		l.fix = "Submit it without that label, or have the administrator give the label to a healthy worker."
	}
	full := filter(slices.Sorted(maps.Keys(w.Reports)), func(host string) bool {
		report := w.Reports[host].Health
		return strings.Contains(report, "usable space is below") || strings.Contains(report, "dirs are bad")
	})
	if len(full) == 0 {
		return l
	}
	const key = "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage"
	l.reason += ", as their disks are over the threshold"
	if !strings.Contains(w.Reports[full[0]].Health, "usable space") { // Hadoop 2.7 has one word for both
		l.reason += " or have failed"
	}
	l.fix = fixText(fmt.Sprintf("Free space in the folders that the report names, on %s, until their disks are below the threshold, "+
		"which is 90%% unless yarn-site.xml sets:", human.List(full)), key,
		"A worker comes back at its next check, within 2 minutes by default, and the job then starts by itself.")
	return l
}

func (m *jam) noWorkerLargeEnough() *limit {
	largest, cores := m.Workers.Largest, m.Scheduler == job.FairScheduler
	if len(largest) == 0 || slices.ContainsFunc(largest, func(size job.Size) bool { return m.fits(size, cores) }) {
		return nil
	}
	l := &limit{
		reason: fmt.Sprintf("no worker can hold its %s", m.noun), anywhere: true,
		figures: sentence(fmt.Sprintf("%s, and the largest healthy worker has %s in all", m.asks(), amount(largest[0], m.app.Asks.Cores > 1))),
		fix:     m.askLess(largest[0].MB, fmt.Sprintf("a worker needs yarn.nodemanager.resource.memory-mb=%d", m.app.Asks.MB)),
	}
	if largest[0].MB >= m.app.Asks.MB {
		l.fix = fmt.Sprintf("Waiting will not help. Submit it again, asking for at most %s for each %s.", human.Plural(largest[0].Cores, "core"), m.noun)
	}
	return l
}

func (m *jam) askLess(mb int64, otherwise string) string {
	const step = 256
	if mb = mb / step * step; mb <= 0 {
		return "Waiting will not help: " + otherwise + "."
	}
	caveat := fmt.Sprintf("If it really needs %s, %s.", megabytes(m.app.Asks.MB), otherwise)
	if m.sized.containerKey == "" {
		return fmt.Sprintf("Waiting will not help. Submit it again, asking for at most %s. %s", megabytes(mb), caveat)
	}
	return fixText(fmt.Sprintf("Waiting will not help. Submit it again with at most -Xmx%dm in %s, and:", int64(heapShare*float64(mb)), m.sized.optionsKey),
		m.study.conf.set(m.sized.containerKey, mb), caveat)
}

// queueTooSmall is a queue that could not hold the container beside the job's master, were it empty.
func (m *jam) queueTooSmall() *limit {
	var masterMB int64
	if m.app.Containers == 1 {
		masterMB = m.app.Held.MB
	}
	for _, q := range m.limiting() {
		if q.Max.MB < m.Workers.Total.MB && q.Max.MB > 0 && masterMB+m.app.Asks.MB > q.Max.MB && !m.overshoots(q) {
			leftMB := q.Max.MB - masterMB
			if m.forMaster() {
				leftMB = int64(maxMasterShare * float64(q.Max.MB))
			}
			return &limit{
				reason:  fmt.Sprintf("queue %s is too small for its %s", q.Name, m.noun),
				figures: sentence(fmt.Sprintf("the queue may have %s; the job holds %s, and %s", megabytes(q.Max.MB), megabytes(masterMB), m.asks())),
				fix:     m.askLess(leftMB, "the queue needs at least "+m.largerQueue(q, job.Size{MB: masterMB + m.app.Asks.MB, Cores: q.Max.Cores})),
			}
		}
	}
	return nil
}

// overshoots reports whether the queue may still grant a container that takes it past its maximum, as old Fair Schedulers do.
func (m *jam) overshoots(q *job.Queue) bool {
	return m.hidesMasterShare() && q.Used.MB <= q.Max.MB && q.Used.Cores <= q.Max.Cores
}

func (m *jam) hidesMasterShare() bool {
	return m.Scheduler == job.FairScheduler && !slices.ContainsFunc(m.Queues, func(q job.Queue) bool { return q.MasterLimitMB > 0 })
}

// limiting is the queues whose figures apply. They are those of the workers without a label.
func (m *jam) limiting() []*job.Queue {
	if m.app.Label != "" {
		return nil
	}
	return m.path
}

func (m *jam) queueLimits(cores bool) (limits []limit) {
	for _, q := range m.limiting() {
		for _, l := range []*limit{m.tooManyRunning(q), m.masterShare(q), m.queueFull(q, cores), m.userLimit(q)} {
			if l != nil {
				limits = append(limits, *l)
			}
		}
	}
	return limits
}

func (m *jam) tooManyRunning(q *job.Queue) *limit {
	if !m.forMaster() || q.MaxRunning == 0 || q.Running < q.MaxRunning {
		return nil
	}
	return &limit{
		reason: fmt.Sprintf("queue %s runs at most %s at once", q.Name, human.Plural(q.MaxRunning, "application")), scope: q,
		figures: fmt.Sprintf("It has %s running and %s waiting.", human.Count(q.Running), human.Count(q.Waiting)),
		fix:     m.waitOr(q, fmt.Sprintf("<maxRunningApps>%d</maxRunningApps>", q.Running+m.app.Ahead+1)),
	}
}

// masterShare allows for the Capacity Scheduler counting a master from when it may ask, and always letting one ask.
func (m *jam) masterShare(q *job.Queue) *limit {
	behind := q.Waiting - m.app.Ahead - 1
	if !m.forMaster() || !q.Leaf || m.Scheduler == job.CapacityScheduler && q.Inactive <= max(behind, 0) {
		return nil
	}
	l := &limit{reason: fmt.Sprintf("queue %s is at its limit for masters", q.Name), scope: q}
	switch needMB := m.needs().MB; {
	case q.MasterLimitMB > 0 && q.MastersMB+needMB > q.MasterLimitMB:
		l.figures = sentence(fmt.Sprintf("the queue's masters hold %s of the %s that they may, and %s", megabytes(q.MastersMB), megabytes(q.MasterLimitMB), m.asks()))
		l.fix = m.largerMasterShare(q)
	case q.UserMasterLimitMB > 0 && q.UserMastersMB+needMB > q.UserMasterLimitMB:
		l.reason, l.perUser = fmt.Sprintf("its user is at the limit for masters in queue %s", q.Name), true
		l.figures = sentence(fmt.Sprintf("the user's masters hold %s of the %s that they may, and %s", megabytes(q.UserMastersMB), megabytes(q.UserMasterLimitMB), m.asks()))
		l.fix = m.largerUserLimit(q, float64(q.UserMastersMB+needMB)/float64(q.UserMasterLimitMB))
	default:
		return nil
	}
	return l
}

// hiddenMasterShare is what is left when an old Fair Scheduler, which does not show that share, has room for a master.
func (m *jam) hiddenMasterShare() *limit {
	if !m.forMaster() || !m.hidesMasterShare() || len(m.limiting()) == 0 || !m.path[0].Leaf || m.path[0].ShareMB == 0 {
		return nil
	}
	q := m.path[0]
	// Sites seldom go below a tenth, so less than that points elsewhere.
	if float64(q.MastersMB+m.app.Asks.MB) < 0.1*float64(q.ShareMB) {
		return nil
	}
	return &limit{
		reason: fmt.Sprintf("queue %s is at its limit for masters", q.Name), scope: q, doubted: true, fix: m.largerMasterShare(q),
		figures: fmt.Sprintf("The queue's masters hold %s of its fair share of %s, and %s. The queue and a worker have room, which leaves "+
			"maxAMShare or the user's maxRunningApps; this Hadoop shows neither.", megabytes(q.MastersMB), megabytes(q.ShareMB), m.asks()),
	}
}

func (m *jam) largerMasterShare(q *job.Queue) string {
	baseMB := q.ShareMB
	if m.Scheduler == job.CapacityScheduler {
		baseMB = max(baseMB, min(q.Max.MB, q.Used.MB+m.Workers.Free.MB))
	}
	share := roundUp(float64(q.MastersMB+int64(m.app.Ahead+1)*m.app.Asks.MB) / float64(max(baseMB, 1)))
	switch {
	case m.app.Asks.MB == 0:
		return waitFor(q) + " for a larger share for masters."
	case share > maxMasterShare:
		return waitFor(q) + fmt.Sprintf(" for a larger queue. A share of %.2f for masters would admit this job, but leave tasks too little.", share)
	case m.Scheduler == job.FairScheduler:
		return m.waitOr(q, fmt.Sprintf("<maxAMShare>%.2f</maxAMShare>", share))
	}
	return m.waitOr(q, capacitySetting(q, "maximum-am-resource-percent", share))
}

func (m *jam) queueFull(q *job.Queue, cores bool) *limit {
	total := m.Workers.Total
	byMemory := q.Max.MB > 0 && q.Max.MB < total.MB && q.Used.MB+m.needs().MB > q.Max.MB
	byCores := cores && q.Max.Cores > 0 && q.Max.Cores < total.Cores && q.Used.Cores+m.needs().Cores > q.Max.Cores
	if !byMemory && !byCores {
		return nil
	}
	wanted := job.Size{MB: max(q.Used.MB+m.app.Asks.MB, q.Max.MB), Cores: max(q.Used.Cores+m.needs().Cores, q.Max.Cores)}
	return &limit{
		reason: fmt.Sprintf("queue %s is full", q.Name), scope: q, doubted: m.overshoots(q), fix: m.waitOr(q, m.largerQueue(q, wanted)),
		figures: sentence(fmt.Sprintf("the queue holds %s of its maximum of %s, and %s", amount(q.Used, byCores), amount(q.Max, byCores), m.asks())),
	}
}

func (m *jam) largerQueue(q *job.Queue, size job.Size) string {
	if m.Scheduler == job.FairScheduler {
		return fmt.Sprintf("<maxResources>%d mb, %d vcores</maxResources>", size.MB, size.Cores)
	}
	above := m.path[min(slices.Index(m.path, q)+1, len(m.path)-1)].Max // a maximum is a share of the parent's
	if above.MB == 0 {
		above = m.Workers.Total
	}
	share := float64(size.MB) / float64(max(above.MB, 1))
	if size.MB <= q.Max.MB {
		share = float64(size.Cores) / float64(max(above.Cores, 1))
	}
	return capacitySetting(q, "maximum-capacity", min(math.Ceil(100*share), 100))
}

// userLimit lets a user who is at the limit have one more container, as the scheduler does.
func (m *jam) userLimit(q *job.Queue) *limit {
	if q.UserLimitMB == 0 || q.UserMB <= q.UserLimitMB {
		return nil
	}
	return &limit{
		reason: fmt.Sprintf("its user has all that queue %s gives one user", q.Name), scope: q, perUser: true,
		figures: sentence(fmt.Sprintf("the user holds %s there, with a limit of %s, and %s", megabytes(q.UserMB), megabytes(q.UserLimitMB), m.asks())),
		fix:     m.largerUserLimit(q, float64(q.UserMB+m.app.Asks.MB)/float64(q.UserLimitMB)),
	}
}

// largerUserLimit tells the cap on any user from an even split among several.
func (m *jam) largerUserLimit(q *job.Queue, times float64) string {
	if q.UserMB < q.Used.MB && float64(q.UserLimitMB) < q.UserLimitFactor*float64(q.ShareMB) {
		return waitFor(q) + " for a larger minimum-user-limit-percent, as the queue is now split among its users."
	}
	return m.waitOr(q, capacitySetting(q, "user-limit-factor", math.Ceil(max(q.UserLimitFactor, 1)*times)))
}

func (m *jam) clusterFull(cores bool) *limit {
	w := m.Workers
	if len(w.Freest) == 0 || slices.ContainsFunc(w.Freest, func(size job.Size) bool { return m.fits(size, cores) }) {
		return nil
	}
	byCores := w.Freest[0].MB >= m.needs().MB
	l := &limit{
		reason: "no worker has room for its " + m.noun, scope: &job.Queue{Name: "root"}, anywhere: true,
		figures: sentence(fmt.Sprintf("%s, and the most that a worker has free is %s. The cluster has %s free of %s",
			m.asks(), amount(w.Freest[0], byCores), megabytes(w.Free.MB), megabytes(w.Total.MB))),
		fix: fmt.Sprintf("Wait for the largest applications to end, or ask their owners. To start at once, the queue needs preemption "+
			"and a guarantee of %s or more.", megabytes(m.app.Held.MB+m.needs().MB+m.queueUsedByOthersMB())),
	}
	if len(m.path) > 0 {
		l.scope = m.path[len(m.path)-1]
	}
	if m.app.Containers == 1 && w.Total.MB-w.Free.MB <= m.app.Held.MB && !byCores {
		l.reason, l.scope = fmt.Sprintf("no worker can hold its %s beside its master", m.noun), nil
		l.fix = m.askLess(w.Freest[0].MB, "the cluster needs another worker")
	} else if w.Down > 0 {
		l.fix += fmt.Sprintf(" Bring back the %s.", human.Plural(w.Down, "unhealthy or lost worker"))
	}
	return l
}

func (m *jam) queueUsedByOthersMB() int64 {
	if len(m.path) == 0 {
		return 0
	}
	return max(m.path[0].Used.MB-m.app.Held.MB, 0)
}

func (m *jam) waitOr(q *job.Queue, setting string) string {
	file := "capacity-scheduler.xml"
	if m.Scheduler == job.FairScheduler {
		file = "fair-scheduler.xml for " + q.Name
	}
	return fixText(fmt.Sprintf("%s for at least this in %s:", waitFor(q), file), setting, "")
}

// waitFor does not advise waiting for those that cannot end.
func waitFor(q *job.Queue) string {
	if q.Running == q.Launchers+q.Idle {
		return "Ask the administrator"
	}
	return "Wait for what holds the room to end, or ask the administrator"
}

func capacitySetting(q *job.Queue, name string, value float64) string {
	return fmt.Sprintf("yarn.scheduler.capacity.%s.%s=%g", q.Name, name, value)
}

func roundUp(share float64) float64 { return math.Ceil(100*share) / 100 }
