package tasklog

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"diag/job"
)

var (
	sparkStart = regexp.MustCompile(
		`^(?:INFO|WARN) (?:\S*CoarseGrainedExecutorBackend|(?:\w+\.)?(?:SignalUtils|Executor|` +
			`ApplicationMaster|SparkContext)):`,
	)
	sparkFile  = regexp.MustCompile(`Reading File path: (.+?), range: (\d{1,18})-(\d{1,18})`)
	sparkFatal = regexp.MustCompile(`^ERROR \S*(?:SparkUncaughtExceptionHandler: |ApplicationMaster: ` +
		`(?:User class threw exception|Uncaught exception):? ?)`)
)

// sparkLine takes a line in the layout "yy/mm/dd time LEVEL Class: message", which Spark writes to stderr. It reports
// whether the line is of no further use.
func (p *Parser) sparkLine(line []byte) bool {
	const timeBytes = len("06/01/02 15:04:05 ")
	if len(line) <= timeBytes || line[2] != '/' || line[5] != '/' || line[11] != ':' || p.launcher {
		return false
	}

	record := line[timeBytes:]
	if p.spark = p.spark || sparkStart.Match(record); !p.spark {
		return false
	}

	p.tracing = false
	if match := sparkFile.FindSubmatch(record); match != nil {
		from, _ := strconv.ParseInt(string(match[2]), 10, 64) // 18 digits fit
		to, _ := strconv.ParseInt(string(match[3]), 10, 64)
		p.addInput(string(match[1]), string(match[2]), strconv.FormatInt(max(to-from, 0), 10))
	} else if _, split, found := bytes.Cut(record, []byte("HadoopRDD: Input split: ")); found {
		p.split(string(split))
	} else if start := sparkFatal.Find(record); start != nil {
		p.startTrace(record[len(start):])
	}

	// An executor reads any number of files, of which the largest matter.
	if len(p.log.Inputs) > 2*maxInputs {
		slices.SortStableFunc(p.log.Inputs, func(a, b job.Input) int { return cmp.Compare(b.Length, a.Length) })
		p.log.Inputs = p.log.Inputs[:maxInputs]
	}
	return !bytes.HasPrefix(record, []byte("ERROR"))
}
