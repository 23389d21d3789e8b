package analyzer

import (
	"cmp"
	"fmt"
	"strings"

	"diag/internal/human"
	"diag/job"
)

var taskException = rule{
	Rule: Rule{
		ID: taskExceptionID, Kind: Failure, Title: "A task threw an exception",
		Detects: "Attempts that failed with an exception, or whose process ended with no explanation. Also a failed " +
			"action of Oozie 4, whose launcher succeeds all the same.",
		Method: "The root of the chain of causes is shown, with the first frame that is neither the JDK's, Hadoop's, Hive's " +
			"nor a common library's. Attempts with the same root and frame are one finding.",
		Remedy: "Mend the code at that frame, or the input that the finding names.",
	},
	readsTasks: true,
	check: func(s *study) outcome {
		if c := s.failedAction(); c != nil {
			return found(c)
		}
		return s.explainFailures(taskExceptionID, func(c *cause, f failure) {
			if f.trace.class == "" {
				c.Confidence = Possible
				c.Summary = fmt.Sprintf("A %s failed without naming an exception", f.stage.noun())
				c.note("Hadoop says: %s", cmp.Or(human.Clip(f.attempt.Diagnostics, maxMessage), "nothing"))
				c.Fix = "Read the attempt's stderr and syslog:\n" + s.logCommand(f.attempt.Place)
				return
			}
			c.Summary = fmt.Sprintf("A %s threw %s", f.stage.noun(), f.trace.shortClass())
			c.note("Root exception: %s", f.trace)
			c.noteFrame(f.trace)
			c.Fix = exceptionFix(f, c.Subject) + " The whole trace is in:\n" + s.logCommand(f.attempt.Place)
		})
	},
}

func exceptionFix(f failure, subject Subject) string {
	code := "the job"
	if f.trace.userCode {
		code = f.trace.frame
	}
	switch {
	case f.stage.study.tool() == distCp && strings.HasPrefix(f.trace.message, "Check"):
		return "Checksums depend on the block size, so keep that with -pb. If they still differ, the file changed or was damaged during the copy."
	case f.stage.study.tool() == distCp && f.task.State != job.Succeeded:
		return "Mend what the exception names, and run the copy again with -update, which skips what is already there."
	case f.task.State == job.Succeeded:
		return fmt.Sprintf("The same input passed later, so look for what differs between runs of %s, such as a remote service.", code)
	case len(subject.Tasks) == 1 && len(f.stage.Tasks) > 1:
		return fmt.Sprintf("Only this task failed, so suspect a row in %s: mend it, or make %s handle it.", cmp.Or(human.List(subject.Files), "its input"), code)
	}
	return fmt.Sprintf("Mend %s, or what it depends on, so that this is not thrown.", code)
}
