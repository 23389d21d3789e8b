package analyzer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/job"
)

// AnalyzeTimeline diagnoses the jobs of one query or script together, and ranks their causes by what they cost the
// whole.
func AnalyzeTimeline(jobs []*job.Job, off ...string) Diagnosis {
	return Options{RulesOff: off}.AnalyzeTimeline(jobs)
}

// AnalyzeTimeline is the function of that name, with these options.
func (o Options) AnalyzeTimeline(jobs []*job.Job) Diagnosis {
	t := newDriver(o).newTimeline(jobs)
	d := conclude(t.causes(), t.outcomes())
	t.describe(&d)
	d.setVerdict(t.healthy())
	return d
}

// timeline is jobs that ran for one purpose, each with its own analysis.
type timeline struct {
	// steps has the jobs by their submission, and then those without times.
	steps []*step
	// working leaves out the launchers whose jobs are there. Those last as long as their jobs, which alone decide
	// what a fix saves, and why they failed.
	working, launchers []*step
	unexplainedMS      *int64
	// ofWhole has the outcomes of the rules that judge the jobs together.
	ofWhole outcomes
}

// step is one job of a time line.
type step struct {
	*job.Job
	result analysis
	// after is the step whose end it waited for, and gapMS how much later it was submitted.
	after    *step
	gapMS    int64
	critical bool
}

func (dr driver) newTimeline(jobs []*job.Job) *timeline {
	all := lists.Map(jobs, func(j *job.Job) *step { return &step{Job: j, result: dr.analyze(j)} })
	timed := lists.Filter(all, (*step).timed)
	slices.SortStableFunc(timed, func(a, b *step) int { return cmp.Compare(a.SubmitMS, b.SubmitMS) })

	t := &timeline{steps: slices.Concat(timed, lists.Filter(all, func(s *step) bool { return !s.timed() }))}
	for _, s := range t.steps {
		if job.IsLauncher(s.Name) && slices.ContainsFunc(t.steps, s.launched) {
			t.launchers = append(t.launchers, s)
		} else {
			t.working = append(t.working, s)
		}
	}
	t.unexplainedMS = shareSavings(lists.Filter(t.working, (*step).timed))
	t.judgeWhole(dr)
	return t
}

func (t *timeline) judgeWhole(dr driver) {
	var chain []*rule.Pass
	for _, s := range t.working {
		if s.critical && s.result.pass != nil {
			chain = append(chain, s.result.pass)
		}
	}

	t.ofWhole = outcomes{}
	for _, r := range dr.rules {
		if r.CheckTimeline == nil {
			continue
		}
		for _, c := range dr.run(r, t.ofWhole, func() cause.Outcome { return r.CheckTimeline(chain) }) {
			c.SavingMS, c.SavingAloneMS = new(int64(c.WaitMS)), new(int64(c.WaitMS))
		}
	}
}

func (s *step) timed() bool { return s.SubmitMS > 0 && s.FinishMS >= s.SubmitMS }

// launched reports whether the step, a launcher, started another that is no launcher itself.
func (s *step) launched(other *step) bool {
	named := slices.Contains(s.result.Job.Children, other.ID)
	return !job.IsLauncher(other.Name) && (named || job.LaunchedBy(s.Name, other.Name))
}

func (s *step) stage() string {
	switch {
	case job.IsLauncher(s.Name):
		return "launcher"
	case s.Query != nil:
		return s.Query.Stage
	case s.Engine == job.Spark && strings.Contains(s.ID, "/"):
		_, name, _ := strings.Cut(s.ID, "/")
		return strings.Replace(name, "/", " ", 1)
	}
	return ""
}

// causes lists a wrong result once, though each job of its query shows it, and a failure once, though Hive ran the
// query again.
func (t *timeline) causes() []*cause.Cause {
	var causes []*cause.Cause
	seen := map[string]bool{}
	for _, s := range slices.Concat(t.working, t.launchers) {
		for _, c := range s.result.causes {
			if c.Kind == cause.Correctness && seen[c.Summary] || c.Kind == cause.Failure && t.failedAlikeBefore(s, c) {
				continue
			}
			seen[c.Summary] = true
			c.Subject.Job = s.ID
			c.Subject.Stage = cmp.Or(c.Subject.Stage, s.stage())
			causes = append(causes, c)
		}
	}
	for _, r := range rules {
		causes = append(causes, t.ofWhole[r.ID].Causes...)
	}
	return causes
}

func (t *timeline) failedAlikeBefore(s *step, c *cause.Cause) bool {
	if !job.IsDAG(s.ID) || s.Query == nil || s.Query.ID == "" {
		return false
	}

	sameRule := func(earlier *cause.Cause) bool { return earlier.Rule == c.Rule }
	return slices.ContainsFunc(t.steps[:slices.Index(t.steps, s)], func(earlier *step) bool {
		sameQuery := earlier.Query != nil && earlier.Query.ID == s.Query.ID
		return sameQuery && earlier.State == job.Failed && slices.ContainsFunc(earlier.result.causes, sameRule)
	})
}

// outcomes is what the diagnosis says of the rules that have no finding.
func (d *Diagnosis) outcomes() outcomes {
	results := outcomes{}
	for _, r := range d.RuledOut {
		results[r.Rule] = cause.Outcome{RuledOut: r.Why}
	}
	for _, n := range d.NotChecked {
		results[n.Rule] = cause.Outcome{Needs: n.Needs}
	}
	return results
}

// outcomes rules out only what every job rules out.
func (t *timeline) outcomes() outcomes {
	longestFirst := slices.Clone(t.working)
	slices.Reverse(longestFirst)
	slices.SortStableFunc(longestFirst, func(a, b *step) int {
		return cmp.Compare(b.FinishMS-b.SubmitMS, a.FinishMS-a.SubmitMS)
	})
	each := lists.Map(longestFirst, func(s *step) outcomes { return s.result.outcomes() })

	// reason is the longest job's, with its name unless all jobs have the same.
	reason := func(textOf func(outcomes) string) string {
		texts := lists.Map(each, textOf)
		i := slices.IndexFunc(texts, func(text string) bool { return text != "" })
		if i < 0 {
			return ""
		}
		name := cmp.Or(longestFirst[i].stage(), longestFirst[i].ID)
		if shared := len(slices.Compact(slices.Clone(texts))) == 1; shared || name == "" {
			return texts[i]
		}
		return name + ": " + texts[i]
	}

	results := outcomes{}
	for _, r := range rules {
		results[r.ID] = cause.Outcome{
			Needs:    reason(func(o outcomes) string { return o[r.ID].Needs }),
			RuledOut: reason(func(o outcomes) string { return o[r.ID].RuledOut }),
		}
	}
	maps.Copy(results, t.ofWhole)
	return results
}

func (t *timeline) healthy() bool {
	return len(t.working) > 0 &&
		!slices.ContainsFunc(t.working, func(s *step) bool { return s.result.Verdict != Healthy }) &&
		!slices.ContainsFunc(t.launchers, func(s *step) bool { return s.State != job.Succeeded }) &&
		(t.unexplainedMS == nil || *t.unexplainedMS < plainGapMS)
}

// describe adds the jobs, their query and their sources to a diagnosis.
func (t *timeline) describe(d *Diagnosis) {
	d.UnexplainedMS = t.unexplainedMS
	d.Query = t.sharedQuery()
	for _, s := range t.steps {
		d.Timeline = append(d.Timeline, s.summary())
		d.mergeSources(s.result.Sources)
	}
}

func (t *timeline) sharedQuery() *QuerySummary {
	if len(t.working) == 0 || t.working[0].result.Query == nil {
		return nil
	}
	shared := *t.working[0].result.Query
	if slices.ContainsFunc(t.working, func(s *step) bool { return s.Query == nil || s.Query.ID != shared.ID }) {
		return nil
	}
	shared.Stage = ""
	return &shared
}

func (s *step) summary() TimelineJob {
	row := TimelineJob{
		ID: s.ID, Stage: s.stage(), State: s.State, Critical: s.critical,
		SubmitMS: positive(s.SubmitMS), FinishMS: positive(s.FinishMS),
	}
	if s.Engine == job.Spark {
		row.CallSite = s.Name
	}
	if s.timed() {
		row.GapMS = &s.gapMS
	}
	if s.Query != nil {
		row.LocalTaskMS = positive(s.Query.Local.MS)
	}
	loadedHashTable := slices.ContainsFunc(s.result.Operators, func(o OperatorSummary) bool { return o.LoadMS != nil })
	row.MapJoin = row.LocalTaskMS != nil || loadedHashTable
	return row
}

// mergeSources keeps the first word on each source, unless a later job had less of it.
func (d *Diagnosis) mergeSources(sources []Source) {
	for _, source := range sources {
		switch i := slices.IndexFunc(d.Sources, func(known Source) bool { return known.Name == source.Name }); {
		case i < 0:
			d.Sources = append(d.Sources, source)
		case d.Sources[i].Status == job.SourceRead && source.Status != job.SourceRead:
			d.Sources[i] = source
		}
	}
}
