package runs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// changedRatio is more than a figure varies between two runs on the same input.
const changedRatio = 1.3

// Factor is something that a job's time depends on. The values are those of analyzer.Change's What.
type Factor string

// The factors.
const (
	State    Factor = "state"
	Query    Factor = "query"
	Script   Factor = "script"
	Input    Factor = "input"
	Settings Factor = "settings"
	Work     Factor = "work"
	Hosts    Factor = "hosts"
	Queue    Factor = "queue"
)

// Change is a way in which a run differs from earlier ones.
type Change struct {
	Factor  Factor
	Summary string
	// Slower says that it is a change for the worse.
	Slower bool
}

// Changes follows a job's time down to its factors: the input, the settings, the CPU for each unit of input, the share
// of a core that tasks got, the wait in the queue, and how many tasks ran at once.
func Changes(earlier []job.Run, now job.Run) []Change {
	c := &comparison{earlier: earlier, now: now}
	growth := c.input()
	c.settings()
	c.work(growth)
	c.hosts()
	c.queue()
	return c.changes
}

type comparison struct {
	earlier []job.Run
	now     job.Run
	changes []Change
}

func (c *comparison) add(factor Factor, slower bool, format string, args ...any) {
	c.changes = append(c.changes, Change{factor, fmt.Sprintf(format, args...), slower})
}

// shift is a figure of earlier runs and of this one. Either is NaN if unknown.
type shift struct{ usual, now float64 }

func (s shift) ratio() float64                          { return s.now / s.usual }
func (s shift) grew() bool                              { return s.ratio() >= changedRatio }
func (s shift) fell() bool                              { return s.ratio() <= 1/changedRatio }
func (s shift) size() float64                           { return math.Abs(s.now - s.usual) }
func (s shift) worded(word func(float64) string) string { return word(s.usual) + " to " + word(s.now) }

func (c *comparison) shiftOf(value func(job.Run) float64) shift {
	return shift{stats.Median(c.earlier, value), value(c.now)}
}

func (c *comparison) shiftOfField(field func(job.Run) int64) shift {
	return c.shiftOf(func(r job.Run) float64 { return figure(field(r)) })
}

func figure(value int64) float64 {
	if value <= 0 {
		return math.NaN()
	}
	return float64(value)
}

// input returns this run's input as a multiple of the usual.
func (c *comparison) input() (growth float64) {
	rows := c.shiftOfField(func(r job.Run) int64 { return r.InputRows })
	bytes := c.shiftOfField(func(r job.Run) int64 { return r.InputBytes })
	switch {
	case rows.grew() || rows.fell() && !bytes.grew():
		c.add(Input, rows.grew(), "The input went from %s rows (%s).", rows.worded(human.Count),
			human.Times(rows.ratio()))
	case bytes.grew() || bytes.fell():
		c.add(Input, bytes.grew(), "The input went from %s (%s).", bytes.worded(human.Bytes),
			human.Times(bytes.ratio()))
	}

	growth = stats.Larger(rows.ratio(), bytes.ratio())
	shuffle := c.shiftOfField(func(r job.Run) int64 { return r.ShuffleBytes })
	if shuffle.ratio() >= changedRatio*max(growth, 1) {
		c.add(Input, true, "The shuffle went from %s, more than the input accounts for.", shuffle.worded(human.Bytes))
	}
	return growth
}

// settings leaves out those that vary from run to run anyway.
func (c *comparison) settings() {
	earlier := lists.Filter(c.earlier, func(r job.Run) bool { return r.Conf != nil })
	if c.now.Conf == nil || len(earlier) == 0 {
		return
	}
	keys := maps.Clone(c.now.Conf)
	for _, r := range earlier {
		maps.Copy(keys, r.Conf)
	}

	for _, key := range slices.Sorted(maps.Keys(keys)) {
		counts := map[string]int{}
		for _, r := range earlier {
			counts[r.Conf[key]]++
		}
		for usual, count := range counts {
			if 2*count > len(earlier) && usual != c.now.Conf[key] {
				c.add(Settings, true, "%s", settingChange(key, usual, c.now.Conf[key]))
			}
		}
	}
}

func settingChange(key, from, to string) string {
	word := func(value string) string { return human.Clip(cmp.Or(value, "unset"), human.MaxDescription) }
	return fmt.Sprintf("%s went from %s to %s.", key, word(from), word(to))
}

// work counts only what goes beyond the input's change, as fixed costs keep CPU time from following that in full.
func (c *comparison) work(growth float64) {
	cpu := c.shiftOfField(func(r job.Run) int64 { return r.CPUMS })
	slower := cpu.ratio() >= changedRatio*max(growth, 1)
	faster := cpu.ratio() <= min(growth, 1)/changedRatio
	if (slower || faster) && cpu.size() >= taskstats.FloorMS {
		c.add(Work, slower, "CPU time went from %s, which the input does not account for.", cpu.worded(human.Duration))
	}
}

func (c *comparison) hosts() {
	newlySlow := lists.Filter(c.now.SlowHosts, func(host string) bool {
		before := lists.Count(c.earlier, func(r job.Run) bool { return slices.Contains(r.SlowHosts, host) })
		return 2*before <= len(c.earlier)
	})
	coreShare := c.shiftOf(func(r job.Run) float64 { return figure(r.CPUMS) / figure(r.TaskMS) })
	switch {
	case len(newlySlow) > 0:
		c.add(Hosts, true, "Tasks lagged on %s, unlike before.", human.List(newlySlow))
	case coreShare.fell():
		c.add(Hosts, true, "Tasks went from %s of a core each: their hosts were busier, or they waited for something.",
			coreShare.worded(human.Percent))
	}
}

func (c *comparison) queue() {
	if queue := c.earlier[0].Queue; queue != c.now.Queue && queue != "" && c.now.Queue != "" {
		c.add(Queue, true, "The queue went from %s to %s.", queue, c.now.Queue)
	}

	wait := c.shiftOfField(func(r job.Run) int64 { return r.QueueMS })
	if (wait.grew() || wait.fell()) && wait.size() >= taskstats.MinQueueWaitMS {
		c.add(Queue, wait.grew(), "The wait in the queue went from %s.", wait.worded(human.Duration))
	}

	// Fewer at once is the queue's doing only if there were as many to run.
	slots := c.shiftOfField(func(r job.Run) int64 { return r.Slots })
	tasks := c.shiftOfField(func(r job.Run) int64 { return r.Tasks })
	if slots.fell() && !tasks.fell() || slots.grew() && !tasks.grew() {
		c.add(Queue, slots.fell(), "The most tasks at once went from %s.", slots.worded(human.Count))
	}
}
