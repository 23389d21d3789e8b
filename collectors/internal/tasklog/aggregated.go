package tasklog

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/collectors/internal/textfile"
	"diag/job"
)

var (
	containerHeader = regexp.MustCompile(`(?m)^Container: (container_\w+) on (\S+?)(?:[_:](\d{1,5}))?(?:\s|$)`)
	fileHeader      = regexp.MustCompile(`^(?:LogLength|Log ?Contents|Log Upload Time|LogLastModifiedTime):`)
)

// LooksAggregated reports whether a file that starts with head is the output of `yarn logs`.
func LooksAggregated(head []byte) bool { return containerHeader.Match(head) }

// kindOf is the name of a container's file, less what saving or packing added to it.
func kindOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".txt")
}

// Wanted reports whether a container's file of that name is worth reading.
func Wanted(name string) bool {
	return slices.Contains([]string{"syslog", "syslog.shuffle", "stdout", "stderr", "prelaunch.err"}, kindOf(name))
}

// AttemptOf returns the id of the Tez attempt whose log a container's file of that name is, or nothing.
func AttemptOf(name string) string {
	if id, found := strings.CutPrefix(kindOf(name), "syslog_attempt_"); found {
		return "attempt_" + id
	}
	return ""
}

// Sections follows the headers in the output of `yarn logs`.
type Sections struct {
	// Place is the container that the lines belong to, and File the name of its file. Between two files that is empty.
	Place job.Place
	File  string
	// inHeader says that the file's content has not begun.
	inHeader bool
}

// Header reports whether a line is one that `yarn logs` added.
func (s *Sections) Header(line []byte) bool {
	switch {
	case bytes.HasPrefix(line, []byte("Container: ")) && containerHeader.Match(line):
		match := containerHeader.FindStringSubmatch(string(line))
		port, _ := strconv.Atoi(match[3]) // absent is 0
		s.Place, s.File = job.Place{Host: match[2], Port: port, Container: match[1]}, ""
	case s.Place.Container == "":
		return false
	case bytes.HasPrefix(line, []byte("LogType:")):
		s.File, s.inHeader = string(bytes.TrimSpace(line[len("LogType:"):])), true
	case bytes.HasPrefix(line, []byte("End of LogType:")):
		s.File = ""
	default:
		s.inHeader = s.inHeader && fileHeader.Match(line)
		return s.inHeader
	}
	return true
}

// ParseAggregated hands each line in the output of `yarn logs` to the reader that open returns for its file. That is
// nil for a file which is not wanted.
func ParseAggregated(r io.Reader, open func(place job.Place, file string) func(line []byte)) error {
	var sections Sections
	var read func(line []byte)
	opened := false
	return textfile.EachLine(r, func(line []byte) {
		if sections.Header(line) {
			opened = false
			return
		}
		if !opened {
			read, opened = open(sections.Place, sections.File), true
		}
		if read != nil {
			read(line)
		}
	})
}
