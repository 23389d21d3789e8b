package console

import (
	"regexp"
	"slices"
	"strings"

	"diag/collectors/internal/hive"
	"diag/collectors/internal/trace"
	"diag/job"
)

// maxPasteLines is the most that a text may have for its lines to be taken as an error that no client is known to
// print.
const maxPasteLines = 100

// paste is what is kept for a text in which no client's lines show a job.
type paste struct {
	// hadoop says that some word of the text is Hadoop's.
	hadoop bool
	// mentioned are the jobs whose ids stand anywhere in it.
	mentioned []string
	// complaints are its lines that speak of a failure.
	complaints trace.Builder
	lines      int
	// lastLoose is the last line that was no event and no part of a message.
	lastLoose string
}

var (
	// Yarn is a package manager too, and "hive" is in "archive".
	hadoopWords = regexp.MustCompile(
		`(?i:hadoop|mapred|\bhdfs\b|\bhive(?:\b|server|exception)|\btez\b|(?:\b|py)spark|sqoop|oozie|` +
			`distcp|beeline|metastore|(?:name|data) ?node|(?:node|resource)manager|application ?master|` +
			`\byarn\.(?:app|node|res|sched)|split metadata|start container|(?:max|container) capability)|` +
			`\bAM (?:[cC]ontainer|[rR]esource|assignment)|(?:local|log)-dirs|\bYARN\b|MRAppMaster|\bBP-\d+|\bblk_\d+|` +
			`[cC]ounters.*max=|inode=|` + idNumbers,
	)
	complaint = regexp.MustCompile(`(?i)error|exception|fail|denied|exceed|unable|cannot|can't|could ?n[o']|invalid|` +
		`unauthorized|too many|kill|not (?:exist|found|allowed)|no such|already exists|could only|safe mode|expired|` +
		`dirs are bad|usable space|not yet activated|waiting for AM`)

	// thrown is the first line of a Java exception.
	thrown = regexp.MustCompile(`(?:^|[\s:'"(])(?:Exception in thread "[^"]*" |` +
		`(?:[a-z_][\w$]*\.){2,}[A-Z][\w$]*(?:Exception|Error|Throwable)\b(?:[:(]|$))`)
	// taskComplaint is how YARN and MapReduce start the diagnostics of an attempt.
	taskComplaint = regexp.MustCompile(`(?:Container \[pid=|Container killed (?:on request|by YARN)|` +
		`Container exited with a non-zero|Container launch failed for|Exception from container-launch|` +
		`Container (?:preempted|released on a)|AttemptID:attempt_|Task attempt_\S+ failed to report|` +
		`^Error: (?:java|org\.apache\.hadoop)\.[\w.$]+(?:Exception|Error): |` +
		`Too many fetch.failures|Error: (?:Java heap space|GC overhead limit)|` +
		`is running (?:\d+B )?beyond (?:the ')?\w+'? memory limit)`)
	// harmless is what clients log as an error and then carry on from.
	harmless = regexp.MustCompile(`CBO failed|KeyProviderCache|StatusLogger|RetryingHMSHandler|winutils|` +
		`Examining task ID`)
)

func (s *paste) note(l line) {
	s.lines++
	if s.lines <= maxPasteLines && !s.hadoop {
		s.hadoop = hadoopWords.MatchString(l.message) || hadoopWords.MatchString(l.logger)
	} else if !s.hadoop {
		s.hadoop = containsAny(l.message, "hadoop", "apache.hive", "apache.sqoop", "apache.tez", "apache.spark",
			"pyspark")
	}
}

// looseLine reads a line that is no event and belongs to no message.
func (p *Parser) looseLine(l line) {
	if p.containers.inSyslog || l.message == "" {
		return
	}
	p.mention(l.message)
	if p.hiveVersion == "" && strings.Contains(l.message, "hive-") {
		p.hiveVersion = strings.Clone(hive.VersionIn(l.message))
	}
	p.paste.lastLoose = ""

	switch {
	case l.isError() && harmless.MatchString(l.text):
		p.openMessage("", func(string) {})
	case l.isError() && l.message != "":
		p.openLogged(l)
	case l.logged() && !containsAny(l.message, "Container ", "AttemptID:"):
	case mayComplain(l.message) && taskComplaint.MatchString(l.message):
		p.openLoose(l.message, true)
	case l.logged():
	case mayComplain(l.message) && thrown.MatchString(l.message), strings.HasPrefix(l.message, "Caused by: "):
		p.openLoose(l.message, false)
	case strings.HasPrefix(l.message, "Error: Could not find or load main class"):
		p.openLoose(l.message, false)
	default:
		p.paste.lastLoose = l.message
		if p.paste.lines <= maxPasteLines && complaint.MatchString(l.message) {
			p.paste.complaints.Add(l.message)
		}
	}
}

func startsError(text string) bool {
	return mayComplain(text) && (thrown.MatchString(text) || taskComplaint.MatchString(text))
}

// mayComplain spares rows of data the patterns, which are slow.
func mayComplain(text string) bool {
	return containsAny(text, "Exception", "Error", "Throwable", "Container", "ttempt", "fetch", "memory limit")
}

// openLogged takes a line that was logged as an error. It is the client's last word if its main class logged it.
func (p *Parser) openLogged(l line) {
	fatal := l.fromBeeline() && p.current != nil && p.current.failed() ||
		containsAny(l.logger, "Tool", "Sqoop", "StreamJob", "DistCp", "JobBase", "Grunt")
	s := p.statement
	p.openMessage(l.message, func(text string) {
		if containsAny(text, "YarnChild", "TezChild") {
			p.placeLoose(text, true, false)
		} else {
			s.addError(text, fatal)
		}
	})
}

func (p *Parser) openLoose(first string, ofTask bool) {
	underWarning := p.previous == "WARN" && !strings.Contains(first, "Exception in thread")
	p.openMessage(first, func(text string) { p.placeLoose(text, ofTask, underWarning) })
}

// placeLoose decides by its frames whose failure a message is: a task's, the ApplicationMaster's or the client's.
func (p *Parser) placeLoose(text string, ofTask, underWarning bool) {
	inTask := ofTask || stageOfTrace(text) != "" || containsAny(text, "YarnChild", "TezChild", "PipeMapRed")
	inMaster := isMaster(containerIn(text)) || !inTask && strings.Contains(text, "MRAppMaster")
	switch {
	case p.containers.lone,
		p.containers.inFile && (inTask || inMaster || p.client == job.ClientSpark): // the container's log has it
	case inMaster:
		r := p.about(text)
		r.State = job.Failed
		r.describe(text)
	case inTask:
		r := p.about(text)
		if strings.Contains(text, "org.apache.tez.") {
			r.Engine = job.Tez
		}
		r.addAttempt(attemptIn(text), text)
	case underWarning, strings.HasPrefix(text, "Exception in thread") && !strings.Contains(text, `"main"`):
		p.statement.warning = text
	default:
		p.statement.addError(text, true)
	}
}

// about returns the job whose id a message holds, or else the current one.
func (p *Parser) about(text string) *record {
	if id := anyJob.FindString(text); id != "" && (p.current == nil || p.current.Engine != job.Tez) {
		return p.named(id, line{})
	}
	return p.unnamed(line{})
}

func (p *Parser) mention(text string) {
	if len(p.records) > 0 || len(p.paste.mentioned) == MaxJobs || !strings.Contains(text, "_1") {
		return
	}
	for _, id := range anyJob.FindAllString(text, MaxJobs-len(p.paste.mentioned)) {
		if key := keyOf(id); !slices.Contains(p.paste.mentioned, key) {
			p.paste.mentioned = append(p.paste.mentioned, key)
		}
	}
}

// addPasted makes what it can of a text that showed no job: the ids that it mentions, or the lines that complain.
func (p *Parser) addPasted() {
	if len(p.records) == 1 && len(p.paste.mentioned) == 1 {
		if r := p.records[0]; r.key == "" && r.console.Submission != job.NotSubmitted {
			r.setKey(p.paste.mentioned[0])
		}
	}
	if len(p.records) > 0 {
		return
	}

	for _, id := range p.paste.mentioned {
		r := p.newRecord()
		r.setKey(id)
		r.fromClient = true
	}
	text := p.paste.complaints.String()
	switch {
	case text == "" || p.paste.lines > maxPasteLines:
	case len(p.records) == 0:
		p.addJobless(job.Incomplete, text)
	case len(p.records) == 1:
		p.records[0].console.Error = text
	}
}
