package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/internal/hiveplan/risk"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
)

// measure sets the risks that lie in the job's own stage against its run. It returns nil if they cost nothing.
type measure func(h *hiveStudy, p *profile, risks []risk.Risk) *cause

// planRule makes a rule of a check on the plan. One with no measure is about wrong results, which no timing shows.
func planRule(about Rule, check func(risk.Input) risk.Result, cost measure) rule {
	check = namingTables(check)
	return rule{Rule: about, checkPlan: check, check: func(s *study) outcome {
		h := s.hive
		if h == nil {
			return outcome{}
		}
		result := check(h.input)
		switch {
		case h.input.Plan == nil && result.Needs != "":
			return needs(getPlan)
		case h.foreign && len(result.Risks) == 0 && check(risk.Input{Version: h.input.Version}).RuledOut == "":
			return needs("the plan of this very job; the one given has other stages")
		case len(result.Risks) == 0:
			return outcome{needs: result.Needs, ruledOut: result.RuledOut}
		case cost == nil:
			return found(h.wrongResults(result.Risks)...)
		}
		return h.costOf(result.Risks, cost)
	}}
}

// namingTables replaces the aliases that plain EXPLAIN prints by the SQL's table names.
func namingTables(check func(risk.Input) risk.Result) func(risk.Input) risk.Result {
	return func(in risk.Input) risk.Result {
		result := check(in)
		if len(result.Risks) > 0 {
			query := sqltext.Read(in.SQL)
			for _, r := range result.Risks {
				for i, alias := range r.Tables {
					reference, _ := query.Table(alias)
					r.Tables[i] = cmp.Or(reference.Table, alias)
				}
			}
		}
		return result
	}
}

func (h *hiveStudy) wrongResults(risks []risk.Risk) []*cause {
	causes := riskCauses(risks)
	for _, c := range causes {
		if h.foreign {
			c.Confidence = Possible
			c.note("The plan does not match this job, so the query may have run another way.")
		}
	}
	return causes
}

func (h *hiveStudy) costOf(risks []risk.Risk, cost measure) (result outcome) {
	if len(h.profiles) == 0 {
		if c := cost(h, nil, risks); c != nil {
			return found(c)
		}
		return needs("tasks that ran, to measure what this costs. %s", risks[0].Summary)
	}
	if h.input.Plan == nil {
		return needs("%s. %s", getPlan, risks[0].Summary)
	}
	if h.ran == nil {
		return needs("a plan that shows which stage this job ran. %s", risks[0].Summary)
	}
	result = ruledOut("the plan has it only in %s, which this job did not run", cmp.Or(risks[0].Stage, "another place"))
	for _, p := range h.profiles {
		own := slices.DeleteFunc(slices.Clone(risks), func(r risk.Risk) bool { return h.profileOf(r.Operator) != p })
		if len(own) == 0 {
			continue
		}
		result.ruledOut = "the plan has it, but the " + p.stage.noun() + "s show no cost"
		if c := cost(h, p, own); c != nil {
			result.causes = append(result.causes, c)
		}
	}
	return result
}

// riskCauses gives one cause for each risk, and one for all the ways in which a conditional stage can run the same join.
func riskCauses(risks []risk.Risk) (causes []*cause) {
	seen := map[string]*cause{}
	for _, r := range risks {
		key := fmt.Sprint(r.Fix, slices.Sorted(slices.Values(r.Tables)), len(r.Columns))
		if len(r.Tables) == 0 || r.Operator == nil || r.Operator.Join == nil {
			key += r.Summary
		}
		if first := seen[key]; first != nil {
			first.marked = append(first.marked, r.Operator)
		} else if len(causes) < maxSubjects {
			seen[key] = riskCause(r)
			causes = append(causes, seen[key])
		}
	}
	return causes
}

func riskCause(r risk.Risk) *cause {
	c := &cause{Finding: Finding{Confidence: Confidence(r.Certainty.String()), Summary: strings.TrimSuffix(r.Summary, ".")}}
	if !r.WrongResults {
		c.Kind = Slowness
	}
	c.Subject.Stage, c.Subject.Tables = r.Stage, r.Tables
	for _, column := range r.Columns {
		c.Subject.Columns = append(c.Subject.Columns, column.String())
	}
	if r.Operator != nil {
		c.Subject.Operator, c.marked = r.Operator.Label(), append(c.marked, r.Operator)
	}
	for _, line := range r.Evidence {
		c.note("%s", sentence(line))
	}
	c.Fix = fixText(r.Fix.Advice, r.Fix.SQL, r.Fix.Caveat)
	return c
}

// measured starts the cause for a risk whose cost was seen. Its tasks' figures go before the plan's.
func (p *profile) measured(r risk.Risk, evidence func(*cause)) *cause {
	c := riskCause(r)
	fromPlan := c.Evidence
	c.Evidence = nil
	evidence(c)
	c.Evidence = append(c.Evidence, fromPlan...)
	if ran := p.where(func(op *operator) bool { return op.planned == r.Operator }); len(ran) == 1 {
		c.Subject.Operator = ran[0].name
	}
	return c
}

// oneReducer measures a step that the query's form sends through one reducer.
func oneReducer(h *hiveStudy, _ *profile, risks []risk.Risk) *cause {
	i := slices.IndexFunc(h.profiles, func(p *profile) bool { return !p.stage.readsFiles() && len(p.stage.Tasks) == 1 })
	if i < 0 {
		return nil
	}
	p, t := h.profiles[i], h.profiles[i].stage.samples[0]
	slots, basis := p.stage.capacity()
	// As many reducers as leave each at least a floor's worth of work.
	pieces := min(slots, int((t.ms-p.stage.startupMS)/floorMS))
	if pieces < 2 || !(t.rows*plainRowMS*crawlingPace >= t.ms-p.stage.startupMS) {
		return nil // too short, or slow for some other reason than its many rows
	}
	return p.measured(risks[0], func(c *cause) {
		c.about([]*sample{t})
		c.claims = append(c.claims, t.spread(pieces))
		c.note("The one reducer read %s in %s.", t.input(), human.Duration(t.ms))
		c.note("The saving is for %d reducers and %s.", pieces, basis)
	})
}
