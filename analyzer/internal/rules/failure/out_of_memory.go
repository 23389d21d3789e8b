package failure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/rule"
	"diag/internal/human"
	"diag/internal/knownerrors"
)

// OutOfMemory is the rule out-of-memory.
var OutOfMemory = rule.Rule{
	ID: "out-of-memory", Kind: cause.Failure, Title: "A task's JVM ran out of memory",
	Detects: "Attempts that ended in an OutOfMemoryError, also when another exception wraps it. From a console log, " +
		"also the local task that builds a map join's hash table.",
	Method: "The attempt's message gives the kind of memory. For a heap, its stack trace tells the sort buffer, the " +
		"shuffle buffer, a hash table or a broadcast, and many open writers from the job's own code. This is the " +
		"JVM's own limit, not the container's.",
	Remedy: "Shrink what filled the heap, each by its own setting, or raise the limit that was hit, with a container " +
		"to match.",

	NeedsTasks:  true,
	Check:       checkOutOfMemory,
	CheckText:   checkOutOfMemory,
	CheckClient: checkLocalTask,
}

var checkOutOfMemory = unlessUnexplained(eachGroup(failures.OutOfMemory, describeOutOfMemory))

// fullHeapMessage also matches no message, which is all that a JVM that halted leaves.
var fullHeapMessage = regexp.MustCompile(`(?i)heap space|GC overhead|Hash table loading exceeded|^$`)

func heapWasFull(root failures.Trace) bool { return fullHeapMessage.MatchString(root.Message) }

func memoryKind(root failures.Trace) string { return cmp.Or(root.Message, "no kind given") }

func describeOutOfMemory(p *rule.Pass, c *cause.Cause, f failures.Failure) {
	root := f.Trace
	if known, found := knownOutOfMemory(p, roleOf(f.Stage), root, f.Attempt.Diagnostics); found {
		describeKnown(c, known, root)
		return
	}

	if p.Conf.HasExecutors {
		describeExecutorOutOfMemory(p, c, f)
		return
	}

	c.Summarize("A %s ran out of memory: %s", f.Stage.Noun, memoryKind(root))
	c.Fix = fullHeapFix(f.Stage.Memory(), root)

	use := heapUseOf(p, f)
	switch {
	case use.what != "" && heapWasFull(root):
		c.Summarize("A %s's heap was too small for %s", f.Stage.Noun, use.what)
		c.Note("%s", use.why)
		c.Fix = use.fix
		if use.frame != "" {
			root.Frame, root.UserCode = use.frame, false
		}
	case len(root.Frames) == 0 && !p.Job.Uber:
		c.Note("No stack trace was read, so what filled the memory is unknown.")
		c.Fix = c.Fix.Say("The attempt's log has the trace:").Paste(advice.LogCommand(p.Job, f.Attempt.Place))
	}

	if p.Job.Uber {
		c.Note("An uber job runs its tasks inside the ApplicationMaster, so that container's memory settings apply.")
	}
	root.NoteFrame(c)
}

// knownOutOfMemory finds the limits other than the heap's, which are known errors.
func knownOutOfMemory(p *rule.Pass, role string, root failures.Trace, message string) (knownerrors.Match, bool) {
	known, found := findKnown(p, role, root.String(), message)
	return known, found && !known.Symptom && (known.Sure || !heapWasFull(root))
}

func fullHeapFix(m engine.Memory, root failures.Trace) advice.Fix {
	if root.UserCode {
		return advice.Say("If that code keeps something for every row, make it stop, as no heap will last. " +
			"Otherwise it needs more memory.").Then(advice.LargerHeap(m))
	}
	return advice.LargerHeap(m)
}

// explainAMOutOfMemory tells a task of an uber job from the ApplicationMaster's own bookkeeping.
func explainAMOutOfMemory(p *rule.Pass, c *cause.Cause, root failures.Trace, m engine.Memory) {
	if known, found := knownOutOfMemory(p, knownerrors.RoleAM, root, ""); found {
		describeKnown(c, known, root)
		return
	}

	root.NoteFrame(c)
	inUberTask := slices.ContainsFunc(root.Frames, func(frame string) bool {
		return strings.Contains(frame, ".LocalContainerLauncher")
	})
	if inUberTask {
		c.Summary = "A task of an uber job used up the ApplicationMaster's memory: " + memoryKind(root)
		c.Fix = advice.Say("Give the tasks containers of their own:").Set(p.Conf.Assign(engine.Uber, false)).
			Say("To keep the uber job instead, its ApplicationMaster needs the memory.").Then(fullHeapFix(m, root))
		return
	}
	c.Summary = "The " + p.Conf.MasterNoun() + " ran out of memory: " + memoryKind(root)
	if p.Conf.HasExecutors {
		c.Fix = largerDriver(p)
		return
	}
	c.Fix = advice.Say("It keeps every task in memory, so fewer, larger tasks help too.").Then(advice.LargerHeap(m))
}

func localTaskRanOut(p *rule.Pass) bool { return p.Hive != nil && p.Hive.Local.OutOfMemory }

func checkLocalTask(p *rule.Pass) cause.Outcome {
	if !localTaskRanOut(p) {
		return cause.Outcome{}
	}

	local := p.Hive.Local
	c := cause.New(cause.Confirmed)
	c.Fatal = true
	c.Summary = "A map join's local task ran out of memory before its job could start"
	if local.Rows > 0 && local.HeapBytes > 0 {
		c.Note("Its hash table had reached %s in a heap of %s.",
			human.Plural(local.Rows, "key"), human.Bytes(local.HeapBytes))
	}
	c.Note("Hive picks a map join by the table's size on disk, and in memory a compressed table can be many times " +
		"that.")
	c.Fix = shuffleJoin(p).Say("To keep the map join, select fewer of the small table's rows and columns, or raise " +
		"the heap of the Hive client or HiveServer2.")
	return cause.Found(c)
}

func shuffleJoin(p *rule.Pass) advice.Fix {
	return advice.Say("Join it by a shuffle, and remove any MAPJOIN hint:").
		Set(p.Conf.InHive(engine.HiveMapJoin, false))
}
