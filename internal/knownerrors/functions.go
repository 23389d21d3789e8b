package knownerrors

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"diag/internal/human"
	"diag/job"
)

// functions are what a cause or a fix can call. The manual's page describes them.
func (e Evidence) functions() template.FuncMap {
	return template.FuncMap{
		"hive":    e.isHive,
		"tez":     e.isTez,
		"spark":   e.isSpark,
		"client":  func() string { return string(e.Client) },
		"role":    func() string { return e.Role },
		"user":    func() string { return cmp.Or(oneLine(e.User), "USER") },
		"input":   func() string { return oneLine(e.Input) },
		"setting": e.setting,
		"logs":    e.logsCommand,
		"app":     e.application,

		"set":       e.set,
		"atStart":   e.atStart,
		"property":  property,
		"container": e.container,
		"javaKey":   e.javaKey,

		"sh":       human.ShellWord,
		"base":     path.Base,
		"dir":      parent,
		"dotted":   func(class string) string { return strings.ReplaceAll(class, "/", ".") },
		"contains": strings.Contains,
		"number":   number,
		"times":    func(a, b any) int64 { return number(a) * number(b) },
		"twice":    twice,
		"percent":  func(share, n any) int64 { return number(share) * number(n) / 100 },
		"minus":    func(a, b any) int64 { return number(a) - number(b) },
		"max":      func(a, b any) int64 { return max(number(a), number(b)) },
		"count":    func(n any) string { return human.Count(number(n)) },
		"bytes":    func(n any) string { return human.Bytes(number(n)) },
		"duration": func(ms any) string { return human.Duration(number(ms)) },
	}
}

func (e Evidence) isTez() bool {
	if e.Engine != "" {
		return e.Engine == "TEZ"
	}
	return e.mentions("org.apache.tez.", ".TezTask", "Vertex=vertex_", "vertexName=")
}

func (e Evidence) isSpark() bool {
	if e.Engine != "" {
		return e.Engine == job.Spark
	}
	return e.Client == job.ClientSpark || e.mentions("org.apache.spark.", "pyspark")
}

// isHive goes by the messages when the client is unknown.
func (e Evidence) isHive() bool {
	if e.isSpark() {
		return false
	}
	if e.Client != "" {
		return e.Client == job.ClientHive || e.Client == job.ClientBeeline
	}
	return e.isTez() || e.mentions("org.apache.hadoop.hive.ql.", "FAILED: SemanticException")
}

func (e Evidence) mentions(words ...string) bool {
	return slices.ContainsFunc(e.Texts, func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

func (e Evidence) setting(key string) string {
	if e.Setting == nil {
		return ""
	}
	return oneLine(e.Setting(key))
}

var jobNumber = regexp.MustCompile(`\b(?:application|appattempt|job|task|attempt|container(?:_e\d+)?)_(\d{13}_\d{4,})`)

// application is the id as a word of a command.
func (e Evidence) application() string {
	if e.ApplicationID != "" {
		return human.ShellWord(oneLine(e.ApplicationID))
	}

	for _, text := range e.Texts {
		id := jobNumber.FindStringSubmatch(text)
		if id != nil {
			return "application_" + id[1]
		}
	}
	return "APPLICATION_ID"
}

func (e Evidence) logsCommand() string {
	command := "yarn logs -applicationId " + e.application()
	if e.User != "" {
		command += " -appOwner " + human.ShellWord(oneLine(e.User))
	}
	return command
}

// set spells a job's setting for the client.
func (e Evidence) set(key string, value any) string {
	assignment := fmt.Sprint(key, "=", value)
	switch {
	case strings.HasPrefix(key, "spark."):
		return "--conf " + human.ShellWord(assignment)
	case e.isSpark() && key == "mapreduce.job.queuename":
		return e.set("spark.yarn.queue", value)
	case e.isSpark() && !strings.HasPrefix(key, "mapreduce."):
		return e.set("spark.hadoop."+key, value)
	}
	if e.isHive() || strings.HasPrefix(key, "hive.") {
		return "SET " + strings.ReplaceAll(assignment, ";", `\;`) + ";"
	}
	if e.Client == job.ClientOozie {
		return property(key, value)
	}
	return "-D" + human.ShellWord(assignment)
}

// atStart spells a setting that Hive reads only when its session starts.
func (e Evidence) atStart(key string, value any) string {
	if !e.isHive() {
		return e.set(key, value)
	}
	return "--hiveconf " + human.ShellWord(fmt.Sprint(key, "=", value))
}

func property(key string, value any) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>",
		html.EscapeString(key), html.EscapeString(fmt.Sprint(value)))
}

// parent leaves a URL's scheme alone, which path.Dir does not.
func parent(file string) string {
	folder, _ := path.Split(strings.TrimRight(file, "/"))
	return cmp.Or(strings.TrimSuffix(folder, "/"), folder, ".")
}

// twice doubles a size, and keeps its unit.
func twice(size string) string {
	unit := strings.TrimLeft(size, "0123456789")
	return fmt.Sprint(2*number(strings.TrimSuffix(size, unit)), unit)
}

// number is 0 for anything but a whole number that leaves room to multiply it.
func number(value any) int64 {
	n, err := strconv.ParseInt(fmt.Sprint(value), 10, 56)
	if err != nil {
		return 0
	}
	return n
}
