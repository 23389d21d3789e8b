package picture

import (
	"cmp"
	"slices"
)

const (
	// A lane with more attempts or rows than these is crowded, and keeps only keptBars notable attempts apart.
	maxLaneBars = 1000
	maxRows     = 48
	keptBars    = 8

	// A row with a badge or a symbol is tall. The others share laneHeight, down to thinRow each.
	tallRow    = 16
	thinRow    = 3
	laneHeight = 64
)

// Lane is one host's attempts, in as many rows as ran at once, and its samples.
type Lane struct {
	Host string
	// Finding is the number of the finding that names the host, or 0.
	Finding  int
	Attempts int
	Height   int
	Bars     []Bar
	// Crowd is set when some attempts have no bar. It counts them all.
	Crowd  *Running
	Gauges []Gauge
}

// Bar is one attempt.
type Bar struct {
	Span
	Y, Height int
	// Class is map or reduce for one that succeeded, and otherwise failed, killed or unfinished.
	Class string
	// Shuffle is the width of a successful reducer's first part.
	Shuffle               Percent
	Critical, Speculative bool
	Finding               int
	Tooltip               string
}

// Level is where a bar's symbols go.
func (b Bar) Level() float64 { return float64(b.Y) + float64(b.Height)/2 }

// lane draws each attempt as a bar, if there is room and the page's budget of bars allows.
func lane(runs []*run, w window, budget int) Lane {
	l := Lane{Attempts: len(runs)}
	var rows [][]*run
	if len(runs) <= min(budget, maxLaneBars) {
		rows = pack(runs)
	}
	if rows == nil || len(rows) > maxRows {
		notable := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.weight() == 0 })
		slices.SortStableFunc(notable, func(a, b *run) int { return cmp.Compare(b.weight(), a.weight()) })
		rows, l.Crowd = pack(notable[:min(len(notable), keptBars)]), new(running(runs, w))
	}
	for _, row := range rows {
		height := min(max(laneHeight/len(rows), thinRow), tallRow)
		if slices.ContainsFunc(row, func(r *run) bool { return r.weight() > 0 }) {
			height = tallRow
		}
		gap := 1 + height/8
		for _, r := range row {
			l.Bars = append(l.Bars, bar(r, w, l.Height+gap/2, height-gap))
		}
		l.Height += height
	}
	return l
}

// pack puts each attempt in the first row that is free when it starts.
func pack(runs []*run) (rows [][]*run) {
	for _, r := range slices.SortedStableFunc(slices.Values(runs), func(a, b *run) int { return cmp.Compare(a.fromMS, b.fromMS) }) {
		free := slices.IndexFunc(rows, func(row []*run) bool { return row[len(row)-1].toMS <= r.fromMS })
		if free < 0 {
			free, rows = len(rows), append(rows, nil)
		}
		rows[free] = append(rows[free], r)
	}
	return rows
}

func bar(r *run, w window, y, height int) Bar {
	b := Bar{
		Span: w.span(r.fromMS, r.toMS), Y: y, Height: height, Class: r.class(),
		Critical: r.critical, Speculative: r.speculative, Finding: r.finding, Tooltip: r.tooltip(),
	}
	if b.Class == "reduce" {
		b.Shuffle = w.at(r.fetchedMS) - w.at(r.fromMS)
	}
	return b
}
