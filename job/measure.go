package job

// Measure names a quantity that an attempt reports, whatever its engine calls it.
type Measure int

// The measures. Rows are rows, never vectorised batches.
const (
	InputRows Measure = iota
	InputBytes
	// InputKeys is the number of distinct keys that a reducer read.
	InputKeys
	OutputRows
	OutputBytes
	SpilledRows
	CPUMS
	GCMS
	MemoryBytes
	HeapBytes
	measureCount
)

// Measures holds an attempt's measures. An absent one is not zero.
type Measures struct {
	known  uint64
	values [measureCount]int64
}

// Get returns a measure, and whether it was reported.
func (m *Measures) Get(which Measure) (int64, bool) {
	return m.values[which], m.known&(1<<which) != 0
}

// Set records a measure.
func (m *Measures) Set(which Measure, value int64) {
	m.values[which] = value
	m.known |= 1 << which
}
