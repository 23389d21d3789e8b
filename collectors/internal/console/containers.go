package console

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"diag/collectors/internal/tasklog"
	"diag/job"
)

// maxContainers is the most whose logs are kept. Those that show no failure go first.
const maxContainers = 500

// containers is the state of reading containers' logs: the text of `yarn logs`, their files, or a syslog on its own.
type containers struct {
	sections tasklog.Sections
	all      []*container
	// open is the container whose lines are being read.
	open *container
	// inFile says that the text named the container and its file. Lone says that only the layout shows a syslog.
	inFile, inSyslog, lone bool
	// places has where the running attempts are.
	places map[string]job.Place
}

type container struct {
	job.Place
	parser  tasklog.Parser
	source  string
	attempt string
	master  bool
	startMS int64
	// suspect is decided once its files are read.
	suspect bool
}

// isMaster reports whether a container is the first of an application's attempt.
func isMaster(container string) bool { return strings.HasSuffix(container, "_000001") }

// ParseContainerFile reads one of a container's files, such as its stderr.
func (p *Parser) ParseContainerFile(r io.Reader, container, file, name string) error {
	p.source = name
	p.startFile(job.Place{Container: container}, file)
	return p.Parse(r, name)
}

// containerLine gives a line to its container's log, and reports whether it is of no further use.
func (p *Parser) containerLine(raw []byte) bool {
	c := &p.containers
	if c.sections.Header(raw) {
		p.endFile()
		if c.sections.File != "" {
			p.startFile(c.sections.Place, c.sections.File)
		}
		return true
	}
	if !c.inFile {
		return c.sections.File != ""
	}

	c.open.parser.Line(raw)
	if c.open.attempt == "" && !c.open.master && bytes.Contains(raw, []byte("attempt_")) {
		c.open.attempt = group(attemptOfContainer, string(raw))
	}
	return false
}

// attemptOfContainer is where a task names itself.
var attemptOfContainer = regexp.MustCompile(
	`(?:Task:|Task '|Final Counters for |YarnChild \S+ \d+ )(` + attemptID + `)`)

func (p *Parser) startFile(place job.Place, file string) {
	c := &p.containers
	isTezLog := strings.HasPrefix(file, "syslog_dag_")
	if !tasklog.Wanted(file) && !isTezLog {
		return
	}
	p.endStatement(true)
	p.openContainer(place)
	c.open.parser.StartFile(file)
	c.inFile, c.inSyslog = true, strings.HasPrefix(strings.ToLower(file), "syslog")
	p.paste.hadoop = true
}

func (p *Parser) endFile() {
	p.endMessage()
	c := &p.containers
	if c.inFile {
		p.endStatement(true)
	}
	if c.inFile || c.lone {
		c.open.suspect = c.open.master || failureIn(c.open.parser.Log()) != ""
	}
	c.inFile, c.inSyslog, c.lone = false, false, false
}

func (p *Parser) openContainer(place job.Place) {
	c := &p.containers
	for _, known := range slices.Backward(c.all) {
		if known.Container == place.Container {
			c.open = known
			return
		}
	}
	if len(c.all) == maxContainers {
		oldest := slices.IndexFunc(c.all, func(known *container) bool { return !known.suspect })
		if oldest < 0 {
			oldest = max(slices.IndexFunc(c.all, func(known *container) bool { return !known.master }), 0)
		}
		c.all = slices.Delete(c.all, oldest, oldest+1)
	}
	c.open = &container{Place: place, source: p.source, master: isMaster(place.Container)}
	c.open.parser.KeepStreams = true
	c.all = append(c.all, c.open)
}

var containerLoggers = []string{
	"mapred.YarnChild", "mapred.MapTask", "mapred.ReduceTask", "mapred.TaskAttemptListenerImpl", "mapreduce.v2.app.",
}

// loneLogLine follows a syslog that was given with no header, from the first line of a class that runs only in a
// container until a line in another layout.
func (p *Parser) loneLogLine(l line) {
	c := &p.containers
	switch {
	case c.inFile:
		return
	case c.lone && l.logged() && !l.threadAfterLevel:
		p.endFile()
	case !c.lone && l.threadAfterLevel && containsAny(l.logger, containerLoggers...):
		p.openContainer(job.Place{})
		c.open.parser.StartFile("syslog")
		c.open.master = c.open.master || containsAny(l.logger, "TaskAttemptListenerImpl", ".v2.app.")
		c.lone = true
	}
	if c.lone {
		c.open.parser.Line([]byte(l.text))
		if strings.Contains(l.text, "_1") {
			p.mention(l.text)
			c.open.attempt = cmp.Or(c.open.attempt, group(attemptOfContainer, l.text))
		}
	}
}

// crash is a line in stderr that a program prints as it dies.
var crash = regexp.MustCompile(`(?m)^(?:Traceback \(|Error\b|Exception in thread|[\w.]+(?:Error|Exception)\b)|` +
	`: (?:command not found|No such file or directory|Permission denied)|fatal error has been detected`)

// failureIn returns what shows that a container failed, or nothing.
func failureIn(log job.Log) string {
	switch {
	case log.Trace != "":
		return log.Trace
	case log.DoneMS > 0:
	case crash.MatchString(log.Stderr):
		return log.Stderr
	case crash.MatchString(log.Stdout):
		return log.Stdout
	}
	return ""
}

// addContainers gives each job the logs of its ApplicationMasters and of its failed attempts.
func (p *Parser) addContainers() {
	slices.SortStableFunc(p.containers.all, func(a, b *container) int { return cmp.Compare(a.Container, b.Container) })
	for _, c := range p.containers.all {
		log := c.parser.Log()
		if log.Children != nil || log.ActionError != "" {
			continue // a launcher, whose output was read as a console
		}
		r := p.recordOf(c)
		if c.master {
			r.addMaster(c, log)
		} else if !r.addTaskLog(c, log) {
			continue
		}
		if r.Logs == nil {
			r.Logs = map[string]job.Log{}
		}
		r.Logs[c.Container] = log
		r.logSource = c.source
	}
}

func (p *Parser) recordOf(c *container) *record {
	id := cmp.Or(c.Container, c.attempt)
	if id == "" && len(p.records) > 0 {
		return p.records[len(p.records)-1]
	}
	for _, r := range slices.Backward(p.records) {
		if r.key != "" && job.ApplicationID(r.key) == job.ApplicationID(keyOf(id)) {
			return r
		}
	}
	r := p.newRecord()
	r.setKey(keyOf(id))
	r.logSource = c.source
	return r
}

func (r *record) addMaster(c *container, log job.Log) {
	r.Masters = append(r.Masters, job.Master{Place: c.Place, StartMS: c.startMS})
	// Only the last ApplicationMaster's failure is the job's.
	r.masterFailure = ""
	if log.Trace != "" || log.FirstMS == 0 {
		r.masterFailure = failureIn(log)
	}
}

// addTaskLog reports whether the container is that of an attempt that failed or was killed.
func (r *record) addTaskLog(c *container, log job.Log) bool {
	failure := failureIn(log)
	i := slices.IndexFunc(r.attempts, func(a *attempt) bool {
		return c.Container != "" && a.Container == c.Container || c.attempt != "" && a.ID == c.attempt
	})
	if i < 0 && failure != "" {
		// A console names attempts and no containers. The log is then that of one which died of the same exception.
		exception, _, _ := strings.Cut(failure, "\n")
		i = slices.IndexFunc(r.attempts, func(a *attempt) bool {
			return a.Host == "" && a.Container == "" && c.attempt == "" && strings.Contains(a.Diagnostics, exception)
		})
	}

	var a *attempt
	switch {
	case i >= 0:
		a = r.attempts[i]
	case failure == "", r.State == job.Succeeded && log.Trace == "", len(r.attempts) == maxAttempts:
		return false
	case r.Engine == job.Tez && r.attempts != nil, r.Engine == job.Spark: // their containers run many attempts
		return false
	default:
		a = r.attempt(c.attempt)
	}
	if a.Diagnostics == "" {
		a.describe(failure)
	}
	if a.stage == "" && log.Inputs != nil {
		a.stage = job.MapStage
	}
	if c.Host != "" || a.Container == "" {
		a.Place = c.Place
	}
	return true
}
