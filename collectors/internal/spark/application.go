package spark

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// ID is the application's, or empty if the log lacks its start.
func (l *Log) ID() string { return cmp.Or(l.id, l.conf["spark.app.id"]) }

// Empty reports whether nothing at all was read, and says why if that is known.
func (l *Log) Empty() error {
	if l.startMS > 0 || len(l.open)+len(l.ended) > 0 {
		return nil
	}
	return errors.New(cmp.Or(l.damage, "it has no event of an application"))
}

// Application is what the log shows, completed by what YARN knows, which may be nil. The source names the log.
func (l *Log) Application(inYARN *job.Job, source string) *job.Job {
	app := &job.Job{ID: l.ID(), State: job.Incomplete, SubmitMS: l.startMS, FinishMS: l.endMS}
	if l.endMS > 0 {
		app.State = job.Succeeded
	}
	if l.exitCode != 0 {
		app.State, app.Diagnostics = job.Failed, fmt.Sprintf("User application exited with status %d", l.exitCode)
	}
	if l.masterMS > 0 {
		app.Masters = []job.Master{{StartMS: l.masterMS}}
	}
	if inYARN != nil && inYARN.State != "" {
		app = new(*inYARN)
		app.Sources = slices.Clone(app.Sources)
	}

	// In cluster mode YARN has only the name of the script or the class.
	app.Engine, app.Name, app.User = job.Spark, cmp.Or(l.name, app.Name), cmp.Or(app.User, l.user)
	app.Queue = cmp.Or(app.Queue, l.conf["spark.yarn.queue"], "default")
	if app.Live() {
		app.AsOfMS = max(app.AsOfMS, l.lastMS)
	}
	if app.Conf = maps.Clone(l.conf); app.Conf != nil {
		app.Note(job.SourceConf, job.SourceRead, "the event log")
	}

	app.Driver = l.driverUntil(cmp.Or(l.endMS, app.AsOfMS, l.lastMS))
	l.addExecutions(app, source)
	if app.State == job.Succeeded && l.anyFailed {
		app.State = job.Failed
	}
	return app
}

func (l *Log) driverUntil(endMS int64) *job.Driver {
	driver := l.driver
	driver.Pauses = l.pauses.longestFirst()
	for _, e := range l.executors {
		driver.Executors = append(driver.Executors, *e)
		driver.ExecutorMS += max(cmp.Or(e.RemovedMS, endMS)-e.AddedMS, 0)
	}
	slices.SortFunc(driver.Executors, func(a, b job.Executor) int {
		return cmp.Or(cmp.Compare(a.AddedMS, b.AddedMS), cmp.Compare(a.ID, b.ID))
	})
	return &driver
}

func (l *Log) addExecutions(app *job.Job, source string) {
	executions := slices.Concat(l.ended, l.open)
	slices.SortStableFunc(executions, func(a, b *execution) int { return cmp.Compare(a.startMS, b.startMS) })

	missing, unended := l.damage, l.unendedAttempts()
	app.Jobs = []*job.Job{}
	for _, x := range executions {
		if len(x.stages) == 0 && x.state() != job.Failed {
			continue
		}

		j := x.job(app, unended, l.lastMS)
		if lacks := cmp.Or(x.missing(), l.silence(x, app)); lacks != "" || l.damage != "" || j.State == job.Incomplete {
			missing = cmp.Or(missing, lacks, "it ends before "+strings.Replace(x.name, "/", " ", 1)+" does")
			j.Note(job.SourceEventLog, job.SourcePartial, source+": "+missing)
		} else {
			j.Note(job.SourceEventLog, job.SourceRead, source)
		}
		app.Jobs = append(app.Jobs, j)
	}

	if l.endMS == 0 && !app.Live() {
		missing = cmp.Or(missing, "it ends before the application does")
	}
	app.Note(job.SourceEventLog, job.SourceRead, source)
	if missing != "" {
		app.Note(job.SourceEventLog, job.SourcePartial, source+": "+missing)
	}
	if left := l.driver.LeftOut; left > 0 {
		which := "longest"
		if l.driver.OnDemand {
			which = "latest"
		}
		app.Note("executions", job.SourcePartial, fmt.Sprintf(
			"only the %s %d of its %d executions and jobs are judged, with any that failed",
			which, len(app.Jobs), len(app.Jobs)+left))
	}
}

// unendedAttempts has, by stage, the start of each attempt that has no end.
func (l *Log) unendedAttempts() map[*stage][]unended {
	byStage := map[*stage][]unended{}
	for _, id := range slices.Sorted(maps.Keys(l.started)) {
		var e taskEvent
		if decodes(l.started[id], &e) && l.stages[e.Stage] != nil {
			byStage[l.stages[e.Stage]] = append(byStage[l.stages[e.Stage]], unended{&e, l.attemptOf(&e)})
		}
	}
	return byStage
}

type unended struct {
	event   *taskEvent
	attempt job.Attempt
}

// missing says what the log lacks of an execution. The driver drops events when it cannot keep up.
func (x *execution) missing() string {
	for _, st := range x.stages {
		if st.succeeded && len(st.tasks) < st.planned {
			return fmt.Sprintf("it has only %d of the %d tasks of %s", len(st.tasks), st.planned, st.name())
		}
	}
	return ""
}

// silence says how far behind the log of a running job is, if that is far.
func (l *Log) silence(x *execution, app *job.Job) string {
	const longMS = 30_000
	ms := app.AsOfMS - l.lastMS
	if !app.Live() || ms < longMS || !slices.Contains(slices.Collect(maps.Values(l.byJob)), x) {
		return ""
	}
	return "it has had no event for " + human.Duration(ms)
}

func (x *execution) job(app *job.Job, unended map[*stage][]unended, lastEventMS int64) *job.Job {
	j := &job.Job{
		ID: app.ID + "/" + x.name, Name: x.callSite, Engine: job.Spark, State: x.state(), Diagnostics: x.failure,
		SubmitMS: x.startMS, AdmitMS: x.startMS, LaunchMS: x.startMS, FinishMS: x.endMS, Stages: []job.Stage{},
	}
	switch {
	case j.State != job.Incomplete:
	case app.Live():
		j.State, j.AsOfMS = job.Running, app.AsOfMS
	case app.State == job.Failed || app.State == job.Killed:
		j.State, j.FinishMS = job.Killed, max(app.FinishMS, x.startMS) // it ended with its driver
	}

	if len(x.conf) > 0 {
		j.Conf = map[string]string{}
		maps.Copy(j.Conf, app.Conf)
		maps.Copy(j.Conf, x.conf)
	}
	for i, st := range x.stages {
		built := st.built(j, unended[st], app.Live(), lastEventMS)
		built.Parents, built.Broadcasts = x.parentsOf(i, j.Stages)
		j.Stages = append(j.Stages, built)
	}
	return j
}

func (st *stage) name() string { return "stage " + strconv.Itoa(st.id) }

// built shares the attempts with the log, unless that may be read on.
func (st *stage) built(j *job.Job, unended []unended, live bool, lastEventMS int64) job.Stage {
	own := *st
	if live || len(unended) > 0 {
		own.tasks, own.byPartition = slices.Clone(st.tasks), maps.Clone(st.byPartition)
		for i := range own.tasks {
			own.tasks[i].Attempts = slices.Clone(own.tasks[i].Attempts)
		}
	}
	// The driver holds back the events of tasks, but not a stage's end. So only a stage's last task is known to run on.
	seenMS := lastEventMS
	if len(unended) == 1 && len(st.tasks)+1 >= st.planned {
		seenMS = j.AsOfMS
	}
	for _, u := range unended {
		if j.Live() {
			u.attempt.State, u.attempt.FinishMS = job.Running, seenMS
		}
		own.add(u.event, u.attempt)
	}

	built := job.Stage{
		Name: st.name(), Planned: max(st.planned, len(own.tasks)), Tasks: own.tasks, Reads: job.ReadsFiles,
		SubmitMS: st.submitMS, CallSite: st.callSite, Plan: slices.Clone(st.nodes),
	}
	if st.of.endMS == 0 {
		built.Plan = st.of.plan.nodesOf(st)
	}
	if len(st.parents) > 0 && st.shuffleBytes >= st.fileBytes { // otherwise it read a cache in their place
		built.Reads = job.ReadsShuffle
	}
	ofStage := j.State
	if ofStage == job.Failed && !st.namedIn(j.Diagnostics) {
		ofStage = job.Killed
	}
	for i := range built.Tasks {
		settle(&built.Tasks[i], ofStage)
	}
	for n := 0; j.Live() && st.endMS == 0 && len(built.Tasks) < st.planned; n++ {
		if _, began := own.byPartition[n]; !began {
			built.Tasks = append(built.Tasks, job.Task{ID: fmt.Sprintf("task_%d_%d", st.id, n), State: job.Pending})
		}
	}
	return built
}

// namedIn reports whether a job's message says that this stage's failure ended it.
func (st *stage) namedIn(message string) bool {
	return strings.Contains(message, " in "+st.name()+".") ||
		strings.Contains(message, fmt.Sprintf("Stage %d (", st.id))
}

// settle gives a task its state.
func settle(t *job.Task, ofStage job.State) {
	slices.SortStableFunc(t.Attempts, func(a, b job.Attempt) int { return cmp.Compare(a.StartMS, b.StartMS) })
	has := func(state job.State) bool {
		return slices.ContainsFunc(t.Attempts, func(a job.Attempt) bool { return a.State == state })
	}

	switch {
	case has(job.Succeeded):
		t.State = job.Succeeded
	case has(job.Running):
		t.State = job.Running
	case ofStage == job.Running:
		t.State = job.Pending
	case ofStage == job.Failed && has(job.Failed):
		t.State = job.Failed
	case ofStage == job.Incomplete:
		t.State = job.Incomplete
	default:
		t.State = job.Killed
	}
}

// parentsOf finds the stages that ran in place of its skipped parents. It also waits for an earlier one that feeds no
// shuffle, as a broadcast, a subquery or a sample of the keys does.
func (x *execution) parentsOf(index int, earlier []job.Stage) (parents, broadcasts []string) {
	st, feeds := x.stages[index], map[string]bool{}
	for _, built := range earlier {
		for _, name := range built.Parents {
			feeds[name] = true
		}
	}

	for _, other := range x.stages[:index] {
		ranAs := func(id int) bool {
			rdd, listed := x.listed[id]
			return id == other.id || listed && rdd == other.lastRDD
		}
		switch {
		case slices.ContainsFunc(st.parents, ranAs):
			parents = append(parents, other.name())
		case !feeds[other.name()] && !other.shuffled && other.endMS > 0 && other.endMS <= st.submitMS:
			parents, broadcasts = append(parents, other.name()), append(broadcasts, other.name())
		}
	}
	return parents, broadcasts
}
