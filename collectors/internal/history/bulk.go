package history

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"diag/collectors/internal/mapreduce"
	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// Each of a stage's 15 or so pages lists all the job's tasks, which is not worth it for a small stage.
	minBulkTasks = 40
	minBulkShare = 0.05
	// pagesAtOnce is low, as the server builds each in memory.
	pagesAtOnce = 3
)

var (
	errPagesDiffer = errors.New("the history server's pages do not agree with its REST API")
	plainCounter   = regexp.MustCompile(`^\w[\w.$-]*$`)
)

type counterName struct{ group, name string }

// bulkStage is a stage as the server's web pages have it.
type bulkStage struct {
	kind string
	// planned counts its tasks, and lost its attempts that failed or were killed.
	planned, lost int
	// won has each task's successful attempt, and row its place there by task.
	won []job.Attempt
	row map[string]int
	// retried names the tasks that had other attempts too.
	retried map[string]bool
	// totals has the counters that are not 0 in all tasks, and columns their values by row.
	totals  map[counterName]int64
	columns map[counterName][]int64
}

func taskOf(attempt string) string {
	return "task" + strings.TrimPrefix(attempt[:max(strings.LastIndexByte(attempt, '_'), 0)], "attempt")
}

// bulk returns the tasks of a job that succeeded, from one web page for each counter. Retried tasks, and those of a stage
// with fewer than leastTasks, are left without attempts. The pages are no API and differ by version, so one task of each
// stage and every counter's sum are checked against REST.
func (s Server) bulk(ctx context.Context, summary Summary, leastTasks int) (tasks []job.Task, err error) {
	stages := []*bulkStage{
		{kind: "m", planned: int(summary.MapsTotal), lost: int(summary.FailedMapAttempts + summary.KilledMapAttempts)},
		{kind: "r", planned: int(summary.ReducesTotal), lost: int(summary.FailedReduceAttempts + summary.KilledReduceAttempts)},
	}
	var names []counterName
	group, listing := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		names, err = s.totals(listing, summary.ID, stages[0], stages[1])
		return err
	})
	for _, st := range stages {
		group.Go(func() error { return s.listStage(listing, summary.ID, st) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	large := slices.DeleteFunc(slices.Clone(stages), func(st *bulkStage) bool { return st.planned < leastTasks })
	if err := s.fillColumns(ctx, summary.ID, names, large); err != nil {
		return nil, err
	}
	for _, st := range stages {
		if st.columns != nil {
			if err := s.measureStage(ctx, summary.ID, names, st); err != nil {
				return nil, err
			}
		}
		for i, a := range st.won {
			task := job.Task{ID: taskOf(a.ID), State: job.Succeeded}
			if st.columns != nil && !st.retried[task.ID] {
				task.Attempts = st.won[i : i+1 : i+1]
			}
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

// totals returns the counters that matter, and gives each stage its sums of them.
func (s Server) totals(ctx context.Context, id string, maps, reduces *bulkStage) (names []counterName, err error) {
	var reply struct{ CounterGroup counterGroups }
	err = s.read(ctx, "/"+id+"/counters", nil, "jobCounters", &reply)
	maps.totals, reduces.totals = map[counterName]int64{}, map[counterName]int64{}
	for _, group := range reply.CounterGroup {
		for _, counter := range group.Counter {
			if c := (counterName{group.CounterGroupName, counter.Name}); mapreduce.Used(c.group, c.name) {
				if !plainCounter.MatchString(c.group) || !plainCounter.MatchString(c.name) {
					return nil, errPagesDiffer
				}
				names, maps.totals[c], reduces.totals[c] = append(names, c), int64(counter.MapCounterValue), int64(counter.ReduceCounterValue)
			}
		}
	}
	return names, err
}

func (s Server) listStage(ctx context.Context, id string, st *bulkStage) (err error) {
	if st.planned == 0 {
		return nil
	}
	if st.won, err = s.attemptsPage(ctx, id, st.kind, "SUCCESSFUL"); err != nil {
		return err
	}
	st.row, st.retried = make(map[string]int, len(st.won)), map[string]bool{}
	for i, a := range st.won {
		if st.row[taskOf(a.ID)] = i; !a.Ran() || a.Host == "" || !pathID.MatchString(a.ID) {
			return errPagesDiffer
		}
	}
	if len(st.won) != st.planned || len(st.row) != st.planned {
		return errPagesDiffer
	}
	if st.lost == 0 {
		return nil
	}
	lost := 0
	for _, ending := range []string{"FAILED", "KILLED"} {
		attempts, err := s.attemptsPage(ctx, id, st.kind, ending)
		if lost += len(attempts); err != nil {
			return err
		}
		for _, a := range attempts {
			st.retried[taskOf(a.ID)] = true
		}
	}
	if lost != st.lost {
		return errPagesDiffer
	}
	return nil
}

func (s Server) fillColumns(ctx context.Context, id string, names []counterName, stages []*bulkStage) error {
	for _, st := range stages {
		st.columns = map[counterName][]int64{}
		for _, c := range names {
			if st.totals[c] != 0 {
				st.columns[c] = make([]int64, st.planned)
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	for _, c := range names {
		if having := slices.DeleteFunc(slices.Clone(stages), func(st *bulkStage) bool { return st.columns[c] == nil }); len(having) > 0 {
			group.Go(func() error { return s.fillColumn(ctx, id, c, having) })
		}
	}
	return group.Wait()
}

func (s Server) fillColumn(ctx context.Context, id string, c counterName, stages []*bulkStage) error {
	err := s.counterPage(ctx, id, c, func(task []byte, value int64) {
		for _, st := range stages {
			if row, ok := st.row[string(task)]; ok {
				st.columns[c][row] = value
			}
		}
	})
	for _, st := range stages {
		var sum int64
		for _, value := range st.columns[c] {
			sum += value
		}
		if sum != st.totals[c] && slices.Max(st.columns[c]) != st.totals[c] { // a peak is not summed
			err = cmp.Or(err, errPagesDiffer)
		}
	}
	return err
}

// measureStage learns from one task which counters are 0 and which are absent, since the pages show both alike.
func (s Server) measureStage(ctx context.Context, id string, names []counterName, st *bulkStage) error {
	sample := &st.won[0]
	want, err := s.Attempts(ctx, id, taskOf(sample.ID))
	if err != nil {
		return err
	}
	present := map[counterName]bool{}
	if err := s.counters(ctx, "/"+id+"/tasks/"+taskOf(sample.ID)+"/attempts/"+sample.ID, func(group, name string, _ int64) {
		present[counterName{group, name}] = true
	}); err != nil {
		return err
	}
	for row := range st.won {
		var counters mapreduce.Counters
		for _, c := range names {
			if column := st.columns[c]; column != nil && column[row] != 0 {
				counters.Add(c.group, c.name, column[row])
			} else if present[c] {
				counters.Add(c.group, c.name, 0)
			}
		}
		counters.Apply(&st.won[row])
	}
	got := *sample
	if got.Port = 0; !slices.ContainsFunc(want, func(a job.Attempt) bool { a.Diagnostics = ""; return reflect.DeepEqual(a, got) }) {
		return errPagesDiffer
	}
	return nil
}

// counterGroups is the form of both a job's and an attempt's counters.
type counterGroups = transport.List[struct {
	CounterGroupName string
	Counter          transport.List[struct {
		Name                                       string
		Value, MapCounterValue, ReduceCounterValue transport.Int
	}]
}]
