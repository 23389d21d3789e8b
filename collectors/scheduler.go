package collectors

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"diag/collectors/internal/yarn"
	"diag/internal/guard"
	"diag/job"
)

const (
	// schedulerCacheTime lets all the jobs of one poll share a reading.
	schedulerCacheTime = 5 * time.Second
	// largestApps is how many of a queue's applications are kept.
	largestApps = 5
)

// schedulerState is the queues, the nodes and the live applications. They are read together, and not taken from lists
// that were read earlier, because their figures are compared with each other.
type schedulerState struct {
	scheduler yarn.Scheduler
	nodes     []yarn.Node
	// exclusive is empty where it could not be read, as no cause may then be blamed on a label.
	exclusive []string
	// apps has the largest first.
	apps                            []yarn.App
	schedulerErr, nodesErr, appsErr error
}

type schedulerCache struct {
	sync.Mutex
	state schedulerState
	read  time.Time
}

func (c *Client) schedulerState(ctx context.Context) schedulerState {
	cache := &c.schedulerCache
	cache.Lock()
	defer cache.Unlock()
	if time.Since(cache.read) <= schedulerCacheTime {
		return cache.state
	}

	s := &cache.state
	var asked guard.WaitGroup
	asked.Go(func() { s.scheduler, s.schedulerErr = c.rm.Scheduler(ctx) })
	asked.Go(func() { s.nodes, s.nodesErr = c.rm.Nodes(ctx) })
	s.apps, s.appsErr = c.rm.Apps(ctx, url.Values{"states": {"ACCEPTED,RUNNING"}})
	slices.SortFunc(s.apps, largestThenOldest)
	asked.Wait()
	s.exclusive = nil
	if slices.ContainsFunc(s.nodes, func(n yarn.Node) bool { return len(n.NodeLabels) > 0 }) {
		s.exclusive, _ = c.rm.ExclusiveLabels(ctx)
	}

	if ctx.Err() == nil {
		cache.read = time.Now()
	}
	return cache.state
}

func largestThenOldest(a, b yarn.App) int {
	// Ids are counted up, and ACLs hide the times.
	return cmp.Or(cmp.Compare(max(b.AllocatedMB, 0), max(a.AllocatedMB, 0)),
		cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
}

// AddRoom reads into a job that has not ended the scheduler's state: the capacity left, and who uses the rest.
func (c *Client) AddRoom(ctx context.Context, j *job.Job) {
	s := c.schedulerState(ctx)
	capacity := j.Room
	if s.nodesErr == nil {
		own := capacity.Own
		borrows := own.Label == "" && (own.Containers > 0 || own.Hidden)
		capacity.Workers = yarn.SumNodes(s.nodes,
			yarn.Request{Label: own.Label, Borrows: borrows, Exclusive: s.exclusive})
	}
	if err := cmp.Or(s.schedulerErr, s.nodesErr, s.appsErr); err != nil {
		j.Note(job.SourceScheduler, job.SourceMissing, err.Error())
		return
	}

	capacity.Scheduler = s.scheduler.Type
	capacity.Queues = s.scheduler.Flatten(capacity.Workers.Total, j.User, capacity.Own.Label)
	addApps(capacity, s.apps)
	j.Note(job.SourceScheduler, job.SourceRead, "its queues, nodes and applications")

	if waitsForAnotherAM(capacity.Own, s.apps) {
		capacity.AskedMS, _ = c.rm.LastAskedMS(ctx, j.ID) // without it, that wait is not reported
	}
}

// waitsForAnotherAM is true of an application that has used memory before, and has no container now.
func waitsForAnotherAM(own job.App, apps []yarn.App) bool {
	hasRun := func(a yarn.App) bool { return a.ID == own.ID && a.MemorySeconds > 0 }
	return own.Containers == 0 && slices.ContainsFunc(apps, hasRun)
}

// queueIndex finds a queue by its path. It also finds a leaf by its last part, which is all that the Capacity Scheduler
// gives for an application.
type queueIndex map[string]*job.Queue

func indexQueues(queues []job.Queue) queueIndex {
	index := queueIndex{}
	for i := range queues {
		q := &queues[i]
		index[q.Name] = q
		if q.Leaf {
			index[q.Name[strings.LastIndexByte(q.Name, '.')+1:]] = q
		}
	}
	return index
}

// path returns a queue's full name, or the name given if there is no such queue.
func (index queueIndex) path(name string) string {
	if q := cmp.Or(index[name], index["root."+name]); q != nil {
		return q.Name
	}
	return name
}

func parentQueue(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

// addApps counts the applications into their queues, and keeps those that matter to the job: itself, its launcher or
// children, and the largest of its user, of its queue and of each queue above. They come largest first.
func addApps(capacity *job.Room, apps []yarn.App) {
	queues := indexQueues(capacity.Queues)
	own := &capacity.Own
	own.Queue = queues.path(own.Queue)

	seenInQueue := map[string]int{}
	seenOfUser := 0
	amMB := map[*job.Queue]int64{}
	for i := range apps {
		app := apps[i].Usage()
		app.Queue = queues.path(app.Queue)
		running := app.Containers > 0
		keep := app.ID == own.ID || job.LaunchedBy(app.Name, own.Name) || job.LaunchedBy(own.Name, app.Name)

		for name := app.Queue; queues[name] != nil; name = parentQueue(name) {
			q := queues[name]
			countApp(q, &app)
			if !running {
				continue
			}
			amMB[q] += app.MasterMB
			if q.Holds(own.Queue) {
				seenInQueue[name]++
				keep = keep || seenInQueue[name] <= largestApps
			}
		}
		if running && app.Queue == own.Queue && app.User == own.User {
			seenOfUser++
			keep = keep || seenOfUser <= largestApps
		}

		if app.ID == own.ID {
			own.Ahead = app.Ahead
		}
		if keep {
			capacity.Apps = append(capacity.Apps, app)
		}
	}

	// Older schedulers do not say what a queue's ApplicationMasters hold.
	for q, mb := range amMB {
		q.MastersMB = cmp.Or(q.MastersMB, mb)
	}
}

func countApp(q *job.Queue, app *job.App) {
	if app.Containers == 0 {
		if q.Leaf {
			app.Ahead = q.Waiting
		}
		q.Waiting++
		return
	}

	q.Running++
	switch {
	case job.IsLauncher(app.Name):
		q.Launchers++
	case app.Containers == 1 && app.Asks.MB > 0:
		q.Idle++
	case app.Containers == 1 && strings.HasPrefix(app.Name, "HIVE-"):
		q.Sessions++
	}
}
