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
	"diag/job"
)

const (
	// schedulingLife lets all the jobs of one round share a reading.
	schedulingLife = 5 * time.Second
	// largestApps is how many of a queue's applications are kept.
	largestApps = 5
)

// scheduling is the scheduler's state, the workers and the live applications, read at one moment.
type scheduling struct {
	scheduler                       yarn.Scheduler
	nodes                           []yarn.Node
	apps                            []yarn.App
	schedulerErr, nodesErr, appsErr error
	read                            time.Time
}

type schedulingCache struct {
	sync.Mutex
	scheduling
}

func (c *Client) scheduling(ctx context.Context) scheduling {
	s := &c.nodeList.now
	s.Lock()
	defer s.Unlock()
	if time.Since(s.read) > schedulingLife {
		var asked sync.WaitGroup
		asked.Go(func() { s.scheduler, s.schedulerErr = c.rm.Scheduler(ctx) })
		asked.Go(func() { s.nodes, s.nodesErr = c.rm.Nodes(ctx) })
		s.apps, s.appsErr = c.rm.Apps(ctx, url.Values{"states": {"ACCEPTED,RUNNING"}})
		slices.SortFunc(s.apps, func(a, b yarn.App) int {
			return cmp.Or(cmp.Compare(max(b.AllocatedMB, 0), max(a.AllocatedMB, 0)), cmp.Compare(a.StartedTime, b.StartedTime))
		})
		if asked.Wait(); ctx.Err() == nil {
			s.read = time.Now()
		}
	}
	return s.scheduling
}

// AddRoom reads into a job that has not ended what the scheduler has to give it, and who holds the rest.
func (c *Client) AddRoom(ctx context.Context, j *job.Job) {
	s, room := c.scheduling(ctx), j.Room
	if s.nodesErr == nil {
		room.Workers = yarn.Workers(s.nodes, room.Own.Label)
	}
	if err := cmp.Or(s.schedulerErr, s.nodesErr, s.appsErr); err != nil {
		j.Note(job.SourceScheduler, job.SourceMissing, err.Error())
		return
	}
	room.Scheduler, room.Queues = s.scheduler.Type, s.scheduler.Flatten(room.Workers.Total, j.User)
	addApps(room, s.apps)
	j.Note(job.SourceScheduler, job.SourceRead, "its queues, workers and applications")
	if slices.ContainsFunc(s.apps, func(a yarn.App) bool { return a.ID == room.Own.ID && a.MemorySeconds > 0 }) && room.Own.Containers == 0 {
		room.AskedMS, _ = c.rm.LastAskedMS(ctx, j.ID) // without it, no wait is claimed for the later master
	}
}

// addApps counts the applications into their queues, and keeps those that matter to the job. They come largest first.
func addApps(room *job.Room, apps []yarn.App) {
	byName := map[string]*job.Queue{}
	for i := range room.Queues {
		q := &room.Queues[i]
		if byName[q.Name] = q; q.Leaf { // the Capacity Scheduler gives an application only the last part
			byName[q.Name[strings.LastIndexByte(q.Name, '.')+1:]] = q
		}
	}
	path := func(name string) string {
		return cmp.Or(byName[name], byName["root."+name], &job.Queue{Name: name}).Name
	}
	own := &room.Own
	own.Queue = path(own.Queue)
	kept, masters := map[string]int{}, map[*job.Queue]int64{}
	for i := range apps {
		app := apps[i].Standing()
		app.Queue = path(app.Queue)
		keep := app.ID == own.ID || job.LaunchedBy(app.Name, own.Name) || job.LaunchedBy(own.Name, app.Name)
		among := func(group string) {
			kept[group]++
			keep = keep || kept[group] <= largestApps
		}
		for name := app.Queue; byName[name] != nil; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
			q := byName[name]
			if count(q, &app); app.Containers > 0 {
				masters[q] += app.MasterMB
				if q.Holds(own.Queue) {
					among(name)
				}
			}
		}
		if app.Containers > 0 && app.Queue == own.Queue && app.User == own.User {
			among("")
		}
		if app.ID == own.ID {
			own.Ahead = app.Ahead
		}
		if keep {
			room.Apps = append(room.Apps, app)
		}
	}
	for q, mb := range masters {
		q.MastersMB = cmp.Or(q.MastersMB, mb)
	}
}

func count(q *job.Queue, app *job.App) {
	switch {
	case app.Containers == 0:
		if q.Leaf {
			app.Ahead = q.Waiting
		}
		q.Waiting++
		return
	case job.IsLauncher(app.Name):
		q.Launchers++
	case app.Containers == 1 && app.Asks.MB > 0:
		q.Idle++
	}
	q.Running++
}
