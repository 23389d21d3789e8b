package collectors

import (
	"io"
	"path"
	"regexp"
	"strings"

	"diag/collectors/internal/tez"
	"diag/job"
)

// dagFile is the name of a DAG's file in Tez's proto history: its id, and the ApplicationMaster's attempt.
var dagFile = regexp.MustCompile(`^dag(_\d+_\d+)_\d+_\d+$`)

// IsHistory reports whether an engine gives such a name to a file that holds jobs.
func IsHistory(name string) bool {
	base := path.Base(name)
	return strings.EqualFold(path.Ext(base), ".jhist") || dagFile.MatchString(base) ||
		strings.HasPrefix(base, tez.SimplePrefix)
}

// ReadHistoryJobs is ReadHistory for any file that IsHistory accepts. One of Tez's can hold many DAGs.
func ReadHistoryJobs(openFile func(string) (io.ReadCloser, error), name string) ([]*job.Job, error) {
	if strings.EqualFold(path.Ext(name), ".jhist") {
		j, err := ReadHistory(openFile, name)
		if err != nil {
			return nil, err
		}
		return []*job.Job{j}, nil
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
