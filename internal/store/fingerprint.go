package store

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"diag/job"
)

// maxSeriesText is more than it takes to tell two queries apart.
const maxSeriesText = 32 << 10

const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?`

// varying is what changes from run to run. Short numbers stay, as step 1 is not step 2.
var varying = regexp.MustCompile(strings.Join([]string{
	`--[ \t][^\n]*|/\*[^+](?s:.*?)\*/`, // comments, where schedulers put ids
	`[\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}|\b[\da-f]{12,}\b`,
	`(?:\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]?` + month + `[- ]?|\b` + month + ` \d\d?,? )?\d{4,}(?:[-_/.:t+ ]\d+)*z?`, // dates and long numbers
	`\d\d?(?:[-/:]\d\d?)+`,
	`[=<>]\s*(?:\d{1,3}\b|'\d{1,3}'|"\d{1,3}")`, // the hour of a partition
	`[\s;]`,
}, "|"))

// Fingerprint is the same for the runs of one job: one user's same stage of the same query, or same name and mapper. It is
// taken before masking, and is empty for a job with neither. A change here starts every stored job's history anew.
func Fingerprint(j *job.Job) string {
	text, stage := j.Name, ""
	if j.Query != nil && j.Query.SQL != "" {
		text, stage = j.Query.SQL, j.Query.Database+" "+j.Query.Stage
	} else if text == "" {
		return ""
	}
	for _, key := range []string{"mapreduce.job.map.class", "mapred.mapper.class", "stream.map.streamprocessor", "mapreduce.jdbc.input.table.name"} {
		stage += " " + j.Conf[key]
	}
	return digest(j.User, normalised(stage), normalised(text))
}

// Series names the runs on one cluster that have a fingerprint.
func Series(cluster, fingerprint string) string {
	if fingerprint == "" {
		return ""
	}
	return digest(cluster, fingerprint)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

func normalised(text string) string {
	return varying.ReplaceAllString(strings.ToLower(text[:min(len(text), maxSeriesText)]), "")
}
