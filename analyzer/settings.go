package analyzer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/internal/hiveplan/risk"
	"diag/internal/human"
	"diag/job"
)

const (
	blockSizeKey      = "dfs.blocksize"
	maxSplitKey       = "mapreduce.input.fileinputformat.split.maxsize"
	minSplitKey       = "mapreduce.input.fileinputformat.split.minsize"
	inputDirKey       = "mapreduce.input.fileinputformat.inputdir"
	inputFormatKey    = "mapreduce.job.inputformat.class"
	oldInputFormatKey = "mapred.input.format.class"
	mapperKey         = "mapred.mapper.class"
	partitionerKey    = "mapreduce.job.partitioner.class"
	oldPartitionerKey = "mapred.partitioner.class"
	childOptionsKey   = "mapred.child.java.opts"
	heapRatioKey      = "mapreduce.job.heap.memory-mb.ratio"
	masterMemoryKey   = "yarn.app.mapreduce.am.resource.mb"
	masterOptionsKey  = "yarn.app.mapreduce.am.command-opts"
	timeoutKey        = "mapreduce.task.timeout"
)

func memoryKey(stage string) string      { return "mapreduce." + stage + ".memory.mb" }
func optionsKey(stage string) string     { return "mapreduce." + stage + ".java.opts" }
func speculationKey(stage string) string { return "mapreduce." + stage + ".speculative" }

var settingKeys = []string{
	blockSizeKey, maxSplitKey, minSplitKey, inputDirKey, inputFormatKey, oldInputFormatKey, mapperKey, partitionerKey,
	oldPartitionerKey, childOptionsKey, heapRatioKey, masterMemoryKey, masterOptionsKey, timeoutKey,
	memoryKey(job.MapStage), optionsKey(job.MapStage), speculationKey(job.MapStage),
	memoryKey(job.ReduceStage), optionsKey(job.ReduceStage), speculationKey(job.ReduceStage),
}

// UsesSetting reports whether any rule reads that key of a job's conf. The others need not be kept.
func UsesSetting(key string) bool { return usedSettings[key] }

var usedSettings = map[string]bool{}

// A rule asks which settings are used, so no initialiser can list the rules' own.
func init() {
	keys := slices.Concat(settingKeys, risk.SettingKeys())
	for _, r := range rules {
		keys = append(keys, r.settings...)
	}
	for _, key := range keys {
		usedSettings[key] = true
	}
}

// settings is a job's conf, or nil.
type settings map[string]string

var sizeWithUnit = regexp.MustCompile(`(?i)^\s*(\d{1,15})([kmgt]?)\s*$`)

// number reads a positive number, with the size suffixes that Hadoop and the JVM allow.
func (c settings) number(key string, fallback int64) int64 { return parseSize(c[key], fallback) }

func parseSize(text string, fallback int64) int64 {
	match := sizeWithUnit.FindStringSubmatch(text)
	if match == nil {
		return fallback
	}
	value, _ := strconv.ParseInt(match[1], 10, 64) // 15 digits fit
	if match[2] != "" {
		value <<= 10 * (1 + strings.Index("kmgt", strings.ToLower(match[2])))
	}
	if value <= 0 {
		return fallback
	}
	return value
}

func (c settings) hive() bool { return strings.Contains(c[mapperKey], ".hive.") }

// combines reports whether a map may read several files, and so reports its progress in jumps.
func (c settings) combines() bool {
	return strings.Contains(c[inputFormatKey]+c[oldInputFormatKey], "Combine")
}

func (c settings) blockBytes() float64 { return float64(c.number(blockSizeKey, 128<<20)) }

// splitBytes is the size at which the job cuts a splittable file.
func (c settings) splitBytes() float64 {
	if c.combines() {
		return float64(c.number(maxSplitKey, int64(c.blockBytes())))
	}
	return max(float64(c.number(minSplitKey, 1)), min(float64(c.number(maxSplitKey, 1<<62)), c.blockBytes()))
}

// set words a setting in the way that the job's author would type it.
func (c settings) set(key string, value any) string {
	if strings.Contains(key, " ") { // another engine's setting, which can only be described
		return fmt.Sprintf("set %s to %v.", key, value)
	}
	if c.hive() {
		return fmt.Sprintf("SET %s=%v;", key, value)
	}
	return fmt.Sprintf("-D%s=%v", key, value)
}

func (c settings) inputFolders() string {
	if c[inputDirKey] == "" {
		return "the job's input"
	}
	return human.List(strings.Split(c[inputDirKey], ","))
}
