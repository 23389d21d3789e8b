package collectors

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"diag/collectors/internal/spark"
	"diag/job"
)

func readLoneEventLog(in io.Reader, name string) ([]*job.Job, error) {
	log := spark.NewLog()
	log.Read(in)
	if err := log.Empty(); err != nil {
		return nil, err
	}

	app := log.Application(nil, path.Base(name))
	app.Note(job.SourceLogs, job.SourceMissing,
		"not given; put the event log in a folder with the output of `yarn logs`")
	return []*job.Job{app}, nil
}

// decodedFile is a file as decoded reads it.
type decodedFile struct {
	io.Reader
	io.Closer
}

// readEventLogs returns each application by its last attempt.
func (s *survey) readEventLogs() (apps []*job.Job, err error) {
	found, err := spark.ReadAll(func(name string) (io.ReadCloser, error) {
		file, err := s.folder.Open(name)
		if err != nil {
			return nil, err
		}
		return decodedFile{decoded(file), file}, nil
	}, s.files[eventLogFile])
	if found == nil {
		return nil, err
	}

	s.skip(err)
	for _, f := range found {
		apps = append(apps, f.Application(s.apps[f.ID()]))
	}
	return apps, nil
}

func isMaster(container string) bool { return strings.HasSuffix(container, "_000001") }

// placeMasters takes the ApplicationMasters' containers from the logs, since an event log does not name them.
func placeMasters(app *job.Job) {
	containers := slices.DeleteFunc(slices.Sorted(maps.Keys(app.Logs)),
		func(name string) bool { return !isMaster(name) })
	for i, container := range containers {
		if i == len(app.Masters) {
			app.Masters = append(app.Masters, job.Master{})
		}
		app.Masters[i].Container = container
	}
}
