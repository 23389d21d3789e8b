package picture

import (
	"fmt"
	"math"
	"strconv"
)

// Tick is a labelled place on an axis.
type Tick struct {
	At    Percent
	Label string
}

// unit is a way to word an axis. Its steps are round numbers of it.
type unit struct {
	size   float64
	suffix string
}

var (
	timeUnits  = []unit{{1, "ms"}, {1e3, "s"}, {60e3, "m"}, {3600e3, "h"}, {86400e3, "d"}}
	byteUnits  = []unit{{1, " B"}, {1 << 10, " KB"}, {1 << 20, " MB"}, {1 << 30, " GB"}, {1 << 40, " TB"}}
	countUnits = []unit{{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}}
)

// ticks divides an axis from 0 to end into at most so many round steps.
func ticks(end float64, steps int, units []unit) []Tick {
	chosen := units[0]
	for _, u := range units {
		if end >= 3*u.size {
			chosen = u
		}
	}
	least := max(end/chosen.size/float64(steps), 1)
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= least {
			step *= factor
			break
		}
	}
	all := []Tick{{0, "0"}}
	for n := step; n*chosen.size <= end; n += step {
		all = append(all, Tick{Percent(100 * n * chosen.size / end), strconv.FormatFloat(n, 'g', 6, 64) + chosen.suffix})
	}
	return all
}

// window is the time that a time line covers. Its sums are in floats, which no bundle's numbers can overflow.
type window struct{ fromMS, toMS float64 }

func (w window) lengthMS() float64 { return w.toMS - w.fromMS }

func (w window) at(ms float64) Percent {
	return Percent(100 * min(max((ms-w.fromMS)/w.lengthMS(), 0), 1))
}

// Span is a stretch of a time line.
type Span struct{ X, Width Percent }

// minWidth keeps the shortest attempt visible.
const minWidth = 0.25

func (w window) span(fromMS, toMS float64) Span {
	x := min(w.at(fromMS), 100-minWidth)
	return Span{x, max(w.at(toMS)-x, minWidth)}
}

// Middle is where a span's badge goes.
func (s Span) Middle() Percent { return s.X + s.Width/2 }

// End is where a span stops.
func (s Span) End() Percent { return s.X + s.Width }

// A curve is drawn in a box of Columns by Levels, which is stretched to fit.
const (
	Columns = 240
	Levels  = 40
)

// curve is a quantity in each column of a time line.
type curve [Columns]float64

// add adds a value to each column, weighted by how much of the column the time covers.
func (c *curve) add(w window, fromMS, toMS, value float64) {
	from, to := float64(w.at(fromMS))*Columns/100, float64(w.at(toMS))*Columns/100
	for i := int(from); i < Columns && float64(i) < to; i++ {
		c[i] += value * max(min(to, float64(i+1))-max(from, float64(i)), 0)
	}
}

// area is the SVG path of the area under a curve that fills its box at full. Anything above zero shows.
func (c *curve) area(full float64) string {
	var path []byte
	last := 0
	for i, value := range c {
		level := 0
		if value > 0 {
			level = max(int(math.Round(min(value/full, 1)*Levels)), 1)
		}
		if level != last {
			path, last = fmt.Appendf(path, "H%dV%d", i, Levels-level), level
		}
	}
	if path == nil {
		return ""
	}
	return fmt.Sprintf("M0 %d%sH%dV%[1]dZ", Levels, path, Columns)
}
