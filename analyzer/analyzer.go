// Package analyzer turns the evidence about a job into a diagnosis. It does no I/O and reads no clock.
package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"diag/job"
)

// Analyze runs every rule on the job, but for those whose ids are given. The same evidence always gives the same diagnosis.
func Analyze(j *job.Job, off ...string) Diagnosis {
	d, _ := analyze(j, off)
	return d
}

func analyze(j *job.Job, off []string) (Diagnosis, []*cause) {
	s := newStudy(j)
	outcomes := map[string]outcome{}
	run := func(r rule, check func() outcome) []*cause {
		outcomes[r.ID] = r.decide(off, func() outcome { return s.apply(r, check) })
		return outcomes[r.ID].causes
	}
	var causes []*cause
	for _, r := range filter(rules, func(r rule) bool { return r.check != nil }) {
		causes = append(causes, run(r, func() outcome { return r.check(s) })...)
	}
	kept, unexplained := s.price(causes)
	for _, r := range filter(rules, func(r rule) bool { return r.checkRest != nil }) {
		kept = append(kept, run(r, func() outcome { return r.checkRest(s, kept) })...)
	}
	held, wasted := s.tallyMemory(kept)
	d := conclude(kept, outcomes)
	d.Job, d.Running, d.Hosts, d.UnexplainedMS = s.summary(), s.running(), s.hostSummaries(), unexplained
	d.Job.MemoryGBHours, d.Job.WastedGBHours = held, wasted
	var planWarnings []string
	if s.hive != nil {
		s.hive.describe(&d, kept)
		planWarnings = s.hive.warnings
	}
	d.addSources(j.Sources, planWarnings)
	d.judge(off, j.State == job.Succeeded && (unexplained == nil || float64(*unexplained) < s.noticeableMS))
	return d, kept
}

// conclude ranks the causes, and accounts for every other rule.
func conclude(causes []*cause, outcomes map[string]outcome) Diagnosis {
	d := Diagnosis{Schema: Schema, Findings: []Finding{}, RuledOut: []RuledOut{}, NotChecked: []NotChecked{}, Sources: []Source{}}
	slices.SortStableFunc(causes, byRank)
	for _, c := range causes {
		d.Findings = append(d.Findings, c.finding(causes))
	}
	for _, r := range rules {
		d.account(r.ID, outcomes[r.ID])
	}
	return d
}

func (d *Diagnosis) addSources(sources []job.Source, planWarnings []string) {
	for _, source := range sources {
		if source.Name == job.SourcePlan && len(planWarnings) > 0 {
			source.Status, source.Detail = job.SourcePartial, source.Detail+": "+strings.Join(planWarnings, "; ")
		}
		d.Sources = append(d.Sources, Source(source))
	}
}

// judge sets the verdict. Sound says that nothing but the rules speaks against a clean bill of health.
func (d *Diagnosis) judge(off []string, sound bool) {
	undecided := slices.ContainsFunc(d.NotChecked, func(n NotChecked) bool {
		return !slices.Contains(off, n.Rule) && !slices.ContainsFunc(rules, func(r rule) bool { return r.ID == n.Rule && r.optional })
	})
	switch {
	case len(d.Findings) > 0:
		d.Verdict = HasFindings
	case undecided || !sound:
		d.Verdict = Incomplete
	default:
		d.Verdict = Healthy
	}
}

// apply runs one rule, and withholds an acquittal that rests on tasks which were not all seen.
func (s *study) apply(r rule, check func() outcome) outcome {
	switch {
	case s.failedInClient() && r.ID == outOfMemoryID:
		return found(s.hive.localOutOfMemory())
	case s.failedInClient() && r.Kind != Correctness:
		return outcome{} // there was no job to look into
	case r.readsTasks && s.job.Engine != job.MapReduce:
		return needs("the application's tasks, which are read only for MapReduce")
	case r.readsTasks && s.job.Stages == nil && s.job.Live():
		return needs("the job's tasks, from its master once that has started")
	case r.readsTasks && s.job.Stages == nil:
		return needs("the job's tasks, from the history server or its .jhist")
	}
	result := check()
	if r.readsTasks && s.cutOff() && result.ruledOut != "" {
		return needs("the whole history of the job; this one is cut off or damaged")
	}
	return result
}

// account lists a rule that is neither a finding nor explained by one.
func (d *Diagnosis) account(id string, result outcome) {
	if slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Rule == id || slices.Contains(f.Explains, id) }) {
		return
	}
	switch {
	case result.needs != "":
		d.NotChecked = append(d.NotChecked, NotChecked{id, result.needs})
	case len(result.causes) > 0:
		d.RuledOut = append(d.RuledOut, RuledOut{id, result.causes[0].tooSmall()})
	case result.ruledOut != "":
		d.RuledOut = append(d.RuledOut, RuledOut{id, result.ruledOut})
	}
}

// byRank puts a failed job's cause first; then correctness, slowness by saving and waste; and last whatever is only possible.
func byRank(a, b *cause) int {
	group := func(c *cause) int {
		kinds := []Kind{Failure, Correctness, Slowness, Waste}
		if c.Confidence == Possible {
			return len(kinds) + slices.Index(kinds, c.Kind)
		}
		return slices.Index(kinds, c.Kind)
	}
	wasted := func(c *cause) float64 { return *cmp.Or(c.WastedGBHours, new(float64)) }
	return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(wasted(b), wasted(a)), cmp.Compare(b.weight(), a.weight()))
}
