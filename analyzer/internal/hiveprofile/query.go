// Package hiveprofile sets a Hive query's plan against what its tasks did.
package hiveprofile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/taskstats"
	"diag/internal/hiveplan"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
	"diag/job"
)

// Query is a Hive job's query.
type Query struct {
	ID, SQL, Database string
	// Stage is Hive's name for the job.
	Stage string
	Local job.LocalTask
	// VersionText is as the evidence spells it. One that cannot be read leaves Version unknown.
	VersionText string
	Version     hiveplan.Version
	// Plan is nil if there is none, and Ran is its stage that the job ran, if that is known.
	Plan *hiveplan.Plan
	Ran  *hiveplan.Stage
	// Mismatched says that the plan has no stage like the job, and so may be another query's.
	Mismatched bool
	// Warnings say what is wrong with the plan.
	Warnings []string
	// Profiles has one for each of the job's stages that ran.
	Profiles []*Profile
}

// New returns nil unless Hive started the job.
func New(s *taskstats.Stats) *Query {
	given := s.Job.Query
	if given == nil {
		return nil
	}
	q := &Query{ID: given.ID, SQL: given.SQL, Database: given.Database, Stage: given.Stage, Local: given.Local}
	q.VersionText = given.Version
	for _, container := range slices.Sorted(maps.Keys(s.Job.Logs)) {
		q.VersionText = cmp.Or(q.VersionText, s.Job.Logs[container].HiveVersion)
	}
	q.Version, _ = hiveplan.ParseVersion(q.VersionText)

	for _, st := range s.Stages {
		if len(st.Ran) > 0 && s.HasTasks() {
			q.Profiles = append(q.Profiles, newProfile(st))
		}
	}
	if given.Plan != "" {
		q.addPlan(given.Plan)
	}
	return q
}

func (q *Query) addPlan(text string) {
	plan, err := hiveplan.Parse(text)
	if err != nil {
		q.Warnings = []string{err.Error()}
		return
	}
	q.Plan = plan
	q.Warnings = slices.Clip(plan.Warnings)
	if len(q.Profiles) == 0 {
		return
	}

	q.findStage()
	if q.Ran != nil {
		for _, p := range q.Profiles {
			p.pair(q.Ran)
		}
	}
}

// findStage goes by name, and then by shape: the SELECT of a CREATE TABLE AS numbers its stages differently.
func (q *Query) findStage() {
	named := q.Plan.Stage(q.Stage)
	fitting := lists.Filter(q.Plan.Stages, func(stage *hiveplan.Stage) bool {
		return !slices.ContainsFunc(q.Profiles, func(p *Profile) bool { return !p.fits(stage) })
	})
	switch {
	case slices.Contains(fitting, named):
		q.Ran = named
	case len(fitting) == 1:
		q.Ran = fitting[0]
		if q.Stage != "" && q.Ran.Name != "" {
			q.warnOfStages("the job is %s, and was matched to %s by its operators", q.Stage, q.Ran.Name)
		}
	case len(fitting) > 1:
		q.warnOfStages("%d of them could be this job", len(fitting))
	default:
		q.Mismatched = true
		q.warnOfStages("none has this job's operators. It may be of another query, or of other settings or tables")
	}
}

func (q *Query) warnOfStages(format string, args ...any) {
	q.Warnings = append(q.Warnings, "its stages differ from those that ran: "+fmt.Sprintf(format, args...))
}

// ProfileOf returns the profile of the tasks that ran a planned operator, or nil.
func (q *Query) ProfileOf(op *hiveplan.Operator) *Profile {
	for _, p := range q.Profiles {
		if op != nil && op.Vertex.Stage == q.Ran && p.runs(op.Vertex) {
			return p
		}
	}
	return nil
}

// ProfileOfStage returns the profile of a stage that ran.
func (q *Query) ProfileOfStage(st *taskstats.Stage) *Profile {
	return q.Profiles[slices.IndexFunc(q.Profiles, func(p *Profile) bool { return p.Stage == st })]
}

// LocalExcessMS is how much longer the client took to build the hash tables than their rows need.
func (q *Query) LocalExcessMS() float64 {
	const startMS = 3000
	normalMS := startMS + 2*PlainRowMS*float64(q.Local.Rows)
	if q.Local.Rows > 0 && float64(q.Local.MS) >= max(2*normalMS, normalMS+taskstats.FloorMS) {
		return float64(q.Local.MS) - normalMS
	}
	return 0
}

// ClaimLocalTask gives a cause the client's slow building of the hash tables, if it was slow.
func (q *Query) ClaimLocalTask(c *cause.Cause) {
	if excessMS := q.LocalExcessMS(); excessMS > 0 {
		c.BeforeMS = excessMS
		c.Note("Before the job, Hive's local task took %s to build a hash table of %s.",
			human.Duration(q.Local.MS), human.Plural(q.Local.Rows, "key"))
	}
}

// Blame names the operators as a cause's subject.
func (q *Query) Blame(c *cause.Cause, operators []*Operator) {
	for _, op := range operators {
		if op.Planned == nil {
			continue
		}
		c.Operators = append(c.Operators, op.Planned)
		c.Note("%s is: %s", op.Name, human.Clip(op.Describe(), human.MaxDescription))
		if scan := op.Planned.Source(); scan != nil {
			c.Subject.Tables = append(c.Subject.Tables, scan.TableName())
		}
	}
	c.Subject.Stage = cmp.Or(c.Subject.Stage, q.Stage)
	c.Subject.Operator = anyOf(operators)
}

// RanWholeWindow reports whether the stage is that of a window with no PARTITION BY. Without its logs, that is known
// only of a query that has no other shuffle.
func (q *Query) RanWholeWindow(st *taskstats.Stage) bool {
	if !st.OneGotAll() {
		return false
	}
	sql, profile := sqltext.Read(q.SQL), q.ProfileOfStage(st)
	if len(profile.Operators) > 0 {
		return sql.HasWholeWindow() && len(profile.OfKind(hiveplan.Window)) > 0
	}
	return sql.HasWholeWindow() && !sql.HasClause("group") && !sql.HasClause("join") && !sql.HasClause("order")
}

// PrunesPartitions reports whether a vertex of the job selects the partitions that another reads.
func (q *Query) PrunesPartitions() bool {
	return slices.ContainsFunc(q.Ran.Operators(), func(op *hiveplan.Operator) bool { return op.Kind == "EVENT" })
}
