package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// layOutJob writes the title of a job's report and the few lines under it.
func layOutJob(p page, d analyzer.Diagnosis) {
	j := d.Job
	layOutJobTitle(p, d)
	paragraphIfAny(p, "", jobFacts(d))
	paragraphIfAny(p, "Time", join(
		namedDuration("queue", j.Time.QueueMS),
		namedDuration("start-up", j.Time.StartupMS),
		namedDuration("tasks", j.Time.TasksMS),
		namedDuration("commit", j.Time.CommitMS),
	))
	paragraphIfAny(p, "Memory", memoryUse(j))
	layOutEnding(p, d)
}

// layOutEnding says how far the job has got, or what ended it.
func layOutEnding(p page, d analyzer.Diagnosis) {
	j := d.Job
	if len(j.Children) > 0 {
		p.paragraph("", "This launcher started "+human.List(j.Children)+".")
	}
	if d.Running != nil {
		paragraphIfAny(p, "Tasks", stageProgress(d.Running))
	}

	failureIsExplained := len(d.Findings) > 0 && d.Findings[0].Kind == analyzer.Failure
	switch {
	case j.KilledBy != "":
		p.paragraph("Killed by", j.KilledBy)
	case !failureIsExplained:
		paragraphIfAny(p, "Hadoop says", j.Diagnostics)
	}
}

func layOutJobTitle(p page, d analyzer.Diagnosis) {
	j := d.Job
	unnamed := "The job"
	if d.Query != nil {
		unnamed = "The query"
	}
	title := cmp.Or(j.ID, unnamed) + human.Labelled(" ", string(j.State))
	if j.ID == "" && j.State == job.Incomplete {
		title = unnamed + ", as far as the text shows it"
	}
	if j.SubmitMS != nil && j.FinishMS != nil {
		title += " after " + human.Duration(max(*j.FinishMS-*j.SubmitMS, 0))
	}

	level := neutral
	if d.Running != nil && j.SubmitMS != nil {
		title += " for " + human.Duration(max(d.Running.AsOfMS-*j.SubmitMS, 0))
	} else if j.State != job.Succeeded && j.State != "" {
		level = bad
	}
	p.title(title, level)
}

func jobFacts(d analyzer.Diagnosis) string {
	j := d.Job
	name := human.Clip(j.Name, maxName)
	// Hive names a job after its SQL, with "..." for the middle. The report shows the SQL itself.
	if d.Query != nil && strings.Contains(name, "...") {
		name = ""
	}

	facts := []string{OrBlank(j.SubmitMS, dateAndTime), name, human.Clip(j.User, maxName), human.Clip(j.Queue, maxName)}
	if j.Engine != job.MapReduce {
		facts = append(facts, j.Engine)
	}
	facts = append(facts, taskCounts(d)...)
	if j.Uber {
		facts = append(facts, "uber")
	}
	return join(facts...)
}

// taskCounts returns the numbers of maps and reducers. Without the job's history a zero can mean that the evidence,
// such as a console, did not give the number, so it is left out.
func taskCounts(d analyzer.Diagnosis) []string {
	hasHistory := slices.ContainsFunc(d.Sources, func(s analyzer.Source) bool {
		isHistory := s.Name == job.SourceHistoryFile || s.Name == job.SourceHistoryServer
		return isHistory && s.Status != job.SourceMissing
	})
	zeroIsKnown := hasHistory && d.Job.Engine == job.MapReduce

	var counts []string
	add := func(count *int64, noun string) {
		if count != nil && (*count > 0 || zeroIsKnown) {
			counts = append(counts, human.Plural(*count, noun))
		}
	}
	if d.Job.Engine != job.MapReduce && d.Job.Maps != nil && d.Job.Reduces != nil {
		add(new(*d.Job.Maps+*d.Job.Reduces), "task")
		return counts
	}
	add(d.Job.Maps, "map")
	add(d.Job.Reduces, "reducer")
	return counts
}

func memoryUse(j *analyzer.JobSummary) string {
	if j.MemoryGBHours == nil || *j.MemoryGBHours <= 0 {
		return ""
	}

	held := *j.MemoryGBHours
	if j.WastedGBHours == nil || *j.WastedGBHours <= 0 {
		return gbHours(held)
	}
	wasted := *j.WastedGBHours
	return fmt.Sprintf("%s, of which ~%s wasted (%s)", gbHours(held), gbHours(wasted), human.Percent(wasted/held))
}
