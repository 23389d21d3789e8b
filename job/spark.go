package job

// Spark is the engine whose jobs are an application's SQL executions, and those of Spark's own jobs that belong to
// none. Their ids are the application's followed by "/execution/7" or "/job/7".
const Spark = "SPARK"

// Driver is what a Spark application's driver saw besides its stages. Its fields are saved in bundles by these names.
type Driver struct {
	Version   string     `json:"version,omitzero"`
	Executors []Executor `json:"executors,omitzero"`
	Pauses    []Pause    `json:"pauses,omitzero"`
	// ExecutorMS is the time for which executors were held, and TaskMS that of all attempts. Both include any that the
	// job no longer lists.
	ExecutorMS int64 `json:"executor_ms,omitzero"`
	TaskMS     int64 `json:"task_ms,omitzero"`
	// LeftOut counts the executions and jobs that ran stages and are not listed.
	LeftOut int `json:"left_out,omitzero"`
	// OnDemand marks a stream, a shell or a server, which waits for its work.
	OnDemand bool `json:"on_demand,omitzero"`
}

// Executor is a JVM that runs tasks. RemovedMS is 0 if it stayed to the end.
type Executor struct {
	ID        string `json:"id"`
	Host      string `json:"host,omitzero"`
	Port      int    `json:"port,omitzero"`
	Container string `json:"container,omitzero"`
	Cores     int    `json:"cores,omitzero"`
	AddedMS   int64  `json:"added_ms,omitzero"`
	RemovedMS int64  `json:"removed_ms,omitzero"`
	// Reason is why it was removed.
	Reason string `json:"reason,omitzero"`
	// PeakHeapBytes includes garbage, and is 0 if it was never sampled.
	PeakHeapBytes int64 `json:"peak_heap_bytes,omitzero"`
}

// Place is where the executor ran.
func (e *Executor) Place() Place { return Place{Host: e.Host, Port: e.Port, Container: e.Container} }

// PauseKind says where in its work the driver was while no stage ran.
type PauseKind string

// The kinds of pause.
const (
	// PauseBefore is outside any execution or job, and so in the user's own code.
	PauseBefore PauseKind = "before"
	// PausePlanning is in an execution before its first stage, PauseWithin between its stages, and PauseAfter after
	// its last.
	PausePlanning PauseKind = "planning"
	PauseWithin   PauseKind = "within"
	PauseAfter    PauseKind = "after"
)

// Pause sums the times of one kind at which the application had executors and ran no stage. CallSite is that of the
// execution or job concerned, and empty for the application's end.
type Pause struct {
	Kind     PauseKind `json:"kind"`
	CallSite string    `json:"call_site,omitzero"`
	Count    int       `json:"count"`
	MS       int64     `json:"ms"`
}

// PlanNode is one of the operators that a Spark stage ran. Figures that are unknown are 0.
type PlanNode struct {
	// Name is such as SortMergeJoin, and Detail its line in the plan.
	Name   string `json:"name"`
	Detail string `json:"detail,omitzero"`
	// Input marks an exchange that the stage reads. A join's left side comes first.
	Input bool `json:"input,omitzero"`
	// Location is a scan's folder.
	Location string `json:"location,omitzero"`
	// Rows is what it passed on, Bytes the size of its files or its data, and MS the time that Spark measured in it.
	Rows  int64 `json:"rows,omitzero"`
	Bytes int64 `json:"bytes,omitzero"`
	Files int64 `json:"files,omitzero"`
	MS    int64 `json:"ms,omitzero"`
}
