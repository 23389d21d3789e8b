package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// These bound a page's length and size, whatever the job's.
const (
	openLanes = 12
	maxLanes  = 600
	maxBars   = 12_000
	timeSteps = 10
)

// Timeline is a job over time, with a lane for each host.
type Timeline struct {
	// Origin says what the axis counts from.
	Origin  string
	Ticks   []Tick
	Phases  []Phase
	Running Running
	// Open are the lanes that matter most, and Folded the others.
	Open, Folded []Lane
	Legend       Legend
	// Notes say what was merged or left out.
	Notes []string
}

// Phase is a part of the time from a job's submission to its end.
type Phase struct {
	Span
	Name, Took string
}

func timeline(j *job.Job, phases analyzer.Phases, m marks) *Timeline {
	w := windowOf(j)
	if w.lengthMS() <= 0 {
		return nil
	}

	attempts, leftOut := attemptsOf(j, w, m)
	t := &Timeline{
		Origin:  "first attempt",
		Ticks:   ticks(w.lengthMS(), timeSteps, timeUnits),
		Running: running(attempts, w),
	}
	if w.fromMS == float64(j.SubmitMS) {
		t.Origin = "submission"
		t.Phases = phasesOf(phases, w)
	}
	if len(attempts) == 0 && len(t.Phases) == 0 {
		return nil
	}

	t.note(leftOut, "Left out: %s that never started or whose times do not fit the job's.", "attempt")
	t.Legend.addStages(attempts)
	t.addLanes(j, attempts, w, m)
	if len(attempts) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Curves and their peaks are means over %d equal steps.", Columns))
	}
	return t
}

// phasesOf stops at the first phase that is unknown, since the start of the later ones is then unknown too.
func phasesOf(p analyzer.Phases, w window) (phases []Phase) {
	fromMS := w.fromMS
	for _, phase := range []struct {
		name string
		ms   *int64
	}{{"queue", p.QueueMS}, {"start-up", p.StartupMS}, {"tasks", p.TasksMS}, {"commit", p.CommitMS}} {
		if phase.ms == nil {
			break
		}
		toMS := fromMS + float64(*phase.ms)
		phases = append(phases, Phase{Span: w.span(fromMS, toMS), Name: phase.name, Took: human.Duration(*phase.ms)})
		fromMS = toMS
	}
	return phases
}

func (t *Timeline) note(count int, format, noun string) {
	if count > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf(format, human.Plural(count, noun)))
	}
}

func (t *Timeline) addLanes(j *job.Job, attempts []*attempt, w window, m marks) {
	hosts, byHost := rankHosts(attempts, m)
	t.note(len(hosts)-maxLanes, "Left out: the lanes of %s, whose attempts count under “all hosts”.", "host")
	hosts = hosts[:min(len(hosts), maxLanes)]

	open := openLanes
	if len(hosts) <= 2*openLanes { // too few to be worth folding
		open = len(hosts)
		slices.SortFunc(hosts, byName)
	} else {
		slices.SortFunc(hosts[open:], byName)
	}

	budget := maxBars
	var merged, unsampled int
	for i, host := range hosts {
		l := lane(byHost[host], w, budget)
		l.Host = cmp.Or(human.Clip(host, maxName), "unknown host")
		l.Finding = m.hosts[host]
		l.Gauges = gauges(j.Hosts[host], w, m.saturated[host])

		budget -= len(l.Bars)
		merged += l.Attempts - len(l.Bars)
		if len(l.Gauges) == 0 {
			unsampled++
		}

		t.Legend.addLane(l)
		if i < open {
			t.Open = append(t.Open, l)
		} else {
			t.Folded = append(t.Folded, l)
		}
	}
	t.note(merged, "Merged: %s, into curves of how many ran at once on their hosts.", "attempt")
	t.note(unsampled, "No timed CPU, disk or network samples cover the job on %s.", "host")
}

// byName compares lengths first, so that node9 comes before node10.
func byName(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// rankHosts orders hosts by the finding that names them, then by their most notable attempt, then by who finished last.
func rankHosts(attempts []*attempt, m marks) (hosts []string, byHost map[string][]*attempt) {
	byHost = map[string][]*attempt{}
	priority := map[string]int{}
	endMS := map[string]float64{}
	for _, a := range attempts {
		if byHost[a.Host] == nil {
			hosts = append(hosts, a.Host)
		}
		byHost[a.Host] = append(byHost[a.Host], a)
		priority[a.Host] = max(priority[a.Host], a.priority())
		endMS[a.Host] = max(endMS[a.Host], a.toMS)
	}

	finding := func(host string) int { return cmp.Or(m.hosts[host], math.MaxInt) }
	slices.SortStableFunc(hosts, func(a, b string) int {
		return cmp.Or(
			cmp.Compare(finding(a), finding(b)),
			cmp.Compare(priority[b], priority[a]),
			cmp.Compare(endMS[b], endMS[a]),
		)
	})
	return hosts, byHost
}
