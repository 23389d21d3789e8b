package console

import (
	"cmp"
	"regexp"
	"strings"

	"diag/collectors/internal/mapreduce/convert"
	"diag/job"
)

// sparkEvents are the lines of spark-submit, and of a driver wherever it runs.
var sparkEvents = []event{
	on("Application report for ", `for (`+appID+`) \(state: (\w+)\)`, (*Parser).sparkReport),
	on("final status: ", `^final status: (\w+)`, (*Parser).sparkStatus),
	on("diagnostics message: ", `Application diagnostics message: ?(.*)`, (*Parser).sparkDiagnostics),
	on("Job aborted due to stage failure", `Job aborted due to stage failure.*`, (*Parser).sparkAborted),
	on("Successfully stopped SparkContext", `^Successfully`, (*Parser).sparkStopped),
	on("Lost task ", `^Lost task `+lostTask, (*Parser).sparkLostTask),
	on("Traceback (most recent", `^Traceback \(most recent call last\):$`, (*Parser).pythonTraceback),
}

// lostTask gives the task, its attempt, its stage, its id, its host and the message, in the forms of Spark 2 and 3.
const lostTask = `(\d{1,9})\.(\d{1,4}) in stage (\d{1,9})\.\d+ \(TID (\d{1,12})(?:\) \(|\) on |, )([\w.-]+),? ` +
	`executor \w+\)?: ?(.*)`

var (
	lastLostTask  = regexp.MustCompile(`most recent failure: Lost task (?s:` + lostTask + `)`)
	lostContainer = regexp.MustCompile(`\AExecutorLostFailure.*?(` + containerID + `)`)
)

func (p *Parser) inSpark(r *record) *record {
	if p.client != job.ClientOozie {
		p.client, r.console.Client = job.ClientSpark, job.ClientSpark
	}
	r.Engine, p.paste.hadoop = job.Spark, true
	return r
}

// ofDriver returns the application that a driver's line is about.
func (p *Parser) ofDriver(l line) *record {
	if c := p.containers; c.inFile && c.open.Container != "" {
		return p.inSpark(p.named(c.open.Container, l))
	}
	return p.inSpark(p.unnamed(l))
}

// sparkStopped also comes before the exception of a program that failed in its own code.
func (p *Parser) sparkStopped(l line, _ []string) {
	if r := p.ofDriver(l); r.State == job.Incomplete && !p.statement.failed && !p.containers.inFile {
		r.State, r.FinishMS = job.Succeeded, r.console.LastMS
	}
}

func (p *Parser) sparkReport(l line, match []string) {
	r := p.inSpark(p.named(match[1], l))
	r.console.Submission = cmp.Or(r.console.Submission, job.Submitted)
	if match[2] == "RUNNING" {
		r.started()
	}
	if state := convert.State(match[2]); state != job.Incomplete {
		r.State = state
	}
}

func (p *Parser) sparkStatus(_ line, match []string) {
	if state := convert.State(match[1]); p.current != nil && p.current.Engine == job.Spark && state != job.Incomplete {
		p.current.State = state
	}
}

func (p *Parser) sparkDiagnostics(l line, match []string) {
	p.openSparkMessage(match[1], p.ofDriver(l).describe)
}

// sparkLostTask leaves out the attempts that were killed, and the repeats that name no trace.
func (p *Parser) sparkLostTask(l line, match []string) {
	r := p.ofDriver(l)
	p.openSparkMessage(match[6], func(text string) {
		if !strings.HasPrefix(text, "TaskKilled") && !strings.Contains(text, "[duplicate ") {
			r.lostTask(match, text)
		}
	})
}

func (r *record) lostTask(match []string, message string) *attempt {
	id := "TID " + match[4]
	a := r.findAttempt(id)
	if a == nil {
		a = r.attempt("")
	}

	a.ID, a.Host, a.stage, a.task = id, strings.Clone(match[5]), "stage "+match[3], "task_"+match[3]+"_"+match[1]
	if !strings.HasPrefix(message, "ExecutorLostFailure") && !strings.HasPrefix(message, "FetchFailed") {
		message = "Error: " + message
	}
	a.Diagnostics, a.Container = longer(a.Diagnostics, message), cmp.Or(a.Container, group(lostContainer, message))
	return a
}

// sparkAborted comes once for the stage, and again in each exception that reaches the user.
func (p *Parser) sparkAborted(l line, match []string) {
	r := p.ofDriver(l)
	r.State = job.Failed
	p.openSparkMessage(match[0], func(text string) {
		text, _, _ = strings.Cut(text, "Driver stacktrace:")
		r.Diagnostics = cmp.Or(r.Diagnostics, strings.TrimSpace(text))
		if last := lastLostTask.FindStringSubmatch(text); last != nil {
			r.taskFailed(r.lostTask(last, strings.TrimSpace(last[6])).task)
		}
	})
}

// pythonTraceback is the driver's own failure. That of any other client's wrapper says nothing of its job.
func (p *Parser) pythonTraceback(l line, match []string) {
	s, isSpark := p.statement, p.client == job.ClientSpark && !p.containers.inFile // a container's log keeps its own
	if !isSpark && (p.client != "" || p.containers.inFile || len(p.records) > 0) {
		p.looseLine(l)
		return
	}

	p.openSparkMessage(match[0], func(text string) {
		if isSpark || clientOfTrace(text) == job.ClientSpark {
			s.addError(text, true)
			if p.current != nil {
				p.current.State = job.Failed
			}
		} else {
			for line := range strings.SplitSeq(text, "\n") {
				p.paste.complaints.Add(line)
			}
		}
	})
}

// openSparkMessage keeps a Python traceback whole, with the empty lines and the Java frames around it.
func (p *Parser) openSparkMessage(first string, done func(string)) {
	p.openMessage(first, done).holds = func(l line) bool {
		return strings.HasPrefix(l.text, "  ") || strings.HasPrefix(l.text, "Traceback (")
	}
}
