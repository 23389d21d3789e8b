package analyzer

import (
	"fmt"
	"slices"

	"diag/analyzer/internal/replay"
	"diag/internal/hiveplan"
	"diag/internal/human"
)

const maxSubjects = 20

// cause is a finding before it is priced. A rule computes no saving: it only claims time.
type cause struct {
	Finding
	claims []claim
	// waitMS is time claimed outside the tasks.
	waitMS float64
	// beforeMS is time lost in Hive's client before the job was submitted, which only a time line can save.
	beforeMS float64
	// marked are the plan's operators at fault.
	marked []*hiveplan.Operator
	// fatal marks the failure that ended the job.
	fatal bool
	// blocking marks what a job is stuck on, which matters however long the job had run before.
	blocking bool
	// lasting marks a cause that is worth knowing even if it cost no time, and is then waste.
	lasting bool
	// uncured is the share of its cost that the fix leaves.
	uncured float64
	// wastedMBMS is the memory that the fix frees, times how long. It is reported for waste.
	wastedMBMS float64
	// granted is what the ledger left of the claims.
	granted replay.Cause
}

// claim is a span of a task's time on the master's clock.
type claim struct {
	task         *sample
	fromMS, toMS float64
	// pieces, if set, says that the fix spreads the time over that many tasks rather than removing it.
	pieces int
	// fused says that the fix joins the task, or its pieces, to others.
	fused bool
}

// span claims the part of the sample's own time between two offsets.
func (t *sample) span(fromMS, toMS float64) claim {
	return claim{task: t, fromMS: t.beginMS + fromMS, toMS: t.beginMS + min(toMS, t.ms)}
}

func (c *cause) note(format string, args ...any) {
	c.Evidence = append(c.Evidence, fmt.Sprintf(format, args...))
}

// about names the tasks as the finding's subject.
func (c *cause) about(tasks []*sample) {
	for _, t := range tasks[:min(len(tasks), maxSubjects)] {
		c.Subject.Tasks = append(c.Subject.Tasks, t.task.ID)
	}
}

// longestMS is the most that the cause delayed any one task: its size when there is no saving to go by.
func (c *cause) longestMS() int64 {
	longest := c.granted.WaitMS
	for _, change := range c.granted.Changes {
		longest = max(longest, change.MS)
	}
	return longest
}

func (c *cause) weight() int64 {
	const aboveAnyTime = 1 << 62
	switch {
	case c.fatal, c.blocking:
		return aboveAnyTime
	case c.SavingMS != nil:
		return *c.SavingMS
	}
	return max(c.longestMS(), int64(c.beforeMS))
}

func (c *cause) tooSmall() string {
	if c.weight() < 1000 {
		return "seen, but it did not delay the job: " + c.Summary
	}
	return fmt.Sprintf("seen, but it cost only %s: %s", human.Duration(c.weight()), c.Summary)
}

// finding is the cause as it is reported among the others that were kept.
func (c *cause) finding(kept []*cause) Finding {
	f := c.Finding
	f.Explains = slices.DeleteFunc(distinct(f.Explains), func(id string) bool {
		return slices.ContainsFunc(kept, func(other *cause) bool { return other.Rule == id })
	})
	f.Evidence = append([]string{}, f.Evidence...)
	for _, list := range []*[]string{&f.Subject.Hosts, &f.Subject.Tasks, &f.Subject.Files, &f.Subject.Tables, &f.Subject.Columns} {
		*list = distinct(*list)
		*list = (*list)[:min(len(*list), maxSubjects)]
	}
	return f
}

// distinct keeps the first of each name, and is never nil.
func distinct(names []string) []string {
	kept := []string{}
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}
