package job

// SourceStatus says how much a source gave.
type SourceStatus string

// The statuses of a source.
const (
	SourceRead    SourceStatus = "ok"
	SourcePartial SourceStatus = "partial"
	SourceMissing SourceStatus = "unavailable"
)

// The names of sources.
const (
	SourceResourceManager = "resourcemanager"
	SourceScheduler       = "scheduler"
	SourceHistoryServer   = "history-server"
	SourceMaster          = "master"
	SourceAgent           = "agent"
	SourceHistoryFile     = "jhist"
	SourceTezHistory      = "tez-history"
	SourceEventLog        = "event-log"
	SourceConf            = "conf"
	SourceLogs            = "logs"
	SourceHosts           = "hosts"
	SourcePlan            = "plan"
	SourceConsole         = "console"
	SourceFolder          = "folder"
)

// Source records where a part of the evidence came from, or why it could not be had.
type Source struct {
	Name   string
	Status SourceStatus
	Detail string
}

// Note records a source, in place of any earlier record of that name.
func (j *Job) Note(name string, status SourceStatus, detail string) {
	for i := range j.Sources {
		if j.Sources[i].Name == name {
			j.Sources[i] = Source{name, status, detail}
			return
		}
	}
	j.Sources = append(j.Sources, Source{name, status, detail})
}
