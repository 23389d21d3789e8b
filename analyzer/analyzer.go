// Package analyzer turns the evidence about a job into a diagnosis. It does no I/O and reads no clock.
package analyzer

import (
	"cmp"
	"slices"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/savings"
	"diag/job"
)

// Analyze runs every rule on the job, but for those whose ids are given. The same evidence always gives the same
// diagnosis.
func Analyze(j *job.Job, off ...string) Diagnosis { return Options{RulesOff: off}.Analyze(j) }

// Analyze is the function of that name, with these options.
func (o Options) Analyze(j *job.Job) Diagnosis { return newDriver(o).analyze(j).Diagnosis }

// driver runs the rules.
type driver struct {
	Options
	rules     []rule.Rule
	profileOf func(*job.Job) *engine.Profile
	// siblings are the jobs of the application that is being judged.
	siblings []*job.Job
}

func newDriver(o Options) driver { return driver{Options: o, rules: rules, profileOf: engine.For} }

func newPass(j *job.Job) *rule.Pass { return rule.NewPass(j, engine.For(j)) }

// analysis is a diagnosis with the causes behind its findings.
type analysis struct {
	Diagnosis
	causes []*cause.Cause
	// pass is nil for an application.
	pass *rule.Pass
}

func (dr driver) analyze(j *job.Job) analysis {
	dr = dr.on(j.Engine)
	if j.Jobs != nil {
		return dr.analyzeApplication(j)
	}
	return dr.analyzeJob(j, nil)
}

// analyzeJob takes the parts of an application that is judged without them.
func (dr driver) analyzeJob(j *job.Job, parts *timeline) analysis {
	p := rule.NewPass(j, dr.profileOf(j))
	p.KnownErrors, p.Siblings = dr.KnownErrors.table, dr.siblings
	if parts != nil {
		p.Parts = dr.siblings
		for _, s := range parts.steps {
			if s.result.pass != nil {
				p.PartStats = append(p.PartStats, s.result.pass.Stats)
			}
		}
	}
	results := outcomes{}
	var found []*cause.Cause
	for _, r := range dr.rules {
		if r.CheckRest == nil {
			found = append(found, dr.run(r, results, func() cause.Outcome { return apply(p, r, r.Check) })...)
		}
	}
	allowForLoop(p)
	kept, unexplainedMS := savings.Share(p.Stats, found)
	for _, r := range dr.rules {
		if r.CheckRest != nil {
			checkRest := func(p *rule.Pass) cause.Outcome { return r.CheckRest(p, kept) }
			kept = append(kept, dr.run(r, results, func() cause.Outcome { return apply(p, r, checkRest) })...)
		}
	}
	held, wasted := savings.TallyMemory(p.Stats, kept)

	d := conclude(kept, results)
	d.UnexplainedMS = unexplainedMS
	d.Job = summarize(p)
	d.Job.MemoryGBHours, d.Job.WastedGBHours = held, wasted
	d.Running = running(p)
	d.Hosts = summarizeHosts(p)

	var planWarnings []string
	if p.Hive != nil {
		d.addQuery(p.Hive, kept)
		planWarnings = p.Hive.Warnings
	}
	d.addPlans(p)
	d.addSources(j.Sources, planWarnings)

	allExplained := unexplainedMS != nil && float64(*unexplainedMS) < p.NoticeableMS
	suspect := slices.ContainsFunc(dr.rules, func(r rule.Rule) bool { return results[r.ID].Suspect })
	d.setVerdict(allExplained && !suspect)
	return analysis{d, kept, p}
}

// run records a rule's outcome, unless the rule is turned off, and returns its causes.
func (dr driver) run(r rule.Rule, results outcomes, check func() cause.Outcome) []*cause.Cause {
	if slices.Contains(dr.RulesOff, r.ID) {
		results[r.ID] = cause.Needs("to be taken out of disable-rules")
		return nil
	}

	results[r.ID] = check()
	for _, c := range results[r.ID].Causes {
		c.Rule = r.ID
		c.Kind = cmp.Or(c.Kind, r.Kind)
	}
	return results[r.ID].Causes
}

// apply runs a rule's check if the job has the evidence that the rule needs.
func apply(p *rule.Pass, r rule.Rule, check func(*rule.Pass) cause.Outcome) cause.Outcome {
	switch noJob := p.NotSubmitted(); {
	case noJob && r.CheckClient != nil:
		return r.CheckClient(p)
	case noJob:
		return cause.Outcome{}
	case !p.HasTasks() && r.CheckText != nil && (p.Job.Excerpt || p.Job.Console != nil):
		if outcome := r.CheckText(p); !outcome.Empty() {
			return outcome
		}
	}

	if r.NeedsTasks {
		return p.WithTasks(check)
	}
	return check(p)
}
