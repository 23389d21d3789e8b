package hive

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/job"
)

// maxConsoleJobs is far more than one script starts.
const maxConsoleJobs = 10_000

// Step is a job that a console names or, with no ID, a local task that ended its query before the job could start.
type Step struct {
	ID    string
	Local job.LocalTask
}

// Console gathers what the output of Hive's clients shows, whatever a scheduler put before each line.
type Console struct {
	// QueryID is that of the last query, and Failure Hive's last error.
	QueryID, Version, Failure string
	// LocalMode says that a job ran inside the client, and so left no history.
	LocalMode bool

	started, mentioned []Step
	local              job.LocalTask
}

var (
	anyJob     = regexp.MustCompile(`\b(?:job|application)_\d{10,18}_\d{4,9}`)
	startsJob  = regexp.MustCompile(`(?i)(?:Starting Job|Ended Job|Running job|Submitted application|App id|Job IDs executed by \w+)\b`)
	queryID    = regexp.MustCompile(`(?:Query ID = |queryId=)([\w.@$-]+)`)
	connected  = regexp.MustCompile(`Apache Hive \(version (\d[\w.-]{0,60})\)`)
	localHeap  = regexp.MustCompile(`local task to process map join;\s*maximum memory = (\d{1,18})`)
	localRows  = regexp.MustCompile(`(?:Hashtable size:|with group count:)\s*(\d{1,18})`)
	localEnd   = regexp.MustCompile(`End of local task; Time Taken: (\d{1,9}(?:[.,]\d+)?) sec`)
	exhaustion = regexp.MustCompile(`MapJoinMemoryExhaustion|exit status: 3\b|return code 3 from \S*MapredLocalTask|OutOfMemoryError`)
)

// LooksLikeConsole reports whether a file that starts with head is the output of a Hive client that ran a query.
func LooksLikeConsole(head []byte) bool { return bytes.Contains(head, []byte("Total jobs = ")) }

// Line takes the next line.
func (c *Console) Line(line string) {
	line = strings.ReplaceAll(line, "\u00a0", " ") // as copied from a scheduler's web page
	// Patterns are slow, so each is tried only on a line with its word.
	find := func(word string, pattern *regexp.Regexp) string {
		if strings.Contains(line, word) {
			if match := pattern.FindStringSubmatch(line); match != nil {
				return match[len(match)-1]
			}
		}
		return ""
	}
	number := func(text string) float64 {
		value, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // 0 when absent
		return value
	}
	c.QueryID = cmp.Or(find("uery", queryID), c.QueryID)
	if c.Version == "" && strings.Contains(line, "ive") {
		c.Version = cmp.Or(find("Apache Hive", connected), find(".jar", jarVersion))
	}
	if heap := find("local task", localHeap); heap != "" {
		c.local = job.LocalTask{HeapBytes: int64(number(heap))}
	}
	if rows := cmp.Or(find("Hashtable", localRows), find("group count", localRows)); rows != "" {
		c.local.Rows = max(c.local.Rows, int64(number(rows)))
	}
	if seconds := find("End of local", localEnd); seconds != "" {
		c.local.MS = int64(1000 * number(seconds))
	}
	// HiveServer2 shows only the local task's last words.
	building := c.local.HeapBytes > 0 && c.local.MS == 0 || strings.Contains(line, "MapredLocalTask") || strings.Contains(line, "MapJoinMemory")
	if building && exhaustion.MatchString(line) {
		c.local.OutOfMemory = true
	}
	if _, failure, ok := strings.Cut(line, "FAILED: "); ok {
		c.Failure = strings.TrimSpace(failure)
	}
	c.LocalMode = c.LocalMode || strings.Contains(line, "job_local")
	if strings.Contains(line, "job_") || strings.Contains(line, "application_") {
		c.jobs(line)
	}
}

func (c *Console) jobs(line string) {
	steps, local := &c.mentioned, &job.LocalTask{}
	if startsJob.MatchString(line) {
		steps, local = &c.started, &c.local
	}
	for _, text := range anyJob.FindAllString(line, maxConsoleJobs) {
		id, _ := job.ParseID(text) // the pattern is narrower than ParseID's
		if len(*steps) < maxConsoleJobs && !slices.ContainsFunc(*steps, func(s Step) bool { return s.ID == id }) {
			*steps, *local = append(*steps, Step{id, *local}), job.LocalTask{}
		}
	}
}

// Steps returns the jobs that were started, in order. Ids that are only mentioned, such as an Oozie launcher's own, count
// when there is nothing else.
func (c *Console) Steps() []Step {
	switch {
	case c.local.OutOfMemory || c.local.MS > 0:
		return append(slices.Clip(c.started), Step{Local: c.local})
	case len(c.started) > 0 || c.Failure != "":
		return c.started
	}
	return c.mentioned
}
