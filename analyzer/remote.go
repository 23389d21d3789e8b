package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"diag/job"
)

const (
	newMapperKey       = "mapreduce.job.map.class"
	outputFormatKey    = "mapreduce.job.outputformat.class"
	oldOutputFormatKey = "mapred.output.format.class"
	splitColumnKey     = "mapreduce.jdbc.input.orderby"
	inputTableKey      = "mapreduce.jdbc.input.table.name"
	outputTableKey     = "mapreduce.jdbc.output.table.name"
	bandwidthKey       = "distcp.map.bandwidth.mb"
	copyStrategyKey    = "distcp.copy.strategy"

	// maxSplitBytes is more than a task reads to learn its split.
	maxSplitBytes = 4 << 10
)

var toolSettings = []string{
	newMapperKey, outputFormatKey, oldOutputFormatKey, splitColumnKey, inputTableKey, outputTableKey, bandwidthKey, copyStrategyKey,
}

// tool is a program whose jobs need advice of their own.
type tool int

const (
	noTool tool = iota
	launcher
	distCp
	sqoopImport
	sqoopExport
)

func (s *study) tool() tool {
	mapper := s.conf[newMapperKey]
	sqoop := strings.HasPrefix(mapper, "org.apache.sqoop.") || strings.HasPrefix(mapper, "com.cloudera.sqoop.")
	switch {
	case job.IsLauncher(s.job.Name):
		return launcher
	case strings.HasSuffix(mapper, ".tools.mapred.CopyMapper"), s.job.Name == "distcp", strings.HasPrefix(s.job.Name, "distcp: "):
		return distCp
	case sqoop && strings.Contains(mapper, "Export"):
		return sqoopExport
	case sqoop && strings.Contains(mapper, "Import"):
		return sqoopImport
	}
	return noTool
}

func (c settings) outputFormat() string { return cmp.Or(c[outputFormatKey], c[oldOutputFormatKey]) }

// table is the database's table that the job reads or writes.
func (c settings) table() string { return cmp.Or(c[outputTableKey], c[inputTableKey]) }

// exports reports whether the job writes to a database.
func (s *study) exports() bool {
	return s.tool() == sqoopExport || strings.HasSuffix(s.conf.outputFormat(), "DBOutputFormat")
}

func (st *stage) writesOutput() bool {
	return !slices.ContainsFunc(st.study.stages[st.index+1:], func(later *stage) bool { return later.Planned > 0 })
}

// remote names the system outside the workers for which the stage's tasks wait, or is empty.
func (st *stage) remote() string {
	s := st.study
	switch tool := s.tool(); {
	case tool == launcher:
		return "the program that they run"
	case tool == distCp:
		return "the source or the target"
	case s.exports() && st.writesOutput(), st.readsFiles() && (tool == sqoopImport || strings.HasSuffix(s.conf[inputFormatKey], "DBInputFormat")):
		return "the database"
	case st.readsFiles() && st.typical.bytes < maxSplitBytes && st.typical.rows > st.typical.bytes:
		return "whatever gives them their rows, which is no file"
	}
	return ""
}

// remoteWait reports whether a task's delay may all be another system's. Its JVM's start is its host's work alone.
func (d *delay) remoteWait() bool { return d.slowBoot != yes && d.stage.remote() != "" }
