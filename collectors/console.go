package collectors

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"diag/collectors/internal/console"
	"diag/job"
)

// ReadConsole returns the jobs that a text shows: a client's output, that of `yarn logs`, or a few lines of either.
// Its times are taken to be in the zone. The name goes into the jobs' sources. Unlike ReadJobs it unpacks nothing.
func ReadConsole(r io.Reader, name string, zone *time.Location) ([]*job.Job, error) {
	parser := console.NewParser(zone)
	if err := parser.Parse(r, name); err != nil {
		return nil, err
	}
	return parser.Jobs()
}

// Outline reports whether a job is known only by its id or from a text, so that a cluster may know more of it.
func Outline(j *job.Job) bool {
	beyondText := func(s job.Source) bool { return s.Name != job.SourceConsole && s.Name != job.SourceLogs }
	return j.ID != "" && !slices.ContainsFunc(j.Sources, beyondText)
}

// isOutlineOf allows for a console that names only the session of a DAG.
func isOutlineOf(j, outline *job.Job) bool {
	if j.ID == outline.ID || !job.IsDAG(j.ID) || job.ApplicationID(j.ID) != outline.ID {
		return job.SameJob(j.ID, outline.ID)
	}
	return j.Query == nil || outline.Query == nil || outline.Query.ID == "" || j.Query.ID == outline.Query.ID
}

// AddOutline gives a job what only a text showed of it.
func AddOutline(j, outline *job.Job) {
	if outline.Engine == job.Tez && j.Stages == nil && j.Jobs == nil {
		// YARN knows the session, which outlives its DAGs and succeeds though they fail.
		j.ID, j.SubmitMS, j.AdmitMS, j.LaunchMS, j.FinishMS = outline.ID, 0, 0, 0, 0
		j.State, j.AsOfMS, j.Room = outline.State, 0, nil
		j.Diagnostics = cmp.Or(outline.Diagnostics, j.Diagnostics)
	}
	if outline.Engine == job.Spark && outline.State == job.Failed && !j.Live() && j.State != job.Killed {
		j.State = job.Failed // YARN does not learn how a driver in the client ended
	}
	j.Console = cmp.Or(outline.Console, j.Console)
	j.Diagnostics = cmp.Or(j.Diagnostics, outline.Diagnostics)
	if j.Stages == nil && j.Jobs == nil && !j.Live() {
		j.Stages, j.Excerpt = outline.Stages, outline.Excerpt
	}
	if j.Masters == nil {
		j.Masters = outline.Masters
	}
	addOutlineQuery(j, outline.Query)

	if len(outline.Logs) > 0 {
		logs := maps.Clone(outline.Logs)
		maps.Copy(logs, j.Logs)
		j.Logs = logs
	}
	for _, source := range outline.Sources {
		j.Note(source.Name, source.Status, source.Detail)
	}
}

// addOutlineQuery prefers the conf's word on the query, since a console only echoes it.
func addOutlineQuery(j *job.Job, shown *job.Query) {
	if shown == nil || j.Query == nil && j.Conf != nil {
		return
	}
	q := cmp.Or(j.Query, &job.Query{})
	q.ID, q.Stage = cmp.Or(q.ID, shown.ID), cmp.Or(q.Stage, shown.Stage)
	q.Version, q.Local = cmp.Or(q.Version, shown.Version), shown.Local
	if j.Conf == nil {
		q.SQL = cmp.Or(q.SQL, shown.SQL)
	}
	j.Query = q
}
