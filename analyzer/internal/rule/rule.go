// Package rule says what a rule is, and what it is given.
package rule

import (
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/hiveprofile"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/taskstats"
	"diag/internal/knownerrors"
	"diag/job"
)

// Rule looks for one cause.
type Rule struct {
	ID    string
	Kind  cause.Kind
	Title string
	// Detects says what the cause is, Method how it is told from its rivals, and Remedy what to do about it.
	Detects, Method, Remedy string

	// NeedsTasks marks a rule that can say nothing without the job's tasks.
	NeedsTasks bool
	// OfApplication marks one that judges an application once, however many jobs it holds.
	OfApplication bool

	// Check judges a job.
	Check func(*Pass) cause.Outcome
	// CheckRest takes Check's place for a rule that judges what the other causes leave, once those have their savings.
	CheckRest func(p *Pass, others []*cause.Cause) cause.Outcome
	// CheckText, if set, judges a job whose tasks are known only from a console or from logs. If it says nothing,
	// Check has its turn.
	CheckText func(*Pass) cause.Outcome
	// CheckClient, if set, judges a client that failed before it had a job. No other check runs then.
	CheckClient func(*Pass) cause.Outcome
	// CheckTimeline, if set, judges the jobs of a query or script that waited for each other, first to last.
	CheckTimeline func(chain []*Pass) cause.Outcome
	// CheckPlan, if set, judges a query of which there is only the plan.
	CheckPlan func(*hiveprofile.Query) cause.Outcome
	// Logs, if set, names containers whose logs the rule would like to see.
	Logs func(*Pass) []job.Place
}

// Pass is one job, with what the rules have in common worked out once.
type Pass struct {
	*taskstats.Stats
	Hosts    *hosts.Hosts
	Failures failures.Failures
	// Hive is nil unless Hive started the job.
	Hive *hiveprofile.Query
	// Parts are the jobs of an application that is judged for what is its own, and nil for any other job.
	Parts []*job.Job
	// PartStats has their figures, by their submission.
	PartStats []*taskstats.Stats
	// Siblings are all the jobs of the application that this one is a part of.
	Siblings []*job.Job
	// KnownErrors is nil for the built-in ones.
	KnownErrors *knownerrors.Table
}

// NewPass works that out.
func NewPass(j *job.Job, profile *engine.Profile) *Pass {
	s := taskstats.New(j, profile)
	return &Pass{Stats: s, Hosts: hosts.New(s), Failures: failures.New(s), Hive: hiveprofile.New(s)}
}

// NeedsConf is the outcome of a rule that lacks the job's settings.
var NeedsConf = cause.Needs("the job's settings (its conf XML)")

// NeedsTasks is the outcome of a rule that lacks the job's tasks.
func (p *Pass) NeedsTasks() cause.Outcome {
	switch {
	case p.Conf.History == "":
		return cause.Needs("the application's tasks, which are not read for this engine")
	case p.Job.Live() && !p.Conf.HasExecutors:
		return cause.Needs("the job's tasks, from its ApplicationMaster once that has started")
	}
	return cause.Needs("the job's tasks, from %s", p.Conf.History)
}

// WithTasks runs a check if the job's tasks are known. It rules nothing out on tasks that were not all seen.
func (p *Pass) WithTasks(check func(*Pass) cause.Outcome) cause.Outcome {
	if !p.HasTasks() {
		return p.NeedsTasks()
	}
	outcome := check(p)
	switch {
	case !p.CutOff() || outcome.RuledOut == "":
		return outcome
	case p.Job.Live():
		return cause.Needs("the running tasks, which %s does not have yet", p.Conf.HistoryFile)
	}
	return cause.Needs("the whole history of the job; this one is cut off or damaged")
}

// StageCheck judges one stage.
type StageCheck func(*Pass, *taskstats.Stage) cause.Outcome

// EachStage makes a Check that judges every stage which reads such input and had a task that ran.
func EachStage(input job.StageInput, check StageCheck) func(*Pass) cause.Outcome {
	return func(p *Pass) cause.Outcome {
		stages := p.Reading(input)
		if len(stages) == 0 {
			return cause.RuledOut("no %s ran", p.Conf.Noun(input))
		}
		return p.Each(stages, check)
	}
}

// Each judges the stages, and tells each cause which one it is of.
func (p *Pass) Each(stages []*taskstats.Stage, check StageCheck) cause.Outcome {
	return cause.Merge(lists.Map(stages, func(st *taskstats.Stage) cause.Outcome {
		outcome := check(p, st)
		for _, c := range outcome.Causes {
			c.InStage(st)
		}
		return outcome
	}))
}

// InOwnContainers narrows a check to tasks that had containers of their own.
func InOwnContainers(check StageCheck) StageCheck {
	return func(p *Pass, st *taskstats.Stage) cause.Outcome {
		if p.Job.Uber {
			return cause.RuledOut("an uber job runs its %ss one by one inside its ApplicationMaster", st.Noun)
		}
		return check(p, st)
	}
}
