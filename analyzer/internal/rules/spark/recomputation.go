package spark

import (
	"regexp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// Recomputation is data that an application worked out again for want of a cache.
var Recomputation = rule.Rule{
	ID:    "recomputation",
	Kind:  cause.Slowness,
	Title: "The same data was computed again",
	Detects: "A Spark stage that was slow for its rows, and that scanned the same folder and applied the same " +
		"function to as many rows as a stage of an earlier action.",
	Method: "The plans' operators are compared without their column numbers. A plain scan is as quick as a cache, " +
		"and is no finding. The saving is what the later stages took beyond a plain pace.",
	Remedy: "Call persist() on the DataFrame before its first action, or get all results from one action.",

	Check: checkRecomputation,
}

func checkRecomputation(p *rule.Pass) cause.Outcome {
	if p.Job.Driver == nil || p.Job.Driver.OnDemand {
		return cause.Outcome{}
	}
	return eachPlanned("no costly step was repeated on the same rows", checkRepeatedStage)(p)
}

func checkRepeatedStage(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	const costlyPace = 3
	tasks := slowTasks(st, costlyPace)
	if tasks == nil {
		return cause.Outcome{}
	}

	for _, earlier := range p.Siblings {
		if earlier.FinishMS == 0 || earlier.FinishMS > p.Job.SubmitMS {
			continue
		}
		for i := range earlier.Stages {
			scan, step := repeatedStep(st.Plan, earlier.Stages[i].Plan)
			if step == "" || busyMS(&earlier.Stages[i]) < stats.Sum(tasks, taskstats.MS)/2 {
				continue
			}

			c := cause.New(cause.Likely)
			claimRows(c, tasks)
			c.Subject.Files = []string{scan.Location}
			c.Summarize("The %s of %s were read and worked on again", human.Plural(scan.Rows, "row"), scan.Location)
			c.Note("%s had done so already, in %s. Both run %s.", human.Clip(earlier.Name, human.MaxDescription),
				earlier.Stages[i].Name, human.Clip(step, human.MaxDescription))
			c.Fix = advice.Say("Call persist() on the DataFrame that these actions share, before the first, and " +
				"unpersist() after the last. Select only the columns that they need, so that it fits in memory.")
			return cause.Found(c)
		}
	}
	return cause.Outcome{}
}

func busyMS(stage *job.Stage) (ms float64) {
	for _, task := range stage.Tasks {
		for i := range task.Attempts {
			ms += max(taskstats.LengthMS(&task.Attempts[i]), 0)
		}
	}
	return ms
}

var (
	rowByRow = regexp.MustCompile(`^(?:Project|Filter|Generate|\w*EvalPython|MapIn\w+|MapElements|MapPartitions)$`)
	// call is a function with its first argument.
	call      = regexp.MustCompile(`\b\w+\((?:\w+\()*[\w.]+`)
	cheapCall = regexp.MustCompile(`^(?:isnotnull|isnull|cast|coalesce)\([\w.]+$`)
)

// repeatedStep returns a scan that passed on as many rows in both plans, and a function that both apply after it.
func repeatedStep(plan, earlier []job.PlanNode) (scan job.PlanNode, step string) {
	i := slices.IndexFunc(plan, func(n job.PlanNode) bool {
		return n.Location != "" && n.Rows > 0 && slices.ContainsFunc(earlier, func(other job.PlanNode) bool {
			return other.Location == n.Location && other.Rows == n.Rows && other.Bytes == n.Bytes
		})
	})
	if i < 0 || slices.ContainsFunc(plan, func(n job.PlanNode) bool { return n.Name == "InMemoryTableScan" }) {
		return scan, ""
	}

	known := callsIn(earlier)
	for _, n := range slices.Backward(plan) {
		if slices.ContainsFunc(callsIn([]job.PlanNode{n}),
			func(text string) bool { return slices.Contains(known, text) }) {
			return plan[i], n.Detail
		}
	}
	return scan, ""
}

func callsIn(plan []job.PlanNode) (calls []string) {
	for _, n := range plan {
		if rowByRow.MatchString(n.Name) {
			calls = append(calls, call.FindAllString(n.Detail, -1)...)
		}
	}
	return slices.DeleteFunc(calls, cheapCall.MatchString)
}
