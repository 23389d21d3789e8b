package replay

import "container/heap"

// slots is a heap of the times at which each slot comes free.
type slots []int64

func (s *slots) open(at int64) { heap.Push(s, at) }

func (s *slots) holdFirst(until int64) {
	(*s)[0] = until
	heap.Fix(s, 0)
}

func (s slots) Len() int           { return len(s) }
func (s slots) Less(i, j int) bool { return s[i] < s[j] }
func (s slots) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *slots) Push(at any)       { *s = append(*s, at.(int64)) }

func (s *slots) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
