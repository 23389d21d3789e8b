package taskstats

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// The write operations that one file takes.
const (
	createOps          = 1
	createAndRenameOps = 2
	// objectOps is a little more than the three that Hadoop 3.3's S3A counts for a small file and its rename.
	objectOps = 4
)

// Output is what a job's last stages wrote. Absent figures are NaN.
type Output struct {
	// Writers are the finished tasks that wrote it, slowest first.
	Writers      []*Task
	Files, Bytes float64
	// Counted says that the files were counted, and not estimated from operations.
	Counted     bool
	ObjectStore bool
	opsPerFile  float64
	// filesEach is set for Spark, which counts the files of a whole write.
	filesEach float64
}

// Output works out what the job wrote.
func (s *Stats) Output() Output {
	out := Output{Files: math.NaN(), Bytes: math.NaN(), opsPerFile: createAndRenameOps}
	if s.Conf.HasExecutors {
		out.Writers = s.writersOfMost()
		out.countInPlan()
	} else {
		out.Writers = s.tasksOfLastStages()
	}

	for _, t := range out.Writers {
		out.Counted = out.Counted || stats.Known(t.Measure(job.CreatedFiles))
		out.ObjectStore = out.ObjectStore || t.Measure(job.ObjectWrittenBytes) > 0
	}
	if out.ObjectStore {
		out.opsPerFile = objectOps
	} else if s.Conf.Size(engine.CommitAlgorithm) == 1 { // the ApplicationMaster does the renaming
		out.opsPerFile = createOps
	}

	measured := lists.Filter(out.Writers, func(t *Task) bool {
		return stats.Known(out.FilesOf(t)) && stats.Known(t.Measure(job.WrittenBytes))
	})
	if len(measured) > 0 {
		out.Files = stats.Sum(measured, out.FilesOf)
		out.Bytes = stats.Sum(measured, MeasureOf(job.WrittenBytes))
	}
	return out
}

var (
	writeCommand = regexp.MustCompile(`^Execute `)
	writtenURI   = regexp.MustCompile(`\w+://`)
)

func (s *Stats) tasksOfLastStages() (tasks []*Task) {
	hasTasks := func(st *Stage) bool { return len(st.Listed) > 0 }
	for _, st := range s.Stages {
		if !slices.ContainsFunc(st.Children, hasTasks) {
			tasks = append(tasks, st.Where((*Task).Succeeded)...)
		}
	}
	slices.SortStableFunc(tasks, slowestFirst)
	return tasks
}

// writersOfMost are those of the Spark stage that wrote most, as others may follow it to list the files.
func (s *Stats) writersOfMost() (most []*Task) {
	written, mostBytes := MeasureOf(job.WrittenBytes), 0.0
	for _, st := range s.Stages {
		writers := st.Where(func(t *Task) bool { return written(t) > 0 && t.Succeeded() })
		if bytes := stats.Sum(writers, written); bytes > mostBytes {
			most, mostBytes = writers, bytes
		}
	}
	return most
}

// countInPlan takes a task whose plan has no count to write one file, as that of an RDD does.
func (out *Output) countInPlan() {
	if len(out.Writers) == 0 {
		return
	}

	out.Counted, out.filesEach = true, 1
	for _, n := range out.Writers[0].Stage.Nodes(writeCommand) {
		out.filesEach = max(float64(n.Files)/float64(len(out.Writers)), out.filesEach)
		out.ObjectStore = out.ObjectStore || job.ObjectStore(writtenURI.FindString(n.Detail))
	}
}

// FilesOf is how many files a task wrote. An estimate errs on the low side.
func (out Output) FilesOf(t *Task) float64 {
	if out.filesEach > 0 {
		return out.filesEach
	}
	if out.Counted {
		return stats.Or(t.Measure(job.CreatedFiles), 0)
	}
	const folderOps = 2
	ops := t.Measure(job.WriteOps)
	if ops == 0 && t.Measure(job.WrittenBytes) > 0 {
		return math.NaN() // this file system does not count them
	}
	return max(math.Floor((ops-folderOps)/out.opsPerFile), min(ops, 1))
}

func (out Output) String() string {
	if !stats.Known(out.Files) {
		return "The file system's counters do not say how many files there were"
	}
	files := human.Plural(out.Files, "file")
	if !out.Counted {
		files = "about " + files
	}
	if out.ObjectStore {
		files += " on an object store"
	}
	writers := human.Plural(len(out.Writers), out.Writers[0].Stage.Noun)
	return fmt.Sprintf("%s wrote %s in %s", writers, human.Bytes(out.Bytes), files)
}
