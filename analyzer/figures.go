package analyzer

import "diag/job"

// JobSummary is the job in figures.
type JobSummary struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	User   string    `json:"user"`
	Queue  string    `json:"queue"`
	Engine string    `json:"engine"`
	State  job.State `json:"state"`
	// Diagnostics is the start of Hadoop's own message about why the job did not succeed.
	Diagnostics string `json:"diagnostics"`
	// KilledBy is set for a killed job.
	KilledBy string `json:"killed_by"`
	Uber     bool   `json:"uber"`

	SubmitMS *int64 `json:"submit_ms"`
	LaunchMS *int64 `json:"launch_ms"`
	FinishMS *int64 `json:"finish_ms"`
	Time     Phases `json:"time"`

	Maps           *int64         `json:"maps"`
	Reduces        *int64         `json:"reduces"`
	Attempts       *int64         `json:"attempts"`
	FailedAttempts *int64         `json:"failed_attempts"`
	KilledAttempts *int64         `json:"killed_attempts"`
	Hosts          []string       `json:"hosts"`
	Stages         []StageSummary `json:"stages"`
	// MemoryGBHours is the memory that the job's containers held, times how long. WastedGBHours is what its waste
	// findings cost.
	MemoryGBHours *float64 `json:"memory_gb_hours"`
	WastedGBHours *float64 `json:"wasted_gb_hours"`
	// CriticalPath is the tasks that decided when the job ended, first to last.
	CriticalPath []string `json:"critical_path"`
	// Children are the jobs that a launcher's log says it started.
	Children []string `json:"children"`
}

// Phases splits the time from submission to finish.
type Phases struct {
	// QueueMS lasts until the ApplicationMaster starts, StartupMS until the first task starts, and TasksMS until the
	// last one ends.
	QueueMS   *int64 `json:"queue_ms"`
	StartupMS *int64 `json:"startup_ms"`
	TasksMS   *int64 `json:"tasks_ms"`
	CommitMS  *int64 `json:"commit_ms"`
}

// StageSummary is how long a stage's tasks took, not counting their wait for earlier stages.
type StageSummary struct {
	Name     string `json:"name"`
	Tasks    int    `json:"tasks"`
	MinMS    int64  `json:"min_ms"`
	MedianMS int64  `json:"median_ms"`
	MaxMS    int64  `json:"max_ms"`
	// Histogram counts the tasks in equal steps from 0 to MaxMS.
	Histogram []int `json:"histogram"`
}

// QuerySummary is a Hive query. What is unknown is empty.
type QuerySummary struct {
	ID       string `json:"id"`
	SQL      string `json:"sql"`
	Database string `json:"database"`
	Stage    string `json:"stage"`
	Version  string `json:"hive_version"`
}

// PlanSummary is a Hive plan. A join that a conditional stage can run in three ways counts three times.
type PlanSummary struct {
	Stages         int    `json:"stages"`
	MapJoins       int    `json:"map_joins"`
	ShuffleJoins   int    `json:"shuffle_joins"`
	SortMergeJoins int    `json:"sort_merge_joins"`
	Form           string `json:"form"`
	// Tree is lines of text, in which those of suspect operators start with ">>".
	Tree []string `json:"tree"`
}

// OperatorSummary is what is known of one Hive operator in the maps or the reducers.
type OperatorSummary struct {
	Stage  string `json:"stage"`
	Name   string `json:"name"`
	Parent string `json:"parent"`
	Does   string `json:"does"`
	// Rows is what it passed on in all tasks.
	Rows *int64 `json:"rows"`
	// Samples is the thread dumps that found it innermost, and TimeMS the task time that they stand for.
	Samples *int   `json:"samples"`
	TimeMS  *int64 `json:"time_ms"`
	// Function is the UDF that has most of those samples.
	Function string `json:"function"`
	// LoadMS is how long a typical task took to load all its hash tables. The first map join carries it.
	LoadMS *int64 `json:"load_ms"`
}

// TimelineJob is one of several jobs. One with no ID is a local task after which no job started.
type TimelineJob struct {
	ID       string    `json:"id"`
	Stage    string    `json:"stage"`
	State    job.State `json:"state"`
	SubmitMS *int64    `json:"submit_ms"`
	FinishMS *int64    `json:"finish_ms"`
	// GapMS is the time before its submission since the last job ended or, at least, since the query began.
	GapMS *int64 `json:"gap_ms"`
	// MapJoin says that a local task built hash tables in that gap, and LocalTaskMS how long the console says that
	// took.
	MapJoin     bool   `json:"map_join"`
	LocalTaskMS *int64 `json:"local_task_ms"`
	// CallSite is the line of code, or the description, of a Spark execution or job.
	CallSite string `json:"call_site,omitempty"`
	// Critical marks the chain of jobs that decided when the whole ended.
	Critical bool `json:"critical"`
}

// HostSummary is a node while the job's tasks ran on it. Disk and network are its busiest device's.
type HostSummary struct {
	Name string `json:"name"`
	// Source is empty without samples.
	Source       string   `json:"source"`
	CPUShare     *float64 `json:"cpu_share"`
	DiskShare    *float64 `json:"disk_share"`
	NetworkShare *float64 `json:"network_share"`
	NetworkBytes *float64 `json:"network_bytes_rate"`
	// Strains are what was saturated through others' work or a fault, whether or not that slowed a task.
	Strains []Resource `json:"strains"`
	YARN    string     `json:"yarn"`
}
