package taskstats

import (
	"path"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/job"
)

// wholeFileCodecs are those that Hadoop, which goes by the suffix, cannot start reading in mid-file.
var wholeFileCodecs = map[string]string{
	".gz": "gzip", ".deflate": "deflate", ".snappy": "Snappy", ".lz4": "LZ4", ".zst": "Zstandard",
	".lzo": "LZO with no index in use", ".lzo_deflate": "LZO",
}

// blockCompressedFormats compress inside the file, whatever it is called.
var blockCompressedFormats = []string{"Orc", "Parquet", "Avro", "SequenceFile", "RCFile"}

// WholeFile returns the largest file that the task could not split, and its codec, if that is most of its input.
func (t *Task) WholeFile() (file job.Input, codec string) {
	log := t.Log()
	isFormat := func(name string) bool {
		return strings.Contains(log.InputFormat, name) || t.Stage.Conf.Mentions(engine.InputFormat, name) ||
			t.Stage.PlanMentions("FileScan "+strings.ToLower(name))
	}
	if len(log.Inputs) == 0 || slices.ContainsFunc(blockCompressedFormats, isFormat) {
		return job.Input{}, ""
	}

	var total int64
	for _, input := range log.Inputs {
		total += input.Length
		found := wholeFileCodecs[path.Ext(input.Path)]
		if found != "" && input.Length > file.Length && !t.Stage.wasSplit(input.Path) {
			file, codec = input, found
		}
	}
	if 2*file.Length < total {
		return job.Input{}, ""
	}
	return file, codec
}

// ReadWholeFile reports whether WholeFile finds one.
func (t *Task) ReadWholeFile() bool {
	_, codec := t.WholeFile()
	return codec != ""
}

// wasSplit reports whether some log shows the file being read from its middle, as an indexed LZO file is.
func (s *Stats) wasSplit(file string) bool {
	if s.splitFiles == nil {
		s.splitFiles = map[string]bool{}
		for _, log := range s.Job.Logs {
			for _, input := range log.Inputs {
				s.splitFiles[input.Path] = s.splitFiles[input.Path] || input.Offset > 0
			}
		}
	}
	return s.splitFiles[file]
}

// RowBytes is the size of a row in the task's input.
func (f Figures) RowBytes() float64 { return f.Bytes / f.Rows }
