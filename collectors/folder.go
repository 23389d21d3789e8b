package collectors

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"diag/collectors/internal/console"
	"diag/collectors/internal/hadoopconf"
	"diag/collectors/internal/hive"
	"diag/collectors/internal/mapreduce/jhist"
	"diag/collectors/internal/tasklog"
	"diag/job"
)

// ReadFolder is ReadFolderJobs for a folder that holds one job.
func ReadFolder(folder fs.FS, zone *time.Location) (*job.Job, error) {
	jobs, err := ReadFolderJobs(folder, zone)
	if err != nil {
		return nil, err
	}
	if len(jobs) > 1 {
		return nil, fmt.Errorf("the folder holds %d jobs, such as %s and %s; give a folder with one",
			len(jobs), jobs[0].ID, jobs[1].ID)
	}
	return jobs[0], nil
}

// ReadFolderJobs returns the jobs in a folder of evidence, oldest first: those of its history files or, if it has
// none, those that its consoles and logs show. Under any names it may also hold their confs, their query's plan, and
// their hosts' sar, iostat or top, whose times are in the zone. It opens no connection.
func ReadFolderJobs(folder fs.FS, zone *time.Location) ([]*job.Job, error) {
	s, err := surveyFolder(folder)
	if err != nil {
		return nil, err
	}
	jobs, err := s.readJobs(zone)
	if err != nil {
		return nil, err
	}
	s.addRecords(jobs)
	s.addBestPlan(jobs)
	jobs = s.inSessions(jobs)
	for _, j := range jobs {
		addHostText(j, folder, s.files[hostTextFile], zone)
		s.noteUnused(j)
	}
	return jobs, nil
}

func (s *survey) readJobs(zone *time.Location) ([]*job.Job, error) {
	if len(s.files[historyFile]) > 0 {
		jobs, err := s.readHistories()
		if err != nil {
			return nil, err
		}
		s.addConfs(jobs)
		s.addLogs(jobs)
		return append(jobs, s.addConsoles(jobs, zone)...), nil
	}
	if len(s.files[eventLogFile]) > 0 {
		apps, err := s.readEventLogs()
		if err != nil {
			return nil, err
		}
		s.addLogs(apps)
		return append(apps, s.addConsoles(apps, zone)...), nil
	}
	if dags := s.readDAGs(); dags != nil {
		return append(dags, s.addConsoles(dags, zone)...), nil
	}

	jobs, err := s.readTexts(zone)
	s.addConfs(jobs)
	return jobs, err
}

func (s *survey) readHistories() ([]*job.Job, error) {
	names := s.files[historyFile]
	if len(names) > console.MaxJobs {
		return nil, fmt.Errorf("the folder holds %d history files, and the limit is %d; use `diag backfill`",
			len(names), console.MaxJobs)
	}

	var jobs []*job.Job
	var firstErr error
	for _, name := range names {
		err := use(s.folder, name, func(_ fileKind, in io.Reader) error {
			j, err := jhist.Read(in, name)
			if err != nil {
				return err
			}
			// An ApplicationMaster that died leaves a history of its own, which has no end.
			i := slices.IndexFunc(jobs, func(known *job.Job) bool { return known.ID == j.ID })
			switch {
			case i < 0:
				jobs = append(jobs, j)
			case jobs[i].State == job.Incomplete:
				jobs[i] = j
			default:
				return fmt.Errorf("this is a second history of %s", j.ID)
			}
			return nil
		})
		s.skip(err)
		firstErr = cmp.Or(firstErr, err)
	}
	if jobs == nil {
		return nil, firstErr
	}
	slices.SortStableFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(a.SubmitMS, b.SubmitMS) })
	return jobs, nil
}

// consoles returns the files that show a job, with their jobs. A console may hold a plan too.
func (s *survey) consoles(zone *time.Location) (names []string, jobs [][]*job.Job) {
	for _, name := range slices.Concat(s.files[textFile], s.files[planFile]) {
		s.skip(use(s.folder, name, func(kind fileKind, in io.Reader) error {
			shown, err := ReadConsole(in, name, zone)
			switch {
			case kind == planFile && !showsRun(shown):
			case errors.Is(err, console.ErrNotHadoop), errors.Is(err, console.ErrNoJob):
				s.notUnderstood(name)
			case err != nil:
				return err
			case !showsRun(shown) && shown[0].Console != nil && shown[0].Console.Submission == "":
				s.notUnderstood(name) // such as a note that speaks of an error
			default:
				names, jobs = append(names, name), append(jobs, shown)
			}
			return nil
		}))
	}
	return names, jobs
}

// readTexts reads consoles and logs as one text, so that those of the same job add up.
func (s *survey) readTexts(zone *time.Location) ([]*job.Job, error) {
	names, _ := s.consoles(zone)
	parser := console.NewParser(zone)
	for _, name := range slices.Concat(names, s.files[aggregatedLogFile], s.files[tezLogFile],
		s.files[containerLogFile]) {
		s.skip(use(s.folder, name, func(kind fileKind, in io.Reader) error {
			if kind == containerLogFile {
				return parser.ParseContainerFile(in, containerName.FindString(name), path.Base(name), name)
			}
			return parser.Parse(in, name)
		}))
	}

	jobs, err := parser.Jobs()
	if err != nil {
		const nothing = "the folder holds no history file, and no console or logs that show a job"
		return nil, errors.New(strings.TrimSpace(nothing + "\n" + s.unusedFiles()))
	}
	for _, j := range jobs {
		j.Note(job.SourceHistoryFile, job.SourceMissing, "the folder has no .jhist of this job")
	}
	return jobs, nil
}

// addConfs passes over site files and other jobs' confs, which would put wrong settings into the fixes.
func (s *survey) addConfs(jobs []*job.Job) {
	missing := "the folder has no conf XML of this job"
	for _, name := range s.files[confFile] {
		var conf hadoopconf.Conf
		err := use(s.folder, name, func(_ fileKind, in io.Reader) (err error) {
			conf, err = hadoopconf.ReadJob(in)
			return err
		})
		if err != nil {
			missing = err.Error() + "; copy it again"
			s.skip(err)
			continue
		}

		dir, named := conf["mapreduce.job.dir"]
		i := slices.IndexFunc(jobs, func(j *job.Job) bool {
			if named {
				return j.ID != "" && strings.HasSuffix(dir, j.ID)
			}
			return len(jobs) == 1 && !strings.Contains(name, "-site.xml") || j.ID != "" && strings.Contains(name, j.ID)
		})
		if i < 0 || jobs[i].Conf != nil {
			s.unused = append(s.unused, name+" is not the conf of a job here, or is a second one")
			continue
		}
		jobs[i].Conf = conf
		jobs[i].Note(job.SourceConf, job.SourceRead, name)
	}

	for _, j := range jobs {
		if j.Conf == nil {
			j.Note(job.SourceConf, job.SourceMissing, missing)
		}
		shown := j.Query
		j.Query = hive.QueryOf(j.Name, j.Conf)
		addOutlineQuery(j, shown)
	}
}

func (s *survey) addLogs(jobs []*job.Job) {
	failed := map[string]bool{}
	for _, j := range jobs {
		for _, container := range failedContainers(j) {
			failed[container] = true
		}
	}
	parsers := map[string]*tasklog.Parser{}
	parserOf := func(container string) *tasklog.Parser {
		if parsers[container] == nil {
			parsers[container] = &tasklog.Parser{
				KeepStreams: failed[container] || jobs[0].Engine == job.Spark && isMaster(container),
			}
		}
		return parsers[container]
	}

	var failure error
	for _, name := range slices.Concat(s.files[aggregatedLogFile], s.files[containerLogFile]) {
		err := use(s.folder, name, func(kind fileKind, in io.Reader) error {
			if kind == aggregatedLogFile {
				return tasklog.ParseAggregated(in, func(place job.Place, file string) func([]byte) {
					if !tasklog.Wanted(file) {
						return nil
					}
					parser := parserOf(place.Container)
					parser.StartFile(file)
					return parser.Line
				})
			}
			return parserOf(containerName.FindString(name)).Parse(path.Base(name), in)
		})
		failure = cmp.Or(failure, err)
	}

	logs := map[string]map[string]job.Log{}
	for _, j := range jobs {
		j.Logs = map[string]job.Log{}
		id, _ := job.ParseID(j.ID) // one that did not run on YARN has no logs
		logs[id] = j.Logs
	}
	for container, parser := range parsers {
		if id, _ := job.ParseID(container); logs[id] != nil && !parser.Empty() {
			logs[id][container] = parser.Log()
		}
	}
	for _, j := range jobs {
		if j.Engine == job.Spark {
			placeMasters(j)
		}
		noteLogs(j, failure)
	}
}

func noteLogs(j *job.Job, failure error) {
	switch {
	case failure != nil:
		j.Note(job.SourceLogs, job.SourcePartial, failure.Error())
	case len(j.Logs) == 0:
		command := "yarn logs -applicationId " + job.ApplicationID(j.ID)
		j.Note(job.SourceLogs, job.SourceMissing, "the folder has none of this job; add the output of `"+command+"`")
	default:
		j.Note(job.SourceLogs, job.SourceRead, fmt.Sprintf("%d of the job's containers", len(j.Logs)))
	}
}

// failedContainers are those whose stdout and stderr may say why something failed. A launcher's container succeeds
// though its action fails.
func failedContainers(j *job.Job) (containers []string) {
	launcher := job.IsLauncher(j.Name)
	for i, master := range j.Masters {
		if launcher || i < len(j.Masters)-1 || j.State != job.Succeeded && !j.Live() {
			containers = append(containers, master.Container)
		}
	}
	if j.Driver != nil {
		for _, e := range j.Driver.Executors {
			if e.RemovedMS > 0 {
				containers = append(containers, e.Container)
			}
		}
	}
	for a := range j.Attempts {
		if launcher || a.State == job.Failed {
			containers = append(containers, a.Container)
		}
	}
	return containers
}

// addConsoles adds no job that the history files lack, as those say which ones the folder is about. It returns the
// failures of the client itself that followed one of those jobs.
func (s *survey) addConsoles(jobs []*job.Job, zone *time.Location) (inClient []*job.Job) {
	names, outlines := s.consoles(zone)
	for n, name := range names {
		used, otherFailed := false, false
		for _, outline := range outlines[n] {
			i := slices.IndexFunc(jobs, func(j *job.Job) bool { return isOutlineOf(j, outline) })
			if i < 0 && used && outline.ID == "" && outline.State == job.Failed {
				inClient = append(inClient, outline)
				continue
			}
			if i < 0 {
				otherFailed = otherFailed || outline.State == job.Failed
				continue
			}
			AddOutline(jobs[i], outline)
			used = true
		}
		switch {
		case otherFailed:
			s.unused = append(s.unused, name+" shows a failure outside the jobs of the history files; give it alone")
		case !used:
			s.unused = append(s.unused, name+" names none of the jobs of the history files")
		}
	}
	return inClient
}

// addBestPlan takes the longest plan, since of a query's forms that is EXTENDED, which shows the most.
func (s *survey) addBestPlan(jobs []*job.Job) {
	var best, from string
	var failure error
	for _, name := range s.files[planFile] {
		s.skip(use(s.folder, name, func(_ fileKind, in io.Reader) error {
			plan, err := ReadPlan(in, name)
			if len(plan) > len(best) {
				best, from = plan, name
			}
			failure = cmp.Or(err, failure)
			return nil
		}))
	}

	queries := map[string]bool{}
	for _, j := range jobs {
		if j.Query != nil {
			queries[j.Query.ID] = true
		}
	}
	for _, j := range jobs {
		switch {
		case j.Query != nil && j.Query.Plan != "" && (j.Engine == job.Tez || best == "" || len(queries) > 1):
			// Hive's hook has the plan that ran, with the ids of the operators.
		case best != "" && len(queries) > 1:
			j.Note(job.SourcePlan, job.SourcePartial, from+" is not used, as the jobs are those of several queries")
		case best != "":
			AddPlan(j, best, from)
		case failure != nil:
			j.Note(job.SourcePlan, job.SourceMissing, failure.Error())
		}
	}
}
