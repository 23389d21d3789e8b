// Package hive reads what Hive says of a query: in a job's conf, and through its client's EXPLAIN.
package hive

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"diag/job"
)

// QueryIDKey is the setting that a query's jobs share.
const QueryIDKey = "hive.query.id"

var (
	stageInName = regexp.MustCompile(`\((Stage-\d+)\)\s*$`)
	jarVersion  = regexp.MustCompile(`hive-(?:exec|common)-(\d[\w.-]{0,60}?)(?:-core)?\.jar`)
)

// VersionIn returns the version of a Hive jar that the text names, or nothing.
func VersionIn(text string) string {
	if match := jarVersion.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// QueryOf returns the query behind a job, or nil if Hive did not start it.
func QueryOf(name string, conf map[string]string) *job.Query {
	q := &job.Query{ID: conf[QueryIDKey], SQL: conf["hive.query.string"], Database: conf["hive.current.database"]}
	q.Stage = StageInName(name)
	if q.ID == "" && q.SQL == "" && !runsHive(q.Stage, conf) {
		return nil
	}

	q.Stage = cmp.Or(conf["mapreduce.workflow.node.name"], q.Stage)
	// Hive 2.1 and later form-encode the SQL, which leaves no white space.
	if decoded, err := url.QueryUnescape(q.SQL); err == nil && !strings.ContainsAny(q.SQL, " \t\n") {
		q.SQL = decoded
	}
	q.SQL = strings.TrimSpace(cmp.Or(q.SQL, conf["mapreduce.workflow.name"]))
	q.Version = VersionInConf(conf)
	return q
}

// StageInName returns the stage with which Hive ends the name of a job or a DAG, or nothing.
func StageInName(name string) string {
	if match := stageInName.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// VersionInConf returns the version of a Hive jar that the settings name, or nothing.
func VersionInConf(conf map[string]string) string {
	version := VersionIn(conf["hive.jar.path"])
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		if version == "" && namesJars(key) {
			version = VersionIn(conf[key])
		}
	}
	return version
}

// runsHive goes by the mapper, since other programs put Hive's settings, empty, in their confs. Without the conf only
// the stage in the job's name tells.
func runsHive(stage string, conf map[string]string) bool {
	if conf == nil {
		return stage != ""
	}
	return strings.Contains(conf["mapred.mapper.class"], ".hive.")
}

func namesJars(key string) bool {
	return strings.Contains(key, "jar") || strings.Contains(key, "classpath") || strings.HasSuffix(key, ".files")
}
