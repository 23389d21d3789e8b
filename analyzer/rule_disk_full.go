package analyzer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/internal/human"
	"diag/job"
)

const diskFullID = "disk-full"

var diskFull = rule{
	Rule: Rule{
		ID: diskFullID, Kind: Failure, Title: "A disk or a quota was full",
		Detects: "Attempts that found no room on their worker's own disks, passed an HDFS quota, or found no DataNode to write to.",
		Method: "The root exception tells the three apart. A worker is blamed if the failures stayed on it; a task that fills " +
			"the disks of one worker after another is itself too large.",
		Remedy: "Free the worker's disks, write less to them, or raise the quota.",
	},
	readsTasks: true,
	settings:   []string{compressKey},
	check:      checkDiskFull,
}

// Each must start the root's message, after the names of any exceptions that it wraps, where no row that it quotes can stand.
const messageStart = `\A(?:[\w.$]+(?:Exception|Error): )*`

var (
	noLocalRoom = regexp.MustCompile(messageStart + `(?:/\S+ \()?(?:No space left on device|Disk quota exceeded|Could not find any valid local directory|No space available in any of the local directories)`)
	overQuota   = regexp.MustCompile(messageStart + `The (DiskSpace|NameSpace) quota (?:\(directories and files\) )?of (?:directory )?(.+?) is exceeded: quota ?= ?(\d{1,18})`)
	noDataNode  = regexp.MustCompile(messageStart + `File \S+ could only be (?:replicated to 0 nodes|written to 0 of)`)
)

func (t trace) noRoom() bool {
	return noLocalRoom.MatchString(t.message) || overQuota.MatchString(t.message) || noDataNode.MatchString(t.message)
}

func checkDiskFull(s *study) outcome {
	if len(s.failures) == 0 {
		return ruledOut("no attempt failed")
	}
	result := ruledOut("the failed attempts ended in another way")
	for _, kind := range []struct {
		message  *regexp.Regexp
		describe func(*cause, []failure)
	}{{noLocalRoom, s.describeLocalDisk}, {overQuota, describeQuota}, {noDataNode, describeNoDataNode}} {
		alike := filter(s.failures, func(f failure) bool { return f.rule == diskFullID && kind.message.MatchString(f.trace.message) })
		if len(alike) > 0 {
			c := s.failureCause(alike)
			c.Subject.Files = nil // the input is not at fault
			c.note("Root exception: %s", alike[0].trace)
			s.noteSpread(c, alike)
			kind.describe(c, alike)
			result.causes = append(result.causes, c)
		}
	}
	return result
}

func (s *study) describeLocalDisk(c *cause, alike []failure) {
	first := alike[0]
	var hosts, hostsOfFirst []string
	for _, f := range alike {
		if hosts = append(hosts, f.attempt.Host); f.task == first.task {
			hostsOfFirst = append(hostsOfFirst, f.attempt.Host)
		}
	}
	hosts = byFrequency(hosts)
	if i := slices.IndexFunc(alike, func(f failure) bool { return f.task.State == job.Succeeded && f.sample != nil }); i >= 0 {
		if t := alike[i].sample; t.measure(job.LocalWrittenBytes) > 0 {
			c.note("When it succeeded, %s wrote %s to the disks of %s.", t.name(), human.Bytes(t.measure(job.LocalWrittenBytes)), t.attempt.Host)
		}
	}
	less := "Give each reducer less input, with more reducers or more even keys."
	if first.stage.readsFiles() {
		less = "Give each map less input: " + s.conf.set(maxSplitKey, int64(s.conf.splitBytes()/2))
	}
	if s.conf[compressKey] == "false" {
		less += " Compress what the maps hand over: " + s.conf.set(compressKey, true)
	}
	if len(distinct(hostsOfFirst)) > 1 {
		c.Summary = fmt.Sprintf("%s found no room on the local disks of %s", capitalized(taskName(first.stage, first.task)),
			human.Plural(len(distinct(hostsOfFirst)), "worker"))
		c.Fix = "Unless all workers are short of disk, the task is too large for one. " + less
		return
	}
	c.Subject.Hosts = hosts
	c.Summary = "The local disks of " + human.List(hosts) + " were full"
	s.noteYARN(c)
	c.Fix = fmt.Sprintf("Ask the administrator to free yarn.nodemanager.local-dirs on %s; its usercache folder shows which jobs fill it.", human.List(hosts))
	if first.task.State != job.Succeeded {
		c.Fix += " This job may have filled them itself. " + less
	}
}

func describeQuota(c *cause, alike []failure) {
	match := overQuota.FindStringSubmatch(alike[0].trace.message)
	folder := match[2]
	quota, _ := strconv.ParseInt(match[3], 10, 64) // 18 digits fit
	c.Subject.Files = []string{folder}
	advice := "Delete what is not needed there, or ask the administrator for a larger quota."
	if strings.HasPrefix(match[1], "Name") {
		c.Summary = fmt.Sprintf("%s reached its quota of %s files and folders", folder, human.Count(quota))
	} else {
		c.Summary = fmt.Sprintf("%s reached its space quota of %s", folder, human.Bytes(quota))
		advice += " It counts every replica, and a whole block for each file that is open."
	}
	c.Fix = advice + " This shows what is left:\nhadoop fs -count -q -h " + human.ShellWord(folder)
}

func describeNoDataNode(c *cause, _ []failure) {
	c.Confidence, c.Summary = Likely, "No DataNode could take the job's output"
	c.Fix = "They were full or, less often, unreachable. Ask the administrator, or see what is left:\nhadoop fs -df -h"
}
