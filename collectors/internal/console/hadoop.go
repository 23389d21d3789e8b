package console

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"diag/collectors/internal/mapreduce/convert"
	"diag/job"
)

// hadoopEvents are the lines of MapReduce's and YARN's own client, which Streaming, DistCp, Sqoop and Pig use too.
var hadoopEvents = []event{
	on("% reduce ", `\bmap (\d{1,3})% reduce (\d{1,3})%`, (*Parser).progress),
	on("Task Id : ", `Task Id : (`+attemptID+`), Status : (FAILED|KILLED|TIPFAILED)\s*(.*)`, (*Parser).attemptEnded),
	on("Connecting to ResourceManager", `^Connecting`, (*Parser).connecting),
	on("number of splits:", `number of splits:(\d{1,9})`, (*Parser).splits),
	on("Submitted application ", `Submitted application (`+appID+`)`, (*Parser).submitted),
	on("Running job: ", `Running job: (`+jobID+`)`, (*Parser).submitted),
	on("HadoopJobId: ", `HadoopJobId: (`+jobID+`)`, (*Parser).submitted),
	on("Job IDs executed by ", `Job IDs executed by \w+: (.*)`, (*Parser).executed),
	on("in uber mode", `Job (`+jobID+`) running in uber mode : (\w+)`, (*Parser).running),
	on("completed successfully", `Job (`+jobID+`) completed successfully`, (*Parser).succeeded),
	on("failed with state", `Job (`+jobID+`) failed with state (\w+) due to: ?(.*)`, (*Parser).jobFailed),
	on(" due to ", `Application (`+appID+`) failed \d+ times.* due to .*`, (*Parser).applicationFailed),
	on("Counters: ", `^Counters: \d+$`, (*Parser).counters),
	on("job_local", `^(`+jobID+`)$`, (*Parser).localTaskFailed),
	on("Application-Id : ", `^Application-Id : (`+appID+`)`, (*Parser).applicationStatus),
}

func (p *Parser) connecting(line, []string) {
	// A client that follows its job connects again after a restart of the ResourceManager.
	if p.current == nil || p.current.State != job.Incomplete {
		p.begin()
	}
}

func (p *Parser) splits(_ line, match []string) {
	p.begin()
	p.statement.splits = int(number(match[1]))
}

func (p *Parser) submitted(l line, match []string) {
	if p.find(keyOf(match[1])) == nil {
		p.current = nil
	}
	p.wentOn()
	r := p.named(match[1], l)
	if r.console.Submission != "" {
		return
	}

	s := p.statement
	r.console.Submission, r.console.SubmittedMS = job.Submitted, p.timeOf(l)
	r.maps, r.local = s.splits, s.local
	s.splits, s.local = 0, job.LocalTask{}
}

var anyJob = regexp.MustCompile(`\b(?:job|application|attempt|task|container(?:_e\d+)?)` + idNumbers)

// executed is Oozie's list of the jobs that an action started.
func (p *Parser) executed(_ line, match []string) {
	for _, id := range anyJob.FindAllString(match[1], MaxJobs) {
		if p.find(keyOf(id)) == nil {
			p.current = nil
		}
		r := p.named(id, line{})
		r.console.Submission = cmp.Or(r.console.Submission, job.Submitted)
	}
}

func (p *Parser) running(l line, match []string) {
	r := p.named(match[1], l)
	r.reported, r.Uber = true, match[2] == "true"
	r.LaunchMS = cmp.Or(r.LaunchMS, p.timeOf(l))
}

func (p *Parser) progress(l line, match []string) {
	p.wentOn()
	p.unnamed(l).addProgress(job.Progress{AtMS: p.timeOf(l), Map: int(number(match[1])), Reduce: int(number(match[2]))})
}

func (p *Parser) attemptEnded(l line, match []string) {
	a := p.named(match[1], l).attempt(match[1])
	a.FinishMS = p.timeOf(l)
	if match[2] == "KILLED" {
		a.State = job.Killed
	}
	p.openMessage(match[3], a.describe).holds = firstLine()
}

// firstLine claims the line after the one that announces diagnostics, whatever it looks like.
func firstLine() func(l line) bool {
	var first string
	return func(l line) bool {
		first = cmp.Or(first, l.text)
		return l.text == first && !containsAny(l.message, "FAILED: Execution Error", "Task Id : ")
	}
}

func (p *Parser) succeeded(l line, match []string) {
	p.wentOn()
	r := p.named(match[1], l)
	r.State, r.FinishMS = job.Succeeded, cmp.Or(r.FinishMS, r.console.LastMS)
	r.started()
}

func (p *Parser) jobFailed(l line, match []string) {
	r := p.named(match[1], l)
	r.State, r.FinishMS = convert.State(match[2]), cmp.Or(r.FinishMS, r.console.LastMS)
	if match[3] != "NA" {
		p.openMessage(match[3], r.describe)
	}
}

func (p *Parser) applicationFailed(l line, match []string) {
	// A Tez session's failure comes inside the client's exception.
	if thrown.MatchString(l.message) {
		p.openLoose(l.message, false)
		return
	}
	r := p.named(match[1], l)
	r.State = job.Failed
	r.console.Submission = cmp.Or(r.console.Submission, job.Submitted)
	p.openMessage(match[0], r.describe)
}

// localTaskFailed is the line with which the local job runner logs a task's exception.
func (p *Parser) localTaskFailed(l line, match []string) {
	r := p.named(match[1], l)
	p.openMessage("", func(text string) {
		if text != "" {
			r.attempt("").describe(text)
		}
	})
}

var statusField = regexp.MustCompile(`^([A-Z][\w -]{2,40}?) :(?: (.*)|$)`)

// applicationStatus reads the report of `yarn application -status`.
func (p *Parser) applicationStatus(l line, match []string) {
	r := p.named(match[1], l)
	r.console.Submission = cmp.Or(r.console.Submission, job.Submitted)
	m := p.openMessage("", r.describe)
	m.holds = func(l line) bool { return statusField.MatchString(l.message) }
	m.add = func(text string) {
		field := statusField.FindStringSubmatch(strings.TrimSpace(text))
		if field == nil {
			m.text.Add(text)
			return
		}
		switch value := strings.Clone(field[2]); field[1] {
		case "Application-Name":
			r.Name = value
		case "Application-Type":
			r.Engine = value
		case "User":
			r.User = value
		case "Queue":
			r.Queue = value
		case "State":
			r.reported = value == "RUNNING" || value == "FINISHED"
		case "Final-State":
			r.State = convert.State(value)
		case "Diagnostics":
			m.text.Add(value)
		}
	}
}

// counterGroups are Hadoop's own. The names of a job's counters may be made from its data.
var counterGroups = []string{
	"File System Counters", "Job Counters", "Map-Reduce Framework", "Shuffle Errors", "File Input Format Counters",
	"File Output Format Counters",
}

var counter = regexp.MustCompile(`^([^=]{1,100})=(\d{1,18})$`)

func (p *Parser) counters(l line, _ []string) {
	r := p.unnamed(l)
	builtIn := false
	m := p.openMessage("", func(string) {})
	m.add = func(text string) {
		text = strings.TrimSpace(text)
		match := counter.FindStringSubmatch(text)
		switch {
		case match == nil:
			builtIn = slices.Contains(counterGroups, text)
		case builtIn && len(r.console.Counters) < maxCounters:
			if r.console.Counters == nil {
				r.console.Counters = map[string]int64{}
			}
			r.console.Counters[strings.Clone(match[1])] = number(match[2])
			r.started()
		}
	}
	m.plain = true
}
