package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"diag/internal/human"
	"diag/job"
)

const (
	// Tasks in one cell of this grid share a larger dot.
	gridColumns = 80
	gridRows    = 40
	// axisMargin keeps the largest task off the frame.
	axisMargin   = 1.06
	scatterSteps = 6
	// maxScatters bounds the page of a job with many stages.
	maxScatters = 12
)

// Scatter is the time of a stage's successful tasks against their input.
type Scatter struct {
	Class                 Class
	Title, XLabel, YLabel string
	// YTicks, like the dots' Y and MedianY, count from the top.
	XTicks, YTicks []Tick
	Median         string
	MedianY        Percent
	Dots           []Dot
	Notes          []string

	// hasFinding and slowestMS decide which plots are kept when there are too many.
	hasFinding bool
	slowestMS  float64
}

// Dot is a task, or several that would hide each other.
type Dot struct {
	X, Y    Percent
	Finding int
	Tooltip string
	others  int
}

// Radius grows slowly with the number of tasks, so that a crowd shows without covering its neighbours.
func (d Dot) Radius() float64 { return 4 + math.Round(2*math.Log10(float64(1+d.others))) }

// input is a way to measure what a task read.
type input struct {
	measure job.Measure
	label   string
	units   []unit
	format  func(float64) string
}

var (
	inBytes = input{job.InputBytes, "Input bytes", byteUnits, human.Bytes[float64]}
	inRows  = input{job.InputRows, "Input rows", countUnits, func(n float64) string { return human.Plural(n, "row") }}
)

// point is one task.
type point struct {
	*job.Attempt
	input, ms float64
	finding   int
}

// scatters plots each stage whose tasks' input is known, and returns how many plots it left out as too many.
func scatters(j *job.Job, m marks) (all []Scatter, leftOut int) {
	endMS := map[string]int64{}
	for i := range j.Stages {
		stage := &j.Stages[i]
		var readyMS int64
		for _, parent := range stage.Parents {
			readyMS = max(readyMS, endMS[parent])
		}
		endMS[stage.Name] = lastFinishMS(stage)

		if s, ok := scatter(stage, readyMS, m); ok {
			all = append(all, s)
		}
	}
	if len(all) <= maxScatters {
		return all, 0
	}

	slices.SortStableFunc(all, mostNotableFirst)
	return all[:maxScatters], len(all) - maxScatters
}

func mostNotableFirst(a, b Scatter) int {
	switch {
	case a.hasFinding && !b.hasFinding:
		return -1
	case b.hasFinding && !a.hasFinding:
		return 1
	}
	return cmp.Compare(b.slowestMS, a.slowestMS)
}

// scatter plots a stage whose parents had all finished at readyMS. It fails if no task is known to have read anything.
func scatter(stage *job.Stage, readyMS int64, m marks) (Scatter, bool) {
	s := Scatter{Class: stageClass(stage), YLabel: "Time"}
	inputs := []input{inBytes, inRows}
	if s.Class == ChildStage {
		s.YLabel = "Time, not counting the wait for earlier stages"
	}
	if s.Class == ChildStage || hasFewerBytesThanRows(stage) {
		inputs = []input{inRows, inBytes}
	}

	for _, in := range inputs {
		points := pointsOf(stage, in, readyMS, m)
		if !slices.ContainsFunc(points, func(p point) bool { return p.input > 0 }) {
			continue
		}

		s.Title = human.Clip(stage.Name, maxName) + ": " + human.Plural(len(points), "task")
		if missing := len(stage.Tasks) - len(points); missing > 0 {
			note := "Left out: " + human.Plural(missing, "task") + " with no measured, successful attempt."
			s.Notes = append(s.Notes, note)
		}
		s.plot(points, in)
		return s, true
	}
	return Scatter{}, false
}

// hasFewerBytesThanRows is so for tasks that read a database, whose bytes are only those of their split's description.
func hasFewerBytesThanRows(stage *job.Stage) bool {
	total := func(in input) (sum float64) {
		for _, p := range pointsOf(stage, in, 0, marks{}) {
			sum += p.input
		}
		return sum
	}
	return total(inBytes) < total(inRows)
}

// overtaken returns the attempt that a speculative one overtook, or nil.
func overtaken(task job.Task, won *job.Attempt) *job.Attempt {
	for i := range task.Attempts {
		if a := &task.Attempts[i]; a.State == job.Killed && a.Ran() && a.StartMS < won.StartMS &&
			a.FinishMS > won.StartMS {
			return a
		}
	}
	return nil
}

func lastFinishMS(stage *job.Stage) (ms int64) {
	for _, task := range stage.Tasks {
		if a := winner(task); a != nil {
			ms = max(ms, a.FinishMS)
		}
	}
	return ms
}

// winner returns the task's last successful attempt, or nil.
func winner(task job.Task) *job.Attempt {
	for i := range slices.Backward(task.Attempts) {
		if a := &task.Attempts[i]; a.State == job.Succeeded && a.Ran() {
			return a
		}
	}
	return nil
}

func pointsOf(stage *job.Stage, in input, readyMS int64, m marks) (points []point) {
	for _, task := range stage.Tasks {
		a := winner(task)
		if a == nil {
			continue
		}
		size, ok := a.Measures.Get(in.measure)
		if !ok || size < 0 {
			continue
		}

		if straggler := overtaken(task, a); straggler != nil { // it had the same input
			a = straggler
		}
		startMS := a.StartMS
		// A parent can finish after this task does, if one of its tasks ran again after its output had been fetched.
		if readyMS <= a.FinishMS {
			startMS = max(startMS, readyMS)
		}
		points = append(points, point{
			Attempt: a,
			input:   float64(size),
			ms:      float64(a.FinishMS - startMS),
			finding: cmp.Or(m.tasks[task.ID], m.hosts[a.Host]),
		})
	}
	return points
}

func (s *Scatter) plot(points []point, in input) {
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(b.ms, a.ms) })
	s.slowestMS = points[0].ms
	s.hasFinding = slices.ContainsFunc(points, func(p point) bool { return p.finding > 0 })

	largest := slices.MaxFunc(points, func(a, b point) int { return cmp.Compare(a.input, b.input) })
	right := axisMargin * largest.input
	top := axisMargin * max(s.slowestMS, 1)
	s.XLabel = in.label
	s.XTicks = ticks(right, scatterSteps, in.units)
	s.YTicks = ticks(top, scatterSteps, timeUnits)
	for i := range s.YTicks {
		s.YTicks[i].At = 100 - s.YTicks[i].At
	}

	medianMS := points[len(points)/2].ms
	s.Median = human.Duration(medianMS)
	s.MedianY = Percent(100 - 100*medianMS/top)

	s.Dots = dotsOf(points, in, right, top)
	if len(s.Dots) < len(points) {
		s.Notes = append(s.Notes, "Tasks that would hide each other share a larger dot.")
	}
}

// dotsOf draws the points on axes that end at right and top.
func dotsOf(points []point, in input, right, top float64) (dots []Dot) {
	type cell struct{ column, row, finding int }
	dotIn := map[cell]int{}
	for _, p := range points {
		c := cell{column: int(gridColumns * p.input / right), row: int(gridRows * p.ms / top), finding: p.finding}
		if i, taken := dotIn[c]; taken {
			dots[i].others++
			continue
		}

		dotIn[c] = len(dots)
		dots = append(dots, Dot{
			X:       Percent(100 * p.input / right),
			Y:       Percent(100 - 100*p.ms/top),
			Finding: p.finding,
			Tooltip: fmt.Sprintf("%s on %s · %s · %s",
				shortID(p.ID), human.Clip(p.Host, maxName), in.format(p.input), human.Duration(p.ms)),
		})
	}
	for i, dot := range dots {
		if dot.others > 0 {
			dots[i].Tooltip += " · and " + human.Count(dot.others) + " more like it"
		}
	}

	// Small dots go on top of large ones, and badges on top of all.
	slices.SortStableFunc(dots, func(a, b Dot) int {
		return cmp.Or(cmp.Compare(a.Finding, b.Finding), cmp.Compare(b.others, a.others))
	})
	return dots
}
