// Package engine holds what differs between engines: their nouns, and the key, syntax and scope of each setting.
// Rules name a setting by what it does, and the job's profile gives the key.
package engine

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"diag/internal/hiveplan/risk"
	"diag/internal/human"
	"diag/job"
)

// Profile is an engine as the rules see it.
type Profile struct {
	// FileTask and ShuffleTask are what it calls a task that reads files, and one that reads a shuffle.
	FileTask, ShuffleTask string
	// NamesStages says that a job can have many stages, so that a task is known by its stage: "Reducer 2 task 7".
	NamesStages bool
	// ReusesContainers says that a container runs many attempts, of which only the first pays for its start.
	ReusesContainers bool
	// TaskOverheadMS is the most that such a container spends on a task besides its rows.
	TaskOverheadMS float64
	// GroupsSplits says that a task reads splits that were joined into a group, between a least and a largest size.
	GroupsSplits bool
	// HasExecutors says that a driver holds containers of one size, each of which runs several tasks and has one log.
	HasExecutors bool
	// CountsKeys says that Hive's count of a reducer's keys is right, which it is not on MapReduce.
	CountsKeys bool
	// History says where a finished job's tasks are read from, and HistoryFile names the fullest record of them.
	History, HistoryFile string
	// Syntax writes a setting as the job's author would type it.
	Syntax func(key, value string) string
	// Keys has the engine's own settings. Those of YARN, HDFS and the tools that run on any engine are added.
	Keys map[Setting]Key
	// Compared are further keys that bear on speed, and so are compared between runs.
	Compared []string
}

// Speaker is who writes a job's error messages.
func (p *Profile) Speaker() string {
	if p.HasExecutors {
		return "Spark"
	}
	return "Hadoop"
}

// Key is how an engine spells a Setting.
type Key struct {
	// Name is the key that a fix sets.
	Name string
	// Read lists the keys that hold its value, the first that is set winning. It is empty where that is just Name.
	Read []string
	// Default is the value where the conf has none, and Unset a value that counts as none.
	Default, Unset string
	// Scope tells someone who sets it what else that changes, or what overrides it.
	Scope string
	// FixOnly marks a key that no rule reads, and so is not kept of a job's conf.
	FixOnly bool
}

func (k Key) read() []string {
	switch {
	case len(k.Read) > 0:
		return k.Read
	case k.FixOnly || k.Name == "":
		return nil
	}
	return []string{k.Name}
}

// profiles are tried in order. An engine is added here.
var profiles = []struct {
	profile *Profile
	runs    func(*job.Job) bool
}{
	{&hiveOnMapReduce, isHiveOnMapReduce},
	{&oozieOnMapReduce, isOozieOnMapReduce},
	{&hiveOnTez, func(j *job.Job) bool { return j.Engine == job.Tez }},
	{&sparkDynamic, isSparkDynamic},
	{&spark, func(j *job.Job) bool { return j.Engine == job.Spark }},
	{&mapReduce, func(j *job.Job) bool { return j.Engine == job.MapReduce }},
}

// unknownEngine has no keys of its own, so its fixes describe their settings in words.
var unknownEngine = Profile{
	FileTask: "file-reading task", ShuffleTask: "shuffle-reading task", NamesStages: true,
	HistoryFile: "the job's history",
	Syntax:      func(key, value string) string { return key + "=" + value },
}

// For returns the profile of the engine that ran the job.
func For(j *job.Job) *Profile {
	for _, known := range profiles {
		if known.runs(j) {
			return known.profile
		}
	}
	return &unknownEngine
}

// Noun is what the engine calls the tasks that read such input, whatever their stage.
func (p *Profile) Noun(input job.StageInput) string {
	if input == job.ReadsShuffle {
		return p.ShuffleTask
	}
	return p.FileTask
}

// NounOf is what the engine calls a task of that stage.
func (p *Profile) NounOf(stage *job.Stage) string {
	if stage.Name == job.UnknownStage {
		return "task"
	}
	if p.NamesStages {
		return stage.Name + " task"
	}
	return p.Noun(stage.Input())
}

func (p *Profile) key(setting Setting) Key {
	if key, own := p.Keys[setting]; own {
		return key
	}
	return commonKeys[setting]
}

// Reads reports whether some profile reads that key of a job's conf.
func Reads(key string) bool { return readKeys[key] }

var readKeys = func() map[string]bool {
	keys := slices.Collect(maps.Values(commonKeys))
	keys = append(keys, Key{Read: risk.SettingKeys()})
	for _, known := range profiles {
		keys = slices.AppendSeq(keys, maps.Values(known.profile.Keys))
		keys = append(keys, Key{Read: known.profile.Compared})
	}
	read := map[string]bool{}
	for _, key := range keys {
		for _, name := range key.read() {
			read[name] = true
		}
	}
	return read
}()

// hadoopOption is the syntax of `hadoop jar`, Streaming, Sqoop and DistCp.
func hadoopOption(key, value string) string {
	if word := key + "=" + value; human.ShellWord(word) == word {
		return "-D" + word
	}
	return "-D" + key + "=" + human.ShellWord(value)
}

func hiveStatement(key, value string) string {
	return fmt.Sprintf("SET %s=%s;", key, strings.ReplaceAll(value, ";", `\;`))
}

func xmlProperty(key, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, html.EscapeString(value))
}
