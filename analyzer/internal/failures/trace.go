package failures

import (
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/cause"
	"diag/internal/human"
	"diag/job"
)

// Trace is the gist of a Java stack trace: its root exception and the frame to look at.
type Trace struct {
	Class, Message string
	// More is the rest of a message of several lines.
	More string
	// Wrappers are the exceptions around the root, outermost first, each with its message.
	Wrappers []string
	// Frame is the innermost of user code or, if UserCode is false, the innermost outside the JDK.
	Frame    string
	UserCode bool
	// Frames are all those outside the JDK, innermost first.
	Frames []string
	// Inferred says that only the way in which the process ended shows the exception.
	Inferred bool
}

const className = `(?:[a-z_$][\w$]*\.)+[A-Z][\w$]*|[A-Z][\w$]*(?:Exception|Error)`

var (
	thrownLine = regexp.MustCompile(
		`(?:^|: |^Exception in thread "[^"]*" )(` + className + `)(?:\([\w.$]+\))?(?:: ?(.*))?$`,
	)
	// thrownInLine is an exception that Tez or Hive has put after words of its own.
	thrownInLine = regexp.MustCompile(`[\s,:\['(]((?:[a-z_$][\w$]*\.){2,}[A-Z][\w$]*(?:Exception|Error))(?:: ?(.*))?$`)
	frameLine    = regexp.MustCompile(`^\s+at (?:[^\s$]+/)?([\w$.<>/]+\(.*?\))`)

	jdkPackages       = []string{"java.", "javax.", "jdk.", "sun.", "com.sun."}
	frameworkPackages = []string{
		"org.apache.hadoop.", "org.apache.hive.", "org.apache.orc.", "org.apache.parquet.", "parquet.",
		"org.apache.avro.", "org.apache.tez.", "org.apache.spark.", "py4j.", "io.netty.",
		"org.apache.commons.", "org.apache.thrift.", "org.apache.sqoop.", "org.apache.pig.", "com.google.",
		"com.fasterxml.", "com.esotericsoftware.", "org.codehaus.", "scala.",
	}
)

func inPackages(frame string, packages []string) bool {
	return slices.ContainsFunc(packages, func(prefix string) bool { return strings.HasPrefix(frame, prefix) })
}

// IsUserCode reports whether one of a Trace's frames is neither Hadoop's, Hive's nor a common library's.
func IsUserCode(frame string) bool { return !inPackages(frame, frameworkPackages) }

// ParseTrace takes the last "Caused by" as the root. Its own frames come first, then those of the exceptions around it.
func ParseTrace(text string) Trace {
	if strings.Contains(text, "PythonException") || strings.Contains(text, "pyspark") {
		if root := PythonRoot(text); root.Class != "" {
			return root
		}
	}

	var t Trace
	var frames, outer, continued []string
	suppressed := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if frame := frameLine.FindStringSubmatch(line); frame != nil {
			if !suppressed {
				// Only a frame after them shows that lines belong to the message.
				if len(frames) == 0 {
					t.More = strings.TrimSpace(strings.Join(continued, "\n"))
				}
				frames = append(frames, frame[1])
			}
			continue
		}

		suppressed = suppressed || strings.HasPrefix(strings.TrimSpace(line), "Suppressed: ")
		rest, isCause := strings.CutPrefix(line, "Caused by: ")
		thrown := thrownLine.FindStringSubmatch(rest)
		if inLine := thrownInLine.FindStringSubmatch(rest); thrown == nil ||
			inLine != nil && len(inLine[0]) > len(thrown[0]) {
			thrown = inLine
		}
		if thrown != nil && (isCause || t.Class == "") {
			if t.Class != "" {
				t.Wrappers = append(t.Wrappers, t.Class+": "+t.Message)
			}
			t.Class, t.Message, t.More = thrown[1], thrown[2], ""
			outer = append(frames, outer...)
			frames, continued = nil, nil
			suppressed = false
		} else if len(frames) == 0 {
			continued = append(continued, line)
		}
	}

	t.Frames = slices.DeleteFunc(append(frames, outer...), func(f string) bool { return inPackages(f, jdkPackages) })
	if i := slices.IndexFunc(t.Frames, IsUserCode); i >= 0 {
		t.Frame, t.UserCode = t.Frames[i], true
	} else if len(t.Frames) > 0 {
		t.Frame = t.Frames[0]
	}
	return t
}

// QuoteMessage is a whole message, less any stack frames, on one line.
func QuoteMessage(text string) string {
	return human.Quote(strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), frameLine.MatchString), "\n"))
}

// ShortClass is the exception's name without its package.
func (t Trace) ShortClass() string { return t.Class[strings.LastIndexByte(t.Class, '.')+1:] }

func (t Trace) String() string {
	return t.Class + human.Labelled(": ", human.Quote(t.Message+" "+t.More))
}

// OutOfMemory reports whether the JVM reached one of its own limits.
func (t Trace) OutOfMemory() bool {
	return strings.HasSuffix(t.Class, "OutOfMemoryError") || strings.HasSuffix(t.Class, ".MapJoinMemoryExhaustionError")
}

// NoteFrame adds to a cause's evidence the code that was running.
func (t Trace) NoteFrame(c *cause.Cause) {
	switch {
	case t.UserCode:
		c.Note("First frame of user code: %s", t.Frame)
	case t.Frame != "":
		c.Note("Thrown in %s", t.Frame)
	}
}

// NoteRoot adds the exception, the file that it came from, and then its frame.
func (t Trace) NoteRoot(c *cause.Cause) {
	c.Note("Root exception: %s", t)
	t.NoteFile(c)
	t.NoteFrame(c)
}

var filePath = regexp.MustCompile(`(?:\b\w+:/|[\s'"=(])/?/[\w.=@%-]+[\w.=@%:/-]*/[\w.=@%-]*\w`)

// NoteFile adds the innermost exception around the root that names a file of which the cause says nothing yet.
func (t Trace) NoteFile(c *cause.Cause) {
	said := strings.Join(c.Evidence, "\n")
	isNew := func(path string) bool { return !strings.Contains(said, strings.TrimLeft(path, ` '"=(`)) }
	for _, wrapper := range slices.Backward(t.Wrappers) {
		if slices.ContainsFunc(filePath.FindAllString(wrapper, -1), isNew) {
			c.Note("It led to: %s", human.Quote(wrapper))
			return
		}
	}
}

// Telling is false where the root only says that another process ended, or that the chain is cut off.
func (t Trace) Telling() bool {
	switch t.ShortClass() {
	case "", "ExitCodeException", "Shell$ExitCodeException", "InvocationTargetException":
		return false
	}
	return t.Message != "Broken pipe" && t.Message != "Stream closed"
}

const outOfMemoryClass = "java.lang.OutOfMemoryError"

var (
	// outOfMemoryMessage matches what Hadoop reports of an OutOfMemoryError: often just its message.
	outOfMemoryMessage = regexp.MustCompile(`\A(?:Error: )?(Java heap space|GC overhead limit exceeded|Metaspace|` +
		`PermGen space|Direct buffer memory|Requested array size exceeds VM limit|` +
		`[Uu]nable to create (?:new )?native thread)`)
	// haltedMessage is Hadoop 3 quoting the stderr of a JVM in which a thread other than the task's ran out of memory.
	haltedMessage = regexp.MustCompile(
		`(?s)\A(?:Container \S+ finished with .{0,80})?(?:\[[^\]]*\])?Exception from container-launch.*\nHalting due ` +
			`to Out Of Memory Error`,
	)
)

// diedOfMemory is what a JVM prints itself, as when it was told to exit or to run kill on that error.
var diedOfMemory = regexp.MustCompile(`(?m)^(?:# |Terminating due to |Exception in thread "[^"]*" )` +
	`java\.lang\.OutOfMemoryError: (.*)`)

// RootOf finds the root exception in Hadoop's message, and takes from the log what the message lacks.
func RootOf(message string, log job.Log) Trace {
	t, fromLog := ParseTrace(message), ParseTrace(log.Trace)
	if fromLog.Class == "" && !t.Telling() {
		if kind := diedOfMemory.FindStringSubmatch(log.Stdout + "\n" + log.Stderr); kind != nil {
			return Trace{Class: outOfMemoryClass, Message: kind[1]}
		}
		fromLog = uncaughtIn(log.Stderr)
	}
	if kind := outOfMemoryMessage.FindStringSubmatch(message); kind != nil {
		t.Class, t.Message = outOfMemoryClass, kind[1]
	}
	if haltedMessage.MatchString(message) && !t.OutOfMemory() {
		if fromLog.OutOfMemory() {
			return fromLog
		}
		return Trace{Class: outOfMemoryClass}
	}

	logAddsFrames := t.Frame == "" && fromLog.Frame != "" && (t.Class == fromLog.Class || !t.OutOfMemory())
	if t.Class == "" || logAddsFrames || !t.Telling() && fromLog.Telling() {
		return fromLog
	}
	return t
}

// uncaughtIn is the exception that ended a JVM before its logging was set up.
func uncaughtIn(stderr string) Trace {
	_, trace, _ := strings.Cut(stderr, `Exception in thread "main" `)
	return ParseTrace(trace)
}
