package history

import (
	"context"
	"net/url"

	"diag/collectors/internal/mapreduce"
	"diag/collectors/internal/transport"
	"diag/job"
)

// Master reads a running job from its application master, which has the history server's routes, through the web proxy.
func Master(proxy *transport.Service, id string) Server {
	return Server{Service: proxy, master: "/proxy/" + job.ApplicationID(id)}
}

// timing is when a task or an attempt ran.
type timing struct {
	State                              string
	StartTime, FinishTime, ElapsedTime transport.Int
	Progress                           float64
}

// attempt gives one that still runs the present moment as its finish.
func (s Server) attempt(t timing) job.Attempt {
	a := job.Attempt{State: mapreduce.State(t.State), StartMS: t.StartTime.Time(), FinishMS: t.FinishTime.Time()}
	switch {
	case s.master == "" || a.State != job.Incomplete:
	case a.StartMS == 0 || t.State == "NEW" || t.State == "SCHEDULED":
		return job.Attempt{State: job.Pending}
	default:
		a.State, a.FinishMS, a.Progress = job.Running, a.StartMS+t.ElapsedTime.Time(), min(max(t.Progress/100, 0), 1)
	}
	return a
}

// Outline returns a running job's tasks from one request, with only their times and progress.
func (s Server) Outline(ctx context.Context, summary Summary) ([]job.Stage, error) {
	listed, err := s.tasks(ctx, summary.ID)
	if err != nil {
		return nil, err
	}
	tasks := make([]job.Task, len(listed))
	for i, task := range listed {
		a := s.attempt(task.timing)
		if tasks[i] = (job.Task{ID: task.ID, State: a.State}); a.State != job.Pending {
			tasks[i].Attempts = []job.Attempt{a}
		}
	}
	return mapreduce.Stages(int(summary.MapsTotal), int(summary.ReducesTotal), tasks), nil
}

// OwnConf returns the settings that the master itself runs with, which are the job's. Where containers do not run as the
// job's owner, Conf fails, as the master cannot read the staging folder on a web user's behalf.
func (s Server) OwnConf(ctx context.Context) (map[string]string, error) {
	var properties transport.List[struct{ Key, Value string }]
	if err := s.JSON(ctx, s.master+"/conf", url.Values{"format": {"json"}, approved: {"true"}}, "properties", &properties); err != nil {
		return nil, err
	}
	conf := make(map[string]string, len(properties))
	for _, property := range properties {
		conf[property.Key] = property.Value
	}
	return conf, nil
}
