package analyzer

import (
	"regexp"
	"slices"
	"strings"

	"diag/internal/human"
)

// trace is the gist of a Java stack trace: its root exception and the frame to look at.
type trace struct {
	class, message string
	// frame is the innermost of user code or, if userCode is false, the innermost outside the JDK.
	frame    string
	userCode bool
	// frames are all those outside the JDK, innermost first.
	frames []string
}

var (
	thrownLine = regexp.MustCompile(`(?:^|: )((?:[a-z_$][\w$]*\.)+[A-Z][\w$]*|[A-Z][\w$]*(?:Exception|Error))(?:\([\w.$]+\))?(?:: ?(.*))?$`)
	frameLine  = regexp.MustCompile(`^\s+at (?:\S+/)?([\w$.<>]+\(.*?\))`)

	jdkPackages       = []string{"java.", "javax.", "jdk.", "sun.", "com.sun."}
	frameworkPackages = []string{
		"org.apache.hadoop.", "org.apache.hive.", "org.apache.orc.", "org.apache.parquet.", "parquet.", "org.apache.avro.",
		"org.apache.commons.", "org.apache.thrift.", "org.apache.sqoop.", "org.apache.pig.", "com.google.",
		"com.fasterxml.", "com.esotericsoftware.", "org.codehaus.", "scala.",
	}
)

func inPackages(frame string, packages []string) bool {
	return slices.ContainsFunc(packages, func(prefix string) bool { return strings.HasPrefix(frame, prefix) })
}

// parseTrace takes the last "Caused by" as the root. Its own frames come first, then those of the exceptions around it.
func parseTrace(text string) (t trace) {
	var frames, outer []string
	suppressed := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if frame := frameLine.FindStringSubmatch(line); frame != nil {
			if !suppressed {
				frames = append(frames, frame[1])
			}
			continue
		}
		suppressed = suppressed || strings.HasPrefix(strings.TrimSpace(line), "Suppressed: ")
		cause, caused := strings.CutPrefix(line, "Caused by: ")
		if thrown := thrownLine.FindStringSubmatch(cause); thrown != nil && (caused || t.class == "") {
			t.class, t.message = thrown[1], thrown[2]
			frames, outer, suppressed = nil, append(frames, outer...), false
		}
	}
	frames = append(frames, outer...)
	frames = slices.DeleteFunc(frames, func(frame string) bool { return inPackages(frame, jdkPackages) })
	t.frames = frames
	if i := slices.IndexFunc(frames, func(frame string) bool { return !inPackages(frame, frameworkPackages) }); i >= 0 {
		t.frame, t.userCode = frames[i], true
	} else if len(frames) > 0 {
		t.frame = frames[0]
	}
	return t
}

// shortClass is the exception's name without its package.
func (t trace) shortClass() string { return t.class[strings.LastIndexByte(t.class, '.')+1:] }

func (t trace) String() string {
	if t.message == "" {
		return t.class
	}
	return t.class + ": " + human.Clip(t.message, maxMessage)
}

// outOfMemory matches what Hadoop reports of an OutOfMemoryError: often just its message.
var outOfMemoryMessage = regexp.MustCompile(`\A(?:Error: )?(Java heap space|GC overhead limit exceeded|Metaspace|PermGen space|` +
	`Direct buffer memory|Requested array size exceeds VM limit|[Uu]nable to create (?:new )?native thread)`)

// haltedMessage is Hadoop 3 quoting the stderr of a JVM in which a thread other than the task's ran out of memory.
var haltedMessage = regexp.MustCompile(`(?s)\A(?:\[[^\]]*\])?Exception from container-launch.*\nHalting due to Out Of Memory Error`)

// rootOf finds the root exception in Hadoop's message, and takes from the log what the message lacks.
func rootOf(message, logged string) trace {
	t, fromLog := parseTrace(message), parseTrace(logged)
	if kind := outOfMemoryMessage.FindStringSubmatch(message); kind != nil {
		t.class, t.message = "java.lang.OutOfMemoryError", kind[1]
	}
	if haltedMessage.MatchString(message) && !t.outOfMemory() {
		if fromLog.outOfMemory() {
			return fromLog
		}
		return trace{class: "java.lang.OutOfMemoryError"}
	}
	if t.class == "" || t.frame == "" && fromLog.frame != "" && (t.class == fromLog.class || !t.outOfMemory()) {
		return fromLog
	}
	return t
}

func (t trace) outOfMemory() bool { return strings.HasSuffix(t.class, "OutOfMemoryError") }
