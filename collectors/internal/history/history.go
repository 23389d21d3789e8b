// Package history reads the REST API of the MapReduce history server, and the like one of a running job's master.
package history

import (
	"context"
	"net/url"

	"diag/collectors/internal/mapreduce"
	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	base = "/ws/v1/history"
	// approved passes the warning that a secured proxy shows anyone but the job's owner.
	approved = "proxyapproved"
)

// Server reads finished jobs, unless Master made it.
type Server struct {
	*transport.Service
	master string
}

// read decodes the reply to a path below the list of jobs.
func (s Server) read(ctx context.Context, path string, query url.Values, root string, value any) error {
	if s.master != "" {
		return s.JSON(ctx, s.master+"/ws/v1/mapreduce/jobs"+path, url.Values{approved: {"true"}}, root, value)
	}
	return s.JSON(ctx, base+"/mapreduce/jobs"+path, query, root, value)
}

// Summary is a job without its tasks.
type Summary struct {
	ID, Name, User, Queue, State, Diagnostics                                        string
	SubmitTime, StartTime, FinishTime                                                transport.Int
	MapsTotal, MapsCompleted, ReducesTotal                                           transport.Int
	FailedMapAttempts, KilledMapAttempts, FailedReduceAttempts, KilledReduceAttempts transport.Int
	Uberized                                                                         transport.Bool
}

// Unparsed reports whether the server found the job too large to load, and so knows none of its tasks.
func (s Summary) Unparsed() bool { return s.MapsCompleted < 0 }

// Job is the summary in the job model.
func (s Summary) Job() *job.Job {
	return &job.Job{
		ID: s.ID, Name: s.Name, User: s.User, Queue: s.Queue, Engine: job.MapReduce, State: mapreduce.State(s.State),
		Diagnostics: mapreduce.Diagnostics(s.Diagnostics), Uber: bool(s.Uberized),
		SubmitMS: s.SubmitTime.Time(), LaunchMS: s.StartTime.Time(), FinishMS: s.FinishTime.Time(),
	}
}

// Version returns Hadoop's version.
func (s Server) Version(ctx context.Context) (string, error) {
	var info struct{ HadoopVersion string }
	err := s.JSON(ctx, base+"/info", nil, "historyInfo", &info)
	return info.HadoopVersion, err
}

// Summary returns one job.
func (s Server) Summary(ctx context.Context, id string) (summary Summary, err error) {
	err = s.read(ctx, "/"+id, nil, "job", &summary)
	return summary, err
}

// Summaries lists jobs, oldest first.
func (s Server) Summaries(ctx context.Context, query url.Values) ([]Summary, error) {
	var reply struct{ Job transport.List[Summary] }
	err := s.read(ctx, "", query, "jobs", &reply)
	return reply.Job, err
}

// Conf returns the job's settings, and the URI of their file, beside which the history file lies.
func (s Server) Conf(ctx context.Context, id string) (conf map[string]string, uri string, err error) {
	var reply struct {
		Path     string
		Property transport.List[struct{ Name, Value string }]
	}
	if err := s.read(ctx, "/"+id+"/conf", nil, "conf", &reply); err != nil {
		return nil, "", err
	}
	conf = make(map[string]string, len(reply.Property))
	for _, property := range reply.Property {
		conf[property.Name] = property.Value
	}
	return conf, reply.Path, nil
}

// Masters returns the application master's attempts.
func (s Server) Masters(ctx context.Context, id string) ([]job.Master, error) {
	var reply struct {
		JobAttempt transport.List[struct {
			NodeID, ContainerID string
			StartTime           transport.Int
		}]
	}
	err := s.read(ctx, "/"+id+"/jobattempts", nil, "jobAttempts", &reply)
	var masters []job.Master
	for _, attempt := range reply.JobAttempt {
		masters = append(masters, job.Master{Place: mapreduce.Place(attempt.NodeID, attempt.ContainerID), StartMS: attempt.StartTime.Time()})
	}
	return masters, err
}
