package spark

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"diag/job"
)

const (
	// runningTasks is how many tasks of the executions that have ended are kept of an application that runs.
	runningTasks = 10_000
	// lastParts is how many files of a rolling log are read when it is first seen, besides the first.
	lastParts = 3
	// searchPause is the time between searches for a log that was not found, and between downloads of one that grows.
	searchPause = 2 * time.Minute
	// A log is looked for at each reading in an application's first minutes, when it may just not be there yet.
	youngMS = 2 * 60_000
	// followTime is how long a log is remembered that nobody asks for.
	followTime = 20 * time.Minute
)

// following has the logs of running applications, so that each reading takes only what a log has gained.
type following struct {
	sync.Mutex
	byID map[string]*followed
	// usual is how the last log that was found was named.
	usual naming
}

type followed struct {
	sync.Mutex
	used time.Time

	log   *Log
	files []string
	// at is in the file of that number in a rolling log.
	at   position
	part int
	// master is the ApplicationMaster whose log it is.
	master string

	searched time.Time
	err      error
}

func (f *following) found(name naming) {
	f.Lock()
	defer f.Unlock()
	f.usual = name
}

// likeliestFirst keeps later attempts before earlier ones.
func (f *following) likeliestFirst(names []naming) []naming {
	f.Lock()
	defer f.Unlock()

	rank := func(n naming) int {
		if n.attempt > 1 {
			return -n.attempt
		}
		if n.rolling == f.usual.rolling && n.codec == f.usual.codec {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(names, func(a, b naming) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}

func (f *following) forget(id string) {
	f.Lock()
	defer f.Unlock()
	delete(f.byID, id)
}

func (f *following) of(app *job.Job) *followed {
	f.Lock()
	defer f.Unlock()

	master := ""
	if n := len(app.Masters); n > 0 {
		master = app.Masters[n-1].Container
	}
	maps.DeleteFunc(f.byID, func(id string, known *followed) bool {
		return time.Since(known.used) > followTime || id == app.ID && known.master != master
	})

	if f.byID == nil {
		f.byID = map[string]*followed{}
	}
	if f.byID[app.ID] == nil {
		f.byID[app.ID] = &followed{master: master}
	}
	f.byID[app.ID].used = time.Now()
	return f.byID[app.ID]
}

// readOn takes one request for a log that is one file, and two or three for a rolling one.
func (c *Collector) readOn(ctx context.Context, app *job.Job) (*job.Job, error) {
	f := c.following.of(app)
	f.Lock()
	defer f.Unlock()

	young := app.AsOfMS-app.AdmitMS < youngMS
	if f.files == nil && (time.Since(f.searched) > searchPause || young && f.log == nil) {
		c.search(ctx, app, f)
	}
	if f.files != nil {
		f.err = c.catchUp(ctx, f)
	}
	if f.log == nil {
		return nil, f.err
	}
	if err := f.log.Empty(); err != nil {
		return nil, cmp.Or(f.err, err)
	}

	source := "Spark's history server, at most every 2 minutes"
	if f.files != nil {
		source = describe(f.files)
	}
	j := f.log.Application(app, source+"; the driver writes its tasks' events late")
	if f.err != nil {
		j.Note(job.SourceEventLog, job.SourcePartial, source+": "+f.err.Error())
	}
	return j, nil
}

func (c *Collector) search(ctx context.Context, app *job.Job, f *followed) {
	f.searched = time.Now()
	if f.files, f.err = c.find(ctx, app); f.err == nil {
		f.log = NewLog()
		f.log.taskLimit = runningTasks
		return
	}

	var found Found
	if found, f.err = c.download(ctx, app, f.err); f.err == nil {
		f.log = found.Log
		f.log.taskLimit = runningTasks
		f.log.forgetExecutions()
	}
}

func (c *Collector) catchUp(ctx context.Context, f *followed) error {
	if dir := path.Dir(f.files[0]); f.part > 0 {
		entries, err := c.Files.Entries(ctx, dir)
		if err != nil {
			return err
		}

		var names []string
		for _, entry := range entries {
			names = append(names, path.Join(dir, entry.Name))
		}
		if parts := Parts(names); len(parts) > 0 {
			f.files = parts
		}
	}

	for i, name := range f.files {
		part := partOf(name)
		if part < f.part || part != f.part && i > 0 && i < len(f.files)-lastParts {
			continue
		}
		if part != f.part {
			if f.part > 0 && part > f.part+1 {
				f.log.skipAhead()
			}
			f.at, f.part = position{}, part
		}

		file, err := c.Files.OpenAt(ctx, name, f.at.offset)
		if err != nil {
			return err
		}
		if err := errors.Join(f.log.readOn(&f.at, file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// skipAhead drops what was under way, as the events of its end are not read.
func (l *Log) skipAhead() {
	l.work, l.pauses = newWork(l.taskLimit), pauses{}
	clear(l.slots)
	l.driver.OnDemand = true
}
