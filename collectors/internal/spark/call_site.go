package spark

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// inContainer is the folder of a script that a driver on the cluster runs.
	inContainer = regexp.MustCompile(`/\S*/container_\w+/`)
	// fromPython is the place that Spark gives for a method whose caller PySpark did not record.
	fromPython = regexp.MustCompile(` at (?:\w*Method\w*Accessor\w*\.java|<unknown>):\d+$`)
	// ofBatch is what follows a stream's name, if it has one, in the description of each of its batches.
	ofBatch = regexp.MustCompile(`(?s)\A(.*?)\s*\bid = (\w+)\S*\s+runId = \S+\s+batch = \w+`)
)

const batchSite = "a batch of the stream "

func shortCallSite(text string) string {
	text = inContainer.ReplaceAllString(text[:min(len(text), 2000)], "")
	if stream := ofBatch.FindStringSubmatch(text); stream != nil {
		text = batchSite + cmp.Or(stream[1], stream[2])
	}
	return clip(fromPython.ReplaceAllString(strings.Join(strings.Fields(text), " "), "()"))
}
