package analyzer

import (
	"fmt"
	"regexp"
	"slices"

	"diag/internal/human"
	"diag/job"
)

const (
	shuffleShareKey     = "mapreduce.reduce.shuffle.input.buffer.percent"
	shuffleOneShareKey  = "mapreduce.reduce.shuffle.memory.limit.percent"
	aggregationShareKey = "hive.map.aggr.hash.percentmemory"
)

// heapUse is what filled a task's heap, and what to do about that.
type heapUse struct{ what, why, fix, frame string }

// heapUsers are known by their frames. Each may decline, and the frames further out are then tried.
var heapUsers = []struct {
	frame   *regexp.Regexp
	explain func(failure) heapUse
}{
	{regexp.MustCompile(`\$MapOutputBuffer\.(?:init|<init>)\(`), sortBufferUse},
	{regexp.MustCompile(`\.reduce\.(?:InMemoryMapOutput|MergeManagerImpl\.\w*[rR]eserve)`), shuffleBufferUse},
	{regexp.MustCompile(`HashTableLoader\.|MapJoinOperator\.loadHashTable|MapJoinTableContainerSerDe\.load`), joinTableUse},
	{regexp.MustCompile(`GroupByOperator\.processHashAggr|\$ProcessingModeHashAggregate\.`), aggregationUse},
	{regexp.MustCompile(`FileSinkOperator\.|` + openingWriter.String()), writersUse},
}

// heapUse goes by the code that asked for memory last, and is empty where that is the user's or says nothing.
func (f failure) heapUse() heapUse {
	for _, frame := range f.trace.frames {
		if !inPackages(frame, frameworkPackages) {
			break
		}
		for _, user := range heapUsers {
			if !user.frame.MatchString(frame) {
				continue
			}
			if use := user.explain(f); use.what != "" {
				use.frame = frame
				return use
			}
		}
	}
	if f.loadingHashTable() {
		return joinTableUse(f)
	}
	// Whatever asked last, a buffer this large left it too little.
	s := f.stage.study
	if m := f.stage.memory(); f.stage.readsFiles() && s.sorts() && m.heapMB > 0 && float64(s.conf.sortBufferMB()) > sortBufferHeapShare*float64(m.heapMB) {
		return sortBufferUse(f)
	}
	return heapUse{}
}

var settingUp = regexp.MustCompile(`(?:MapRunner|ExecMapper)\.configure\(`)

// loadingHashTable covers a heap so full that the JVM could record no frames: a map with a hash table died before its first row.
func (f failure) loadingHashTable() bool {
	files, _ := f.stage.study.conf.cachedFiles()
	rows, counted := f.attempt.Measures.Get(job.InputRows)
	early := len(f.trace.frames) == 0 && counted && rows == 0 || slices.ContainsFunc(f.trace.frames, settingUp.MatchString)
	return early && !f.trace.userCode && f.stage.readsFiles() && slices.ContainsFunc(files, cachedFile.hashTable)
}

func sortBufferUse(f failure) heapUse {
	conf, m := f.stage.study.conf, f.stage.memory()
	bufferMB := conf.sortBufferMB()
	use := heapUse{what: "its sort buffer", why: "The buffer is one array, which is allocated before the first row."}
	if m.heapMB == 0 {
		use.fix = fmt.Sprintf("Keep %s under half of -Xmx in %s.", sortBufferKey, m.optionsKey)
		return use
	}
	use.why += fmt.Sprintf(" It takes %d MB of a %d MB heap.", bufferMB, m.heapMB)
	const safeShare = 0.4
	if smallerMB := max(int64(safeShare*float64(m.heapMB)), 1); smallerMB < bufferMB {
		use.fix = fixText("Shrink it to 40% of the heap:", conf.set(sortBufferKey, smallerMB),
			fmt.Sprintf("Maps may then spill more. To keep the buffer, they need -Xmx%.0fm and a container of %d MB.",
				float64(bufferMB)/safeShare, max(roundUpMB(float64(bufferMB)/safeShare/heapShare), m.containerMB)))
		return use
	}
	use.why += " Something else had filled the rest by then."
	use.fix = conf.largerHeap(m)
	return use
}

func shuffleBufferUse(f failure) heapUse {
	conf := f.stage.study.conf
	all, one := conf.share(shuffleShareKey, 0.7), conf.share(shuffleOneShareKey, 0.25)
	// One more output is admitted until the buffer is full, so the two shares add up. They must fit in the old generation.
	const safeAll, safeOne = 0.4, 0.15
	lower := func(share, safe float64) string { return fmt.Sprintf("%.2f", max(min(share*2/3, safe), 0.01)) }
	return heapUse{
		what: "its shuffle buffer",
		why: fmt.Sprintf("Fetched outputs may take %s of the heap, and the last one admitted another %s. The limit is a share, so it grows with the heap.",
			human.Percent(all), human.Percent(all*one)),
		fix: fixText("Let the shuffle keep less in memory:",
			conf.set(shuffleShareKey, lower(all, safeAll))+"\n"+conf.set(shuffleOneShareKey, lower(one, safeOne)), "The rest is merged on disk."),
	}
}

func joinTableUse(f failure) heapUse {
	conf := f.stage.study.conf
	use := heapUse{what: "a map join's hash table", why: "Every map loads the whole small table, which in memory is many times its size on disk."}
	if files, _ := conf.cachedFiles(); slices.ContainsFunc(files, cachedFile.hashTable) {
		use.why += fmt.Sprintf(" Compressed, it has %s.", human.Bytes(filter(files, cachedFile.hashTable)[0].bytes))
	}
	use.fix = fixText("Join it by a shuffle, and remove any MAPJOIN hint:", "SET hive.auto.convert.join=false;",
		"To keep the map join, select fewer of the small table's rows and columns. Or: "+conf.largerHeap(f.stage.memory()))
	return use
}

func aggregationUse(f failure) heapUse {
	share := f.stage.study.conf.share(aggregationShareKey, 0.5)
	return heapUse{
		what: "the hash table of a GROUP BY",
		why:  fmt.Sprintf("Hive flushes it at %s of the heap by an estimate, which is too low for collect_set and the like.", human.Percent(share)),
		fix: fixText("Flush it sooner:", fmt.Sprintf("SET %s=%.2f;", aggregationShareKey, max(share/2, 0.01)),
			"If that fails too, hive.map.aggr=false does without the table, and shuffles every row."),
	}
}

var (
	openingWriter    = regexp.MustCompile(`FileSinkOperator\.(?:getDynOutPaths|createNewPaths)|MultipleOutput(?:s|Format)\b|DynamicPartitionFileRecordWriterContainer`)
	dynamicPartition = regexp.MustCompile("(?i)\\bpartition\\s*\\((?:[^()]*,)?\\s*[\\w`]+\\s*\\)")
)

func writersUse(f failure) heapUse {
	const manyFiles = 10
	s := f.stage.study
	created, _ := f.attempt.Measures.Get(job.CreatedFiles)
	many := created >= manyFiles || s.hive != nil && dynamicPartition.MatchString(s.hive.input.SQL)
	if !many && !slices.ContainsFunc(f.trace.frames, openingWriter.MatchString) {
		return heapUse{}
	}
	use := heapUse{what: "the writers of many output files", why: "A task keeps a file open for each partition that it meets, and each holds buffers; in ORC and Parquet, megabytes."}
	if heapMB := f.stage.memory().heapMB; created >= manyFiles && heapMB > 0 {
		use.why += fmt.Sprintf(" This one had opened %s or more, which leaves each %s.", human.Count(created), human.Bytes(heapMB<<20/created))
	}
	if s.hive == nil && !s.conf.hive() && !slices.ContainsFunc(f.trace.frames, hiveFrame.MatchString) {
		use.fix = "Partition and sort the rows by the file that they go to, and close each file when the next begins."
		return use
	}
	use.fix = fixText("Sort the rows by partition, so that a task writes one file at a time:", "SET hive.optimize.sort.dynamic.partition=true;",
		"That adds a shuffle, in which each partition goes to one reducer.")
	return use
}

var hiveFrame = regexp.MustCompile(`^org\.apache\.hadoop\.hive\.ql\.exec\.`)
