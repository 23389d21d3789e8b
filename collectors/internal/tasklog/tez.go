package tasklog

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
)

var (
	tezFatal = regexp.MustCompile(`^(?:Thread .* threw an (?:Error|Exception).*|Cannot recover from this FATAL error|` +
		`Exception from RunnerCallable|Error starting DAGAppMaster|Error in dispatcher thread)`)
	tezFetchFailed = regexp.MustCompile(`Failed to connect (?:from \S+ )?to ([\w.-]{1,253}):\d`)
	// wrappedFormat starts each of the splits that were grouped into one.
	wrappedFormat = regexp.MustCompile(`(?:^|, )([\w.$]+InputFormat):`)
)

// tezLine takes a line in the layout "time [LEVEL] [thread] |package.Class|: message".
func (p *Parser) tezLine(line, logger, message []byte) {
	starts := func(text string) bool { return bytes.HasPrefix(message, []byte(text)) }
	switch class := string(logger[bytes.LastIndexByte(logger, '.')+1:]); {
	case starts("Processing split: "):
		if p.log.Inputs == nil {
			p.groupedSplit(string(message))
		}
	case starts("Task completed, "):
		p.log.DoneMS = stamp(line)
	case starts("Allocation request for task"):
		p.askedMS = cmp.Or(p.askedMS, stamp(line))
	case starts("Assigning container ") && p.askedMS > 0:
		p.log.ContainerWaitMS = cmp.Or(p.log.ContainerWaitMS, max(stamp(line)-p.askedMS, 1))
	case strings.HasPrefix(class, "Fetcher"):
		if match := tezFetchFailed.FindSubmatch(message); match != nil {
			p.log.FailedServers = remember(p.log.FailedServers, string(match[1]), maxUnfetched)
		}
	case !bytes.HasPrefix(line[len(stampLayout):], []byte(" [INFO]")):
		if tezFatal.Match(message) {
			p.startTrace(nil)
		}
		p.halted = p.halted || bytes.Contains(message, []byte("java.lang.OutOfMemoryError"))
	case starts("RS[") && bytes.Contains(message, []byte("records written")):
		// A vectorized reduce sink counts on from the container's last task.
	case strings.HasSuffix(class, "Operator"), strings.HasSuffix(class, "RecordProcessor"):
		p.hiveLine(line, bytes.TrimSpace(message))
		// A task's work begins once its operators have started.
		if starts("Initializing ") {
			p.log.WorkMS = stamp(line)
		}
	}
}

func (p *Parser) groupedSplit(message string) {
	_, splits, grouped := strings.Cut(message, "wrappedSplits=[")
	if !grouped {
		p.split(strings.TrimPrefix(message, "Processing split: "))
		return
	}
	splits, _, _ = strings.Cut(splits, "], wrappedInputFormatName=")
	p.split(wrappedFormat.ReplaceAllString(splits, ""))
	if format := wrappedFormat.FindStringSubmatch(splits); format != nil {
		p.log.InputFormat = format[1]
	}
	for _, orc := range orcSplit.FindAllStringSubmatch(splits, maxInputs-len(p.log.Inputs)) {
		p.addInput(orc[1], orc[2], orc[3])
	}
}

var orcSplit = regexp.MustCompile(`OrcSplit \[(.+?), start=(\d{1,18}), length=(\d{1,18})`)
