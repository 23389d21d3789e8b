package history

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"diag/collectors/internal/mapreduce"
	"diag/collectors/internal/transport"
	"diag/job"
)

// pathID is what an id must look like to become part of a request's path.
var pathID = regexp.MustCompile(`^\w+$`)

// Stages returns every task and attempt of the job, at two requests or more a task. It calls progress, from any goroutine,
// after each task.
func (s Server) Stages(ctx context.Context, summary Summary, concurrency int, progress func(total int)) ([]job.Stage, error) {
	all, err := s.tasks(ctx, summary.ID)
	if err != nil {
		return nil, err
	}
	tasks := make([]job.Task, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i, listed := range all {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			defer progress(len(tasks))
			attempts, err := s.Attempts(ctx, summary.ID, listed.ID)
			tasks[i] = asRecorded(job.Task{ID: listed.ID, State: mapreduce.State(listed.State), Attempts: attempts})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return mapreduce.Stages(int(summary.MapsTotal), int(summary.ReducesTotal), tasks), nil
}

type listedTask struct {
	ID string
	timing
}

func (s Server) tasks(ctx context.Context, id string) ([]listedTask, error) {
	var reply struct{ Task transport.List[listedTask] }
	err := s.read(ctx, "/"+id+"/tasks", nil, "tasks", &reply)
	return reply.Task, err
}

// asRecorded undoes two ways in which the server departs from the history file. It calls a killed task failed, and it drops
// an attempt that was killed before it had a container; every task has a first attempt from the start.
func asRecorded(task job.Task) job.Task {
	if task.State != job.Failed && task.State != job.Killed {
		return task
	}
	if len(task.Attempts) == 0 {
		task.Attempts = []job.Attempt{{ID: strings.Replace(task.ID, "task", "attempt", 1) + "_0", State: job.Killed}}
	}
	if !slices.ContainsFunc(task.Attempts, func(a job.Attempt) bool { return a.State == job.Failed }) {
		task.State = job.Killed
	}
	return task
}

// Attempts returns those of one task, with their counters.
func (s Server) Attempts(ctx context.Context, id, task string) ([]job.Attempt, error) {
	var reply struct {
		TaskAttempt transport.List[struct {
			timing
			ID, NodeHTTPAddress, AssignedContainerID, Diagnostics string
			MergeFinishTime                                       transport.Int
		}]
	}
	path := "/" + id + "/tasks/" + task + "/attempts"
	if !pathID.MatchString(task) {
		return nil, fmt.Errorf("the history server lists a task with the malformed id %q", task)
	}
	if err := s.read(ctx, path, nil, "taskAttempts", &reply); err != nil {
		return nil, err
	}
	var attempts []job.Attempt
	for _, listed := range reply.TaskAttempt {
		a := s.attempt(listed.timing)
		a.ID, a.Diagnostics = listed.ID, mapreduce.Diagnostics(listed.Diagnostics)
		a.Place = mapreduce.Place(listed.NodeHTTPAddress, listed.AssignedContainerID)
		a.Port = 0 // the address above has the web port
		if a.State == job.Succeeded || a.State == job.Running {
			a.FetchedMS = listed.MergeFinishTime.Time()
		}
		if a.Host == "" {
			a.Place = job.Place{} // the server invents a container for an attempt that never got one
		} else if pathID.MatchString(a.ID) {
			if err := s.measure(ctx, path+"/"+a.ID+"/counters", &a); err != nil {
				return nil, err
			}
		}
		attempts = append(attempts, a)
	}
	return attempts, nil
}

func (s Server) measure(ctx context.Context, path string, a *job.Attempt) error {
	var reply struct {
		TaskAttemptCounterGroup transport.List[struct {
			CounterGroupName string
			Counter          transport.List[struct {
				Name  string
				Value transport.Int
			}]
		}]
	}
	err := s.read(ctx, path, nil, "jobTaskAttemptCounters", &reply)
	if a.State != job.Succeeded && (transport.Is(err, transport.NotFound) || transport.Is(err, transport.Broken)) {
		return nil // an attempt that died early has no counters, and some versions answer that with an error
	}
	var counters mapreduce.Counters
	for _, group := range reply.TaskAttemptCounterGroup {
		for _, counter := range group.Counter {
			counters.Add(group.CounterGroupName, counter.Name, int64(counter.Value))
		}
	}
	counters.Apply(a)
	return err
}
