package job

// Log is what one container's logs show. The text itself is not kept.
type Log struct {
	// FirstMS is the first line, WorkMS the end of start-up and DoneMS the end of the task. Logs name no time zone, so only
	// the differences between these mean anything.
	FirstMS, WorkMS, DoneMS int64
	// Inputs are the parts of files that a map read.
	Inputs []Input
	// InputFormat is the class that read them, when the log names it.
	InputFormat string
	// Trace is the stack trace that ended the process.
	Trace string
}

// Input is a range of bytes in a file.
type Input struct {
	Path           string
	Offset, Length int64
}
