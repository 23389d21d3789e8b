package analyzer

import (
	"math"

	"diag/internal/human"
	"diag/job"
)

// A stage whose tasks are all slow has no peers, so its pace is set against that of plain Hive operators.
const (
	// plainRowMS and plainByteMS are a core's pace on a simple query: 200,000 rows or 20 MB a second.
	plainRowMS  = 0.005
	plainByteMS = 0.00005
	// slowPace and crawlingPace are multiples of plain. Ordinary queries, with wide rows or columnar writers, reach the first.
	slowPace     = 10
	crawlingPace = 40
	// warmUpMS is the JIT compiler's share of the first rows, and closing the output.
	warmUpMS = 2000
	// assumedHiveStartMS stands in for reading the plan and starting the operators, where no log timed that.
	assumedHiveStartMS = 3000
	// plainLoadMS is what loading a small hash table takes.
	plainLoadMS = 1000
	// minSamples is the fewest thread dumps whose majority says anything.
	minSamples = 5
)

func (t *sample) loggedLoadMS() float64 {
	if t.log().HashTableMS <= 0 {
		return math.NaN()
	}
	return float64(t.log().HashTableMS)
}

func (t *sample) loggedSetUpMS() float64 {
	log := t.log()
	// A task that was killed logged no end, so the JVM's start before its first line is left out.
	unlogged := or(float64(t.attempt.FinishMS-t.attempt.StartMS)-between(log.FirstMS, log.DoneMS), 0)
	return max(max(unlogged, 0)+between(log.FirstMS, log.ReadyMS)-float64(log.HashTableMS), 0)
}

// rowTime is the part of a task in which rows passed through its operators, as offsets into its time.
type rowTime struct {
	*sample
	loadFromMS, fromMS, toMS float64
	// plainMS is what its input takes at a plain pace.
	plainMS float64
}

// rowTimes returns those of all tasks, slowest first.
func (p *profile) rowTimes() (times []rowTime) {
	for _, t := range p.stage.bySlowness {
		r := rowTime{sample: t, loadFromMS: p.setUpMS + t.ms - t.computeMS, toMS: t.ms}
		r.fromMS = r.loadFromMS + or(t.loggedLoadMS(), p.loadMS)
		if t.starved() {
			r.toMS = t.byWorkMS // the rest it spent waiting
		}
		r.plainMS = t.rows*plainRowMS + or(t.bytes, 0)*plainByteMS
		times = append(times, r)
	}
	return times
}

func (r rowTime) lengthMS() float64 { return max(r.toMS-r.fromMS, 0) }

// slowerThan reports whether its rows, in or out, took that multiple of the plain time, and noticeably more.
func (r rowTime) slowerThan(pace float64) bool {
	return r.exceeds(pace, max(r.plainMS, or(r.measure(job.OutputRows), 0)*plainRowMS))
}

// slowForItsInput does not allow for the rows written, as a join that makes too many is the very cause.
func (r rowTime) slowForItsInput() bool { return r.exceeds(slowPace, r.plainMS) }

func (r rowTime) exceeds(pace, plainMS float64) bool {
	return r.lengthMS()-warmUpMS >= max(pace*plainMS, plainMS+floorMS)
}

// excess claims up to a share of the row time, leaving what an ordinary query needs for that input.
func (r rowTime) excess(share float64) claim {
	const ordinaryPace = 2
	return r.span(max(r.fromMS+warmUpMS+ordinaryPace*or(r.plainMS, 0), r.toMS-share*r.lengthMS()), r.toMS)
}

func (r rowTime) slowLoad(normalMS float64) claim { return r.span(r.loadFromMS+normalMS, r.fromMS) }

func (p *profile) slowRows(match func(rowTime) bool) []rowTime {
	return filter(p.rowTimes(), match)
}

// claimRows gives the cause the slow tasks, and describes the slowest.
func (c *cause) claimRows(slow []rowTime, share float64) {
	var tasks []*sample
	for _, r := range slow {
		c.claims, tasks = append(c.claims, r.excess(share)), append(tasks, r.sample)
	}
	c.about(tasks)
	worst := slow[0]
	text := someOf(tasks) + " took "
	if len(tasks) > 1 {
		text += "up to "
	}
	text += human.Duration(worst.lengthMS()) + " for " + human.Plural(or(worst.rows, 0), "row")
	if rate := 1000 * worst.rows / worst.lengthMS(); rate >= 1 {
		text += ", or " + human.Count(rate) + " a second"
	}
	if worst.cost >= stragglerRatio && worst.stage.comparable() {
		text += ", and " + human.Times(worst.cost) + " the CPU per row of a typical one"
	}
	c.note("%s.", text)
}
