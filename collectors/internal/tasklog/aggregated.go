package tasklog

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

var containerHeader = regexp.MustCompile(`(?m)^Container: (container_\w+) on \S+`)

// LooksAggregated reports whether a file that starts with head is the output of `yarn logs`.
func LooksAggregated(head []byte) bool { return containerHeader.Match(head) }

// Wanted reports whether a container's file of that name is worth reading.
func Wanted(name string) bool {
	return slices.Contains([]string{"syslog", "stdout", "stderr"}, strings.TrimSuffix(strings.ToLower(name), ".txt"))
}

// ParseAggregated hands each wanted file in the output of `yarn logs` to its container's parser.
func ParseAggregated(r io.Reader, parserOf func(container string) *Parser) error {
	var container string
	var parser *Parser
	return EachLine(r, func(line []byte) {
		switch {
		case bytes.HasPrefix(line, []byte("Container: ")) && containerHeader.Match(line):
			container, parser = string(containerHeader.FindSubmatch(line)[1]), nil
		case bytes.HasPrefix(line, []byte("LogType:")):
			parser = nil
			if container != "" && Wanted(string(bytes.TrimSpace(line[len("LogType:"):]))) {
				parser = parserOf(container)
				parser.startFile()
			}
		case bytes.HasPrefix(line, []byte("End of LogType:")):
			parser = nil
		case parser != nil:
			parser.line(line)
		}
	})
}
