// Package job is the evidence about one job, and its saved form, a bundle.
//
// Times whose names end in MS are epoch milliseconds, and 0 when unknown.
package job

import (
	"cmp"
	"slices"
)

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

// Tez is the engine whose application is a session, and whose jobs are the DAGs that the session runs.
const Tez = "TEZ"

// The names of a MapReduce job's stages. Rules go by what a stage reads, never by its name.
const (
	MapStage    = "map"
	ReduceStage = "reduce"
)

// UnknownStage names the stage of attempts of which a text does not tell whether they were maps or reducers.
const UnknownStage = "unknown"

// Job is all that is known of one job, or of an application that holds several.
type Job struct {
	ID, Name, User, Queue string
	// Engine is YARN's application type.
	Engine      string
	State       State
	Diagnostics string
	// AdmitMS is when the ResourceManager launched the ApplicationMaster, and LaunchMS when that had set the job up.
	SubmitMS, AdmitMS, LaunchMS, FinishMS int64
	// AsOfMS is when a job that had not ended was read. Its running attempts have that moment as their finish.
	AsOfMS int64
	// SessionWaitMS is how long a DAG's query waited, before SubmitMS, for its session to leave the queue.
	SessionWaitMS int64
	// Uber is set when the tasks ran one by one inside the ApplicationMaster.
	Uber bool
	// Masters are the ApplicationMaster's attempts, oldest first.
	Masters []Master
	// Stages lists parents before their children. It is nil when the job's history could not be had.
	Stages []Stage
	// Excerpt says that Stages was read from a console or from logs. It then holds only the attempts that the text
	// names, mostly failed ones, and they may lack ids, times, hosts and counters. A task that failed may have
	// no attempt, a task's State is Incomplete unless the text shows that it failed for good, and Planned is 0 where
	// the text does not say.
	Excerpt bool
	// Jobs takes the place of Stages in an application that runs several jobs, such as the DAGs of a Tez session.
	// Each lists only what is its own; see Parts.
	Jobs []*Job
	// Conf is nil when the job's settings could not be had.
	Conf map[string]string
	// Driver is nil unless a Spark application's event log was read.
	Driver *Driver
	// Query is nil unless Hive started the job.
	Query *Query
	// Console is nil unless the client's output was given.
	Console *Console
	// Logs is keyed by container or, where a container ran several attempts, by attempt. A syslog that was given with
	// no container's name has the empty key.
	Logs map[string]Log
	// Hosts has the samples of some nodes, by the ApplicationMaster's clock, and Nodes the problems that YARN reports
	// of any of them. Both are keyed by Place.Host.
	Hosts map[string]Host
	Nodes map[string]Node
	// ClusterMB is the memory of all NodeManagers together, or 0.
	ClusterMB int64
	// Room is nil for a job that has ended.
	Room *Room
	// Past is nil unless an agent read the job.
	Past    *Past
	Sources []Source
}

// Place is where an ApplicationMaster or an attempt ran.
type Place struct {
	Host string
	// Port is the NodeManager's RPC port, or 0.
	Port      int
	Container string
	// LogKey is the attempt's id where a container runs many, and each writes a log of its own.
	LogKey string
}

// Master is one attempt of the ApplicationMaster.
type Master struct {
	Place
	// StartMS is when its process started.
	StartMS int64
}

// StageInput is what the tasks of a stage divide among themselves.
type StageInput string

// What a stage can read. One that reads files or a shuffle may get broadcasts as well.
const (
	ReadsFiles     StageInput = "files"
	ReadsShuffle   StageInput = "shuffle"
	ReadsBroadcast StageInput = "broadcast"
)

// Stage is a set of tasks that run the same code.
type Stage struct {
	Name string
	// Parents names the stages whose output this one reads.
	Parents []string
	// Planned is how many tasks the job asked for. Tasks may hold fewer.
	Planned int
	Tasks   []Task
	// Reads may be left empty; see Input.
	Reads StageInput
	// Broadcasts names those of the Parents whose whole output every task gets.
	Broadcasts []string
	// Splits is known where the ApplicationMaster makes them, and not the client.
	Splits SplitGeneration

	// The rest is Spark's. SubmitMS is when the driver gave the stage to its scheduler, and CallSite the user's line
	// of code. Plan has the last operator first.
	SubmitMS int64
	CallSite string
	Plan     []PlanNode
}

// SplitGeneration is the listing of a stage's input, for which its tasks wait. Files is 0 when unknown.
type SplitGeneration struct{ FromMS, ToMS, Files int64 }

// Input is what the stage reads. Unless Reads says, that is a shuffle if a parent feeds one, and otherwise files.
func (s *Stage) Input() StageInput {
	switch s.Reads {
	case ReadsFiles, ReadsShuffle, ReadsBroadcast:
		return s.Reads
	}
	for _, parent := range s.Parents {
		if !slices.Contains(s.Broadcasts, parent) {
			return ReadsShuffle
		}
	}
	return ReadsFiles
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
	// StartMS and FinishMS are by the ApplicationMaster's clock.
	StartMS, FinishMS int64
	// FetchedMS is when a reducer had fetched and merged its input, by its node's clock.
	FetchedMS int64
	// Locality is NODE_LOCAL, RACK_LOCAL, OFF_SWITCH or empty.
	Locality string
	Measures Measures
	// Unread says that its counters were not asked for, as for most tasks of a large job that is read without its
	// history file.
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

// Parts returns copies of an application's Jobs, each completed with what the application knows for all of them.
func (j *Job) Parts() []*Job {
	var parts []*Job
	for _, own := range j.Jobs {
		part := *own
		part.User = cmp.Or(part.User, j.User)
		part.Queue = cmp.Or(part.Queue, j.Queue)
		part.Engine = cmp.Or(part.Engine, j.Engine)
		part.ClusterMB = cmp.Or(part.ClusterMB, j.ClusterMB)
		part.Room = cmp.Or(part.Room, j.Room)
		part.Driver = cmp.Or(part.Driver, j.Driver)
		part.Conf = orElse(part.Conf, j.Conf)
		part.Logs = orElse(part.Logs, j.Logs)
		part.Hosts = orElse(part.Hosts, j.Hosts)
		part.Nodes = orElse(part.Nodes, j.Nodes)
		part.Sources = slices.Concat(j.Sources, part.Sources)
		parts = append(parts, &part)
	}
	return parts
}

func orElse[V any](own, shared map[string]V) map[string]V {
	if own == nil {
		return shared
	}
	return own
}

// Attempts yields every attempt of every task, those of an application's Jobs too.
func (j *Job) Attempts(yield func(*Attempt) bool) {
	for _, part := range j.Jobs {
		for a := range part.Attempts {
			if !yield(a) {
				return
			}
		}
	}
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
