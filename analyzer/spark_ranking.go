package analyzer

import (
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/savings"
	"diag/internal/human"
	"diag/job"
)

// allowForLoop keeps the small losses of an action that a Spark application repeats, for overWhole to add up. Each must
// still be a good part of its turn, so that noise does not add up too.
func allowForLoop(p *rule.Pass) {
	const leastShare = 0.2
	if p.Job.Engine != job.Spark {
		return
	}
	if turns := lists.Count(p.Siblings, func(j *job.Job) bool { return j.Name == p.Job.Name }); turns > 1 {
		p.ReportedMS = min(p.ReportedMS, max(p.ReportedMS/float64(turns), leastShare*p.LengthMS))
	}
}

// overWhole ranks a Spark application's causes by what they cost the whole of it. One that a loop meets again and again
// is listed once.
func (t *timeline) overWhole(causes []*cause.Cause, app *rule.Pass, results outcomes) (kept []*cause.Cause) {
	callSites := map[string]string{}
	for _, s := range t.steps {
		callSites[s.ID] = s.Name
	}

	slices.SortStableFunc(causes, cause.ByRank)
	repeats := map[*cause.Cause]int{}
	for _, c := range causes {
		i := slices.IndexFunc(kept, func(first *cause.Cause) bool {
			samePlace := callSites[first.Subject.Job] == callSites[c.Subject.Job] &&
				first.Subject.Operator == c.Subject.Operator
			return first.Rule == c.Rule && first.Kind == c.Kind && first.Subject.Job != c.Subject.Job &&
				slices.Equal(first.Subject.Hosts, c.Subject.Hosts) && (samePlace || first.Summary == c.Summary)
		})
		if i < 0 {
			kept = append(kept, c)
			continue
		}

		repeats[kept[i]]++
		if first := kept[i]; c.SavingMS != nil && first.SavingMS != nil {
			*first.SavingMS += *c.SavingMS
			*first.SavingAloneMS += *c.SavingAloneMS
		}
	}

	return slices.DeleteFunc(kept, func(c *cause.Cause) bool {
		if repeats[c] > 0 {
			c.Summary += ", and likewise " + human.Plural(repeats[c], "more time")
		}
		if site := callSites[c.Subject.Job]; site != "" {
			c.Note("The action is %s.", human.Clip(site, human.MaxDescription))
		}

		small := c.Kind == cause.Slowness && !c.AlwaysReport && float64(savings.CostMS(c)) < app.NoticeableMS
		if small {
			c.ReportedFromMS, results[c.Rule] = app.NoticeableMS, cause.Found(c)
		}
		return small
	})
}
