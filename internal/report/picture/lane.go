package picture

import (
	"cmp"
	"slices"

	"diag/job"
)

const (
	// A lane with more attempts or rows than these is crowded. It shows a curve, and bars for only keptBars attempts.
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
	Class     Class
	// Shuffle is the width of the part in which a successful attempt fetched the output of earlier stages.
	Shuffle               Percent
	Critical, Speculative bool
	// Finding is the number of the finding that names the task, or 0.
	Finding int
	Tooltip string
	// Anchor is set with Finding.
	Anchor string
}

// Failed reports whether the bar ends in a cross.
func (b Bar) Failed() bool { return b.Class == Failed }

// Level is the height at which a bar's symbols go.
func (b Bar) Level() float64 { return float64(b.Y) + float64(b.Height)/2 }

// lane draws each attempt as a bar, unless there are too many for one lane or for what is left of the page's budget.
func lane(attempts []*attempt, w window, budget int) Lane {
	l := Lane{Attempts: len(attempts)}
	var rows [][]*attempt
	if len(attempts) <= min(budget, maxLaneBars) {
		rows = pack(attempts)
	}
	if rows == nil || len(rows) > maxRows {
		rows = pack(mostNotable(attempts))
		l.Crowd = new(running(attempts, w))
	}

	for _, row := range rows {
		height := min(max(laneHeight/len(rows), thinRow), tallRow)
		if slices.ContainsFunc(row, (*attempt).isNotable) {
			height = tallRow
		}
		gap := 1 + height/8
		for _, a := range row {
			l.Bars = append(l.Bars, bar(a, w, l.Height+gap/2, height-gap))
		}
		l.Height += height
	}
	return l
}

func mostNotable(attempts []*attempt) []*attempt {
	notable := slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return !a.isNotable() })
	slices.SortStableFunc(notable, func(a, b *attempt) int { return cmp.Compare(b.priority(), a.priority()) })
	return notable[:min(len(notable), keptBars)]
}

// pack puts each attempt in the first row that is free when it starts.
func pack(attempts []*attempt) (rows [][]*attempt) {
	byStart := func(a, b *attempt) int { return cmp.Compare(a.fromMS, b.fromMS) }
	for _, a := range slices.SortedStableFunc(slices.Values(attempts), byStart) {
		free := slices.IndexFunc(rows, func(row []*attempt) bool { return row[len(row)-1].toMS <= a.fromMS })
		if free < 0 {
			rows = append(rows, []*attempt{a})
		} else {
			rows[free] = append(rows[free], a)
		}
	}
	return rows
}

func bar(a *attempt, w window, y, height int) Bar {
	b := Bar{
		Span:        w.span(a.fromMS, a.toMS),
		Y:           y,
		Height:      height,
		Class:       a.class(),
		Critical:    a.critical,
		Speculative: a.speculative,
		Finding:     a.finding,
		Tooltip:     a.tooltip(),
	}
	if a.finding > 0 {
		b.Anchor = Anchor(a.ID)
	}
	if a.State == job.Succeeded || b.Class == Unfinished {
		b.Shuffle = w.at(a.fetchedMS) - w.at(a.fromMS)
	}
	return b
}
