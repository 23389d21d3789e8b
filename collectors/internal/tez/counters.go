package tez

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/mapreduce/convert"
	"diag/collectors/internal/timeline"
	"diag/job"
)

// eachCounter reads counters in any of Tez's forms. The names are valid only during the visit.
func eachCounter(text []byte, visit func(group, name []byte, value int64)) {
	if bytes.HasPrefix(text, []byte("{")) {
		eachInJSON(text, visit)
		return
	}
	// In a log, a group's name is an item without a value.
	var group []byte
	for item := range bytes.SplitSeq(text, []byte(", ")) {
		if name, value, isCounter := bytes.Cut(item, []byte("=")); isCounter {
			visit(group, name, number(value))
		} else {
			group = item
		}
	}
}

// eachInJSON takes the history's lists of groups and counters, and the ApplicationMaster's objects by name.
func eachInJSON(text []byte, visit func(group, name []byte, value int64)) {
	in := jsontext.NewDecoder(bytes.NewBuffer(text), timeline.Lenient)
	var key, group, name []byte
	for {
		switch in.PeekKind() {
		case '"', '0':
		case '{':
			if in.StackDepth() == 1 {
				group = key
			}
			fallthrough
		default:
			if _, err := in.ReadToken(); err != nil {
				return
			}
			continue
		}

		raw, err := in.ReadValue()
		if err != nil {
			return
		}
		end := int(in.InputOffset())
		value := bytes.Trim(text[end-len(raw):end], `"`)
		switch _, position := in.StackIndex(in.StackDepth()); {
		case position%2 == 1:
			key = value
		case string(key) == "counterGroupName":
			group = value
		case string(key) == "counterName":
			name = value
		case string(key) == "counterValue":
			visit(group, name, number(value))
		case in.StackDepth() == 2:
			visit(group, key, number(value))
		}
	}
}

// taskCounters are those of Tez's own group. The history leaves out any that is 0.
type taskCounters struct {
	splitBytes, processedRows, reduceRows, reduceKeys, shuffleBytes int64
	outputRows, outputBytes, physicalBytes, spilledRows             int64
	cpuMS, gcMS, heapBytes, memoryBytes, virtualBytes               int64
	failedFetches, fetchMS, mergeMS                                 int64
}

func (c *taskCounters) named(name []byte) *int64 {
	switch string(name) {
	case "INPUT_SPLIT_LENGTH_BYTES":
		return &c.splitBytes
	case "INPUT_RECORDS_PROCESSED":
		return &c.processedRows
	case "REDUCE_INPUT_RECORDS":
		return &c.reduceRows
	case "REDUCE_INPUT_GROUPS":
		return &c.reduceKeys
	case "SHUFFLE_BYTES":
		return &c.shuffleBytes
	case "OUTPUT_RECORDS":
		return &c.outputRows
	case "OUTPUT_BYTES":
		return &c.outputBytes
	case "OUTPUT_BYTES_PHYSICAL":
		return &c.physicalBytes
	case "SPILLED_RECORDS":
		return &c.spilledRows
	case "CPU_MILLISECONDS":
		return &c.cpuMS
	case "GC_TIME_MILLIS":
		return &c.gcMS
	case "COMMITTED_HEAP_BYTES":
		return &c.heapBytes
	case "PHYSICAL_MEMORY_BYTES":
		return &c.memoryBytes
	case "VIRTUAL_MEMORY_BYTES":
		return &c.virtualBytes
	case "NUM_FAILED_SHUFFLE_INPUTS":
		return &c.failedFetches
	case "SHUFFLE_PHASE_TIME":
		return &c.fetchMS
	case "MERGE_PHASE_TIME":
		return &c.mergeMS
	}
	return new(int64)
}

// localities has MapReduce's word for each of the counters that say where a task ran.
var localities = map[string]string{
	"DATA_LOCAL_TASKS": "NODE_LOCAL", "RACK_LOCAL_TASKS": "RACK_LOCAL", "OTHER_LOCAL_TASKS": "OFF_SWITCH",
}

// count replaces the attempt's measures, unless the text has none of a task's own counters.
func (a *attempt) count(text []byte) {
	var own taskCounters
	// The file systems' and Hive's counters are those of MapReduce.
	var common convert.Counters
	counted, hiveRows := false, int64(-1)
	eachCounter(text, func(group, name []byte, value int64) {
		switch {
		case bytes.HasSuffix(group, []byte(".TaskCounter")):
			*own.named(name), counted = value, true
		case bytes.HasSuffix(group, []byte(".FileSystemCounter")), string(group) == "File System Counters":
			common.Add(".FileSystemCounter", string(name), value)
		case bytes.HasSuffix(group, []byte(".DAGCounter")):
			a.Locality = cmp.Or(localities[string(name)], a.Locality)
		case string(group) != "HIVE":
		case bytes.HasPrefix(name, []byte("RECORDS_IN_")):
			hiveRows = max(hiveRows, 0) + value
		case !growsWithContainer(string(name)):
			common.Add("HIVE", string(name), value)
		}
	})
	if !counted {
		return
	}
	common.Apply(&a.Attempt)
	a.counted, a.shuffleMS = true, max(own.fetchMS, own.mergeMS)
	own.setInput(&a.Measures, hiveRows)
	own.setRest(&a.Measures)
}

// growsWithContainer is true of the counters that a vectorized reduce sink carries on from the container's last task.
func growsWithContainer(name string) bool {
	return strings.HasPrefix(name, "RECORDS_OUT_INTERMEDIATE") || strings.HasPrefix(name, "RECORDS_OUT_OPERATOR_RS_")
}

func (c *taskCounters) setInput(m *job.Measures, hiveRows int64) {
	readBytes, _ := m.Get(job.ReadBytes)
	if readsFiles := c.splitBytes > 0 || hiveRows > 0 || readBytes > 0 && c.shuffleBytes == 0; !readsFiles {
		m.Set(job.InputRows, max(c.reduceRows, c.processedRows))
		m.Set(job.InputBytes, c.shuffleBytes)
		if c.processedRows == 0 { // an input that is not sorted has no groups
			m.Set(job.InputKeys, c.reduceKeys)
		}
		m.Set(job.SpilledRows, max(c.spilledRows-c.outputRows, 0))
		return
	}

	// Tez's own count is of batches where Hive's reader is vectorized, and includes the broadcasts.
	if hiveRows < 0 {
		hiveRows = c.processedRows
	}
	m.Set(job.InputRows, hiveRows)
	// Grouping goes by a split's length, though a task may read only some of its columns.
	m.Set(job.InputBytes, readBytes)
	if c.splitBytes > 0 {
		m.Set(job.InputBytes, c.splitBytes)
	}
	m.Set(job.SortedRows, c.outputRows)
	m.Set(job.SpilledRows, c.spilledRows)
}

func (c *taskCounters) setRest(m *job.Measures) {
	written, _ := m.Get(job.OutputRows)
	m.Set(job.OutputRows, written+c.outputRows)
	if c.outputRows > 0 {
		m.Set(job.OutputBytes, c.outputBytes)
		m.Set(job.ShuffleBytes, c.physicalBytes)
	}
	m.Set(job.FailedFetches, c.failedFetches)

	// A task adds the process's figures only when it ends, and only if it lives to.
	if c.heapBytes > 0 {
		m.Set(job.HeapBytes, c.heapBytes)
		m.Set(job.GCMS, c.gcMS)
	}
	for _, figure := range []struct {
		which job.Measure
		value int64
	}{{job.CPUMS, c.cpuMS}, {job.MemoryBytes, c.memoryBytes}, {job.VirtualBytes, c.virtualBytes}} {
		if figure.value > 0 {
			m.Set(figure.which, figure.value)
		}
	}
}
