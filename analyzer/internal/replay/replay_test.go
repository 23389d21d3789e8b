package replay

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func fixed(slots int) func(int) int { return func(int) int { return slots } }

func TestReplayWithNoChangeIsTheJobAsItRan(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	run := rapid.Custom(func(t *rapid.T) Run {
		start := rapid.Int64Range(1, 1000).Draw(t, "start")
		return Run{start, start + rapid.Int64Range(0, 300).Draw(t, "length")}
	})
	rapid.Check(t, func(t *rapid.T) {
		maps, reduces := rapid.SliceOfN(run, 1, 40).Draw(t, "maps"), rapid.SliceOfN(run, 0, 10).Draw(t, "reduces")
		first, last := maps[0].StartMS, int64(0)
		for i, r := range slices.Concat(maps, reduces) {
			if last = max(last, r.EndMS); i < len(maps) {
				first = min(first, r.StartMS)
			}
		}
		if got := New([]Stage{{Runs: maps}, {Parents: []int{0}, Runs: reduces}}, fixed(50)).length(nil); got != last-first {
			t.Fatalf("replayed in %d, ran in %d", got, last-first)
		}
	})
}

func TestSaving(t *testing.T) {
	waves := []Run{{1, 101}, {1, 11}, {11, 21}, {21, 31}}
	for name, c := range map[string]struct {
		stages []Stage
		change Change
		want   int64
	}{
		"later tasks move up":          {[]Stage{{Runs: waves}}, Change{Run: 0, MS: 90}, 80},
		"off the critical path":        {[]Stage{{Runs: waves}}, Change{Run: 1, MS: 5}, 0},
		"pieces share the slots seen":  {[]Stage{{Runs: waves}}, Change{Run: 0, MS: 100, Pieces: 2}, 30},
		"pieces get the spare slots":   {[]Stage{{Runs: []Run{{1, 101}}}}, Change{Run: 0, MS: 96, Pieces: 4, StartupMS: 4}, 72},
		"fused pieces pay no start-up": {[]Stage{{Runs: []Run{{1, 101}, {1, 11}}}}, Change{Run: 0, MS: 96, Pieces: 4, StartupMS: 4, Fused: true}, 66},
		"an early reducer only waited": {[]Stage{{Runs: waves}, {Parents: []int{0}, Runs: []Run{{12, 111}}}}, Change{Run: 0, MS: 90}, 80},
		"a parallel stage hides it":    {[]Stage{{Runs: waves}, {Runs: []Run{{1, 91}}}}, Change{Run: 0, MS: 90}, 10},
	} {
		if got := New(c.stages, fixed(4)).Saving(Cause{Changes: []Change{c.change}}); got != c.want {
			t.Errorf("%s: saves %d, want %d", name, got, c.want)
		}
	}
}

func TestShare(t *testing.T) {
	s := New([]Stage{{Runs: []Run{{1, 101}, {1, 61}, {1, 11}}}}, fixed(3))
	shares, alone := s.Share([]Cause{{Changes: []Change{{Run: 0, MS: 90}}}, {Changes: []Change{{Run: 1, MS: 50}}}, {WaitMS: 7}})
	if !slices.Equal(shares, []int64{65, 25, 7}) || !slices.Equal(alone, []int64{40, 0, 7}) {
		t.Errorf("shares %v, alone %v", shares, alone)
	}
}
