package hive

import (
	"regexp"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hiveprofile"
	"diag/analyzer/internal/rule"
	"diag/internal/hiveplan"
	"diag/internal/hiveplan/risk"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
	"diag/job"
)

// CrossJoin is a join with no key.
var CrossJoin = planCheck{risks: risk.CrossJoin, inTasks: measureCrossJoin, noPlan: warnedCrossJoin}.rule(rule.Rule{
	ID: "cross-join", Kind: cause.Slowness, Title: "A join has no key",
	Detects: "A join that pairs every row with every other, because its condition has no equality.",
	Method: "In a job it counts only when its tasks took far longer than their input needs. With a one-row side it " +
		"is only possible. Without a plan, Hive's warning in the console or the SQL shows the join.",
	Remedy: "Add an equality to the ON clause, such as on a bucket of a range.",
})

func measureCrossJoin(_ *hiveprofile.Query, profile *hiveprofile.Profile, risks []risk.Risk) *cause.Cause {
	slow := profile.Where(hiveprofile.RowTime.SlowForItsInput)
	if len(slow) == 0 {
		return nil
	}
	return measuredCause(profile, risks[0], func(c *cause.Cause) { hiveprofile.ClaimRows(c, slow, 1) })
}

// oneRowSide is SQL for which Hive joins with a single row, and warns all the same.
var oneRowSide = regexp.MustCompile(`(?i)(?:\bnot\s+in|[<>=,]|\bselect)\s*\(\s*select\b`)

// warnedCrossJoin goes by Hive's warning in a console.
func warnedCrossJoin(p *rule.Pass) cause.Outcome {
	warnings := p.Console().CrossProducts
	if len(warnings) == 0 {
		return keylessInSQL(p)
	}

	c := riskCause(risk.KeylessJoin("Hive says: " + strings.TrimPrefix(warnings[0], "Warning: ")))
	input := job.ReadsFiles
	if strings.Contains(warnings[0], "Shuffle Join") {
		input = job.ReadsShuffle
		c.Note("With no key to partition the rows by, one %s does the whole join.", p.Conf.ShuffleTask)
	}
	if oneRowSide.MatchString(p.Hive.SQL) {
		c.Confidence = cause.Possible
		c.Note("Hive also warns of NOT IN and of a scalar subquery, whose single row does not multiply the others.")
	}

	if !p.HasTasks() {
		c.SeenMS = p.StageMSInConsole(input)
		c.Blocking = c.SeenMS == 0 || p.Job.State == job.Incomplete
		if c.SeenMS > 0 {
			c.Note("The %ss ran for %s.", p.Conf.Noun(input), human.Duration(c.SeenMS))
		}
		return cause.Found(c)
	}

	for _, profile := range p.Hive.Profiles {
		if slow := profile.Where(hiveprofile.RowTime.SlowForItsInput); profile.Stage.Reads == input && len(slow) > 0 {
			hiveprofile.ClaimRows(c, slow, 1)
			return cause.Found(c)
		}
	}
	return cause.RuledOut("Hive warned of a cross product, but the %ss show no cost", p.Conf.Noun(input))
}

// keylessInSQL needs tasks that were slow for their input, and that ran a join as far as their logs tell.
func keylessInSQL(p *rule.Pass) cause.Outcome {
	if !sqltext.Read(p.Hive.SQL).HasKeylessJoin() {
		return cause.Outcome{}
	}
	for _, profile := range p.Hive.Profiles {
		slow := profile.Where(hiveprofile.RowTime.SlowForItsInput)
		joins := profile.OfKind(hiveplan.CommonJoin, hiveplan.MergeJoin, hiveplan.MapJoin)
		if len(slow) == 0 || len(joins) == 0 && len(profile.Operators) > 0 {
			continue
		}

		c := riskCause(risk.KeylessJoin("the query joins tables with no equality between them"))
		if len(joins) == 0 || oneRowSide.MatchString(p.Hive.SQL) {
			c.Confidence = cause.Possible
		}
		hiveprofile.ClaimRows(c, slow, 1)
		p.Hive.Blame(c, joins)
		return cause.Found(c)
	}
	return cause.Outcome{}
}
