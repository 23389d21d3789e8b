package analyzer

import (
	"cmp"
	"slices"
	"time"

	"diag/analyzer/internal/replay"
	"diag/job"
)

// plainGapMS is what Hive takes between two jobs to move files, plan and submit.
const plainGapMS = 10_000

// step is one job of a time line.
type step struct {
	*job.Job
	diagnosis Diagnosis
	causes    []*cause
	// after is the step whose end it waited for, and gapMS how much later it was submitted.
	after    *step
	gapMS    int64
	critical bool
}

func (s *step) timed() bool { return s.SubmitMS > 0 && s.FinishMS >= s.SubmitMS }

// launched reports whether the step is a launcher with a child, itself no launcher, among the steps.
func (s *step) launched(steps []*step) bool {
	return job.IsLauncher(s.Name) && slices.ContainsFunc(steps, func(other *step) bool {
		return !job.IsLauncher(other.Name) && (slices.Contains(s.diagnosis.Job.Children, other.ID) || job.LaunchedBy(s.Name, other.Name))
	})
}

// AnalyzeTimeline diagnoses the jobs of one query or script together, and ranks their causes by what they cost the whole.
func AnalyzeTimeline(jobs []*job.Job, off ...string) Diagnosis {
	var steps, timed []*step
	for _, j := range jobs {
		s := &step{Job: j}
		if s.diagnosis, s.causes = analyze(j, off); s.timed() {
			timed = append(timed, s)
		} else {
			steps = append(steps, s)
		}
	}
	slices.SortStableFunc(timed, func(a, b *step) int { return cmp.Compare(a.SubmitMS, b.SubmitMS) })
	steps = append(slices.Clip(timed), steps...)
	// A launcher lasts as long as its children, so they alone decide what a fix saves, and why it failed.
	launchers := filter(steps, func(s *step) bool { return s.launched(steps) })
	isLauncher := func(s *step) bool { return slices.Contains(launchers, s) }
	workers := slices.DeleteFunc(slices.Clone(steps), isLauncher)
	unexplainedMS := priceTimeline(slices.DeleteFunc(slices.Clone(timed), isLauncher))

	d := conclude(causesOf(slices.Concat(workers, launchers)), outcomesOf(workers))
	d.UnexplainedMS, d.Query = unexplainedMS, sharedQuery(workers)
	complete := true
	for _, s := range steps {
		d.Timeline = append(d.Timeline, s.summary())
		d.mergeSources(s.diagnosis.Sources)
		complete = complete && (s.diagnosis.Verdict == Healthy || isLauncher(s) && s.State == job.Succeeded)
	}
	d.judge(off, complete && (unexplainedMS == nil || *unexplainedMS < plainGapMS))
	return d
}

// schedule takes each job to wait for all that ended before it was submitted. The conf's own list of stages is incomplete,
// and without hive.exec.parallel even independent stages take turns.
func schedule(steps []*step) *replay.Schedule {
	startMS := steps[0].SubmitMS - leadMS(steps[0].Job)
	stages := []replay.Stage{{Runs: []replay.Run{{StartMS: startMS, EndMS: startMS}}}}
	for i, s := range steps {
		parents, readyMS := []int{0}, startMS
		for n, earlier := range steps[:i] {
			if earlier.FinishMS > s.SubmitMS {
				continue
			}
			if parents = append(parents, n+1); earlier.FinishMS >= readyMS {
				s.after, readyMS = earlier, earlier.FinishMS
			}
		}
		s.gapMS = s.SubmitMS - readyMS
		stages = append(stages, replay.Stage{Parents: parents, Runs: []replay.Run{{StartMS: readyMS, EndMS: s.FinishMS}}})
	}
	for s := slices.MaxFunc(steps, func(a, b *step) int { return cmp.Compare(a.FinishMS, b.FinishMS) }); s != nil; s = s.after {
		s.critical = true
	}
	return replay.New(stages, func(int) int { return 1 })
}

// leadMS is the time from a query's start to its first job, at least. The query's id names no zone, so only what is left
// over whole quarters of an hour is known.
func leadMS(j *job.Job) int64 {
	const quarter, clockSlack = 15 * time.Minute, time.Minute
	if j.Query == nil {
		return 0
	}
	start, ok := job.QueryStart(j.Query.ID, time.UTC)
	lead := (time.UnixMilli(j.SubmitMS).Sub(start)%quarter + quarter) % quarter
	if ok && lead < quarter-clockSlack && start.Second() != start.Minute() { // old versions wrote the minutes twice
		return max(lead.Milliseconds(), j.Query.Local.MS)
	}
	return j.Query.Local.MS
}

// priceTimeline turns each cause's saving in its job into one in the whole, and returns the time that nothing explains.
func priceTimeline(steps []*step) *int64 {
	if len(steps) == 0 {
		return nil
	}
	whole := schedule(steps)
	type effect struct {
		*cause
		shared, alone replay.Cause
	}
	var effects []effect
	var rest replay.Cause
	for i, s := range steps {
		shorter := func(ms *int64, beforeMS int64) replay.Cause {
			return replay.Cause{Changes: []replay.Change{{Stage: i + 1, MS: *cmp.Or(ms, new(int64)) + beforeMS}}}
		}
		gapMS := s.gapMS
		for _, c := range s.causes {
			beforeMS := min(int64(c.beforeMS), gapMS)
			if gapMS -= beforeMS; c.SavingMS != nil || beforeMS > 0 {
				effects = append(effects, effect{c, shorter(c.SavingMS, beforeMS), shorter(c.SavingAloneMS, beforeMS)})
			}
		}
		rest.Changes = append(rest.Changes, shorter(s.diagnosis.UnexplainedMS, max(gapMS-plainGapMS, 0)).Changes...)
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(whole.Saving(b.shared), whole.Saving(a.shared)) })
	var all []replay.Cause
	for _, e := range effects {
		all, e.SavingMS, e.SavingAloneMS = append(all, e.shared), nil, nil
	}
	shares, _ := whole.Share(all[:min(len(all), replay.MaxCauses)])
	for i := range shares {
		effects[i].SavingMS, effects[i].SavingAloneMS = &shares[i], new(whole.Saving(effects[i].alone))
	}
	return new(whole.Saving(append(all, rest)...) - whole.Saving(all...))
}

// causesOf lists a wrong result once, though each job of its query shows it.
func causesOf(steps []*step) (causes []*cause) {
	for _, s := range steps {
		for _, c := range s.causes {
			if c.Kind != Correctness || !slices.ContainsFunc(causes, func(other *cause) bool { return other.Summary == c.Summary }) {
				c.Subject.Job, c.Subject.Stage = s.ID, cmp.Or(c.Subject.Stage, s.stage())
				causes = append(causes, c)
			}
		}
	}
	return causes
}

// outcomesOf rules out only what every job rules out. Where the jobs' reasons differ, it gives the longest job's.
func outcomesOf(steps []*step) map[string]outcome {
	type reason struct {
		text, stage string
		jobs        int
	}
	ruledOut, needed := map[string]reason{}, map[string]reason{}
	for _, s := range slices.SortedStableFunc(slices.Values(steps), func(a, b *step) int {
		return cmp.Compare(a.FinishMS-a.SubmitMS, b.FinishMS-b.SubmitMS)
	}) {
		add := func(reasons map[string]reason, rule, text string) {
			reasons[rule] = reason{text, cmp.Or(s.stage(), s.ID), 1 + reasons[rule].jobs*btoi(reasons[rule].text == text)}
		}
		for _, r := range s.diagnosis.RuledOut {
			add(ruledOut, r.Rule, r.Why)
		}
		for _, n := range s.diagnosis.NotChecked {
			add(needed, n.Rule, n.Needs)
		}
	}
	word := func(r reason) string {
		if r.jobs == len(steps) || r.stage == "" {
			return r.text
		}
		return r.stage + ": " + r.text
	}
	outcomes := map[string]outcome{}
	for _, r := range rules {
		outcomes[r.ID] = outcome{needs: word(needed[r.ID]), ruledOut: word(ruledOut[r.ID])}
	}
	return outcomes
}

func (s *step) stage() string {
	if job.IsLauncher(s.Name) {
		return "launcher"
	}
	return cmp.Or(s.Query, &job.Query{}).Stage
}

func sharedQuery(steps []*step) *QuerySummary {
	first := steps[0].diagnosis.Query
	if first == nil || slices.ContainsFunc(steps, func(s *step) bool { return s.Query == nil || s.Query.ID != first.ID }) {
		return nil
	}
	shared := *first
	shared.Stage = ""
	return &shared
}

func (s *step) summary() TimelineJob {
	row := TimelineJob{ID: s.ID, Stage: s.stage(), State: s.State, SubmitMS: moment(s.SubmitMS), FinishMS: moment(s.FinishMS), Critical: s.critical}
	if s.timed() {
		row.GapMS = &s.gapMS
	}
	if s.Query != nil {
		row.LocalTaskMS = moment(s.Query.Local.MS)
	}
	row.MapJoin = row.LocalTaskMS != nil || slices.ContainsFunc(s.diagnosis.Operators, func(o OperatorSummary) bool { return o.LoadMS != nil })
	return row
}

// mergeSources keeps the first word on each source, unless a later job had less of it.
func (d *Diagnosis) mergeSources(sources []Source) {
	for _, source := range sources {
		if i := slices.IndexFunc(d.Sources, func(known Source) bool { return known.Name == source.Name }); i < 0 {
			d.Sources = append(d.Sources, source)
		} else if d.Sources[i].Status == job.SourceRead && source.Status != job.SourceRead {
			d.Sources[i] = source
		}
	}
}
