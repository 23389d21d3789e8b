package analyzer

import (
	"math"
	"path"
	"slices"
	"strings"

	"diag/job"
)

const (
	// compressionRatio is a modest guess at how much larger compressed text really is.
	compressionRatio = 4
	// splitSlack is how far Hadoop lets a file's last split run past the split size.
	splitSlack = 1.1
	// narrowRows is the bytes per row, against peers, below which a task's input is probably compressed and theirs not.
	narrowRows = 0.7
)

// wholeFileCodecs are those that Hadoop, which goes by the suffix, cannot start reading in mid-file.
var wholeFileCodecs = map[string]string{
	".gz": "gzip", ".deflate": "deflate", ".snappy": "Snappy", ".lz4": "LZ4", ".zst": "Zstandard",
	".lzo": "LZO with no index in use", ".lzo_deflate": "LZO",
}

var containerFormats = []string{"Orc", "Parquet", "Avro", "SequenceFile", "RCFile"}

// wholeFile returns the largest file that the task had to read whole, and its codec, if that is most of its input.
func (t *sample) wholeFile() (file job.Input, codec string) {
	log, conf := t.log(), t.stage.study.conf
	format := log.InputFormat + conf[inputFormatKey] + conf[oldInputFormatKey]
	if slices.ContainsFunc(containerFormats, func(name string) bool { return strings.Contains(format, name) }) {
		return file, "" // these compress inside the file, whatever it is called
	}
	var total int64
	for _, input := range log.Inputs {
		total += input.Length
		if found := wholeFileCodecs[path.Ext(input.Path)]; found != "" && input.Length > file.Length && !t.stage.wasSplit(input.Path) {
			file, codec = input, found
		}
	}
	if 2*file.Length < total {
		return job.Input{}, ""
	}
	return file, codec
}

// wasSplit reports whether some log shows the file being read from its middle, as an indexed LZO file is.
func (st *stage) wasSplit(file string) bool {
	if st.splitFiles == nil {
		st.splitFiles = map[string]bool{}
		for _, log := range st.study.job.Logs {
			for _, input := range log.Inputs {
				st.splitFiles[input.Path] = st.splitFiles[input.Path] || input.Offset > 0
			}
		}
	}
	return st.splitFiles[file]
}

// pastSplitLimit reports whether the task read more than the job lets a split hold, which only a file read whole explains.
// The block size proves nothing, as each file has its own.
func (t *sample) pastSplitLimit() bool {
	conf := t.stage.study.conf
	limit := float64(max(conf.number(maxSplitKey, 1<<62), conf.number(minSplitKey, 1)))
	if conf.combines() {
		limit *= 2 // it adds pieces until the limit is passed
	}
	return t.bytes > splitSlack*limit+1<<20
}

func (t *sample) rowBytes() float64 { return t.bytes / t.rows }

// looksCompressed reports whether the task's rows take much less room than its peers'.
func (t *sample) looksCompressed() bool {
	return t.rowBytes() <= narrowRows*t.stage.typical.bytes/t.stage.typical.rows
}

// pieces is how many tasks to cut one into: as many as wanted, but no more than can run at once.
func (st *stage) pieces(wanted float64) int {
	slots, _ := st.capacity()
	return int(max(2, min(math.Ceil(wanted), float64(slots))))
}
