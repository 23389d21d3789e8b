// Package tasklog fetches container logs and boils them down to what they show.
package tasklog

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"diag/collectors/internal/textfile"
	"diag/collectors/internal/trace"
	"diag/job"
)

const (
	maxUnfetched = 100
	maxInputs    = 100
	stampLayout  = "2006-01-02 15:04:05,000"
)

// Parser gathers what the files of one container show, in bounded memory.
type Parser struct {
	// KeepStreams asks for the text of stdout and stderr, which is worth keeping only for a container that failed.
	KeepStreams bool

	log job.Log
	// trace collects the lines that follow a fatal message, up to the next time stamp.
	trace           trace.Builder
	tracing, traced bool
	// halted says that the JVM ran out of memory in a thread that may have had no room to log a trace.
	halted bool
	// commitMS is when a commit began, and askedMS when an ApplicationMaster first asked for containers.
	commitMS, askedMS int64
	// hasText says that some line was not blank.
	hasText bool
	// spark says that it is an executor or a driver.
	spark bool
	// launcher says that the container is one.
	launcher bool
	// afterError says that the last line was an error, which its exception may follow.
	afterError bool
	operators  operatorLog
	stacks     stackLog
	// stream is the one of stdout and stderr that is being read, if any.
	stream         *stream
	stdout, stderr stream
}

// Parse takes the container's file of that name, or a part of it.
func (p *Parser) Parse(name string, r io.Reader) error {
	p.StartFile(name)
	return textfile.EachLine(r, p.Line)
}

// StartFile says that the next lines are those of the container's file of that name.
func (p *Parser) StartFile(name string) {
	p.tracing, p.stream = false, nil
	p.stacks.end()
	if !p.KeepStreams {
		return
	}
	switch kindOf(name) {
	case "stdout":
		p.stream = &p.stdout
	case "stderr", "prelaunch.err":
		p.stream = &p.stderr
	}
}

// Empty reports whether the files had no text at all.
func (p *Parser) Empty() bool { return !p.hasText }

// Log returns what the files so far showed.
func (p *Parser) Log() job.Log {
	p.stacks.end()
	log := p.log
	log.Operators, log.Stacks = p.operators.tree(), p.stacks.stacks
	log.Stdout, log.Stderr = p.stdout.text.String(), p.stderr.text.String()
	if !p.launcher {
		log.Children, log.LastError = nil, ""
	}
	log.Trace = p.trace.String()
	if p.halted && !p.traced {
		log.Trace = "java.lang.OutOfMemoryError"
	}
	return log
}

// startTrace begins the trace that ended the process, unless there is one already.
func (p *Parser) startTrace(first []byte) {
	if !p.traced {
		p.trace, p.tracing = trace.Builder{}, true
		p.addToTrace(first)
	}
}

func (p *Parser) addToTrace(line []byte) {
	p.trace.Add(string(line))
	p.traced = p.traced || len(bytes.TrimSpace(line)) > 0
}

// Line takes the next line of the file.
func (p *Parser) Line(line []byte) {
	p.hasText = p.hasText || len(bytes.TrimSpace(line)) > 0
	if p.sparkLine(line) {
		return
	}
	if p.stream != nil {
		p.stream.line(line)
	}
	if p.launcherLine(line) {
		return
	}
	if !stamped(line) {
		p.continuation(line)
		return
	}
	p.tracing = false
	if p.log.FirstMS == 0 {
		p.log.FirstMS = stamp(line)
	}
	if _, rest, isTez := bytes.Cut(line[:min(len(line), 300)], []byte("] |")); isTez &&
		line[len(stampLayout)+1] == '[' {
		logger, _, _ := bytes.Cut(rest, []byte("|: "))
		_, message, _ := bytes.Cut(line, []byte("|: "))
		p.tezLine(line, logger, message)
		return
	}
	// The layout is "time LEVEL [thread] logger: message".
	_, rest, _ := bytes.Cut(line, []byte("] "))
	logger, message, _ := bytes.Cut(rest, []byte(": "))
	switch string(logger[bytes.LastIndexByte(logger, '.')+1:]) {
	case "MapTask":
		if split, ok := bytes.CutPrefix(message, []byte("Processing split: ")); ok && p.log.WorkMS == 0 {
			p.log.WorkMS = stamp(line)
			p.split(string(split))
		}
	case "ReduceTask":
		if bytes.HasPrefix(message, []byte("Using ShuffleConsumerPlugin")) && p.log.WorkMS == 0 {
			p.log.WorkMS = stamp(line)
		}
	case "Task":
		if bytes.HasSuffix(bytes.TrimSpace(message), []byte("' done.")) {
			p.log.DoneMS = stamp(line)
			p.endCommit(line)
		} else if bytes.Contains(message, []byte("is allowed to commit now")) {
			p.commitMS = stamp(line)
		}
	case "JobImpl":
		if bytes.Contains(message, []byte("Job Transitioned from RUNNING to COMMITTING")) {
			p.commitMS = stamp(line)
		} else if bytes.Contains(message, []byte("Job Transitioned from COMMITTING to")) {
			p.endCommit(line)
		}
	case "RMContainerAllocator":
		if bytes.HasPrefix(message, []byte("Before Scheduling")) && p.askedMS == 0 {
			p.askedMS = stamp(line)
		} else if bytes.HasPrefix(message, []byte("Got allocated containers")) && p.askedMS > 0 {
			p.log.ContainerWaitMS = cmp.Or(p.log.ContainerWaitMS, max(stamp(line)-p.askedMS, 1))
		}
	case "Fetcher":
		if match := fetchFailed.FindSubmatch(message); match != nil {
			p.log.FailedServers = remember(p.log.FailedServers, string(match[1]), maxUnfetched)
		} else if bytes.HasPrefix(message, []byte("copyMapOutput failed for tasks")) {
			for _, id := range mapAttempt.FindAll(message, maxUnfetched) {
				p.log.UnfetchedMaps = remember(p.log.UnfetchedMaps, string(id), maxUnfetched)
			}
		}
	case "YarnChild", "MRAppMaster", "AsyncDispatcher", "YarnUncaughtExceptionHandler", "LocalContainerLauncher":
		if at := fatal.FindIndex(message); at != nil {
			p.startTrace(message[at[1]:])
		} else if match := committer.FindSubmatch(message); match != nil {
			p.log.Committer = string(match[1])
		}
	default:
		if bytes.HasPrefix(logger, []byte("org.apache.hadoop.hive.ql.")) {
			p.hiveLine(line, bytes.TrimSpace(message))
		}
	}
}

var (
	fatal = regexp.MustCompile(`^(?:(?:Error|Exception) running (?:child|local \(uberized\) 'child') : |` +
		`Error starting MRAppMaster|Error in dispatcher thread|Thread .* threw an (?:Error|Exception).*)`)
	committer   = regexp.MustCompile(`^OutputCommitter is ([\w.$]{1,200})`)
	mapAttempt  = regexp.MustCompile(`attempt_\d{1,18}_\d{1,9}_m_\d{1,9}_\d{1,9}`)
	fetchFailed = regexp.MustCompile(`^Failed to (?:connect to|shuffle output of \S+ from) ([\w.-]{1,253}):\d`)
)

func (p *Parser) endCommit(line []byte) {
	if p.commitMS > 0 {
		p.log.CommitMS, p.commitMS = max(stamp(line)-p.commitMS, 1), 0
	}
}

// remember adds a name to a short list, unless it is there or the list is full.
func remember(names []string, name string, limit int) []string {
	if len(names) >= limit || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func (p *Parser) continuation(line []byte) {
	// The JVM itself writes this to stderr when a thread dies.
	switch rest, died := bytes.CutPrefix(line, []byte(`Exception in thread "main" `)); {
	case died && !p.traced:
		p.startTrace(rest)
	case bytes.HasPrefix(line, []byte("Halting due to Out Of Memory Error")):
		p.halted = true
	case p.tracing:
		p.addToTrace(line)
	case bytes.HasPrefix(bytes.TrimSpace(line), []byte("<")):
		p.operators.treeLine(line)
	default:
		p.stacks.line(line)
	}
}

func stamped(line []byte) bool {
	return len(line) > len(stampLayout)+1 && line[4] == '-' && line[7] == '-' && line[13] == ':' && line[16] == ':'
}

// stamp reads the line's time as if it were UTC, or returns 0.
func stamp(line []byte) int64 {
	at, err := time.Parse(stampLayout, strings.Replace(string(line[:len(stampLayout)]), "T", " ", 1))
	if err != nil {
		return 0
	}
	return at.UnixMilli()
}

var fileRange = regexp.MustCompile(`(.+?):(\d{1,18})\+(\d{1,18}),?`)

func (p *Parser) split(text string) {
	text, p.log.InputFormat, _ = strings.Cut(text, "InputFormatClass: ")
	p.log.InputFormat = strings.TrimSpace(p.log.InputFormat)
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "Paths:"), " Locations:")
	// Hive's uncombined splits start with their format's class.
	if class, rest, ok := strings.Cut(text, "InputFormat:"); ok && !strings.Contains(class, "/") {
		p.log.InputFormat, text = class+"InputFormat", rest
	}
	for _, match := range fileRange.FindAllStringSubmatch(text, maxInputs) {
		p.addInput(match[1], match[2], match[3])
	}
}

func (p *Parser) addInput(path, offset, length string) {
	input := job.Input{Path: strings.ToValidUTF8(path, "\uFFFD")}
	input.Offset, _ = strconv.ParseInt(offset, 10, 64) // 18 digits fit
	input.Length, _ = strconv.ParseInt(length, 10, 64)
	p.log.Inputs = append(p.log.Inputs, input)
}
