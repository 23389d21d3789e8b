package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// launcherPlaces are where a launcher ran its program: in its map up to Oozie 4, and from Oozie 5 in its master.
func (s *study) launcherPlaces() (places []job.Place) {
	if s.tool() != launcher {
		return nil
	}
	if s.job.Engine != job.MapReduce || s.job.Uber {
		for _, master := range s.job.Masters {
			places = append(places, master.Place)
		}
		return places
	}
	for a := range s.job.Attempts {
		places = append(places, a.Place)
	}
	return places[max(len(places)-failedLogs, 0):]
}

// children are the ids of the jobs that a launcher's logs say it started, and never nil.
func (s *study) children() (ids []string) {
	for _, place := range s.launcherPlaces() {
		ids = append(ids, s.job.Logs[place.Container].Children...)
	}
	return slices.DeleteFunc(distinct(ids), func(id string) bool { return id == s.job.ID })
}

// launcherWait is what can be said of a launcher's time.
func (s *study) launcherWait() outcome {
	places := s.launcherPlaces()
	if children := s.children(); len(children) > 0 {
		return needs("the jobs that this launcher started: diag job %s", children[0])
	}
	if slices.ContainsFunc(places, func(place job.Place) bool { _, read := s.job.Logs[place.Container]; return read }) {
		return needs("a look at the program that this launcher ran, as its log names no job")
	}
	return needs("the launcher's log, which names the jobs that it started")
}

// failedAction covers Oozie 4, whose launcher succeeds whatever becomes of its action.
func (s *study) failedAction() *cause {
	if s.tool() != launcher {
		return nil
	}
	for a := range s.job.Attempts {
		place := a.Place
		if s.job.Uber && len(s.job.Masters) > 0 {
			place = s.job.Masters[len(s.job.Masters)-1].Place
		}
		errors, _ := a.Measures.Get(job.ActionErrors)
		if reason := s.job.Logs[place.Container].ActionError; a.State == job.Succeeded && (errors > 0 || reason != "") {
			c := s.actionCause(place, reason)
			c.Summary += ", though its launcher succeeded"
			return c
		}
	}
	return nil
}

func (s *study) actionCause(place job.Place, reason string) *cause {
	c := &cause{Finding: Finding{Kind: Failure, Confidence: Confirmed, Summary: "The Oozie action failed"}, fatal: true}
	if _, rest, ok := strings.Cut(s.job.Name, ":A="); ok {
		action, _, _ := strings.Cut(rest, ":ID=")
		c.Summary = "The Oozie action " + human.Clip(action, maxDescription) + " failed"
	}
	c.note("%s", cmp.Or(human.Labelled("The launcher says: ", human.Clip(reason, maxMessage)), "The launcher counted an error; its log has the reason."))
	log := s.job.Logs[place.Container]
	if root := parseTrace(log.Trace); root.class != "" {
		c.note("Root exception: %s", root)
		c.noteFrame(root)
	}
	if log.LastError != "" {
		c.note("Its last error was: %s", human.Clip(log.LastError, maxMessage))
	}
	c.Fix = "The program's own output is in the launcher's log:\n" + s.logCommand(place)
	if children := s.children(); len(children) > 0 {
		c.Fix = "If " + children[len(children)-1] + ", the last job that it started, failed, mend that. " + c.Fix
	}
	return c
}
