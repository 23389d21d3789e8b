package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// changedRatio is more than a figure varies between two runs on the same input.
const changedRatio = 1.3

// Comparison sets two runs side by side.
type Comparison struct {
	Schema int       `json:"schema"`
	A      Diagnosis `json:"a"`
	B      Diagnosis `json:"b"`
	// Figures are the same in number and order for any two runs.
	Figures []Figure `json:"figures"`
	// Changes are how B differs from A.
	Changes []Change `json:"changes"`
}

// Figure is one quantity of both runs.
type Figure struct {
	Name string `json:"name"`
	// Unit is ms, bytes or count.
	Unit string `json:"unit"`
	A    *int64 `json:"a"`
	B    *int64 `json:"b"`
}

// Change is a way in which a run differs from earlier ones.
type Change struct {
	// What is input, work, settings, hosts or queue.
	What    string `json:"what"`
	Summary string `json:"summary"`
	// slower says that it is a change for the worse.
	slower bool
}

var runFigures = []struct {
	name, unit string
	of         func(job.Run) int64
}{
	{"elapsed", "ms", func(r job.Run) int64 { return r.ElapsedMS }},
	{"queue wait", "ms", func(r job.Run) int64 { return r.QueueMS }},
	{"input rows", "count", func(r job.Run) int64 { return r.InputRows }},
	{"input", "bytes", func(r job.Run) int64 { return r.InputBytes }},
	{"shuffle", "bytes", func(r job.Run) int64 { return r.ShuffleBytes }},
	{"tasks", "count", func(r job.Run) int64 { return r.Tasks }},
	{"tasks at once", "count", func(r job.Run) int64 { return r.Slots }},
	{"hosts", "count", func(r job.Run) int64 { return r.Hosts }},
	{"task time", "ms", func(r job.Run) int64 { return r.TaskMS }},
	{"CPU time", "ms", func(r job.Run) int64 { return r.CPUMS }},
}

// Compare diagnoses two runs, and says what changed from the first to the second.
func Compare(a, b *job.Job, off ...string) Comparison {
	c := Comparison{Schema: Schema, A: Analyze(a, off...), B: Analyze(b, off...)}
	before, after := newStudy(a).run(), newStudy(b).run()
	for _, f := range runFigures {
		c.Figures = append(c.Figures, Figure{f.name, f.unit, moment(f.of(before)), moment(f.of(after))})
	}
	c.Changes = append([]Change{}, changes([]job.Run{before}, after)...)
	return c
}

// shift is a figure of earlier runs and of this one. Either is NaN if unknown.
type shift struct{ usual, now float64 }

func (s shift) ratio() float64 { return s.now / s.usual }
func (s shift) grew() bool     { return s.ratio() >= changedRatio }
func (s shift) fell() bool     { return s.ratio() <= 1/changedRatio }

func (s shift) worded(word func(float64) string) string { return word(s.usual) + " to " + word(s.now) }

func figure(value int64) float64 {
	if value <= 0 {
		return math.NaN()
	}
	return float64(value)
}

// changes follows a job's time down to its factors: the wait in the queue, the input, the CPU for each unit of input, the
// share of a core that tasks got, and how many ran at once.
func changes(earlier []job.Run, now job.Run) (all []Change) {
	of := func(value func(job.Run) float64) shift { return shift{stats.Median(earlier, value), value(now)} }
	add := func(what string, slower bool, format string, args ...any) {
		all = append(all, Change{what, fmt.Sprintf(format, args...), slower})
	}
	rows, bytes := of(func(r job.Run) float64 { return figure(r.InputRows) }), of(func(r job.Run) float64 { return figure(r.InputBytes) })
	shuffle := of(func(r job.Run) float64 { return figure(r.ShuffleBytes) })
	load := larger(rows.ratio(), bytes.ratio())
	switch {
	case rows.grew() || rows.fell() && !bytes.grew():
		add("input", rows.grew(), "The input went from %s rows (%s).", rows.worded(human.Count), human.Times(rows.ratio()))
	case bytes.grew() || bytes.fell():
		add("input", bytes.grew(), "The input went from %s (%s).", bytes.worded(human.Bytes), human.Times(bytes.ratio()))
	}
	if shuffle.ratio() >= changedRatio*max(load, 1) {
		add("input", true, "The shuffle went from %s, more than the input accounts for.", shuffle.worded(human.Bytes))
	}
	for _, setting := range changedSettings(earlier, now) {
		add("settings", true, "%s.", setting)
	}
	cpu := of(func(r job.Run) float64 { return figure(r.CPUMS) })
	// Fixed costs keep CPU time from following the input in full, so only what goes beyond it counts.
	if slower := cpu.ratio() >= changedRatio*max(load, 1); (slower || cpu.ratio() <= min(load, 1)/changedRatio) && math.Abs(cpu.now-cpu.usual) >= floorMS {
		add("work", slower, "CPU time went from %s, which the input does not account for.", cpu.worded(human.Duration))
	}
	if slow := slices.DeleteFunc(slices.Clone(now.SlowHosts), func(host string) bool { return mostHave(earlier, host) }); len(slow) > 0 {
		add("hosts", true, "Tasks lagged on %s, unlike before.", human.List(slow))
	} else if share := of(func(r job.Run) float64 { return figure(r.CPUMS) / figure(r.TaskMS) }); share.fell() {
		add("hosts", true, "Tasks went from %s of a core each: their hosts were busier, or they waited for something.", share.worded(human.Percent))
	}
	if queue := earlier[0].Queue; queue != now.Queue && queue != "" && now.Queue != "" {
		add("queue", true, "The queue went from %s to %s.", queue, now.Queue)
	}
	if wait := of(func(r job.Run) float64 { return figure(r.QueueMS) }); (wait.grew() || wait.fell()) && math.Abs(wait.now-wait.usual) >= minQueueWaitMS {
		add("queue", wait.grew(), "The wait in the queue went from %s.", wait.worded(human.Duration))
	}
	// Fewer at once is the queue's doing only if there were as many to run.
	slots, tasks := of(func(r job.Run) float64 { return figure(r.Slots) }), of(func(r job.Run) float64 { return figure(r.Tasks) })
	if slots.fell() && !tasks.fell() || slots.grew() && !tasks.grew() {
		add("queue", slots.fell(), "The most tasks at once went from %s.", slots.worded(human.Count))
	}
	return all
}

func mostHave(runs []job.Run, slowHost string) bool {
	return 2*len(filter(runs, func(r job.Run) bool { return slices.Contains(r.SlowHosts, slowHost) })) > len(runs)
}

// changedSettings leaves out those that vary from run to run anyway.
func changedSettings(earlier []job.Run, now job.Run) (changed []string) {
	earlier = filter(earlier, func(r job.Run) bool { return r.Conf != nil })
	if now.Conf == nil || len(earlier) == 0 {
		return nil
	}
	keys := maps.Clone(now.Conf)
	for _, r := range earlier {
		maps.Copy(keys, r.Conf)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		counts := map[string]int{}
		for _, r := range earlier {
			counts[r.Conf[key]]++
		}
		for usual, count := range counts {
			if 2*count > len(earlier) && usual != now.Conf[key] {
				word := func(value string) string { return human.Clip(cmp.Or(value, "unset"), maxDescription) }
				changed = append(changed, fmt.Sprintf("%s went from %s to %s", key, word(usual), word(now.Conf[key])))
			}
		}
	}
	return changed
}
