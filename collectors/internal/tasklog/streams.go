package tasklog

import (
	"bytes"
	"regexp"

	"diag/collectors/internal/trace"
)

// routine is what containers print to stdout and stderr however they end: the complaints of logging libraries, the
// start of the ApplicationMaster's web server, the JVM's warnings and its GC log, and a script's reports of progress.
var routine = regexp.MustCompile(`^(?:log4j:WARN|SLF4J: |INFO: |WARNING: |Picked up _?JAVA|` +
	`reporter:(?:counter|status):|[\d: -]{19,}(?:Starting to run new|Completed running) task attempt|` +
	`\w{3} \d\d, \d{4} \d+:\d\d:\d\d [AP]M (?:com\.(?:sun|google)|org\.glassfish)\.|` +
	`(?:OpenJDK|Java HotSpot).* warning: (?:[Ii]gnoring|Using|Options?) |(?:\S+: )*\[(?:Full )?GC\b|` +
	`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$|Heap$| +(?:\w+ )+ *(?:total \d+K|space \d+K|used \d+K))`)

// stream keeps what a container wrote to stdout or stderr.
type stream struct {
	text trace.Builder
	// inDump says that the lines are those of a thread dump.
	inDump bool
}

func (s *stream) line(line []byte) {
	switch {
	case bytes.HasPrefix(line, []byte("Full thread dump ")):
		s.inDump = true
	case s.inDump:
		s.inDump = !bytes.HasPrefix(line, []byte("JNI global ref"))
	case len(bytes.TrimSpace(line)) > 0 && !routine.Match(line[:min(len(line), 200)]):
		s.text.Add(string(line))
	}
}
