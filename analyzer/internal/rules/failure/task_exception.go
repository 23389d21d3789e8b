package failure

import (
	"cmp"
	"regexp"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// TaskException is the rule task-exception.
var TaskException = rule.Rule{
	ID: "task-exception", Kind: cause.Failure, Title: "A task threw an exception",
	Detects: "Attempts that failed with an exception, or whose process ended with no explanation. Also a failed " +
		"action of Oozie 4, whose launcher succeeds all the same.",
	Method: "The message, the container's trace, its stderr and its stdout are looked up in the known errors. For " +
		"any other, the root of the chain of causes is shown, with the first frame that is neither the JDK's, " +
		"Hadoop's, Hive's nor a common library's. Attempts with the same root and frame are one finding.",
	Remedy: "That of the known error. Otherwise fix the code at that frame, or the input that the finding names.",

	NeedsTasks: true,
	Check:      checkTaskException,
	CheckText:  checkTaskException,
}

func checkTaskException(p *rule.Pass) cause.Outcome {
	if c := hiddenFailedAction(p); c != nil {
		return cause.Found(c)
	}
	return eachGroup(failures.Exception, describeException)(p)
}

func describeException(p *rule.Pass, c *cause.Cause, f failures.Failure) {
	message := f.Attempt.Diagnostics
	readLog := advice.Say("The attempt's whole log is in:").Paste(advice.LogCommand(p.Job, f.Attempt.Place))
	evidence := evidenceOf(p, roleOf(f.Stage), message, f.Log.Trace, f.Log.Stderr, f.Log.Stdout)
	if len(c.Subject.Files) == 1 {
		evidence.Input = c.Subject.Files[0]
	}
	known, isKnown := p.KnownErrors.Find(evidence)

	switch {
	case isKnown && namesCause(known, f.Trace):
		describeKnown(c, known, f.Trace)
		if known.Symptom && noteLastWords(c, message, f.Log) {
			c.Fix = advice.Say("Fix what that line names.").Then(readLog)
		}
		if known.Symptom && f.Recovered() && f.Unexplained() {
			c.Confidence = cause.Possible
		}
	case f.Trace.Class != "":
		c.Summarize("A %s threw %s", f.Stage.Noun, f.Trace.ShortClass())
		f.Trace.NoteRoot(c)
		c.Fix = exceptionFix(p, f, c.Subject).Then(readLog)
	default:
		c.Confidence = cause.Possible
		if f.Fatal {
			c.Confidence = cause.Likely
		}
		c.Summarize("A %s failed without naming an exception", f.Stage.Noun)
		c.Note("%s says: %s", p.Conf.Speaker(), cmp.Or(failures.QuoteMessage(message), "nothing"))
		noteLastWords(c, message, f.Log)
		c.Fix = advice.Say("Read the attempt's logs:").Paste(advice.LogCommand(p.Job, f.Attempt.Place))
	}
}

func exceptionFix(p *rule.Pass, f failures.Failure, subject cause.Subject) advice.Fix {
	code := "the job"
	if f.Trace.UserCode {
		code = f.Trace.Frame
	}
	switch {
	case f.Recovered():
		return advice.Say("The same input passed later, so look for what differs between runs of %s, such as a "+
			"remote service.", code)
	case p.Tool == taskstats.DistCp:
		return advice.Say("Fix what the exception names, and run the copy again with -update, which skips what is " +
			"already there.")
	case failedOnRow(f, len(subject.Tasks)):
		return advice.Say("Suspect a row in %s: fix it, or make %s handle it.",
			cmp.Or(human.List(subject.Files), "the task's input"), code)
	}
	return lookUp(f.Trace)
}

// valueException is what code throws on a value that it did not expect.
var valueException = regexp.MustCompile(`(?:OutOfBounds|NullPointer|NumberFormat|Parse|IllegalArgument|` +
	`IllegalState|NoSuchElement|Arithmetic|ClassCast|SerDe)Exception$|^(?:Value|Type|Key|Index|Attribute|` +
	`ZeroDivision)Error$`)

// failedOnRow needs such an exception, and a sign that other rows passed: Hive quotes the row, or the task failed
// alone among tasks that succeeded.
func failedOnRow(f failures.Failure, failedTasks int) bool {
	quotesRow := strings.Contains(f.Attempt.Diagnostics, "while processing row")
	alone := failedTasks == 1 && len(f.Stage.Peers) > 0
	return valueException.MatchString(f.Trace.Class) && (quotesRow || alone)
}
