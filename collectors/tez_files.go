package collectors

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"diag/collectors/internal/console"
	"diag/collectors/internal/hive"
	"diag/collectors/internal/tasklog"
	"diag/collectors/internal/textfile"
	"diag/collectors/internal/tez"
	"diag/collectors/internal/timeline"
	"diag/internal/guard"
	"diag/job"
)

// tezEvidence gathers what files say of Tez's DAGs.
type tezEvidence struct {
	history tez.History
	// parsers has the logs by attempt, and by container for stdout and stderr.
	parsers map[string]*tasklog.Parser
	// log is the ApplicationMaster's file that is being read, if any.
	log *tez.Log
	// container is the one being read, and inTez says that one of its files was Tez's.
	container string
	inTez     bool
}

// readHistory takes a file of events, and reports whether it was one of Hive's records instead.
func (t *tezEvidence) readHistory(kind fileKind, r io.Reader, name string) (ofHive bool, err error) {
	head, in, err := peek(r)
	switch {
	case err != nil:
		return false, err
	case kind == protoFile && hive.LooksLikeHook(head):
		return true, nil
	case kind == protoFile:
		return false, t.history.ReadProto(in, name)
	case bytes.Contains(head, []byte(`\"queryText\"`)) && !bytes.Contains(head, []byte(`"dagPlan"`)):
		return true, nil
	case bytes.Contains(head, []byte("\x01")) || simpleAfterTitle.Match(head):
		return false, t.history.ReadSimple(in, name)
	}
	return false, timeline.Read(in, head,
		func(e *timeline.Entity) { t.history.AddEntity(e, "the Timeline Server's replies") })
}

// readLogs takes the output of `yarn logs`, or one file of a container.
func (t *tezEvidence) readLogs(kind fileKind, in io.Reader, name string) error {
	defer t.openLog(job.Place{}, "")
	if kind == aggregatedLogFile {
		return tasklog.ParseAggregated(in, t.openLog)
	}
	file := path.Base(name)
	if kind == tezLogFile && !strings.HasPrefix(file, tez.LogPrefix) {
		file = "syslog"
	}
	read := t.openLog(job.Place{Container: containerName.FindString(name)}, file)
	t.inTez = true // each file of a folder is kept, as it is read only beside a DAG's history
	if read == nil {
		return nil
	}
	return textfile.EachLine(in, read)
}

// openLog returns the reader of a container's file. It forgets the container before unless that was Tez's.
func (t *tezEvidence) openLog(place job.Place, file string) func(line []byte) {
	if t.log != nil {
		t.log.End()
		t.log = nil
	}
	if place.Container != t.container {
		if !t.inTez {
			delete(t.parsers, t.container)
		}
		t.container, t.inTez = place.Container, false
	}

	switch attempt := tasklog.AttemptOf(file); {
	case attempt != "":
		t.inTez = true
		return t.parser(attempt, file)
	case strings.HasPrefix(file, tez.SimplePrefix):
		return func(line []byte) { _, _ = t.history.SimpleRecord(line, "the simple history") } // the log has the rest
	case strings.HasPrefix(file, "syslog"):
		log := t.history.Log(tez.LogName)
		t.log, log.Master = log, place
		dag := strings.TrimPrefix(file, tez.LogPrefix)
		if !job.IsDAG(dag) {
			return log.Line
		}

		t.inTez = true
		parse := t.parser(dag, file)
		return func(line []byte) {
			log.Line(line)
			parse(line)
		}
	case tasklog.Wanted(file):
		return t.parser(place.Container, file)
	}
	return nil
}

func (t *tezEvidence) parser(key, file string) func(line []byte) {
	if t.parsers == nil {
		t.parsers = map[string]*tasklog.Parser{}
	}
	if t.parsers[key] == nil {
		t.parsers[key] = &tasklog.Parser{KeepStreams: true}
	}
	t.parsers[key].StartFile(file)
	return t.parsers[key].Line
}

// addLogs keeps stdout and stderr only of the containers in which something failed.
func (t *tezEvidence) addLogs(j *job.Job, failure error) {
	j.Logs = map[string]job.Log{}
	failed := failedContainers(j)
	keep := func(key string) {
		if _, kept := j.Logs[key]; kept || t.parsers[key] == nil || t.parsers[key].Empty() {
			return
		}
		log := t.parsers[key].Log()
		if !slices.Contains(failed, key) {
			log.Stdout, log.Stderr = "", ""
		}
		j.Logs[key] = log
	}
	keep(j.ID)
	for _, master := range j.Masters {
		keep(master.Container)
	}
	for a := range j.Attempts {
		keep(a.LogKey)
		keep(a.Container)
	}
	noteLogs(j, failure)
}

// readDAGs returns those of the folder's history files or, if it has none, those of its logs.
func (s *survey) readDAGs() []*job.Job {
	var t tezEvidence
	for _, name := range slices.Concat(s.files[protoFile], s.files[entityFile]) {
		s.skip(use(s.folder, name, func(kind fileKind, in io.Reader) error {
			_, err := t.readHistory(kind, in, path.Base(name))
			return err
		}))
	}
	t.history.Close()

	var failure error
	readLogs := func(names []string) {
		for _, name := range names {
			failure = cmp.Or(failure, use(s.folder, name, func(kind fileKind, in io.Reader) error {
				return t.readLogs(kind, in, name)
			}))
		}
	}
	readLogs(slices.Concat(s.files[aggregatedLogFile], s.files[tezLogFile]))
	dags := t.history.Jobs()
	if dags != nil {
		readLogs(s.files[containerLogFile])
	}
	for _, j := range dags {
		if app := s.apps[job.ApplicationID(j.ID)]; app != nil {
			tez.Complete(j, app)
		}
		t.addLogs(j, failure)
	}
	return dags
}

// addRecords gives each Hive job what the hooks' files have of its query.
func (s *survey) addRecords(jobs []*job.Job) {
	byQuery := map[string][]*job.Job{}
	for _, j := range jobs {
		if j.Query != nil && j.Query.ID != "" {
			byQuery[j.Query.ID] = append(byQuery[j.Query.ID], j)
		}
	}
	wanted := func(id string) bool { return byQuery[id] != nil }
	for _, name := range slices.Concat(s.files[protoFile], s.files[entityFile]) {
		// A file that is damaged was reported when its events were read.
		_ = use(s.folder, name, func(_ fileKind, in io.Reader) error {
			return hive.ReadRecords(in, "Hive's hook, in "+path.Base(name), wanted, func(r *hive.Record) {
				for _, j := range byQuery[r.ID] {
					r.AddTo(j)
				}
			})
		})
	}
}

func (s *survey) inSessions(jobs []*job.Job) []*job.Job { return inSessions(jobs, s.apps) }

// inSessions makes one job of several DAGs of the same application.
func inSessions(jobs []*job.Job, apps map[string]*job.Job) []*job.Job {
	dags := map[string][]*job.Job{}
	for _, j := range jobs {
		if job.IsDAG(j.ID) && j.Stages != nil && !j.Excerpt {
			dags[job.ApplicationID(j.ID)] = append(dags[job.ApplicationID(j.ID)], j)
		}
	}
	var joined []*job.Job
	for _, j := range jobs {
		id := job.ApplicationID(j.ID)
		switch all := dags[id]; {
		case len(all) < 2 || !slices.Contains(all, j):
			joined = append(joined, j)
		case all[0] == j:
			joined = append(joined, tez.Session(cmp.Or(apps[id], &job.Job{ID: id}), all))
		}
	}
	return joined
}

func readLoneTezHistory(kind fileKind, in io.Reader, name string) ([]*job.Job, error) {
	var t tezEvidence
	ofHive, err := t.readHistory(kind, in, name)
	dags := t.history.Jobs()
	switch {
	case ofHive:
		return nil, errors.New("this is what Hive's hook recorded of its queries; " +
			"put it in a folder with the job's history, or give it to `diag plan`")
	case dags == nil && err != nil:
		return nil, err
	case dags == nil:
		return nil, errors.New("this part of Tez's history has no DAG; give the file in dag_data, or the whole folder")
	}
	for _, j := range dags {
		j.Note(job.SourceLogs, job.SourceMissing,
			"not given; put the history in a folder with the output of `yarn logs`")
	}
	return inSessions(dags, nil), nil
}

// readLoneLogs reads the text for Tez's events and as a console at once, since it may come through a pipe.
func readLoneLogs(kind fileKind, in io.Reader, name string, zone *time.Location) ([]*job.Job, error) {
	var t tezEvidence
	var reading guard.WaitGroup
	copied, copier := io.Pipe()
	reading.Go(func() {
		defer copied.Close()
		_ = t.readLogs(kind, copied, name) // its only errors are the other reader's
	})
	jobs, err := ReadConsole(io.TeeReader(in, copier), name, zone)
	_ = copier.Close() // a pipe's Close does not fail
	reading.Wait()

	dags := t.history.Jobs()
	if dags == nil {
		return jobs, err
	}
	if errors.Is(err, console.ErrNotHadoop) || errors.Is(err, console.ErrNoJob) {
		err = nil
	}
	for _, j := range dags {
		t.addLogs(j, err)
	}
	return inSessions(dags, nil), nil
}
