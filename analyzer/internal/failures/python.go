package failures

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
)

var (
	pythonFrame  = regexp.MustCompile(`^\s+File "(.+)", line (\d+), in (\S+)`)
	pythonRaised = regexp.MustCompile(`^([A-Za-z_][\w.]*)(?:: ?(.*))?$`)
	// pythonLibrary is a file that is not the user's own.
	pythonLibrary = regexp.MustCompile(`pyspark[/.]|py4j|-packages/|/lib/python\d|^<`)
)

// PythonRoot is the exception of a text's last Python traceback. It has no class if there is none, or if that only
// passes on one of Java's.
func PythonRoot(text string) (t Trace) {
	var frame, userFrame string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if at := pythonFrame.FindStringSubmatch(line); at != nil {
			frame = fmt.Sprintf("%s(%s:%s)", at[3], path.Base(at[1]), at[2])
			if !pythonLibrary.MatchString(at[1]) {
				userFrame = frame
			}
		} else if raised := pythonRaised.FindStringSubmatch(line); raised != nil && frame != "" {
			t = Trace{Class: raised[1], Message: raised[2], Frame: cmp.Or(userFrame, frame), UserCode: userFrame != ""}
			t.Frames, frame, userFrame = []string{t.Frame}, "", ""
		}
	}

	if strings.HasSuffix(t.Class, "Py4JJavaError") {
		t.Class = ""
	}
	return t
}
