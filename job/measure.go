package job

import (
	"slices"
	"strings"
)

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
	// MemoryBytes is the most physical memory that was reported, and VirtualBytes the most address space.
	MemoryBytes
	HeapBytes
	VirtualBytes
	// SortedRows is what a map put into its sort buffer, CombinedRows what its combiner made of them in all passes, and
	// ShuffleBytes the size of the result on its disk.
	SortedRows
	CombinedRows
	ShuffleBytes
	// FailedFetches is how often a reducer could not get a map's output.
	FailedFetches
	// CreatedFiles is counted only by Hive.
	CreatedFiles
	// These three add up all file systems but the node's local disks.
	WriteOps
	ReadBytes
	WrittenBytes
	// ObjectReadBytes and ObjectWrittenBytes are the part of those on object stores. They are absent if none was
	// opened.
	ObjectReadBytes
	ObjectWrittenBytes
	// LocalWrittenBytes went to the node's local disks.
	LocalWrittenBytes
	// ActionErrors is how often an Oozie launcher saw its action fail.
	ActionErrors
	// LaunchMS is from when the attempt was given its container until it started there.
	LaunchMS
	// DeserializeMS is how long a Spark task took to load its code, and DeserializeCPUMS the CPU time of that.
	DeserializeMS
	DeserializeCPUMS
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

var objectStores = strings.Fields("s3 s3a s3n gs wasb wasbs abfs abfss adl oss cos cosn obs bos tos swift oci")

// ObjectStore reports whether a file system's scheme, or a URI, is that of an object store.
func ObjectStore(uri string) bool {
	scheme, _, _ := strings.Cut(uri, ":")
	return slices.ContainsFunc(objectStores, func(store string) bool { return strings.EqualFold(store, scheme) })
}
