package failure

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// DiskFull is the rule disk-full.
var DiskFull = rule.Rule{
	ID: "disk-full", Kind: cause.Failure, Title: "A disk or a quota was full",
	Detects: "Attempts that found no space on their node's own disks, passed an HDFS quota, or found no DataNode to " +
		"write to.",
	Method: "The root exception tells the three apart. A node is blamed if the failures stayed on it; a task that " +
		"fills the disks of one node after another is itself too large.",
	Remedy: "Free the node's disks, write less to them, or raise the quota.",

	NeedsTasks: true,
	Check:      checkDiskFull,
	CheckText:  checkDiskFull,
}

var fullStores = []struct {
	message  *regexp.Regexp
	describe func(*rule.Pass, *cause.Cause, failures.Failures)
}{
	{failures.NoLocalSpace, describeLocalDisk},
	{failures.OverQuota, describeQuota},
	{failures.NoDataNode, describeNoDataNode},
}

func checkDiskFull(p *rule.Pass) cause.Outcome {
	if len(p.Failures.Of(failures.DiskFull)) == 0 {
		return noneOfKind(p)
	}
	var outcome cause.Outcome
	for _, store := range fullStores {
		alike := lists.Filter(p.Failures.Of(failures.DiskFull), func(f failures.Failure) bool {
			return store.message.MatchString(f.Trace.Message)
		})
		if len(alike) == 0 {
			continue
		}
		c := causeOf(p, alike)
		c.Subject.Files = nil // the input is not at fault
		c.Note("Root exception: %s", alike[0].Trace)
		noteSpread(c, alike)
		store.describe(p, c, alike)
		outcome.Add(c)
	}
	return outcome
}

func describeLocalDisk(p *rule.Pass, c *cause.Cause, alike failures.Failures) {
	retried := slices.IndexFunc(alike, func(f failures.Failure) bool {
		return f.Task.State == job.Succeeded && f.Figures != nil
	})
	if retried >= 0 {
		t := alike[retried].Figures
		if written := t.Measure(job.LocalWrittenBytes); written > 0 {
			c.Note("When it succeeded, %s wrote %s to the disks of %s.", t.Name(), human.Bytes(written), t.Host())
		}
	}

	first := alike[0]
	ofFirst := lists.Filter(alike, func(f failures.Failure) bool { return f.Task == first.Task })
	if tried := lists.Distinct(ofFirst.Hosts()); len(tried) > 1 {
		c.Summarize("%s found no space on the local disks of %s",
			human.Capitalized(first.Stage.NameOf(first.Task)), human.Plural(len(tried), "node"))
		c.Fix = advice.Say("Unless all nodes are short of disk, the task is too large for one.").
			Then(writeLess(p, first.Stage))
		return
	}

	hosts := lists.ByFrequency(alike.Hosts())
	c.Subject.Hosts = hosts
	where := cmp.Or(human.List(hosts), "the task's node")
	c.Summarize("The local disks of %s were full", where)
	p.Hosts.NoteYARN(c, hosts...)
	c.Fix = advice.Say("Ask the administrator to free %s on %s; its usercache folder shows which jobs fill it.",
		engine.CommonKey(engine.NodeLocalFolders), where)
	if !first.Recovered() {
		c.Fix = c.Fix.Say("This job may have filled them itself.").Then(writeLess(p, first.Stage))
	}
}

func writeLess(p *rule.Pass, st *taskstats.Stage) advice.Fix {
	fix := advice.Say("Give each %s less input, with more %[1]ss or more even keys.", st.Noun)
	if st.ReadsFiles() {
		fix = advice.Say("Give each %s less input:", st.Noun).
			Set(p.Conf.CutSplitsAt(int64(st.SplitBytes/2), float64(len(st.Listed))*st.SplitBytes)...)
	}
	if p.Conf.Is(engine.CompressShuffle, false) {
		fix = fix.Say("Compress the shuffle:").Set(p.Conf.Assign(engine.CompressShuffle, true))
	}
	return fix
}

func describeQuota(_ *rule.Pass, c *cause.Cause, alike failures.Failures) {
	match := failures.OverQuota.FindStringSubmatch(alike[0].Trace.Message)
	kind, folder := match[1], match[2]
	quota, _ := strconv.ParseInt(match[3], 10, 64) // 18 digits fit

	c.Subject.Files = []string{folder}
	c.Fix = advice.Say("Delete what is not needed there, or ask the administrator for a larger quota.")
	if strings.HasPrefix(kind, "Name") {
		c.Summarize("%s reached its quota of %s files and folders", folder, human.Count(quota))
	} else {
		c.Summarize("%s reached its space quota of %s", folder, human.Bytes(quota))
		c.Fix = c.Fix.Say("It counts every replica, and a whole block for each file that is open.")
	}
	c.Fix = c.Fix.Say("This shows what is left:").Paste("hadoop fs -count -q -h " + human.ShellWord(folder))
}

func describeNoDataNode(_ *rule.Pass, c *cause.Cause, _ failures.Failures) {
	c.Confidence = cause.Likely
	c.Summary = "No DataNode could take the job's output"
	c.Fix = advice.Say("They were full or, less often, unreachable. Ask the administrator, or see what is left:").
		Paste("hadoop fs -df -h")
}
