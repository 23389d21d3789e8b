package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/textfile"
	"diag/collectors/internal/transport"
	"diag/job"
)

// Collector reads applications from a cluster. It is safe for concurrent use.
type Collector struct {
	// Dir is spark.eventLog.dir, or empty. HistoryServer may have no address.
	Files         filesystem.FileSystem
	Dir           string
	HistoryServer *transport.Service

	following following
}

var errNoSource = errors.New("no event log is configured; set spark.eventLog.enabled and spark.eventLog.dir in " +
	"spark-defaults.conf, or give --spark-event-dir or --spark-history")

// Read returns an application with its executions. The app is what YARN knows, or has only an id and no state.
func (c *Collector) Read(ctx context.Context, _ string, app *job.Job) (*job.Job, error) {
	var j *job.Job
	var err error
	switch {
	case app.Live() && app.State != job.Running:
		err = errors.New("the application has not started")
	case app.Live():
		j, err = c.readOn(ctx, app)
	default:
		c.following.forget(app.ID)
		j, err = c.readWhole(ctx, app)
	}

	if err == nil || app.State == "" {
		return j, err
	}
	j = new(*app)
	j.Note(job.SourceEventLog, job.SourceMissing, err.Error())
	return j, nil
}

func (c *Collector) readWhole(ctx context.Context, app *job.Job) (*job.Job, error) {
	files, err := c.find(ctx, app)
	if err == nil {
		l := ReadFiles(func(name string) (io.ReadCloser, error) { return c.Files.OpenAt(ctx, name, 0) }, files)
		if err = l.Empty(); err == nil {
			return l.Application(app, describe(files)), nil
		}
	}

	found, err := c.download(ctx, app, err)
	if err != nil {
		return nil, err
	}
	return found.Application(app), nil
}

// describe names a log by its file, or by the folder of a rolling one.
func describe(files []string) string {
	if partOf(files[0]) > 0 {
		return path.Dir(files[0])
	}
	return files[0]
}

// find returns the files of the application's last attempt. The folder can hold a hundred thousand logs, so it is not
// listed: each name that Spark may have given is tried.
func (c *Collector) find(ctx context.Context, app *job.Job) ([]string, error) {
	if c.Dir == "" {
		return nil, errNoSource
	}
	if job.ObjectStore(c.Dir) {
		return nil, fmt.Errorf("the event logs are in an object store; download this one with "+
			"`hadoop fs -get '%s/*%s*' FOLDER`, and give diag that folder", strings.TrimRight(c.Dir, "/"), app.ID)
	}
	dir, err := filesystem.InHDFS(c.Dir)
	if err != nil {
		return nil, err
	}

	for _, name := range c.following.likeliestFirst(logNames(app)) {
		entries, err := c.Files.Entries(ctx, path.Join(dir, name.of(app.ID)))
		if filesystem.Absent(err) {
			continue
		} else if err != nil {
			return nil, err
		}

		c.following.found(name)
		if !name.rolling {
			return []string{path.Join(dir, name.of(app.ID))}, nil
		}
		var files []string
		for _, entry := range entries {
			files = append(files, path.Join(dir, name.of(app.ID), entry.Name))
		}
		if files = Parts(files); len(files) > 0 {
			return files, nil
		}
	}
	return nil, fmt.Errorf("%s has no event log of it; the application may have spark.eventLog.enabled off", c.Dir)
}

// naming is a way in which Spark names a log. The attempt is 0 for a driver in the client.
type naming struct {
	attempt    int
	rolling    bool
	codec      string
	inProgress bool
}

func (n naming) of(id string) string {
	if n.attempt > 0 {
		id += "_" + strconv.Itoa(n.attempt)
	}
	switch {
	case n.rolling:
		return RollingPrefix + id
	case n.inProgress:
		return id + n.codec + ".inprogress"
	}
	return id + n.codec
}

// logNames has the last attempt first. A driver that was killed leaves its log in progress.
func logNames(app *job.Job) (names []naming) {
	last := 2 // YARN's usual limit
	if n := len(app.Masters); n > 0 {
		parts := strings.Split(app.Masters[n-1].Container, "_")
		inContainer, _ := strconv.Atoi(parts[max(len(parts)-2, 0)]) // a malformed name counts for nothing
		last = min(max(n, inContainer), 10)
	}

	for attempt := last; attempt >= 0; attempt-- {
		names = append(names, naming{attempt: attempt, rolling: true})
		for _, codec := range []string{"", ".lz4", ".zstd", ".snappy", ".lzf"} {
			names = append(names, naming{attempt, false, codec, true})
			if !app.Live() {
				names = append(names, naming{attempt, false, codec, false})
			}
		}
	}
	return names
}

// download asks the history server for the logs as they are stored, which spares it replaying them.
func (c *Collector) download(ctx context.Context, app *job.Job, fromFiles error) (found Found, err error) {
	if c.HistoryServer.Address() == "" {
		return found, fromFiles
	}

	body, err := c.HistoryServer.Stream(ctx, "/api/v1/applications/"+app.ID+"/logs", nil)
	if err == nil {
		defer body.Close()
		err = textfile.WithArchive(body, []byte("PK\x03\x04"), func(archive fs.FS) error {
			found, err = readArchive(archive, app.ID)
			return err
		})
	}

	switch {
	case err == nil:
		found.Name += " from Spark's history server at " + c.HistoryServer.Address()
		return found, nil
	case transport.Is(err, transport.NotFound):
		err = errors.New("Spark's history server does not have it") //nolint:staticcheck // a name
	}
	if !errors.Is(fromFiles, errNoSource) {
		err = fmt.Errorf("%w; and %w", fromFiles, err)
	}
	return found, err
}

func readArchive(archive fs.FS, id string) (Found, error) {
	var names []string
	err := fs.WalkDir(archive, ".", func(name string, _ fs.DirEntry, err error) error {
		if IsLogName(name) || partOf(name) > 0 {
			names = append(names, name)
		}
		return err
	})

	found, readErr := ReadAll(func(name string) (io.ReadCloser, error) { return archive.Open(name) }, names)
	if i := slices.IndexFunc(found, func(f Found) bool { return f.ID() == id }); i >= 0 {
		return found[i], nil
	}
	return Found{}, cmp.Or(err, readErr, errors.New("the history server's download has no event log of it"))
}

// Check tries the event log of an application that has ended or, with none, only the sources.
func (c *Collector) Check(ctx context.Context, app *job.Job) job.Source {
	source := job.Source{Name: job.SourceEventLog, Status: job.SourceRead}
	err := errNoSource
	switch {
	case app != nil:
		var j *job.Job
		if j, err = c.readWhole(ctx, app); err == nil {
			i := slices.IndexFunc(j.Sources, func(s job.Source) bool { return s.Name == job.SourceEventLog })
			source.Detail = "read " + j.Sources[i].Detail
		}
	case c.HistoryServer.Address() != "":
		_, err = c.HistoryServer.Page(ctx, "/api/v1/version", nil, 1<<20)
		source.Detail = c.HistoryServer.Address() + "; no application has ended to try it on"
	case c.Dir != "":
		_, err = filesystem.InHDFS(c.Dir)
		source.Detail = c.Dir + "; no application has ended to try it on"
	}

	if err != nil {
		source.Status, source.Detail = job.SourceMissing, err.Error()
	}
	return source
}
