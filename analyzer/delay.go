package analyzer

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// onPaceRatio is the most that a task may lag and still speak for its host.
	onPaceRatio = 1.3
	// laggingRatio is the least lag that counts against a host, when many of its tasks share it.
	laggingRatio = 1.5
	// minPaceMS is the shortest task whose pace says anything.
	minPaceMS = 2000
	// heartbeatMS is how often a task reports its progress.
	heartbeatMS = 3000
	// maxCoincidence is the accepted chance that some host, among all those compared, gathers its slow tasks by luck.
	maxCoincidence = 0.05
)

// sign is what a piece of evidence says, if it is there at all.
type sign int

const (
	unknown sign = iota
	no
	yes
)

// delay is a task that took longer than its work accounts for. Either its host was slow or it waited for something.
type delay struct {
	*sample
	// overtaken marks an attempt that lost to a copy of itself; lostSpan is then all that it cost.
	overtaken  bool
	expectedMS float64
	lostSpan   claim
	// slowBoot says that JVM start-up, which is the same for all tasks, was slow too.
	slowBoot   sign
	peerBootMS float64
	// oneStretch says that the extra time lies in one step of progress, whose index is stretch.
	oneStretch sign
	stretch    int
	host       *hostRecord
}

type delays []*delay

// hostRecord is how a host's tasks kept pace.
type hostRecord struct {
	name          string
	tasks, onPace int
	lagging       delays
	// guilt is empty unless the evidence separates the host from the work.
	guilt Confidence
	// coincidence is the chance that any of the hosts compared would have this many lagging tasks by luck.
	coincidence float64
	// slowed says that most of its tasks lagged, unlike those of most hosts. Repute is its record with other jobs, if bad.
	slowed bool
	repute string
}

// judgeDelays returns the tasks that waited, and those that lagged on a guilty host; and all that lagged. The worst are first.
// It also returns the hosts that had a task to judge.
func judgeDelays(s *study) (judged, all delays, hosts map[string]*hostRecord) {
	hosts = map[string]*hostRecord{}
	tasks := 0
	for _, st := range s.stages {
		peerBootMS := stats.Median(st.where(func(t *sample) bool { return t.ms <= onPaceRatio*t.byInputMS }), (*sample).bootMS)
		for _, t := range st.samples {
			for _, d := range t.paces() {
				name := d.attempt.Host
				hosts[name] = cmp.Or(hosts[name], &hostRecord{name: name})
				d.host, tasks = hosts[name], tasks+1
				d.host.tasks++
				if d.ms <= onPaceRatio*d.expectedMS {
					d.host.onPace++
				} else if d.overtaken || d.cost < costlyRatio && d.lags(d.byInputMS, laggingRatio) || d.waited() {
					d.readSigns(peerBootMS)
					d.host.lagging, all = append(d.host.lagging, d), append(all, d)
				}
			}
		}
	}
	troubled := 0
	for _, h := range hosts {
		troubled += btoi(len(h.lagging) > h.onPace)
	}
	for _, h := range hosts {
		h.coincidence = float64(len(hosts)) * stats.ChanceOfAtLeast(len(h.lagging), h.tasks, len(all), tasks)
		// A low share on most hosts is waiting, and so is any of tasks that call another system.
		remote := len(h.lagging) > 0 && len(h.lagging.where((*delay).remoteWait)) == len(h.lagging)
		if h.name != "" && 2*troubled <= len(hosts) && !remote {
			h.slowed, h.repute = len(h.lagging) > h.onPace && !h.older(), repute(s.job, h.name)
			h.guilt = h.judge(troubled <= max(1, len(hosts)/10))
		}
	}
	slices.SortStableFunc(all, func(a, b *delay) int { return cmp.Compare(b.ms-b.expectedMS, a.ms-a.expectedMS) })
	return all.where(func(d *delay) bool { return d.host.guilt != "" || d.waited() }), all, hosts
}

// paces returns those of the task's attempts that say something about their hosts.
func (t *sample) paces() (paces delays) {
	if t.stage.study.job.Uber || t.task.Outlined() {
		return nil
	}
	ended := t.attempt.State == job.Succeeded || t.starved() // a killed attempt is only a lower bound
	if t.stage.comparable() && ended && t.ms >= minPaceMS {
		d := &delay{sample: t, expectedMS: t.byInputMS}
		if t.starved() || t.cost >= costlyRatio {
			d.expectedMS = t.byWorkMS
		}
		d.lostSpan = t.span(d.expectedMS, t.ms)
		paces = append(paces, d)
	}
	for i := range t.task.Attempts {
		a := &t.task.Attempts[i]
		if t.attempt.State != job.Succeeded || !overtaken(a, t.attempt) {
			continue
		}
		if loser := newSample(t.stage, t.task, a, t.run); loser.slow(t.ms, stragglerRatio) {
			paces = append(paces, &delay{sample: loser, overtaken: true, expectedMS: t.ms, lostSpan: t.lost(a)})
		}
	}
	return paces
}

// overtaken reports whether an attempt was still running when a later copy of it, on another host, finished.
func overtaken(a, winner *job.Attempt) bool {
	const killLagMS = 1000
	return a.State == job.Killed && a.Ran() && a.StartMS < winner.StartMS && a.FinishMS >= winner.FinishMS-killLagMS && a.Host != winner.Host
}

func (d *delay) waited() bool { return d.overtaken || d.starved() }

func (d *delay) readSigns(peerBootMS float64) {
	slowdown := d.ms / max(d.expectedMS, 1)
	// Start-up alone varies twofold when several JVMs start together, so it must be slow in proportion to the task.
	d.peerBootMS = peerBootMS
	if ratio := d.bootMS() / peerBootMS; ratio >= max(stragglerRatio, slowdown/3) {
		d.slowBoot = yes
	} else if known(ratio) {
		d.slowBoot = no
	}
	if d.running() && d.stillMS() >= max((d.ms-d.expectedMS)/2, floorMS) {
		d.oneStretch = yes
	}
	steps, skipped := d.attempt.SliceMS, 0
	if !d.stage.readsFiles() {
		skipped = len(steps) * 2 / 3 // these hold the wait for the maps
	}
	if steps = steps[skipped:]; len(steps) == 0 || d.attempt.State != job.Succeeded {
		return
	}
	// Steps are interpolated between heartbeats, so a stretch may spill into the next one, and a heartbeat of it into many.
	width := (len(steps) + 5) / 6
	var longest float64
	for i := range len(steps) - width + 1 {
		if ms := sum(steps[i : i+width]); ms > longest {
			longest, d.stretch = ms, skipped+i+slices.Index(steps[i:i+width], slices.Max(steps[i:i+width]))
		}
	}
	total := sum(steps)
	switch rest, normal := total-longest, total/slowdown; {
	case rest-normal >= (total-normal)/5:
		d.oneStretch = no
	case rest <= onPaceRatio*normal+heartbeatMS && !d.stage.study.conf.combines():
		d.oneStretch = yes
	}
}

func sum(values []int64) float64 {
	return stats.Sum(values, func(v int64) float64 { return float64(v) })
}

// older reports whether CPU time accounts for the lag of the host's tasks, within what a busy host adds, as on older hardware.
// That is no fault.
func (h *hostRecord) older() bool {
	return len(h.lagging) > 0 && !slices.ContainsFunc(h.lagging, func(d *delay) bool {
		return d.waited() || d.byWorkMS-d.byInputMS < (d.ms-d.byInputMS)/4
	})
}

// judge says how surely the host, rather than the work, made its tasks lag. Few says that it is one of few such hosts.
func (h *hostRecord) judge(few bool) Confidence {
	count := func(match func(*delay) bool) int { return len(h.lagging.where(match)) }
	// A task slow only while starting stalled there; one on a slow host is slow afterwards too.
	booted := count(func(d *delay) bool { return d.slowBoot == yes && d.waited() && !d.fastAfterBoot() })
	steady := count(func(d *delay) bool { return d.oneStretch == no && d.slowBoot != no && d.starved() && known(d.cpuMS) })
	stalled := count(func(d *delay) bool { return d.oneStretch == yes && d.slowBoot != yes })
	repeated := len(h.lagging)-stalled >= 2 && h.coincidence <= maxCoincidence
	mostly := len(h.lagging) > h.onPace
	notorious := h.repute != "" && len(h.lagging) > stalled
	switch {
	case h.older() && repeated && mostly:
		return Possible
	case h.older():
		return ""
	case notorious && mostly && (repeated || steady > 0), booted > 0 && mostly && (notorious || booted > 1 || repeated || count(func(d *delay) bool { return d.overtaken }) > 0):
		return Confirmed
	case notorious && mostly, booted > 0 && (mostly || steady > 0), repeated && mostly, steady > 0 && mostly && few:
		return Likely
	case notorious, booted > 0, repeated, mostly && count(func(d *delay) bool { return d.oneStretch == no && d.starved() }) > 0:
		return Possible
	case mostly && stalled == 0 && count((*delay).waited) > 1:
		return Possible
	}
	return ""
}

func (d *delay) fastAfterBoot() bool {
	return float64(d.attempt.FinishMS-d.attempt.StartMS)-d.loggedStartupMS() <= d.expectedMS-d.stage.startupMS/2
}

func (all delays) where(match func(*delay) bool) delays { return filter(all, match) }

// cause claims the delays and describes the worst of them.
func (all delays) cause(confidence Confidence) *cause {
	c := &cause{Finding: Finding{Confidence: confidence}}
	for _, d := range all {
		c.claims = append(c.claims, d.lostSpan)
		c.Subject.Tasks = append(c.Subject.Tasks, d.task.ID)
	}
	c.note("%s.", all[0].describe())
	return c
}

func (d *delay) describe() string {
	text := capitalized(d.name()) + " on " + d.attempt.Host
	if d.overtaken {
		return text + " was unfinished after " + human.Duration(d.ms) + "; a copy on another host took " + human.Duration(d.expectedMS)
	}
	text += " took " + human.Duration(d.ms) + " where its work needs " + human.Duration(d.expectedMS)
	if known(d.cpuMS) && known(d.stage.typical.cpuMS) {
		text += ", and used " + human.Duration(d.cpuMS) + " of CPU against a typical " + human.Duration(d.stage.typical.cpuMS)
	}
	return text
}
