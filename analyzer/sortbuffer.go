package analyzer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"diag/job"
)

const (
	sortBufferKey = "mapreduce.task.io.sort.mb"
	sortFactorKey = "mapreduce.task.io.sort.factor"
	spillShareKey = "mapreduce.map.sort.spill.percent"
	codecKey      = "mapreduce.map.output.compress.codec"

	defaultSortBufferMB = 100
	defaultSortFactor   = 10
	// maxSortBufferMB is half of what Hadoop accepts, and maxSortFactor keeps a merge's open files and seeks few.
	maxSortBufferMB = 1024
	maxSortFactor   = 100
	// sortIndexBytes is what the buffer holds for each row besides the row.
	sortIndexBytes = 16
	// sortBufferHeapShare lets the buffer, which is one array, fit in the heap's old generation.
	sortBufferHeapShare = 0.5
)

// share reads a number above 0 and up to 1.
func (c settings) share(key string, fallback float64) float64 {
	if value, err := strconv.ParseFloat(strings.TrimSpace(c[key]), 64); err == nil && value > 0 && value <= 1 {
		return value
	}
	return fallback
}

// sorts reports whether the maps have a sort buffer, which they do only for reducers.
func (s *study) sorts() bool {
	st := s.stage(job.ReduceStage)
	return st != nil && max(st.Planned, len(st.Tasks)) > 0
}

func (c settings) sortBufferMB() int64 { return c.number(sortBufferKey, defaultSortBufferMB) }

// deflatesMapOutput reports whether spills are compressed with zlib, which is Hadoop's default codec.
func (c settings) deflatesMapOutput() bool {
	codec := c[codecKey][strings.LastIndexByte(c[codecKey], '.')+1:]
	return c[compressKey] == "true" && slices.Contains([]string{"", "DefaultCodec", "DeflateCodec", "GzipCodec"}, codec)
}

// sortNeedMB is the buffer in which the map would spill only once.
func (t *sample) sortNeedMB() float64 {
	bytes := t.measure(job.OutputBytes) + sortIndexBytes*t.measure(job.SortedRows)
	return bytes / (1 << 20) / t.stage.study.conf.share(spillShareKey, 0.8)
}

// largerSortBuffer words the settings for that buffer, with the heap and the container that it needs beside what is in use.
func (c settings) largerSortBuffer(m memory, bufferMB int64, usedHeapMB float64) (pasted, caveat string) {
	pasted = c.set(sortBufferKey, bufferMB)
	addedMB := bufferMB - c.sortBufferMB()
	heapMB := int64(float64(bufferMB) / sortBufferHeapShare)
	switch {
	case m.heapMB == 0:
		return pasted, fmt.Sprintf("The buffer is part of the heap: keep -Xmx in %s at %d MB or more, and %s a quarter above that.", m.optionsKey, heapMB, m.containerKey)
	case heapMB <= m.heapMB && usedHeapMB+float64(addedMB) <= fullHeapShare*float64(m.heapMB):
		return pasted, fmt.Sprintf("The %d MB heap has room for it.", m.heapMB)
	}
	heapMB = max(heapMB, m.heapMB+addedMB)
	if heapMB > m.roomMB() {
		pasted += "\n" + c.set(m.containerKey, roundUpMB(float64(heapMB)/heapShare))
	}
	return pasted, fmt.Sprintf("The buffer is part of the heap, so also put -Xmx%dm in %s.", heapMB, m.optionsKey)
}
