package analyzer

import (
	"cmp"
	"slices"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/risk"
	"diag/job"
)

// AnalyzePlan runs the rules that need only a query's plan. They find risks, with no saving: only a run shows a cost.
func AnalyzePlan(q job.Query, off ...string) (Diagnosis, error) {
	plan, err := hiveplan.Parse(q.Plan)
	if err != nil {
		return Diagnosis{}, err
	}
	input := risk.Input{Plan: plan, SQL: q.SQL}
	if q.Version != "" {
		if input.Version, err = hiveplan.ParseVersion(q.Version); err != nil {
			return Diagnosis{}, err
		}
	}
	outcomes := map[string]outcome{}
	var causes []*cause
	for _, r := range rules {
		if r.checkPlan != nil {
			outcomes[r.ID] = r.decide(off, func() outcome {
				result := r.checkPlan(input)
				return outcome{causes: riskCauses(result.Risks), needs: result.Needs, ruledOut: result.RuledOut}
			})
			causes = append(causes, outcomes[r.ID].causes...)
		}
	}
	d := conclude(causes, outcomes)
	d.Plan = summarizePlan(plan, plan.Stages, causes)
	d.addSources([]job.Source{{Name: job.SourcePlan, Status: job.SourceRead, Detail: d.Plan.Form}}, plan.Warnings)
	d.judge(off, len(plan.Warnings) == 0)
	return d, nil
}

// summarizePlan draws the given stages, and those in which the causes mark an operator.
func summarizePlan(plan *hiveplan.Plan, stages []*hiveplan.Stage, causes []*cause) *PlanSummary {
	var marked []*hiveplan.Operator
	shown := map[*hiveplan.Stage]bool{}
	for _, c := range causes {
		for _, op := range c.marked {
			if op != nil {
				marked, shown[op.Vertex.Stage] = append(marked, op), true
			}
		}
	}
	for _, stage := range stages {
		shown[stage] = true
	}
	part := hiveplan.Plan{Stages: slices.DeleteFunc(slices.Clone(plan.Stages), func(stage *hiveplan.Stage) bool { return !shown[stage] })}
	counts, form := plan.Counts(), string(plan.Form)
	if plan.Extended {
		form += ", extended"
	}
	return &PlanSummary{
		Stages: counts.Stages, MapJoins: counts.MapJoins, ShuffleJoins: counts.ShuffleJoins, SortMergeJoins: counts.SortMergeJoins,
		Form: form, Tree: append([]string{}, part.Render(marked...)...),
	}
}

// describe adds the query, the job's part of its plan and its operators to a diagnosis.
func (h *hiveStudy) describe(d *Diagnosis, kept []*cause) {
	d.Query = &QuerySummary{ID: h.ID, SQL: h.SQL, Database: h.Database, Stage: h.Stage, Version: h.version}
	if h.input.Plan != nil {
		d.Plan = summarizePlan(h.input.Plan, []*hiveplan.Stage{h.ran}, kept)
	}
	for _, p := range h.profiles {
		d.Operators = append(d.Operators, p.summary()...)
	}
}

func (p *profile) summary() (rows []OperatorSummary) {
	row := func(name string, match func(*site) bool) OperatorSummary {
		o := OperatorSummary{Stage: p.stage.Name, Name: name}
		if p.samples > 0 {
			o.Samples, o.TimeMS = new(0), new(int64(0))
		}
		if i := slices.IndexFunc(p.sites, match); i >= 0 {
			o.Samples, o.TimeMS = &p.sites[i].samples, new(int64(p.sites[i].ms))
			o.Function, _ = p.sites[i].function()
		}
		return o
	}
	for _, op := range p.operators {
		o := row(op.name, func(s *site) bool { return len(s.operators) == 1 && s.operators[0] == op })
		o.Parent, o.Does = op.parent, op.describe()
		o.Rows = total(p.stage.samples, func(t *sample) float64 {
			if op.kind == string(hiveplan.TableScan) && len(p.ofKind(op.kind)) == 1 {
				return t.rows
			}
			if len(p.ofKind(string(hiveplan.FileSink), string(hiveplan.ReduceSink))) == 1 && len(op.logged.Children) == 0 {
				return or(t.operatorRows(op), t.measure(job.OutputRows))
			}
			return t.operatorRows(op)
		})
		if joins := p.ofKind(string(hiveplan.MapJoin)); p.loadMS > 0 && len(joins) > 0 && joins[0] == op {
			o.LoadMS = new(int64(p.loadMS))
		}
		rows = append(rows, o)
	}
	for _, s := range p.sites {
		if len(s.operators) != 1 {
			o := row(s.String(), func(other *site) bool { return other == s })
			o.Does = cmp.Or(kindWords[s.kind], s.kind)
			rows = append(rows, o)
		}
	}
	return rows
}

// total is nil unless every task has the figure.
func total(tasks []*sample, value func(*sample) float64) *int64 {
	var sum float64
	for _, t := range tasks {
		if sum += value(t); !known(sum) {
			return nil
		}
	}
	return new(int64(sum))
}
