package job_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"diag/job"
)

func TestMeasuresKeepWhatWasSetInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyMeasure := func() job.Measure { return job.Measure(random.IntN(int(job.MeasureCount))) }
	edges := []int64{0, -1, 63, 64, math.MinInt64, math.MaxInt64}

	for range 200 {
		var measures job.Measures
		want := map[job.Measure]int64{}
		for range random.IntN(60) {
			which, value := anyMeasure(), random.Int64()>>random.IntN(64)
			if random.IntN(4) == 0 {
				value = edges[random.IntN(len(edges))]
			}
			measures.Set(which, value)
			want[which] = value
		}

		changedCopy := measures
		changedCopy.Set(anyMeasure(), 7)

		got := map[job.Measure]int64{}
		for which := range job.MeasureCount {
			if value, known := measures.Get(which); known {
				got[which] = value
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
