package hiveprofile

import (
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/hiveplan"
	"diag/internal/human"
	"diag/job"
)

// A stage whose tasks are all slow has no peers, so its pace is set against that of plain Hive operators.
const (
	// PlainRowMS and plainByteMS are a core's pace on a simple query: 200,000 rows or 20 MB a second.
	PlainRowMS  = 0.005
	plainByteMS = 0.00005
	// SlowPace and VerySlowPace are multiples of plain. Ordinary queries, with wide rows or columnar writers, reach the
	// first.
	SlowPace     = 10
	VerySlowPace = 40
	// warmUpMS is the JIT compiler's share of the first rows, and closing the output.
	warmUpMS = 2000
	// plainLoadMS is what loading a small hash table takes.
	plainLoadMS = 1000
	// loadByteMS is a generous cost of loading a hash table, for each byte that Hive estimates: 1 MB a second.
	loadByteMS = 0.001
)

// RowTime is the part of a task in which rows passed through its operators, as offsets into its time.
type RowTime struct {
	*taskstats.Task
	FromMS, ToMS float64
	// loadFromMS is when it began to load its hash tables, and plainMS what its input takes at a plain pace.
	loadFromMS, plainMS float64
}

// RowTimes returns those of all tasks, slowest first.
func (p *Profile) RowTimes() []RowTime {
	return lists.Map(p.Stage.BySlowness, func(t *taskstats.Task) RowTime {
		r := RowTime{Task: t, loadFromMS: p.setUpMS + t.MS - t.ComputeMS, ToMS: t.MS}
		r.FromMS = r.loadFromMS + stats.Or(loggedLoadMS(t), p.LoadMS)
		if t.Waited() {
			r.ToMS = t.ByWorkMS // the rest it spent waiting
		}
		if t.Failed() && !stats.Known(t.CPUMS) {
			r.ToMS = 0 // it died before it could count its rows
		}
		r.plainMS = t.Rows*PlainRowMS + stats.Or(t.Bytes, 0)*plainByteMS
		return r
	})
}

// Where returns the matching RowTimes.
func (p *Profile) Where(match func(RowTime) bool) []RowTime { return lists.Filter(p.RowTimes(), match) }

// SlowerThan returns the RowTimes that are.
func (p *Profile) SlowerThan(pace float64) []RowTime {
	return p.Where(func(r RowTime) bool { return r.SlowerThan(pace) })
}

// LengthMS is how long the rows took.
func (r RowTime) LengthMS() float64 { return max(r.ToMS-r.FromMS, 0) }

// SlowerThan reports whether its rows, in or out, took that multiple of the plain time, and noticeably more.
func (r RowTime) SlowerThan(pace float64) bool {
	return r.exceeds(pace, max(r.plainMS, stats.Or(r.Measure(job.OutputRows), 0)*PlainRowMS))
}

// SlowForItsInput does not allow for the rows written, as a join that makes too many is the very cause.
func (r RowTime) SlowForItsInput() bool { return r.exceeds(SlowPace, r.plainMS) }

// VerySlowForItsInput is a pace that no ordinary query has.
func (r RowTime) VerySlowForItsInput() bool { return r.exceeds(VerySlowPace, r.plainMS) }

func (r RowTime) exceeds(pace, plainMS float64) bool {
	return r.LengthMS()-warmUpMS >= max(pace*plainMS, plainMS+taskstats.FloorMS)
}

// excess claims up to a share of the row time, leaving what an ordinary query needs for that input.
func (r RowTime) excess(share float64) taskstats.Claim {
	const ordinaryPace = 2
	ordinaryEndMS := r.FromMS + warmUpMS + ordinaryPace*stats.Or(r.plainMS, 0)
	return r.Span(max(ordinaryEndMS, r.ToMS-share*r.LengthMS()), r.ToMS)
}

// ClaimRows gives a cause that share of the slow tasks' row time, and describes the slowest.
func ClaimRows(c *cause.Cause, slow []RowTime, share float64) {
	var tasks []*taskstats.Task
	for _, r := range slow {
		c.Claim(r.excess(share))
		tasks = append(tasks, r.Task)
	}
	c.About(tasks...)

	worst := slow[0]
	text := taskstats.SomeOf(tasks) + " took "
	if len(tasks) > 1 {
		text += "up to "
	}
	text += human.Duration(worst.LengthMS()) + " for " + human.Plural(stats.Or(worst.Rows, 0), "row")
	if rate := 1000 * worst.Rows / worst.LengthMS(); rate >= 1 {
		text += ", or " + human.Count(rate) + " a second"
	}
	if worst.Cost >= taskstats.StragglerRatio && worst.Stage.Comparable() {
		text += ", and " + human.Times(worst.Cost) + " the CPU per row of a typical one"
	}
	if worst.MS > 1.1*worst.LengthMS() {
		text += ". " + worst.Title() + " took " + human.Duration(worst.MS) + " with its start-up and loading"
	}
	c.Note("%s.", text)
}

// SlowLoad reports whether the tasks took twice what their hash tables need to load. The stage may be nil.
func (p *Profile) SlowLoad(stage *hiveplan.Stage) bool { return p.LoadMS >= 2*p.normalLoadMS(stage) }

func (p *Profile) normalLoadMS(stage *hiveplan.Stage) float64 {
	ms := float64(plainLoadMS)
	if stage == nil {
		return ms
	}
	for _, op := range p.PlannedIn(stage) {
		for _, hashed := range op.Hashed() {
			if scan := hashed.Source(); scan != nil {
				hashed = scan
			}
			ms += float64(max(hashed.Bytes, 0)) * loadByteMS
		}
	}
	return ms
}

// ClaimLoad gives a cause what SlowLoad found.
func (p *Profile) ClaimLoad(c *cause.Cause, stage *hiveplan.Stage) {
	normalMS := p.normalLoadMS(stage)
	for _, r := range p.RowTimes() {
		c.Claim(r.Span(r.loadFromMS+normalMS, r.FromMS))
	}
	// The client built the same table before the job.
	c.BeforeMS = p.LoadMS - normalMS
	c.Note("Each %s took about %s to load the hash table.", p.Stage.Noun, human.Duration(p.LoadMS))
}
