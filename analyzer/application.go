package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/failure"
	"diag/analyzer/internal/rules/scheduling"
	"diag/job"
)

// analyzeApplication judges the application once for what is its own, and its jobs together as a time line.
func (dr driver) analyzeApplication(app *job.Job) analysis {
	parts := append([]*job.Job{}, app.Parts()...)
	dr.siblings = parts
	jobs := dr.only(func(r rule.Rule) bool { return !r.OfApplication }).newTimeline(parts)
	itself, causes := withoutJobs(app), jobs.causes()
	own := dr.forApplication(itself, causes).analyzeJob(itself, jobs)

	results := jobs.outcomes()
	for id, outcome := range own.outcomes() {
		results[id] = outcome
	}
	if app.Engine == job.Spark {
		causes = jobs.overWhole(causes, own.pass, results)
	}
	causes = slices.Concat(own.causes, causes)

	d := conclude(causes, results)
	d.Job, d.Running, d.Sources = own.Job, own.Running, own.Sources
	d.Job.State = app.State
	jobs.describe(&d)
	for _, s := range jobs.steps {
		d.Job.add(s, len(parts) > 1)
		d.Running = cmp.Or(s.result.Running, d.Running)
	}
	if main := jobs.mostTelling(d.Findings); main != nil {
		d.Plan, d.Operators, d.Hosts = main.result.Plan, main.result.Operators, main.result.Hosts
		d.Query = cmp.Or(d.Query, main.result.Query)
	}
	d.addExecutors(own.pass)

	healthy := len(parts) == 0 || jobs.healthy()
	if app.Engine == job.Spark { // what matters to one short execution may not to the whole
		healthy = !own.pass.CutOff() && float64(*cmp.Or(d.UnexplainedMS, new(int64))) < own.pass.NoticeableMS &&
			!slices.ContainsFunc(jobs.steps,
				func(s *step) bool { return s.result.Verdict == Incomplete && s.matters(own.pass) }) &&
			(len(parts) > 0 || results[failure.JobFailure.ID].Needs == "")
	}
	d.setVerdict(app.State == job.Succeeded && healthy)
	return analysis{Diagnosis: d, causes: causes}
}

// forApplication has the rules for an application by itself, whose jobs have those causes.
func (dr driver) forApplication(app *job.Job, ofJobs []*cause.Cause) driver {
	isSpark := app.Engine == job.Spark
	waitIsKnown := slices.ContainsFunc(ofJobs, func(c *cause.Cause) bool { return c.Blocking })
	// A driver can fail in its own code, before or between its jobs.
	mayFailByItself := app.State == job.Failed || isSpark && len(dr.siblings) == 0

	dr = dr.only(func(r rule.Rule) bool { return r.OfApplication || r.ID == failure.JobFailure.ID && mayFailByItself })
	if isSpark && app.Live() && !waitIsKnown {
		wait := scheduling.ContainerWait
		dr.rules = append(dr.rules, rule.Rule{ID: wait.ID, Kind: wait.Kind, Check: scheduling.WithoutExecutors})
	}
	return dr
}

// matters reports whether the job took a noticeable part of its application's time.
func (s *step) matters(app *rule.Pass) bool {
	return float64(s.FinishMS-s.SubmitMS) >= 2*app.NoticeableMS
}

// withoutJobs is the application by itself. If it failed only because one of its jobs did, that job says why.
func withoutJobs(app *job.Job) *job.Job {
	itself := *app
	itself.Jobs = nil
	jobFailed := slices.ContainsFunc(app.Jobs,
		func(j *job.Job) bool { return j.State == job.Failed && j.Diagnostics != app.Diagnostics })
	if n := len(app.Jobs); app.Engine == job.Spark && app.Diagnostics != "" && n > 0 {
		jobFailed = app.Jobs[n-1].State == job.Failed // the program caught any earlier failure
	}
	if app.State == job.Failed && jobFailed {
		itself.State = job.Succeeded
		itself.Masters = itself.Masters[:min(len(itself.Masters), 1)] // a later attempt failed in the same way
	}
	return &itself
}

// mostTelling is the job of the first finding that has one, or the only job, or nil.
func (t *timeline) mostTelling(findings []Finding) *step {
	for _, f := range findings {
		if i := slices.IndexFunc(t.steps, func(s *step) bool { return s.ID == f.Subject.Job }); i >= 0 {
			return t.steps[i]
		}
	}
	if len(t.steps) == 1 {
		return t.steps[0]
	}
	return nil
}

func (dr driver) only(match func(rule.Rule) bool) driver {
	dr.rules = lists.Filter(dr.rules, match)
	return dr
}

// add counts one of an application's jobs into its summary.
func (sum *JobSummary) add(s *step, ofSeveral bool) {
	part := s.result.Job
	addKnown(&sum.Maps, part.Maps)
	addKnown(&sum.Reduces, part.Reduces)
	addKnown(&sum.Attempts, part.Attempts)
	addKnown(&sum.FailedAttempts, part.FailedAttempts)
	addKnown(&sum.KilledAttempts, part.KilledAttempts)
	addKnown(&sum.MemoryGBHours, part.MemoryGBHours)
	addKnown(&sum.WastedGBHours, part.WastedGBHours)

	sum.Hosts = lists.Distinct(slices.Sorted(slices.Values(slices.Concat(sum.Hosts, part.Hosts))))
	for _, stage := range part.Stages {
		if ofSeveral && job.IsDAG(s.ID) { // each has a Map 1
			stage.Name = "DAG " + s.ID[strings.LastIndexByte(s.ID, '_')+1:] + " " + stage.Name
		}
		sum.Stages = append(sum.Stages, stage)
	}
	if s.critical {
		sum.CriticalPath = append(sum.CriticalPath, part.CriticalPath...)
	}
}

func addKnown[N int64 | float64](sum **N, value *N) {
	switch {
	case value == nil:
	case *sum == nil:
		*sum = new(*value)
	default:
		**sum += *value
	}
}
