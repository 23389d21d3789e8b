package analyzer

import "diag/job"

// Schema is the version of a Diagnosis as JSON. Within a version, fields are only ever added.
const Schema = 1

// Verdict is a diagnosis in one word.
type Verdict string

// The verdicts. Healthy needs a job that succeeded, with every rule checked and no time unexplained.
const (
	HasFindings Verdict = "findings"
	Healthy     Verdict = "healthy"
	Incomplete  Verdict = "incomplete"
)

// Kind is the harm that a finding does.
type Kind string

// The kinds.
const (
	Failure     Kind = "failure"
	Correctness Kind = "correctness"
	Slowness    Kind = "slowness"
	Waste       Kind = "waste"
)

// Confidence is how well the evidence supports a finding.
type Confidence string

// The confidences: direct evidence with the rival causes excluded; a rival left unchecked; a pattern alone.
const (
	Confirmed Confidence = "confirmed"
	Likely    Confidence = "likely"
	Possible  Confidence = "possible"
)

// Diagnosis is what the rules made of a job. Unknown numbers are nil, and lists never are.
type Diagnosis struct {
	Schema  int         `json:"schema"`
	Verdict Verdict     `json:"verdict"`
	Job     *JobSummary `json:"job,omitempty"`
	// Findings are in rank order.
	Findings []Finding `json:"findings"`
	// UnexplainedMS is what slow tasks cost the job beyond all findings.
	UnexplainedMS *int64       `json:"unexplained_ms"`
	RuledOut      []RuledOut   `json:"ruled_out"`
	NotChecked    []NotChecked `json:"not_checked"`
	Sources       []Source     `json:"sources"`
}

// Finding is one cause.
type Finding struct {
	Rule       string     `json:"rule"`
	Kind       Kind       `json:"kind"`
	Confidence Confidence `json:"confidence"`
	// SavingMS is this cause's share of what all the fixes save together, and SavingAloneMS what its fix saves by itself.
	SavingMS      *int64  `json:"saving_ms"`
	SavingAloneMS *int64  `json:"saving_alone_ms"`
	Subject       Subject `json:"subject"`
	// Explains lists the rules that this deeper cause superseded.
	Explains []string `json:"explains"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
	Fix      string   `json:"fix"`
}

// Subject is what a finding is about. Each list holds the worst first, and at most 20.
type Subject struct {
	// Hosts are the hosts at fault, not merely those where the tasks ran.
	Hosts []string `json:"hosts"`
	Tasks []string `json:"tasks"`
	Files []string `json:"files"`
}

// RuledOut is a cause that the evidence excludes.
type RuledOut struct {
	Rule string `json:"rule"`
	Why  string `json:"why"`
}

// NotChecked is a cause that the evidence cannot decide.
type NotChecked struct {
	Rule  string `json:"rule"`
	Needs string `json:"needs"`
}

// Source is where a part of the evidence came from, or why it could not be had.
type Source struct {
	Name   string           `json:"name"`
	Status job.SourceStatus `json:"status"`
	Detail string           `json:"detail"`
}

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
}

// Phases splits the time from submission to finish.
type Phases struct {
	// QueueMS lasts until the master starts, StartupMS until the first task starts, and TasksMS until the last one ends.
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
