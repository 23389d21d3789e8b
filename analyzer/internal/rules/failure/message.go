package failure

import (
	"cmp"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/internal/knownerrors"
)

// explainMessage words a failure of which there are only messages, the most telling first.
func explainMessage(p *rule.Pass, role, who string, messages ...string) *cause.Cause {
	c := cause.New(cause.Confirmed)
	c.Kind, c.Fatal = cause.Failure, true
	message := cmp.Or(messages...)
	root := failures.ParseTrace(message)
	if python := failures.PythonRoot(message); p.Conf.HasExecutors && python.Class != "" {
		root = python
	}
	known, isKnown := findKnown(p, role, messages...)

	switch {
	case isKnown && namesCause(known, root):
		describeKnown(c, known, root)
		if known.Symptom && strings.TrimSpace(message) != known.Line && !root.Telling() {
			c.Note("%s says: %s", who, failures.QuoteMessage(message))
		}
	case root.OutOfMemory() && p.Conf.HasExecutors:
		c.Summarize("The driver ran out of memory: %s", memoryKind(root))
		root.NoteFrame(c)
		c.Fix = largerDriver(p)
	case root.OutOfMemory() && role == knownerrors.RoleClient:
		c.Summarize("%s ran out of memory: %s", who, memoryKind(root))
		root.NoteFrame(c)
		c.Fix = advice.Say("Raise the heap of the client's own JVM; the tasks' settings do not apply to it. With " +
			"beeline, that may be HiveServer2's.").Paste(`export HADOOP_CLIENT_OPTS="$HADOOP_CLIENT_OPTS -Xmx4g"`)
	case root.Class != "":
		c.Summarize("%s failed with %s", who, root.ShortClass())
		root.NoteRoot(c)
		c.Fix = lookUp(root)
	default:
		c.Confidence = cause.Likely
		c.Summarize("%s reported an error", who)
		c.Note("It says: %s", cmp.Or(failures.QuoteMessage(message), "nothing"))
		c.Fix = lookUp(root)
	}
	return c
}
