package stats

import (
	"math"
	"testing"
)

func TestMedianSkipsWhatIsAbsent(t *testing.T) {
	same := func(v float64) float64 { return v }
	if got := Median([]float64{9, math.NaN(), 1, 100, 4}, same); got != 4 {
		t.Errorf("median is %v, want the lower middle, 4", got)
	}
	if got := Median([]float64{math.NaN()}, same); !math.IsNaN(got) {
		t.Errorf("median of nothing is %v", got)
	}
}

func TestChanceOfAtLeast(t *testing.T) {
	// Of the 36 pairs among 9 items, 1 is both marked ones, and 15 hold at least one.
	for hits, want := range []float64{1, 15.0 / 36, 1.0 / 36, 0} {
		if got := ChanceOfAtLeast(hits, 2, 2, 9); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d hits: %v, want %v", hits, got, want)
		}
	}
}
