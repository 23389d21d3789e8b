package analyzer

import (
	"cmp"
	"math"
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/data"
	"diag/analyzer/internal/rules/failure"
	"diag/analyzer/internal/rules/hive"
	"diag/analyzer/internal/rules/rerun"
	"diag/analyzer/internal/rules/scheduling"
	"diag/analyzer/internal/rules/spark"
	"diag/analyzer/internal/rules/waste"
	"diag/analyzer/internal/rules/work"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// onSpark has, by rule, how it is checked where Spark's evidence for the same cause is of another kind.
var onSpark = map[string]rule.Rule{
	rerun.FetchFailure.ID: {
		NeedsTasks: true, Check: rerun.FetchFailedInSpark, CheckText: rerun.FetchFailedInSpark,
	},
	scheduling.ContainerWait.ID:  {NeedsTasks: true, Check: scheduling.WaitForExecutors},
	work.SlowCommit.ID:           {NeedsTasks: true, Check: work.CommitInDriver},
	work.ExcessSpill.ID:          {NeedsTasks: true, Check: work.SpillToDisk},
	data.TooFewReducers.ID:       {NeedsTasks: true, Check: data.TooFewPartitions},
	hive.CrossJoin.ID:            {NeedsTasks: true, Check: spark.CrossJoin},
	hive.MissedMapJoin.ID:        {NeedsTasks: true, Check: spark.MissedBroadcast},
	hive.SlowOperator.ID:         {NeedsTasks: true, Check: spark.SlowOperator},
	waste.OversizedContainers.ID: {OfApplication: true, Check: spark.OversizedExecutors},
}

// notOnSpark are the rules whose causes Spark cannot have, or leaves no sign of.
var notOnSpark = []string{
	failure.TaskTimeout.ID, failure.DroppedInput.ID, rerun.UnsafeRetry.ID, scheduling.SlowSplitGeneration.ID,
	scheduling.NoContainerReuse.ID, scheduling.StartupOverhead.ID, waste.IdleReducers.ID,
	waste.LargeDistributedCache.ID,
}

// on returns the driver with the rules as they apply to an engine.
func (dr driver) on(engine string) driver {
	if engine != job.Spark {
		return dr
	}

	dr.rules = lists.Filter(dr.rules, func(r rule.Rule) bool { return !slices.Contains(notOnSpark, r.ID) })
	for i, r := range dr.rules {
		if own, differs := onSpark[r.ID]; differs {
			own.ID, own.Kind = r.ID, r.Kind
			dr.rules[i] = own
		}
	}
	return dr
}

// ExecutorCount is what the replay gives for a Spark application with a number of executors.
type ExecutorCount struct {
	Executors int `json:"executors"`
	// Actual marks the number that it had.
	Actual        bool    `json:"actual"`
	ElapsedMS     int64   `json:"elapsed_ms"`
	MemoryGBHours float64 `json:"memory_gb_hours"`
}

// addExecutors gives the memory that a Spark application held, and what other numbers of executors would.
func (d *Diagnosis) addExecutors(app *rule.Pass) {
	if app.Job.Driver == nil || !app.Conf.Known() {
		return
	}

	inGBHours := func(mbMS float64) float64 { return math.Round(mbMS/taskstats.GBHour*1e4) / 1e4 }
	heldMBMS := float64(app.Job.Driver.ExecutorMS) * float64(app.Conf.Memory(engine.FileTasks).ContainerMB)
	d.Job.MemoryGBHours, d.Job.WastedGBHours = new(inGBHours(heldMBMS)), new(0.0)
	for _, f := range d.Findings {
		if f.WastedGBHours != nil { // one fix leaves less for the other
			*d.Job.WastedGBHours = min(max(*d.Job.WastedGBHours, *f.WastedGBHours), *d.Job.MemoryGBHours)
		}
	}

	sizing := taskstats.NewSizing(app.Stats, app.PartStats)
	if sizing == nil {
		return
	}
	had := sizing.Executors
	for _, n := range slices.Compact([]int{max(had/4, 1), (had + 1) / 2, had, 2 * had, 4 * had}) {
		size := sizing.With(n)
		d.Executors = append(d.Executors, ExecutorCount{n, n == had, int64(size.MS), inGBHours(size.MBMS)})
	}
}

// addPlans lists the operators of a Spark job's stages, those of the longest first.
func (d *Diagnosis) addPlans(p *rule.Pass) {
	const mostStages = 6
	stages := slices.Clone(p.Stages)
	slices.SortStableFunc(stages, func(a, b *taskstats.Stage) int {
		return cmp.Compare(stats.Sum(b.Ran, taskstats.MS), stats.Sum(a.Ran, taskstats.MS))
	})

	for _, st := range lists.First(stages, mostStages) {
		for _, n := range slices.Backward(st.Plan) {
			d.Operators = append(d.Operators,
				OperatorSummary{Stage: st.Name, Name: n.Name, Does: n.Detail, Rows: positive(n.Rows)})
		}
	}
}
