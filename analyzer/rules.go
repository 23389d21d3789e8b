package analyzer

import (
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/cluster"
	"diag/analyzer/internal/rules/data"
	"diag/analyzer/internal/rules/failure"
	"diag/analyzer/internal/rules/history"
	"diag/analyzer/internal/rules/hive"
	"diag/analyzer/internal/rules/rerun"
	"diag/analyzer/internal/rules/scheduling"
	"diag/analyzer/internal/rules/spark"
	"diag/analyzer/internal/rules/waste"
	"diag/analyzer/internal/rules/work"
)

// rules is the one list of rules, deepest cause first: their claims to time are granted in this order.
var rules = []rule.Rule{
	failure.SubmitFailure,
	failure.MasterFailure,
	failure.ContainerMemoryLimit,
	failure.OutOfMemory,
	failure.DiskFull,
	failure.TaskTimeout,
	rerun.NodeLost,
	rerun.FetchFailure,
	failure.TaskException,
	failure.JobFailure,
	failure.DroppedInput,
	hive.Hive10996,
	hive.JoinPrecisionLoss,
	hive.KnownHiveBug,
	rerun.UnsafeRetry,
	scheduling.QueueWait,
	scheduling.Preemption,
	scheduling.SlowSplitGeneration,
	scheduling.NoContainerReuse,
	scheduling.ContainerWait,
	spark.DriverTime,
	spark.LargeBroadcast,
	work.SlowCommit,
	data.TooManyOutputFiles,
	hive.MapJoinDoubleKey,
	hive.CrossJoin,
	data.NonSplittableInput,
	data.MapSkew,
	data.ReduceSkew,
	work.GCPressure,
	work.ExcessSpill,
	cluster.PoorLocality,
	cluster.SlowHost,
	hive.MissedMapJoin,
	work.SlowShuffle,
	work.TaskStall,
	spark.Recomputation,
	hive.SlowOperator,
	work.CostlyRecords,
	hive.CountDistinctOneReducer,
	hive.GlobalOrderBy,
	data.TooFewReducers,
	rerun.TaskRetries,
	data.SmallTasks,
	scheduling.StartupOverhead,
	data.TooManyReducers,
	hive.FullPartitionScan,
	history.Regression,
	waste.OversizedContainers,
	waste.IdleReducers,
	waste.IdleSession,
	spark.IdleExecutors,
	waste.WastedSpeculation,
	waste.LargeDistributedCache,
}

// Rule describes one cause that Analyze looks for.
type Rule struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title string `json:"title"`
	// Detects says what the cause is, Method how it is told from its rivals, and Remedy what to do about it.
	Detects string `json:"detects"`
	Method  string `json:"method"`
	Remedy  string `json:"remedy"`
}

// Rules lists every rule.
func Rules() []Rule {
	return lists.Map(rules, func(r rule.Rule) Rule {
		return Rule{
			ID: r.ID, Kind: Kind(r.Kind), Title: r.Title, Detects: r.Detects, Method: r.Method, Remedy: r.Remedy,
		}
	})
}
