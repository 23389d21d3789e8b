// Package failure has the rules that say why an attempt, an ApplicationMaster or a client failed.
package failure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// maxGroups is how many different failures of one kind say enough. A job can fail in a thousand slightly different
// ways.
const maxGroups = 3

// noneOfKind is the outcome of a rule that found no failure of its kind. A console does not show every attempt.
func noneOfKind(p *rule.Pass) cause.Outcome {
	fatalIsShown := failures.FatalTask(p.Stats) == nil || len(p.Failures) > 0 && p.Failures[0].Fatal
	switch {
	case !p.HasTasks() && (len(p.Failures) == 0 || !fatalIsShown):
		return p.NeedsTasks()
	case len(p.Failures) == 0:
		return cause.RuledOut("no attempt failed")
	}
	return cause.RuledOut("the failed attempts ended in another way")
}

// unlessUnexplained keeps a rule about memory from being ruled out by a process that died without a word.
func unlessUnexplained(check func(*rule.Pass) cause.Outcome) func(*rule.Pass) cause.Outcome {
	return func(p *rule.Pass) cause.Outcome {
		outcome := check(p)
		silent := slices.ContainsFunc(p.Failures, func(f failures.Failure) bool {
			return f.Unexplained() && !taskstats.Threw(f.Attempt) && f.Log.Stderr == "" && f.Log.Stdout == ""
		})
		if silent && len(outcome.Causes) == 0 {
			return cause.Needs("the stdout and stderr of the attempts that ended without naming a cause")
		}
		return outcome
	}
}

// describer words a cause from one of the failures that are alike.
type describer func(p *rule.Pass, c *cause.Cause, f failures.Failure)

// eachGroup makes a Check that gives one cause for each group of like failures of a kind.
func eachGroup(kind failures.Kind, describe describer) func(*rule.Pass) cause.Outcome {
	return func(p *rule.Pass) cause.Outcome {
		found := groups(p, p.Failures.Of(kind))
		if len(found) == 0 {
			return noneOfKind(p)
		}

		var outcome cause.Outcome
		for _, alike := range found {
			c := causeOf(p, alike)
			describe(p, c, mostTelling(alike))
			noteSpread(c, alike)
			noteLostExecutors(c, alike)
			noteUnknownStage(c, alike[0].Stage)
			outcome.Add(c)
		}
		return outcome
	}
}

// mostTelling is the first of the failures whose streams were read, or else the first.
func mostTelling(alike failures.Failures) failures.Failure {
	hasStreams := func(f failures.Failure) bool { return f.Log.Stderr != "" || f.Log.Stdout != "" }
	return alike[max(slices.IndexFunc(alike, hasStreams), 0)]
}

// noteUnknownStage warns that a fix has taken a task for a map.
func noteUnknownStage(c *cause.Cause, st *taskstats.Stage) {
	assumed, other := st.Memory(), st.Conf.Memory(engine.ShuffleTasks)
	if st.Name == job.UnknownStage && assumed.ContainerKey() != other.ContainerKey() &&
		strings.Contains(c.Fix.String(), assumed.ContainerKey()) {
		c.Fix = c.Fix.Say("The text does not say whether the task was a %s. For a %s, the settings are %s and %s.",
			st.Conf.FileTask, st.Conf.ShuffleTask, other.ContainerKey(), other.OptionsKey())
	}
}

// groups puts together the failures of one stage with the same root exception and site.
func groups(p *rule.Pass, all failures.Failures) []failures.Failures {
	type class struct{ stage, exception string }
	type key struct {
		class
		site string
	}
	classOf := func(f failures.Failure) class { return class{f.Stage.Name, f.Trace.Class} }

	// Only a few logs are read, so a failure with no frame goes with the first of its class that has one.
	sites, firstSites := make([]string, len(all)), map[class]string{}
	for i, f := range all {
		sites[i] = siteOf(p, f)
		firstSites[classOf(f)] = cmp.Or(firstSites[classOf(f)], sites[i])
	}

	var found []failures.Failures
	index := map[key]int{}
	for i, f := range all {
		k := key{classOf(f), cmp.Or(sites[i], firstSites[classOf(f)])}
		if _, seen := index[k]; !seen {
			index[k] = len(found)
			found = append(found, nil)
		}
		found[index[k]] = append(found[index[k]], f)
	}
	return lists.First(found, maxGroups)
}

// siteOf tells failures of one class apart. A full heap fails whichever code asks next, so there it is what filled
// the heap.
func siteOf(p *rule.Pass, f failures.Failure) string {
	if f.Kind == failures.OutOfMemory && f.Trace.Frame != "" && heapWasFull(f.Trace) {
		return cmp.Or(heapUseOf(p, f).what, "its own objects")
	}
	return f.Trace.Frame
}

// causeOf is a failure if it ended the job or might have, and a wrong result if the job went on without the task.
// Otherwise it only cost time.
func causeOf(p *rule.Pass, alike failures.Failures) *cause.Cause {
	c := cause.New(cause.Confirmed)
	c.Kind, c.Fatal, c.AlwaysReport = cause.Slowness, alike[0].Fatal, true
	c.InStage(alike[0].Stage)
	for _, f := range alike {
		c.Subject.Tasks = append(c.Subject.Tasks, f.Task.ID)
		switch {
		case f.Recovered() && f.Figures != nil && f.Attempt.Ran():
			c.Claim(f.Figures.Lost(f.Attempt))
		case f.Recovered():
		case p.Job.State == job.Succeeded:
			c.Kind = cause.Correctness
		default:
			c.Kind = cause.Failure
		}

		// DistCp's logs name only its listing.
		if p.Tool != taskstats.DistCp {
			for _, input := range p.LogOf(f.Attempt).Inputs {
				c.Subject.Files = append(c.Subject.Files, input.Path)
			}
		}
	}
	c.Subject.Tasks = lists.Distinct(c.Subject.Tasks)
	c.Subject.Files = lists.Distinct(c.Subject.Files)
	return c
}

// noteSpread says where the failures fell, which tells bad data from bad code from a bad host.
func noteSpread(c *cause.Cause, alike failures.Failures) {
	first, tasks := alike[0], len(c.Subject.Tasks)
	who := first.Stage.NameOf(first.Task)
	if slices.ContainsFunc(alike, func(f failures.Failure) bool { return f.Stage != first.Stage }) {
		who = human.Plural(tasks, "task")
	} else if planned := max(first.Stage.Planned, len(first.Stage.Listed)); tasks > 1 {
		who = human.Plural(tasks, first.Stage.Noun)
		if first.Stage.HasTasks() || first.Stage.Planned > 0 {
			who = human.Count(tasks) + " of " + human.Plural(planned, first.Stage.Noun)
		}
	}

	text := fmt.Sprintf("%s of %s failed this way", human.Plural(len(alike), "attempt"), who)
	if len(alike) == 1 && !first.Stage.HasTasks() { // Hive prints only a task's last attempt
		text = human.Capitalized(who) + " failed this way"
	}
	text += human.Labelled(", on ", human.List(lists.Distinct(alike.Hosts())))
	switch {
	case first.Fatal:
		text += ", which ended the job"
	case first.Recovered() && first.Stage.HasTasks():
		text += "; a later attempt succeeded"
	}
	if first.Task.ID != "" {
		c.Note("%s.", text)
	}

	if len(c.Subject.Files) > 0 {
		c.Note("The input was %s.", human.List(c.Subject.Files))
	}
}
