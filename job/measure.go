package job

import (
	"encoding/binary"
	"math/bits"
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
	known uint64
	// values has a varint for each one that is known, as a job can have a million attempts. Being a string, it is never
	// changed through a copy.
	values string
}

// Get returns a measure, and whether it was reported.
func (m *Measures) Get(which Measure) (int64, bool) {
	if m.known&(1<<which) == 0 {
		return 0, false
	}
	value, _ := binary.Varint([]byte(m.values[m.offsetOf(which):]))
	return value, true
}

// Set records a measure.
func (m *Measures) Set(which Measure, value int64) {
	var buffer [binary.MaxVarintLen64]byte
	encoded := binary.AppendVarint(buffer[:0], value)
	m.values = m.values[:m.offsetOf(which)] + string(encoded) + m.values[m.offsetOf(which+1):]
	m.known |= 1 << which
}

// offsetOf is where a measure's value is, or belongs.
func (m *Measures) offsetOf(which Measure) (offset int) {
	if m.known>>which == 0 {
		return len(m.values)
	}
	for before := bits.OnesCount64(m.known & (1<<which - 1)); before > 0; offset++ {
		if m.values[offset] < 0x80 { // a varint's last byte
			before--
		}
	}
	return offset
}

var objectStores = strings.Fields("s3 s3a s3n gs wasb wasbs abfs abfss adl oss cos cosn obs bos tos swift oci")

// ObjectStore reports whether a file system's scheme, or a URI, is that of an object store.
func ObjectStore(uri string) bool {
	scheme, _, _ := strings.Cut(uri, ":")
	return slices.ContainsFunc(objectStores, func(store string) bool { return strings.EqualFold(store, scheme) })
}
