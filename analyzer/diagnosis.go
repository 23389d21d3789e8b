package analyzer

import "diag/job"

// Schema is the version of a Diagnosis as JSON. Within a version, fields are only ever added.
const Schema = 1

// Verdict is a diagnosis in one word.
type Verdict string

// The verdicts. Healthy needs a job that succeeded, whose whole history shows no finding and no unexplained time.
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

// Diagnosis is what the rules made of a job, a plan or a time line of jobs. Unknown numbers are nil, and lists never
// are.
type Diagnosis struct {
	Schema  int         `json:"schema"`
	Verdict Verdict     `json:"verdict"`
	Job     *JobSummary `json:"job,omitempty"`
	// Running is set for a job that has not ended.
	Running *Running `json:"running,omitempty"`
	// Query, Plan and Operators are set as far as they are known of a Hive job. Timeline takes Job's place for several
	// jobs.
	Query     *QuerySummary     `json:"query,omitempty"`
	Plan      *PlanSummary      `json:"plan,omitempty"`
	Operators []OperatorSummary `json:"operators,omitempty"`
	Timeline  []TimelineJob     `json:"timeline,omitempty"`
	// Executors is set for a Spark application that succeeded.
	Executors []ExecutorCount `json:"executors,omitempty"`
	// Hosts are those with samples, or of which YARN says something.
	Hosts []HostSummary `json:"hosts,omitempty"`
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
	// SavingMS is this cause's share of what all the fixes save together, and SavingAloneMS what its fix saves by
	// itself.
	SavingMS      *int64 `json:"saving_ms"`
	SavingAloneMS *int64 `json:"saving_alone_ms"`
	// SavingRangeMS has the least and the most that SavingMS may be, where the evidence leaves that open.
	SavingRangeMS []int64 `json:"saving_range_ms,omitempty"`
	// WastedGBHours is the memory, times how long, that the fix frees.
	WastedGBHours *float64 `json:"wasted_gb_hours"`
	Subject       Subject  `json:"subject"`
	// KnownError is the id of the known error that names the cause, if one does.
	KnownError string `json:"known_error,omitempty"`
	// Explains lists the rules that this deeper cause superseded.
	Explains []string `json:"explains"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
	// Fix is paragraphs, parted by blank lines. Lines to paste follow the paragraph that leads to them.
	Fix string `json:"fix"`
}

// Subject is what a finding is about. Each list holds the worst first, and at most 20.
type Subject struct {
	// Hosts are the hosts at fault, not merely those where the tasks ran.
	Hosts  []string `json:"hosts"`
	Tasks  []string `json:"tasks"`
	Files  []string `json:"files"`
	Tables []string `json:"tables"`
	// Columns have their types where the plan shows them: "e.id (string)".
	Columns []string `json:"columns"`
	// Job is set on a time line. Stage and Operator are Hive's names.
	Job      string `json:"job,omitempty"`
	Stage    string `json:"stage,omitempty"`
	Operator string `json:"operator,omitempty"`
	// Resource is what was saturated on the hosts, where samples show it.
	Resource Resource `json:"resource,omitempty"`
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
