package analyzer

import (
	"cmp"
	"fmt"

	"diag/internal/human"
	"diag/job"
)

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
