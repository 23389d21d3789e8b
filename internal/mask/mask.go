// Package mask removes secrets and row data from a job before anything of it is shown or saved.
package mask

import (
	"maps"

	"diag/job"
)

const hiddenRow = "[row data]"

// rows are the places where Hive, parsers and scripts quote their input, most of them to the end of the line.
var rows = []replacement{
	hide(`(while processing (?:row|writable|vector batch)(?: \(tag=\d+\))?(?: \(vectorizedVertexNum \d+\))? ?)[^\n]*`,
		hiddenRow, "while processing"),
	hide(`(For input string: |Unparseable (?:date|number): |Invalid format: |[Mm]alformed (?:row|record|line):? |`+
		`Cannot parse:? |Failed to parse:? |Can't parse input data: |Error parsing:? (?:row|record|line):? |`+
		`Unable to deserialize reduce input key from |\[Source: |[oO]n input: |Duplicate entry )[^\n]*`, hiddenRow,
		"input", "pars", "invalid format", "malformed", "[source", "duplicate entry").
		unless(`^Can't parse input data: '\\N'$`), // Hive's spelling of NULL
	hide(`(DateTimeParseException: Text )'[^\n]*'`, hiddenRow, "datetimeparse"),
	hide(`(with arguments )\{[^\n]*\}`, hiddenRow, "with arguments"),
	hide(`(\[CAST_INVALID_INPUT\] The value |Malformed records are detected in record parsing: )[^\n]*`, hiddenRow,
		"cast_invalid", "malformed"),
	// Python's.
	hide(`(invalid literal for \w+\(\)(?: with base \d+)?: |could not convert string to float: |\bKeyError: |`+
		`ValueError: time data )[^\n]*`, hiddenRow, "invalid literal", "to float", "keyerror", "time data"),
}

// Options say what to keep.
type Options struct {
	// KeepSetting chooses the keys of the conf that stay.
	KeepSetting func(key string) bool
	// KeepRows leaves in the rows that exceptions quote. Secrets are masked in them all the same.
	KeepRows bool
}

// Job masks the job in place. Masking twice changes nothing more.
func Job(j *job.Job, options Options) {
	seen := map[string]string{"": ""} // thousands of attempts can share one message
	message := func(text string) string {
		if _, ok := seen[text]; !ok {
			masked := text
			if !options.KeepRows {
				masked = replace(masked, rows)
			}
			seen[text] = Secrets(masked)
		}
		return seen[text]
	}
	j.Name, j.Diagnostics = Secrets(j.Name), message(j.Diagnostics)
	maps.DeleteFunc(j.Conf, func(key, _ string) bool { return !options.KeepSetting(key) })
	for key, value := range j.Conf {
		j.Conf[key] = Secrets(value)
		if secrecyOf(key) == surelySecret { // a site's known error may read any key
			j.Conf[key] = hidden
		}
	}
	if j.Query != nil {
		Query(j.Query)
	}
	if j.Console != nil {
		j.Console.Error = message(j.Console.Error)
		for i, warning := range j.Console.CrossProducts {
			j.Console.CrossProducts[i] = Secrets(warning)
		}
	}
	maskSpark(j, message)
	for _, part := range j.Jobs {
		Job(part, options)
	}
	for a := range j.Attempts {
		a.Diagnostics = message(a.Diagnostics)
	}

	for container, log := range j.Logs {
		log.Trace, log.HotKey = message(log.Trace), Secrets(log.HotKey)
		log.ActionError, log.LastError = message(log.ActionError), message(log.LastError)
		log.Stderr, log.Stdout = message(log.Stderr), message(log.Stdout)
		for i := range log.Inputs {
			log.Inputs[i].Path = Secrets(log.Inputs[i].Path)
		}
		j.Logs[container] = log
	}
	maskRoom(j.Room)
	for host, node := range j.Nodes {
		node.Health = Secrets(node.Health)
		j.Nodes[host] = node
	}
	for i := range j.Sources {
		j.Sources[i].Detail = Secrets(j.Sources[i].Detail)
	}
}

// maskSpark covers the call sites, which can be SQL, and the plan, which has its literals and its databases' URLs.
func maskSpark(j *job.Job, message func(string) string) {
	for i := range j.Stages {
		stage := &j.Stages[i]
		stage.CallSite = Secrets(stage.CallSite)
		for n := range stage.Plan {
			node := &stage.Plan[n]
			node.Name, node.Detail, node.Location = Secrets(node.Name), Secrets(node.Detail), Secrets(node.Location)
		}
	}
	if j.Driver == nil {
		return
	}

	for i := range j.Driver.Executors {
		j.Driver.Executors[i].Reason = message(j.Driver.Executors[i].Reason)
	}
	for i := range j.Driver.Pauses {
		j.Driver.Pauses[i].CallSite = Secrets(j.Driver.Pauses[i].CallSite)
	}
}
