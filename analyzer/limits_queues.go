package analyzer

import (
	"fmt"
	"math"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// maxMasterShare leaves a queue's tasks as much room as its masters. Beyond it, masters starve each other's tasks.
const maxMasterShare = 0.5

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
