package spark

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// plainRowMS and plainByteMS are a core's pace on a simple query: 500,000 rows or 20 MB a second.
	plainRowMS, plainByteMS = 0.002, 0.00005
	// slowPace is a multiple of plain that wide rows and columnar writers do not reach.
	slowPace = 10
	// compileMS is what an executor takes to generate and compile a stage's code.
	compileMS = 2000
)

// plainMS is what a task's input takes at a plain pace.
func plainMS(t *taskstats.Task) float64 { return t.Rows*plainRowMS + t.Bytes*plainByteMS }

// rowsMS is the task's time after its start and its waits for the shuffle.
func rowsMS(t *taskstats.Task) float64 { return t.ComputeMS - t.Stage.Conf.TaskOverheadMS }

// slowTasks returns the stage's tasks if, all together, they took that multiple of the plain time and noticeably more.
func slowTasks(st *taskstats.Stage, pace float64) []*taskstats.Task {
	tasks := st.Where(func(t *taskstats.Task) bool { return !t.Failed() && stats.Known(t.Rows) })
	tookMS := stats.Sum(tasks, rowsMS) - compileMS*float64(min(len(tasks), st.Slots()))
	if plain := stats.Sum(tasks, plainMS); tookMS < max(pace*plain, plain+taskstats.FloorMS) {
		return nil
	}
	return tasks
}

// claimRows claims what the tasks worked beyond a plain pace.
func claimRows(c *cause.Cause, tasks []*taskstats.Task) {
	c.About(tasks...)
	for _, t := range tasks {
		if ms := min(rowsMS(t), t.WorkedMS()) - plainMS(t); ms > 0 {
			c.Claim(t.LastOfWork(ms))
		}
	}
}

func describe(n job.PlanNode) string { return human.Clip(n.Detail, human.MaxDescription) }

// eachPlanned judges the stages of SQL and DataFrames.
func eachPlanned(none string, check rule.StageCheck) func(*rule.Pass) cause.Outcome {
	return func(p *rule.Pass) cause.Outcome {
		outcome := p.Each(lists.Filter(p.Stages, func(st *taskstats.Stage) bool { return len(st.Plan) > 0 }), check)
		outcome.RuledOut = cmp.Or(outcome.RuledOut, none)
		return outcome
	}
}

// CrossJoin is cross-join on Spark.
var CrossJoin = eachPlanned("every join has a key", checkCrossJoin)

var keylessJoin = regexp.MustCompile(`^(?:CartesianProduct|BroadcastNestedLoopJoin)`)

func checkCrossJoin(_ *rule.Pass, st *taskstats.Stage) cause.Outcome {
	// A few rows on one side are a look-up, which costs no more than a filter.
	const manyRows = 100
	joins := st.Nodes(keylessJoin)
	isFew := func(n job.PlanNode) bool {
		return n.Input && n.Name == "BroadcastExchange" && n.Rows > 0 && n.Rows < manyRows
	}
	if len(joins) == 0 {
		return cause.Outcome{}
	}

	tasks := slowTasks(st, slowPace)
	if tasks == nil || slices.ContainsFunc(st.Plan, isFew) {
		return cause.RuledOut("%s has a join without a key, but that pairs few rows", st.Name)
	}

	c := cause.New(cause.Confirmed)
	claimRows(c, tasks)
	c.Subject.Operator = joins[0].Name
	c.Summary = "A join without a key compared every row with every other"
	c.Note("The plan has %s.", describe(joins[0]))
	c.Note("%s read %s in %s%s.", human.Plural(len(tasks), st.Noun),
		human.Plural(stats.Sum(tasks, taskstats.Rows), "row"), human.Duration(stats.Sum(tasks, taskstats.MS)),
		human.Optional(cmp.Or(float64(joins[0].Rows), math.NaN()), ", and the join passed on %s", human.Count))
	c.Fix = advice.Say("Add an equality between the two sides to the join's condition. Write an OR of equalities as " +
		"a UNION ALL of joins, each without the pairs of those before it. Write a range as a join on a bucket of the " +
		"value, with the range as a filter. NOT IN can be NOT EXISTS if neither side has a NULL.")
	return cause.Found(c)
}

// SlowOperator is slow-operator on Spark, which times no function. It names one only where the stage has few that can
// be costly.
var SlowOperator = eachPlanned("no stage with a UDF or a pattern was slow for its rows", checkSlowOperator)

var costlySteps = []struct {
	line      *regexp.Regexp
	what, fix string
}{
	{
		regexp.MustCompile(`^BatchEvalPython`), "a Python UDF",
		"Each row goes to Python and back. Use built-in functions or a pandas UDF, or filter rows before it.",
	},
	{
		regexp.MustCompile(`^\w*(?:EvalPython|InPandas|InArrow)`), "a pandas UDF",
		"Make it work on whole columns and not in a loop over rows, or filter rows before it.",
	},
	{
		regexp.MustCompile(`\bUDF[:(]|Hive(?:Simple|Generic)UDF`), "a UDF",
		"Make it cheaper, call it once and not in several places, or filter rows before it.",
	},
	{
		regexp.MustCompile(`(?i)\b(?:regexp_\w+|rlike)\(| RLIKE `), "a regular expression",
		"The pattern may backtrack. Anchor it, remove repeats that overlap or nest, or put a cheap test before it.",
	},
}

func checkSlowOperator(_ *rule.Pass, st *taskstats.Stage) cause.Outcome {
	// A join or an explode can make far more rows than the stage reads.
	passed := stats.Max(st.Plan, func(n job.PlanNode) float64 { return float64(n.Rows) })
	rows := stats.Sum(st.Ran, taskstats.Rows)
	tasks := slowTasks(st, slowPace*max(passed/max(rows, 1), 1))
	if tasks == nil {
		return cause.Outcome{}
	}

	for _, step := range costlySteps {
		i := slices.IndexFunc(st.Plan, func(n job.PlanNode) bool { return !n.Input && step.line.MatchString(n.Detail) })
		if i < 0 {
			continue
		}

		c := cause.New(cause.Possible)
		if slowTasks(st, 2*slowPace) != nil && !slices.ContainsFunc(tasks, (*taskstats.Task).GCPressed) {
			c.Confidence = cause.Likely
		}
		claimRows(c, tasks)
		c.Subject.Operator, c.Fix = st.Plan[i].Name, advice.Say("%s", step.fix)
		c.Summarize("Rows pass slowly through %s", step.what)
		c.Note("%s took %s for %s, which is %s for every 1,000.", human.Plural(len(tasks), st.Noun),
			human.Duration(stats.Sum(tasks, taskstats.MS)), human.Plural(rows, "row"),
			human.Milliseconds(1000*stats.Sum(tasks, taskstats.MS)/max(rows, 1)))
		c.Note("The suspect is %s. Spark does not time it by itself.", describe(st.Plan[i]))
		return cause.Found(c)
	}
	return cause.RuledOut("%s was slow for its rows, but has no UDF or pattern to blame", st.Name)
}
