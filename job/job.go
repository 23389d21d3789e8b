// Package job is the evidence about one job, and its saved form, a bundle.
//
// Times whose names end in MS are epoch milliseconds, and 0 when unknown.
package job

// State is how a job, task or attempt ended.
type State string

// The states that Hadoop reports, and Incomplete for a record with no end.
const (
	Succeeded  State = "SUCCEEDED"
	Failed     State = "FAILED"
	Killed     State = "KILLED"
	Errored    State = "ERROR"
	Incomplete State = "INCOMPLETE"
)

// MapReduce is the engine whose tasks can be read.
const MapReduce = "MAPREDUCE"

// The names of a MapReduce job's stages.
const (
	MapStage    = "map"
	ReduceStage = "reduce"
)

// Job is all that is known of one job.
type Job struct {
	ID, Name, User, Queue string
	// Engine is YARN's application type.
	Engine      string
	State       State
	Diagnostics string
	// AdmitMS is when the ResourceManager launched the master, and LaunchMS when the master had set the job up.
	SubmitMS, AdmitMS, LaunchMS, FinishMS int64
	// AsOfMS is when a job that had not ended was read. Its running attempts have that moment as their finish.
	AsOfMS int64
	// Uber is set when the tasks ran one by one inside the master.
	Uber bool
	// Masters are the application master's attempts, oldest first.
	Masters []Master
	// Stages lists parents before their children. It is nil when the job's history could not be had.
	Stages []Stage
	// Conf is nil when the job's settings could not be had.
	Conf map[string]string
	// Query is nil unless Hive started the job.
	Query *Query
	// Logs is keyed by container.
	Logs map[string]Log
	// Hosts has the samples of some workers, by the master's clock, and Nodes what YARN has against any of them. Both are
	// keyed by Place.Host.
	Hosts map[string]Host
	Nodes map[string]Node
	// ClusterMB is the memory of all workers together, or 0.
	ClusterMB int64
	// Room is nil for a job that has ended.
	Room *Room
	// Past is nil unless an agent read the job.
	Past    *Past
	Sources []Source
}

// Place is where a master or an attempt ran.
type Place struct {
	Host string
	// Port is the NodeManager's RPC port, or 0.
	Port      int
	Container string
}

// Master is one attempt of the application master.
type Master struct {
	Place
	// StartMS is when its process started.
	StartMS int64
}

// Stage is a set of tasks that run the same code.
type Stage struct {
	Name string
	// Parents names the stages whose output this one reads.
	Parents []string
	// Planned is how many tasks the job asked for. Tasks may hold fewer.
	Planned int
	Tasks   []Task
}

// Task is one share of a stage's work.
type Task struct {
	ID    string
	State State
	// Attempts are in the order in which they were made.
	Attempts []Attempt
}

// Attempt is one run of a task.
type Attempt struct {
	ID string
	Place
	State       State
	Diagnostics string
	// StartMS and FinishMS are by the master's clock.
	StartMS, FinishMS int64
	// FetchedMS is when a reducer had fetched and merged its input, by the worker's clock.
	FetchedMS int64
	// Locality is NODE_LOCAL, RACK_LOCAL, OFF_SWITCH or empty.
	Locality string
	Measures Measures
	// Unread says that its counters were not asked for, as for most tasks of a large job that is read without its history file.
	Unread bool
	// SliceMS is the time spent in each equal step of progress. The first includes start-up.
	SliceMS []int64
	// OperatorRows is counted from Hive 3 on.
	OperatorRows []OperatorRows
	// Progress is how far a running attempt is, from 0 to 1, and StillMS for how long it has been seen to do nothing.
	Progress float64
	StillMS  int64
}

// Ran reports whether the attempt has both a start and an end.
func (a *Attempt) Ran() bool { return a.StartMS > 0 && a.FinishMS >= a.StartMS }

// Stage returns the stage of that name, or nil.
func (j *Job) Stage(name string) *Stage {
	for i := range j.Stages {
		if j.Stages[i].Name == name {
			return &j.Stages[i]
		}
	}
	return nil
}

// Attempts yields every attempt of every task.
func (j *Job) Attempts(yield func(*Attempt) bool) {
	for _, stage := range j.Stages {
		for _, task := range stage.Tasks {
			for i := range task.Attempts {
				if !yield(&task.Attempts[i]) {
					return
				}
			}
		}
	}
}
