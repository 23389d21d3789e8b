package hive

import (
	"cmp"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hiveprofile"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/hiveplan"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
	"diag/job"
)

// multiplying is how many rows out for each row in make a join's own output its cost.
const multiplying = 10

// SlowOperator is an operator or UDF that takes the tasks' time.
var SlowOperator = rule.Rule{
	ID: "slow-operator", Kind: cause.Slowness, Title: "A Hive operator takes the tasks' time",
	Detects: "An operator or UDF that rows pass through very slowly, a hash table that is slow to load or build, or " +
		"a join that multiplies rows.",
	Method: "It needs no peers, so it works when all tasks are equally slow. Thread dumps name the operator and UDF " +
		"when rows pass at under 20,000 a second. Without dumps it takes under 5,000 a second, spent on the CPU and " +
		"not in garbage collection, and the plan narrows the suspects.",
	Remedy: "Cheapen the expression or run it on fewer rows. Where several joins are suspects, time each alone.",
	Check:  checkSlowOperator,
}

func checkSlowOperator(p *rule.Pass) cause.Outcome {
	q := p.Hive
	if q == nil {
		return cause.Outcome{}
	}

	outcome := cause.RuledOut("rows passed through the operators at an ordinary pace")
	if !p.HasTasks() || p.CutOff() {
		outcome = p.NeedsTasks()
	}

	var hashTable *cause.Cause
	for _, profile := range q.Profiles {
		if profile.SlowLoad(q.Ran) {
			hashTable = slowLoadCause(q, profile)
			outcome.Add(hashTable)
		}
		if c := slowRowsCause(q, profile); c != nil {
			outcome.Add(c)
		} else {
			outcome.Needs = cmp.Or(missingForRows(profile), outcome.Needs)
			outcome.Suspect = outcome.Suspect ||
				!profile.Sampled() && len(profile.Where(hiveprofile.RowTime.VerySlowForItsInput)) > 0
		}
	}

	if hashTable == nil && q.LocalExcessMS() > 0 {
		hashTable = cause.New(cause.Confirmed)
		hashTable.Summarize("A map join's hash table was slow to build")
		hashTable.Fix = hashTableFix(q)
		outcome.Add(hashTable)
	}
	if hashTable != nil {
		q.ClaimLocalTask(hashTable)
	}
	return outcome
}

func missingForRows(profile *hiveprofile.Profile) string {
	st := profile.Stage
	switch {
	case !stats.Known(stats.Median(st.Ran, taskstats.Rows)):
		return "the " + st.Noun + "s' row counters"
	case !profile.Sampled() && len(profile.SlowerThan(hiveprofile.SlowPace)) > 0:
		return "thread dumps of the slow " + st.Noun + "s (kill -QUIT on their node, a few times while they run)"
	}
	return ""
}

func slowLoadCause(q *hiveprofile.Query, profile *hiveprofile.Profile) *cause.Cause {
	c := cause.New(cause.Confirmed)
	c.Summarize("The map join's hash table took %s to load", human.Duration(profile.LoadMS))
	q.Blame(c, profile.OfKind(hiveplan.MapJoin))
	profile.ClaimLoad(c, q.Ran)
	c.Fix = hashTableFix(q)
	return c
}

func hashTableFix(q *hiveprofile.Query) advice.Fix {
	var fix advice.Fix
	if q.Plan == nil {
		fix = advice.Say("A small table loads in under a second unless its keys collide, as when a string is joined " +
			"to a number. To confirm that, add --explain or --plan FILE.")
	}
	return fix.Say("If the table is large, select fewer of its rows and columns, or use larger splits so that fewer " +
		"tasks load it.")
}

func slowRowsCause(q *hiveprofile.Query, profile *hiveprofile.Profile) *cause.Cause {
	if c := multiplyingCause(q, profile); c != nil {
		return c
	}
	if profile.Sampled() {
		return causeFromDumps(q, profile)
	}

	slow := profile.SlowerThan(hiveprofile.VerySlowPace)
	if 2*len(slow) <= len(profile.Stage.Ran) {
		return nil // against peers, such tasks are costly records
	}
	return causeWithoutDumps(q, profile, slow)
}

func multiplyingCause(q *hiveprofile.Query, profile *hiveprofile.Profile) *cause.Cause {
	joins := profile.OfKind(hiveplan.CommonJoin, hiveplan.MergeJoin, hiveplan.MapJoin)
	// Before Hive 3 only the sinks count rows, which a table function or a second sink multiplies too.
	onlyJoinsMultiply := len(joins) > 0 && len(profile.Sinks()) < multiplying &&
		len(profile.OfKind(hiveprofile.TableFunction, hiveprofile.Script)) == 0
	joinedRows := func(t *taskstats.Task) float64 {
		rows := stats.Max(joins, func(join *hiveprofile.Operator) float64 { return join.RowsIn(t) })
		if onlyJoinsMultiply {
			return stats.Or(rows, t.Measure(job.OutputRows))
		}
		return rows
	}
	slow := profile.Where(func(r hiveprofile.RowTime) bool {
		return r.SlowForItsInput() && joinedRows(r.Task) >= multiplying*max(r.Rows, 1)
	})
	if len(slow) == 0 {
		return nil
	}

	worst := slow[0].Task
	c := cause.New(cause.Confirmed)
	c.Summarize("A join multiplies its rows %s", human.Times(joinedRows(worst)/max(worst.Rows, 1)))
	hiveprofile.ClaimRows(c, slow, 1)
	c.Note("In %s, %s went in and %s came out.",
		worst.Name(), human.Plural(worst.Rows, "row"), human.Count(joinedRows(worst)))
	q.Blame(c, joins)
	if q.Plan == nil && sqltext.Read(q.SQL).HasKeylessJoin() {
		c.Fix = advice.Say("A join of the query has no equality, so it pairs every row with every other. Add one.")
		return c
	}
	c.Fix = advice.Say("Keys repeat on both sides. Unless that is meant, add the missing key column to the ON " +
		"clause, or keep one row for each key on one side.").Then(q.ListHotKeys(c.Operators))
	return c
}
