package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/internal/human"
)

var outOfMemory = rule{
	Rule: Rule{
		ID: outOfMemoryID, Kind: Failure, Title: "A task's JVM ran out of memory",
		Detects: "Attempts that ended in an OutOfMemoryError, also when another exception wraps it. From a console log, " +
			"also the local task that builds a map join's hash table.",
		Method: "The attempt's message gives the kind of memory. For a heap, its stack trace tells the sort buffer, the shuffle " +
			"buffer, a hash table and many open writers from the job's own code. This is the JVM's own limit, not the container's.",
		Remedy: "Shrink what filled the heap, each by its own setting, or raise the limit that was hit, with a container to match.",
	},
	readsTasks: true,
	settings:   []string{shuffleShareKey, shuffleOneShareKey, aggregationShareKey},
	check:      func(s *study) outcome { return s.explainFailures(outOfMemoryID, describeOutOfMemory) },
}

// fullHeap also matches no message, which is all that a JVM that halted leaves.
var fullHeap = regexp.MustCompile(`(?i)heap space|GC overhead|^$`)

func describeOutOfMemory(c *cause, f failure) {
	s := f.stage.study
	c.Summary = fmt.Sprintf("A %s ran out of memory: %s", f.stage.noun(), cmp.Or(f.trace.message, "no kind given"))
	c.Fix = outOfMemoryFix(s.conf, f.stage.memory(), f.trace)
	if use := f.heapUse(); use.what != "" && fullHeap.MatchString(f.trace.message) {
		c.Summary, c.Fix = fmt.Sprintf("A %s's heap had no room for %s", f.stage.noun(), use.what), use.fix
		c.note("%s", use.why)
		f.trace.frame, f.trace.userCode = cmp.Or(use.frame, f.trace.frame), f.trace.userCode && use.frame == ""
	} else if len(f.trace.frames) == 0 && !s.job.Uber {
		c.note("No stack trace was read, so what filled the memory is unknown. Its log has one: %s", s.logCommand(f.attempt.Place))
	}
	if s.job.Uber {
		c.note("An uber job runs its tasks inside the master, so the master's memory settings apply.")
	}
	c.noteFrame(f.trace)
}

func outOfMemoryFix(conf settings, m memory, t trace) string {
	switch kind := strings.ToLower(t.message); {
	case strings.Contains(kind, "native thread"):
		return "The process or the host has too many threads, and a larger heap would not help. Stop the leak, or raise the user's process limit on the workers."
	case strings.Contains(kind, "direct buffer"):
		return fmt.Sprintf("Raise -XX:MaxDirectMemorySize in %s, and %s by as much.", m.optionsKey, m.containerKey)
	case strings.Contains(kind, "metaspace"), strings.Contains(kind, "permgen"):
		return fmt.Sprintf("The JVM loaded too many classes. Raise -XX:MaxMetaspaceSize (-XX:MaxPermSize on Java 7) in %s.", m.optionsKey)
	case strings.Contains(kind, "array size"):
		return "One value outgrew what Java can hold, and no heap is large enough. Look for a huge row or a missing line end."
	case t.userCode:
		return "If that code keeps something for every row, make it stop, as no heap will last. Otherwise: " + conf.largerHeap(m)
	}
	return conf.largerHeap(m)
}

// masterOutOfMemory tells a task of an uber job from the master's own bookkeeping.
func (s *study) masterOutOfMemory(root trace, m memory) (summary, fix string) {
	kind := cmp.Or(root.message, "no kind given")
	if slices.ContainsFunc(root.frames, func(frame string) bool { return strings.Contains(frame, ".LocalContainerLauncher") }) {
		return "A task of an uber job used up the master's memory: " + kind,
			fixText("Give the tasks containers of their own:", s.conf.set("mapreduce.job.ubertask.enable", false), outOfMemoryFix(s.conf, m, root))
	}
	return "The master ran out of memory: " + kind,
		"It keeps every task in memory, so fewer, larger tasks help too. " + outOfMemoryFix(s.conf, m, trace{message: root.message})
}

func (h *hiveStudy) localOutOfMemory() *cause {
	c := &cause{Finding: Finding{Confidence: Confirmed, Summary: "A map join's local task ran out of memory before its job could start"}, fatal: true}
	if h.Local.Rows > 0 && h.Local.HeapBytes > 0 {
		c.note("Its hash table had reached %s in a heap of %s.", human.Plural(h.Local.Rows, "key"), human.Bytes(h.Local.HeapBytes))
	}
	c.note("Hive picks a map join by the table's size on disk, and in memory a compressed table can be many times that.")
	c.Fix = fixText("Join it by a shuffle, and remove any MAPJOIN hint:", "SET hive.auto.convert.join=false;",
		"To keep the map join, select fewer of the small table's rows and columns, or raise the heap of the Hive client or HiveServer2.")
	return c
}
