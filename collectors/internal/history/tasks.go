package history

import (
	"cmp"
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

// Stages returns every task and attempt of the job. It calls progress, from any goroutine, after each task that takes two
// requests or more of its own.
func (s Server) Stages(ctx context.Context, summary Summary, concurrency int, progress func(total int)) ([]job.Stage, error) {
	tasks, err := s.allTasks(ctx, summary)
	if err != nil {
		return nil, err
	}
	var unread []*job.Task
	for i := range tasks {
		if tasks[i].Attempts == nil {
			unread = append(unread, &tasks[i])
		}
	}
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for _, task := range unread {
		if reading.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			defer progress(len(unread))
			task.Attempts, err = s.Attempts(reading, summary.ID, task.ID)
			*task = asRecorded(*task)
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return mapreduce.Stages(int(summary.MapsTotal), int(summary.ReducesTotal), tasks), nil
}

// allTasks has the attempts too, of as many tasks as can be read in bulk.
func (s Server) allTasks(ctx context.Context, summary Summary) ([]job.Task, error) {
	least := max(minBulkTasks, int(minBulkShare*float64(summary.MapsTotal+summary.ReducesTotal)))
	if mapreduce.State(summary.State) == job.Succeeded && int(max(summary.MapsTotal, summary.ReducesTotal)) >= least {
		if tasks, err := s.bulk(ctx, summary, least); err == nil {
			return tasks, nil
		}
	}
	listed, err := s.tasks(ctx, summary.ID)
	tasks := make([]job.Task, len(listed))
	for i, task := range listed {
		tasks[i] = job.Task{ID: task.ID, State: mapreduce.State(task.State)}
	}
	return tasks, err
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
			if err := s.measure(ctx, path+"/"+a.ID, &a); err != nil {
				return nil, err
			}
		}
		attempts = append(attempts, a)
	}
	return attempts, nil
}

func (s Server) measure(ctx context.Context, path string, a *job.Attempt) error {
	var counters mapreduce.Counters
	err := s.counters(ctx, path, counters.Add)
	if a.State != job.Succeeded && (transport.Is(err, transport.NotFound) || transport.Is(err, transport.Broken)) {
		return nil // an attempt that died early has no counters, and some versions answer that with an error
	}
	counters.Apply(a)
	return err
}

func (s Server) counters(ctx context.Context, attemptPath string, each func(group, name string, value int64)) error {
	var reply struct{ TaskAttemptCounterGroup counterGroups }
	err := s.read(ctx, attemptPath+"/counters", nil, "jobTaskAttemptCounters", &reply)
	for _, group := range reply.TaskAttemptCounterGroup {
		for _, counter := range group.Counter {
			each(group.CounterGroupName, counter.Name, int64(counter.Value))
		}
	}
	return err
}
