package collectors

import (
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"diag/collectors/internal/spark"
	"diag/collectors/internal/tez"
	"diag/job"
)

// dagFile is the name of a DAG's file in Tez's proto history: its id, and the ApplicationMaster's attempt.
var dagFile = regexp.MustCompile(`^dag(_\d+_\d+)_\d+_\d+$`)

// IsHistory reports whether an engine gives such a name to a file that holds jobs.
func IsHistory(name string) bool {
	base := path.Base(name)
	return strings.EqualFold(path.Ext(base), ".jhist") || dagFile.MatchString(base) ||
		strings.HasPrefix(base, tez.SimplePrefix) || spark.IsLogName(base) || isRollingLog(base)
}

// isRollingLog goes by a rolling event log's first file, which stands for all of them.
func isRollingLog(name string) bool { return strings.HasPrefix(path.Base(name), "events_1_") }

// readEventLog goes on to the files that follow the first of a rolling log, and to the application's next attempt.
func readEventLog(openFile func(string) (io.ReadCloser, error), name string) ([]*job.Job, error) {
	exists := func(name string) bool {
		file, err := openFile(name)
		return err == nil && file.Close() == nil
	}
	if next := spark.NextAttempt(name); next != "" && exists(next) {
		return nil, nil // the last attempt stands for the application
	}

	names := []string{name}
	for dir, first := path.Split(name); isRollingLog(first); {
		next := dir + strings.Replace(first, "_1_", fmt.Sprintf("_%d_", len(names)+1), 1)
		if !exists(next) {
			break
		}
		names = append(names, next)
	}

	found, err := spark.ReadAll(openFile, names)
	if found == nil {
		return nil, err
	}
	app := found[0].Application(nil)
	app.Note(job.SourceLogs, job.SourceMissing, "only the event log was read")
	return []*job.Job{app}, nil
}

// ReadHistoryJobs is ReadHistory for any file that IsHistory accepts. One of Tez's can hold many DAGs, and an
// event log gives nothing if a later attempt's is beside it.
func ReadHistoryJobs(openFile func(string) (io.ReadCloser, error), name string) ([]*job.Job, error) {
	if strings.EqualFold(path.Ext(name), ".jhist") {
		j, err := ReadHistory(openFile, name)
		if err != nil {
			return nil, err
		}
		return []*job.Job{j}, nil
	}

	if spark.IsLogName(name) || isRollingLog(name) {
		return readEventLog(openFile, name)
	}

	var t tezEvidence
	read := func(name string) error {
		file, err := openFile(name)
		if err != nil {
			return err
		}
		defer file.Close()

		kind, in, err := open(file, name)
		if err == nil {
			_, err = t.readHistory(kind, in, path.Base(name))
		}
		return err
	}

	err := read(name)
	if match := dagFile.FindStringSubmatch(path.Base(name)); match != nil {
		day := path.Dir(name)
		_ = read(name + "_1") // the rest, where tez.history.logging.split-dag-start is set
		// The session's own file only adds the settings.
		_ = read(path.Join(day, "../../app_data", path.Base(day), "appattempt"+match[1]+"_000001"))
	}

	dags := t.history.Jobs()
	if dags == nil {
		return nil, err
	}
	for _, j := range dags {
		j.Note(job.SourceLogs, job.SourceMissing, "only the history was read")
	}
	return dags, nil
}
