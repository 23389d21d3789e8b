package poll

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"diag/job"
)

// maxSeriesText is more than it takes to tell two queries apart.
const maxSeriesText = 32 << 10

const calendar = `jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?`

// varying is what changes from run to run, in the order in which it is removed. Short numbers stay, as step 1 is not step 2.
var varying = []*regexp.Regexp{
	regexp.MustCompile(`(?s)--[ \t][^\n]*|/\*[^+].*?\*/`),                                                  // comments, where schedulers put ids
	regexp.MustCompile(`[\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}|\b[\da-f]{8,}\b`),                 // random ids
	regexp.MustCompile(`(?:(?:` + calendar + `|\d{1,2})[-_/.:, ]*)*(?:\d{4,}|\x00)(?:[-_/.:,t+ ]*\d+)*z?`), // dates and long numbers
	regexp.MustCompile(`\d\d?(?:[-/:]\d\d?)+|[=<>]\s*['"]?\d+['"]?`),                                       // times, and the hour of a partition
}

var filler = regexp.MustCompile(`[\s;\x00]+`)

// seriesOf is the same for the runs of one job: one user's same stage of the same query, or same name and mapper. It is
// empty for a job with neither. Stored jobs have it, so a change here starts every job's history anew.
func seriesOf(cluster string, j *job.Job) string {
	text, stage := j.Name, ""
	if j.Query != nil && j.Query.SQL != "" {
		text, stage = j.Query.SQL, j.Query.Database+" "+j.Query.Stage
	} else if text == "" {
		return ""
	}
	for _, key := range []string{"mapreduce.job.map.class", "mapred.mapper.class", "stream.map.streamprocessor", "mapreduce.jdbc.input.table.name"} {
		stage += " " + j.Conf[key]
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", cluster, j.User, normalised(stage), normalised(text)))
	return fmt.Sprintf("%x", sum[:8])
}

func normalised(text string) string {
	text = strings.ToLower(text[:min(len(text), maxSeriesText)])
	for _, pattern := range varying {
		text = pattern.ReplaceAllString(text, "\x00")
	}
	return filler.ReplaceAllString(text, "")
}
