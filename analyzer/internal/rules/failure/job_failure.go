package failure

import (
	"cmp"
	"maps"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/internal/knownerrors"
	"diag/job"
)

// JobFailure is the rule job-failure.
var JobFailure = rule.Rule{
	ID: "job-failure", Kind: cause.Failure, Title: "The job or its client failed in another way",
	Detects: "Any failure that no other rule explains: a job that Hadoop or Hive killed for a limit, a client that " +
		"failed after its job, a few pasted lines, or a job of which there is only Hadoop's own message.",
	Method: "The job's diagnostics, the client's error and the logs are looked up in the known errors. Every failed " +
		"job gets a failure finding, from this rule if from no other.",
	Remedy: "That of the known error. Otherwise get the job's logs, which the finding says how to do.",

	CheckRest: checkJobFailure,
}

func checkJobFailure(p *rule.Pass, others []*cause.Cause) cause.Outcome {
	explained := slices.ContainsFunc(others, func(c *cause.Cause) bool {
		return c.Kind == cause.Failure && c.Confidence != cause.Possible
	})
	j, console := p.Job, p.Console()
	outcome := cause.RuledOut("the job did not fail")
	switch {
	case explained:
		return cause.RuledOut("another finding explains the failure")
	case j.Live():
	case hasFailed(j):
		outcome.Add(failedJob(p))
	case j.State == job.Killed:
		outcome.Add(ifKnown(explainMessage(p, "", "The job", j.Diagnostics, console.Error)))
	case j.State == job.Succeeded && console.Error != "":
		outcome.Add(ifKnown(explainMessage(p, knownerrors.RoleClient, "The client", console.Error)))
	case j.State == job.Succeeded && ranNoJobInClientMode(p):
		outcome = cause.Suspects("the console of spark-submit: no job ran, and in client mode YARN says SUCCEEDED " +
			"also of a program that threw an exception")
	case j.State != job.Succeeded:
		outcome = cause.Needs("the job's end")
		outcome.Add(unfinishedText(p))
	}
	return outcome
}

func ranNoJobInClientMode(p *rule.Pass) bool {
	return p.Job.Driver != nil && len(p.Siblings) == 0 && p.Conf.Text(engine.DeployMode) != "cluster"
}

// ifKnown is for where most messages are no failure: a user's kill, or something that a client printed on its way.
func ifKnown(c *cause.Cause) *cause.Cause {
	if c.KnownError == "" || c.Symptom {
		return nil
	}
	return c
}

func failedJob(p *rule.Pass) *cause.Cause {
	j, clientError := p.Job, p.Console().Error
	if j.Diagnostics == "" && j.Stages == nil && clientError != "" && j.ID == "" {
		return explainMessage(p, knownerrors.RoleClient, "The client", clientError)
	}

	c := explainMessage(p, "", "The job", slices.Concat([]string{j.Diagnostics, clientError}, loggedErrors(j))...)
	if _, read := j.Logs[p.LastAM().Container]; read && c.KnownError == driverFailed {
		describeDriversExit(p, c)
	}
	if c.KnownError != "" || c.Confidence == cause.Confirmed {
		return c
	}

	c.Summary, c.Evidence = "The job failed, and the evidence does not say why", nil
	if task := failures.FatalTask(p.Stats); task != nil {
		c.Subject.Tasks = []string{task.ID}
	}
	c.Note("%s says: %s", p.Conf.Speaker(),
		cmp.Or(failures.QuoteMessage(j.Diagnostics), failures.QuoteMessage(clientError), "nothing"))
	c.Fix = advice.Say("Give diag the job's logs:").Paste(advice.LogCommand(j, job.Place{}) + " | diag job -")
	return c
}

// unfinishedText judges pasted lines or logs that do not show how the job ended.
func unfinishedText(p *rule.Pass) *cause.Cause {
	pasted := cmp.Or(p.Console().Error, p.Job.Diagnostics)
	if pasted == "" {
		if logged := loggedErrors(p.Job); !p.HasTasks() && len(logged) > 0 {
			return ifKnown(explainMessage(p, "", "A container", logged...))
		}
		return nil
	}

	c := explainMessage(p, "", "The text", pasted)
	if c.KnownError == "" && c.Confidence != cause.Confirmed {
		if p.Console().Error == "" {
			return nil // YARN has diagnostics for a job that is well, too
		}
		c.Confidence, c.Summary = cause.Possible, "The text may show an error, but none that is known"
		c.Fix = advice.Say("Give diag the client's whole output, the job's id or its logs.")
	}
	return c
}

// loggedErrors are the traces and streams of the containers, the ApplicationMaster's first.
func loggedErrors(j *job.Job) []string {
	var texts []string
	for _, container := range slices.Sorted(maps.Keys(j.Logs)) {
		log := j.Logs[container]
		texts = append(texts, log.Trace, log.Stderr, log.Stdout)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
