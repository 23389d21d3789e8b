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
	gridAcross, gridDown = 80, 40
	// headroom keeps the largest task off the frame.
	headroom     = 1.06
	scatterSteps = 6
)

// Scatter is the time of a stage's successful tasks against their input.
type Scatter struct {
	Stage, Title, XLabel, YLabel string
	// YTicks, like the dots' Y and MedianY, count from the top.
	XTicks, YTicks []Tick
	Median         string
	MedianY        Percent
	Dots           []Dot
	Notes          []string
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
	word    func(float64) string
}

var (
	inBytes = input{job.InputBytes, "Input bytes", byteUnits, human.Bytes[float64]}
	inRows  = input{job.InputRows, "Input rows", countUnits, func(n float64) string { return human.Plural(n, "row") }}
)

type point struct {
	*job.Attempt
	input, ms float64
	finding   int
}

func scatters(j *job.Job, m marks) (all []Scatter) {
	var mapsEndMS int64
	add := func(s Scatter, noun string, inputs ...input) {
		stage := j.Stage(s.Stage)
		if stage == nil {
			return
		}
		for _, in := range inputs {
			if points := pointsOf(stage, in, mapsEndMS, m); slices.ContainsFunc(points, func(p point) bool { return p.input > 0 }) {
				s.Title = human.Plural(len(points), noun)
				if missing := len(stage.Tasks) - len(points); missing > 0 {
					s.Notes = append(s.Notes, fmt.Sprintf("Left out: %s with no measured, successful attempt.", human.Plural(missing, noun)))
				}
				s.plot(points, in)
				all = append(all, s)
				return
			}
		}
	}
	add(Scatter{Stage: job.MapStage, YLabel: "Time"}, "map", inBytes, inRows)
	for _, task := range cmp.Or(j.Stage(job.MapStage), &job.Stage{}).Tasks {
		if a := winner(task); a != nil {
			mapsEndMS = max(mapsEndMS, a.FinishMS)
		}
	}
	add(Scatter{Stage: job.ReduceStage, YLabel: "Time, less the wait for maps"}, "reducer", inRows, inBytes)
	return all
}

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
		startMS := a.StartMS
		if readyMS <= a.FinishMS { // otherwise a map ran again after this reducer had its output
			startMS = max(startMS, readyMS)
		}
		if size, ok := a.Measures.Get(in.measure); ok && size >= 0 {
			points = append(points, point{a, float64(size), float64(a.FinishMS - startMS), cmp.Or(m.tasks[task.ID], m.hosts[a.Host])})
		}
	}
	return points
}

func (s *Scatter) plot(points []point, in input) {
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(b.ms, a.ms) })
	right := headroom * slices.MaxFunc(points, func(a, b point) int { return cmp.Compare(a.input, b.input) }).input
	top, median := headroom*max(points[0].ms, 1), points[len(points)/2].ms
	s.XLabel, s.XTicks, s.YTicks = in.label, ticks(right, scatterSteps, in.units), ticks(top, scatterSteps, timeUnits)
	s.Median, s.MedianY = human.Duration(median), Percent(100-100*median/top)
	for i := range s.YTicks {
		s.YTicks[i].At = 100 - s.YTicks[i].At
	}
	cells := map[[3]int]int{}
	for _, p := range points {
		cell := [3]int{int(gridAcross * p.input / right), int(gridDown * p.ms / top), p.finding}
		if i, taken := cells[cell]; taken {
			s.Dots[i].others++
			continue
		}
		cells[cell] = len(s.Dots)
		s.Dots = append(s.Dots, Dot{
			X: Percent(100 * p.input / right), Y: Percent(100 - 100*p.ms/top), Finding: p.finding,
			Tooltip: fmt.Sprintf("%s on %s · %s · %s", shortID(p.ID), human.Clip(p.Host, maxName), in.word(p.input), human.Duration(p.ms)),
		})
	}
	for i, dot := range s.Dots {
		if dot.others > 0 {
			s.Dots[i].Tooltip += " · and " + human.Count(dot.others) + " more like it"
		}
	}
	if len(s.Dots) < len(points) {
		s.Notes = append(s.Notes, "Tasks that would hide each other share a larger dot.")
	}
	// Small dots go on top of large ones, and badges on top of all.
	slices.SortStableFunc(s.Dots, func(a, b Dot) int { return cmp.Or(cmp.Compare(a.Finding, b.Finding), cmp.Compare(b.others, a.others)) })
}
