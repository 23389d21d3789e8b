package taskstats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/job"
)

// Nodes returns those of a Spark stage's own operators whose names match, the last first.
func (st *Stage) Nodes(name *regexp.Regexp) []job.PlanNode {
	return lists.Filter(st.Plan, func(n job.PlanNode) bool { return !n.Input && name.MatchString(n.Name) })
}

// Exchanges returns the shuffles that a Spark stage reads, a join's left side first.
func (st *Stage) Exchanges() []job.PlanNode {
	return lists.Filter(st.Plan, func(n job.PlanNode) bool { return n.Input && n.Name != "BroadcastExchange" })
}

// PlanMentions reports whether any of a Spark stage's operators has that text in its line.
func (st *Stage) PlanMentions(text string) bool {
	return slices.ContainsFunc(st.Plan, func(n job.PlanNode) bool { return strings.Contains(n.Detail, text) })
}

// ShuffleJoin matches the joins that sort or hash both sides after a shuffle.
var ShuffleJoin = regexp.MustCompile(`^(?:SortMergeJoin|ShuffledHashJoin)`)

// Folder is the first that a Spark stage scans, or else the job's input.
func (st *Stage) Folder() string {
	for _, n := range st.Plan {
		if n.Location != "" {
			return n.Location
		}
	}
	return st.Conf.InputName()
}

// Adaptive reports whether Spark planned the query again while it ran, as it does by default from 3.2.
func (s *Stats) Adaptive() bool {
	return s.Conf.Is(engine.AutoParallelism, true) || !s.Conf.Is(engine.AutoParallelism, false) && s.SparkFrom(3, 2)
}

// SparkFrom reports whether Spark has at least that version.
func (s *Stats) SparkFrom(major, minor int) bool {
	var own [2]int
	_, _ = fmt.Sscanf(cmp.Or(s.Job.Driver, &job.Driver{}).Version, "%d.%d", &own[0], &own[1]) // unknown counts as old
	return own[0] > major || own[0] == major && own[1] >= minor
}
