package job

// Room is what the scheduler had to give the job.
type Room struct{}
