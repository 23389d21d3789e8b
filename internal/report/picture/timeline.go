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
	// Shows has the classes of the marks that were drawn, for the legend.
	Shows map[string]bool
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
	runs, undrawn := runsOf(j, w, m)
	t := &Timeline{Origin: "first attempt", Ticks: ticks(w.lengthMS(), timeSteps, timeUnits), Running: running(runs, w), Shows: map[string]bool{}}
	if w.fromMS == float64(j.SubmitMS) {
		t.Origin, t.Phases = "submission", phasesOf(phases, w)
	}
	if len(runs) == 0 && len(t.Phases) == 0 {
		return nil
	}
	t.note(undrawn, "Left out: %s that never started or whose times do not fit the job's.", "attempt")
	t.addLanes(j, runs, w, m)
	if len(runs) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Curves and their peaks are means over %d equal steps.", Columns))
	}
	return t
}

// windowOf trusts the job's own times before its attempts', so that one wild attempt does not flatten the rest.
func windowOf(j *job.Job) window {
	if j.SubmitMS > 0 && j.FinishMS > j.SubmitMS {
		return window{float64(j.SubmitMS), float64(j.FinishMS)}
	}
	w := window{fromMS: math.Inf(1)}
	if j.SubmitMS > 0 {
		w.fromMS = float64(j.SubmitMS)
	}
	for a := range j.Attempts {
		if a.StartMS > 0 {
			w = window{min(w.fromMS, float64(a.StartMS)), max(w.toMS, float64(a.StartMS), float64(a.FinishMS))}
		}
	}
	return w
}

// phasesOf stops at the first phase that is unknown, since the later ones then have no place.
func phasesOf(p analyzer.Phases, w window) (phases []Phase) {
	names, fromMS := []string{"queue", "start-up", "tasks", "commit"}, w.fromMS
	for i, ms := range []*int64{p.QueueMS, p.StartupMS, p.TasksMS, p.CommitMS} {
		if ms == nil {
			break
		}
		phases = append(phases, Phase{w.span(fromMS, fromMS+float64(*ms)), names[i], human.Duration(*ms)})
		fromMS += float64(*ms)
	}
	return phases
}

func (t *Timeline) note(count int, format, noun string) {
	if count > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf(format, human.Plural(count, noun)))
	}
}

func (t *Timeline) addLanes(j *job.Job, runs []*run, w window, m marks) {
	hosts, byHost := rankHosts(runs, m)
	t.note(len(hosts)-maxLanes, "Left out: the lanes of %s, whose attempts count under “all hosts”.", "host")
	hosts = hosts[:min(len(hosts), maxLanes)]
	open := min(len(hosts), openLanes)
	if len(hosts) <= 2*openLanes {
		open = len(hosts) // too few to be worth folding
	}
	// Names with numbers sort by length first, so that worker9 precedes worker10.
	byName := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	slices.SortFunc(hosts[open:], byName)
	if open == len(hosts) {
		slices.SortFunc(hosts, byName)
	}
	budget, merged, unsampled := maxBars, 0, 0
	for i, host := range hosts {
		l := lane(byHost[host], w, budget)
		l.Host, l.Finding, l.Gauges = cmp.Or(human.Clip(host, maxName), "unknown host"), m.hosts[host], gauges(j.Hosts[host], w)
		budget, merged = budget-len(l.Bars), merged+l.Attempts-len(l.Bars)
		if len(l.Gauges) == 0 {
			unsampled++
		}
		t.show(l)
		if i < open {
			t.Open = append(t.Open, l)
		} else {
			t.Folded = append(t.Folded, l)
		}
	}
	t.note(merged, "Merged: %s, into curves of how many ran at once on their hosts.", "attempt")
	t.note(unsampled, "No timed CPU, disk or network samples cover the job on %s.", "host")
}

// rankHosts puts first the hosts that findings name, then those with the most notable attempt, then the last to finish.
func rankHosts(runs []*run, m marks) (hosts []string, byHost map[string][]*run) {
	byHost = map[string][]*run{}
	weight, endMS := map[string]int{}, map[string]float64{}
	for _, r := range runs {
		if byHost[r.Host] == nil {
			hosts = append(hosts, r.Host)
		}
		byHost[r.Host] = append(byHost[r.Host], r)
		weight[r.Host], endMS[r.Host] = max(weight[r.Host], r.weight()), max(endMS[r.Host], r.toMS)
	}
	finding := func(host string) int { return cmp.Or(m.hosts[host], math.MaxInt) }
	slices.SortStableFunc(hosts, func(a, b string) int {
		return cmp.Or(cmp.Compare(finding(a), finding(b)), cmp.Compare(weight[b], weight[a]), cmp.Compare(endMS[b], endMS[a]))
	})
	return hosts, byHost
}

func (t *Timeline) show(l Lane) {
	mark := func(class string, shown bool) { t.Shows[class] = t.Shows[class] || shown }
	mark("finding", l.Finding > 0)
	mark("gauge", len(l.Gauges) > 0)
	for _, bar := range l.Bars {
		mark(bar.Class, true)
		mark("finding", bar.Finding > 0)
		mark("critical", bar.Critical)
		mark("speculative", bar.Speculative)
	}
}
