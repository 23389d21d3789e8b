package failure

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// heapUse is what filled a task's heap, and what to do about that.
type heapUse struct {
	what, why string
	fix       advice.Fix
	// frame is the one that showed it, if any did.
	frame string
}

var (
	openingWriter = regexp.MustCompile(`FileSinkOperator\.(?:getDynOutPaths|createNewPaths)|` +
		`MultipleOutput(?:s|Format)\b|DynamicPartitionFileRecordWriterContainer`)
	settingUp = regexp.MustCompile(`(?:MapRunner|ExecMapper)\.configure\(`)
	hiveFrame = regexp.MustCompile(`^org\.apache\.hadoop\.hive\.ql\.exec\.`)
	// dynamicPartition is a PARTITION clause whose last column has no value.
	dynamicPartition = regexp.MustCompile("(?i)\\bpartition\\s*\\((?:[^()]*,)?\\s*[\\w`]+\\s*\\)")
)

// heapUsers are known by their frames. Each may decline, and the frames further out are then tried.
var heapUsers = []struct {
	frame   *regexp.Regexp
	explain func(*rule.Pass, failures.Failure) heapUse
}{
	{
		regexp.MustCompile(`(?:\$MapOutputBuffer|PipelinedSorter|DefaultSorter)\.(?:init|<init>|allocateSpace)\(`),
		sortBufferUse,
	},
	{regexp.MustCompile(`\.(?:InMemoryMapOutput|MergeManager(?:Impl)?\.\w*[rR]eserve)`), shuffleBufferUse},
	{
		regexp.MustCompile(`HashTableLoader\.|MapJoinOperator\.loadHashTable|MapJoinTableContainerSerDe\.load|` +
			`VectorMapJoinFast\w+\.(?:<init>|add|put|expand)|HybridHashTableContainer\.(?:<init>|put|internalPut)`),
		joinTableUse,
	},
	{regexp.MustCompile(`GroupByOperator\.processHashAggr|\$ProcessingModeHashAggregate\.`), aggregationUse},
	{regexp.MustCompile(`FileSinkOperator\.|` + openingWriter.String()), writersUse},
}

// heapUseOf goes by the code that asked for memory last, and is empty where that is the user's or says nothing.
func heapUseOf(p *rule.Pass, f failures.Failure) heapUse {
	for _, frame := range f.Trace.Frames {
		if failures.IsUserCode(frame) {
			break
		}
		for _, user := range heapUsers {
			if !user.frame.MatchString(frame) {
				continue
			}
			if use := user.explain(p, f); use.what != "" {
				use.frame = frame
				return use
			}
		}
	}

	switch {
	case diedLoadingHashTable(p, f):
		return joinTableUse(p, f)
	case hasOversizedSortBuffer(p, f.Stage): // whatever asked last, that left it too little
		return sortBufferUse(p, f)
	}
	return heapUse{}
}

// diedLoadingHashTable covers a heap so full that the JVM could record no frames: a task with a hash table died
// before its first row.
func diedLoadingHashTable(p *rule.Pass, f failures.Failure) bool {
	rows, counted := f.Attempt.Measures.Get(job.InputRows)
	beforeFirstRow := len(f.Trace.Frames) == 0 && counted && rows == 0 ||
		slices.ContainsFunc(f.Trace.Frames, settingUp.MatchString)
	cache, _ := p.Conf.Cache()
	if len(f.Stage.Broadcasts) > 0 {
		return len(f.Trace.Frames) == 0 && rows == 0 &&
			broadcastBytes(f.Stage) > float64(f.Stage.Memory().HeapMB<<20)/10
	}
	return beforeFirstRow && !f.Trace.UserCode && f.Stage.ReadsFiles() &&
		slices.ContainsFunc(cache, engine.CachedFile.IsHashTable)
}

func hasOversizedSortBuffer(p *rule.Pass, st *taskstats.Stage) bool {
	heapMB := float64(st.Memory().HeapMB)
	bufferMB := float64(p.Conf.Size(engine.SortBufferMB))
	return st.HasSortBuffer() && heapMB > 0 && bufferMB > taskstats.SortBufferHeapShare*heapMB
}

func sortBufferUse(p *rule.Pass, f failures.Failure) heapUse {
	const safeShare = 0.4
	m, bufferMB := f.Stage.Memory(), p.Conf.Size(engine.SortBufferMB)
	use := heapUse{what: "its sort buffer", why: "The buffer is one array, which is allocated before the first row."}
	if m.HeapMB == 0 {
		use.fix = advice.Say("Keep %s under half of the heap.", p.Conf.Key(engine.SortBufferMB)).
			Then(advice.LargerHeap(m))
		return use
	}

	use.why += fmt.Sprintf(" It takes %d MB of a %d MB heap.", bufferMB, m.HeapMB)
	smallerMB := max(int64(safeShare*float64(m.HeapMB)), 1)
	if smallerMB >= bufferMB {
		use.why += " Something else had filled the rest by then."
		use.fix = advice.LargerHeap(m)
		return use
	}
	neededHeapMB := float64(bufferMB) / safeShare
	use.fix = advice.Say("Shrink it to 40%% of the heap:").Set(p.Conf.Assign(engine.SortBufferMB, smallerMB)).
		Say("The %ss may then spill more. To keep the buffer, they need -Xmx%.0fm and a container of %d MB.",
			f.Stage.Noun, neededHeapMB, max(engine.ContainerFor(neededHeapMB), m.ContainerMB))
	return use
}

func shuffleBufferUse(p *rule.Pass, _ failures.Failure) heapUse {
	// One more output is admitted until the buffer is full, so the two shares add up. They must fit in the old
	// generation.
	const safeAll, safeOne = 0.4, 0.15
	all, one := p.Conf.Share(engine.ShuffleBufferShare), p.Conf.Share(engine.OneFetchShare)
	lower := func(share, safe float64) string { return fmt.Sprintf("%.2f", max(min(share*2/3, safe), 0.01)) }
	return heapUse{
		what: "its shuffle buffer",
		why: fmt.Sprintf("Fetched outputs may take %s of the heap, and the last one admitted another %s. The limit is "+
			"a share, so it grows with the heap.", human.Percent(all), human.Percent(all*one)),
		fix: advice.Say("Let the shuffle keep less in memory:").
			Set(p.Conf.Assign(engine.ShuffleBufferShare, lower(all, safeAll)),
				p.Conf.Assign(engine.OneFetchShare, lower(one, safeOne))).
			Say("The rest is merged on disk."),
	}
}

func joinTableUse(p *rule.Pass, f failures.Failure) heapUse {
	use := heapUse{what: "a map join's hash table"}
	use.why = fmt.Sprintf("Every %s loads the whole small table, which in memory is many times its size on disk.",
		f.Stage.Noun)
	cache, _ := p.Conf.Cache()
	if i := slices.IndexFunc(cache, engine.CachedFile.IsHashTable); i >= 0 {
		use.why += fmt.Sprintf(" Compressed, it has %s.", human.Bytes(cache[i].Bytes))
	}
	if bytes := broadcastBytes(f.Stage); bytes > 0 {
		use.what = "a table that was broadcast for a map join"
		names := lists.Map(f.Stage.Broadcasts, func(st *taskstats.Stage) string { return st.Name })
		heapBytes := cmp.Or(float64(f.Stage.Memory().HeapMB<<20), math.NaN())
		use.why += fmt.Sprintf(" %s broadcast %s%s.", human.List(names), human.Bytes(bytes),
			human.Optional(heapBytes, ", and the heap has %s", human.Bytes))
		if limit := p.Conf.Size(engine.HiveBroadcastBytes); limit > 0 {
			use.why += fmt.Sprintf(" Hive does so for what it estimates at up to %s (%s).",
				human.Bytes(limit), p.Conf.Key(engine.HiveBroadcastBytes))
		}
	}
	use.fix = shuffleJoin(p).
		Say("To keep the map join, select fewer of the small table's rows and columns, or give it more memory.").
		Then(advice.LargerHeap(f.Stage.Memory()))
	return use
}

// broadcastBytes is what each of the stage's tasks gets whole.
func broadcastBytes(st *taskstats.Stage) (bytes float64) {
	for _, parent := range st.Broadcasts {
		bytes += stats.Or(stats.Sum(parent.Peers, taskstats.MeasureOf(job.OutputBytes)), 0)
	}
	return bytes
}

func aggregationUse(p *rule.Pass, _ failures.Failure) heapUse {
	share := p.Conf.Share(engine.HiveAggregationHeap)
	return heapUse{
		what: "the hash table of a GROUP BY",
		why: fmt.Sprintf("Hive flushes it at %s of the heap by an estimate, which is too low for collect_set and the "+
			"like.", human.Percent(share)),
		fix: advice.Say("Flush it sooner:").
			Set(p.Conf.InHive(engine.HiveAggregationHeap, fmt.Sprintf("%.2f", max(share/2, 0.01)))).
			Say("If that fails too, %s=false does without the table, and shuffles every row.",
				p.Conf.Key(engine.HiveMapAggregation)),
	}
}

func writersUse(p *rule.Pass, f failures.Failure) heapUse {
	const manyFiles = 10
	created, _ := f.Attempt.Measures.Get(job.CreatedFiles)
	many := created >= manyFiles || p.Hive != nil && dynamicPartition.MatchString(p.Hive.SQL)
	if !many && !slices.ContainsFunc(f.Trace.Frames, openingWriter.MatchString) {
		return heapUse{}
	}

	use := heapUse{
		what: "the writers of many output files",
		why: "A task keeps a file open for each partition that it meets, and each holds buffers; in ORC and Parquet, " +
			"megabytes.",
	}
	if heapMB := f.Stage.Memory().HeapMB; created >= manyFiles && heapMB > 0 {
		use.why += fmt.Sprintf(" This one had opened %s or more, which leaves each %s.",
			human.Count(created), human.Bytes(heapMB<<20/created))
	}

	if !p.Conf.Hive && !slices.ContainsFunc(f.Trace.Frames, hiveFrame.MatchString) {
		use.fix = advice.Say("Partition and sort the rows by the file that they go to, and close each file when the " +
			"next begins.")
		return use
	}
	use.fix = advice.Say("Sort the rows by partition, so that a task writes one file at a time:").
		Set(p.Conf.InHive(engine.HiveSortPartitions, true)).
		Say("That adds a shuffle, in which each partition goes to one %s.", p.Conf.ShuffleTask)
	return use
}
