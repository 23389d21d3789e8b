package analyzer

import (
	"cmp"
	"slices"
	"sort"
)

// criticalPath returns the chain of tasks that decided when the job ended, first to last. Each waited either for the last
// task of a parent stage, or for the slot of the task that ended just before it started.
func (s *study) criticalPath() []string {
	path := []string{}
	for _, st := range slices.Backward(s.stages) {
		byEnd := slices.SortedStableFunc(slices.Values(st.samples), func(a, b *sample) int { return cmp.Compare(a.attempt.FinishMS, b.attempt.FinishMS) })
		for len(byEnd) > 0 {
			last := byEnd[len(byEnd)-1]
			path = append(path, last.task.ID)
			byEnd = byEnd[:sort.Search(len(byEnd)-1, func(i int) bool { return byEnd[i].attempt.FinishMS > last.firstStartMS() })]
		}
	}
	slices.Reverse(path)
	return path
}
