package replay

// slots is a heap of the times at which each slot comes free. It is written out, as a replay does little else.
type slots []int64

func (s *slots) open(at int64) {
	*s = append(*s, at)
	heap := *s
	for i := len(heap) - 1; heap[(i-1)/2] > at; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], at
	}
}

func (s *slots) holdFirst(until int64) {
	heap, i := *s, 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= until {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = until
}
