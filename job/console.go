package job

// Client is the program that submitted a job. It decides how a setting in a fix is spelled.
type Client string

// The clients that a console can show.
const (
	ClientHadoop    Client = "hadoop"
	ClientStreaming Client = "streaming"
	ClientDistCp    Client = "distcp"
	ClientSqoop     Client = "sqoop"
	ClientHive      Client = "hive"
	ClientBeeline   Client = "beeline"
	ClientSpark     Client = "spark"
	ClientOozie     Client = "oozie"
)

// Submission is how far a console shows a job to have come.
type Submission string

// A console that shows none of these, such as a few pasted lines, leaves the Submission empty.
const (
	// NotSubmitted says that the client failed, or was still retrying, before YARN had the job.
	NotSubmitted Submission = "not-submitted"
	// Submitted says that YARN took the job, and that the console shows no sign of its ApplicationMaster.
	Submitted Submission = "submitted"
	// Started says that the ApplicationMaster ran.
	Started Submission = "started"
)

// Console is what only the client's output shows of a job. What it shows of the job's state and its failed attempts
// is in the Job's own fields.
//
// A console names no time zone, so only the differences between its times mean anything.
type Console struct {
	// Client is empty when the text does not tell.
	Client     Client
	Submission Submission
	// Error is the failure that the client itself reported, with every "Caused by" line. For a client that was still
	// retrying when the text ends, it is the last retry. Unless the job failed or was NotSubmitted, it may be no more
	// than pasted lines that look like an error.
	Error string
	// CrossProducts are Hive's warnings that a join of this job has no key.
	CrossProducts []string
	// SubmittedMS is the line that says that the job was submitted, and LastMS the last line about the job.
	SubmittedMS, LastMS int64
	// Progress is in time order. Of a run of lines with the same percentages, it has the first and the last.
	Progress []Progress
	// Counters are the job's totals of Hadoop's own counters, by the names that the client prints, such as "Failed map
	// tasks". Hive prints none.
	Counters map[string]int64
}

// Progress is one of the client's progress lines.
type Progress struct {
	AtMS int64
	// Map and Reduce are percentages.
	Map, Reduce int
	// CPUMS is the CPU time of all tasks so far. Only Hive prints it.
	CPUMS int64
}
