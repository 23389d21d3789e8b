package analyzer

import (
	"fmt"
	"math"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// objectOpsPerFile is a little more than the three write operations that Hadoop 3.3's S3A counts for a small file and its rename.
const objectOpsPerFile = 4

// output is what a job's last stage wrote. Absent figures are NaN.
type output struct {
	// writers are the tasks that wrote it.
	writers      []*sample
	files, bytes float64
	// counted says that the files were counted, and not estimated from operations.
	counted     bool
	objectStore bool
	opsPerFile  float64
}

// writers are the finished tasks of the last stage that had any, slowest first.
func (s *study) writers() (tasks []*sample) {
	for _, st := range s.stages {
		if len(st.Tasks) > 0 {
			tasks = st.where(func(t *sample) bool { return t.attempt.State == job.Succeeded })
		}
	}
	return tasks
}

func (s *study) output() output {
	out := output{writers: s.writers(), files: math.NaN(), bytes: math.NaN(), opsPerFile: 2}
	for _, t := range out.writers {
		out.counted = out.counted || known(t.measure(job.CreatedFiles))
		out.objectStore = out.objectStore || t.measure(job.ObjectWrittenBytes) > 0
	}
	if out.objectStore {
		out.opsPerFile = objectOpsPerFile
	} else if s.conf[commitAlgorithmKey] == "1" { // a task creates its files, and leaves their renaming to the master
		out.opsPerFile = 1
	}
	if measured := filter(out.writers, func(t *sample) bool { return known(out.filesOf(t)) && known(t.measure(job.WrittenBytes)) }); len(measured) > 0 {
		out.files = stats.Sum(measured, out.filesOf)
		out.bytes = stats.Sum(measured, measureOf(job.WrittenBytes))
	}
	return out
}

// filesOf errs on the low side.
func (out output) filesOf(t *sample) float64 {
	if out.counted {
		return or(t.measure(job.CreatedFiles), 0)
	}
	const foldersOps = 2
	ops := t.measure(job.WriteOps)
	if ops == 0 && t.measure(job.WrittenBytes) > 0 {
		return math.NaN() // this file system does not count them
	}
	return max(math.Floor((ops-foldersOps)/out.opsPerFile), min(ops, 1))
}

func (out output) describe() string {
	if !known(out.files) {
		return "The file system's counters do not say how many files there were"
	}
	text := fmt.Sprintf("%s wrote %s in ", human.Plural(len(out.writers), out.writers[0].stage.noun()), human.Bytes(out.bytes))
	if !out.counted {
		text += "about "
	}
	if text += human.Plural(out.files, "file"); out.objectStore {
		text += " on an object store"
	}
	return text
}

// commitLogs are the master's if the job ended long after its tasks, and a few writers' where a commit can be slow: on an object
// store, or where they spent most of their time off the CPU.
func (s *study) commitLogs() (places []job.Place) {
	if n := len(s.job.Masters); n > 0 && s.lastMS > 0 && s.job.FinishMS-s.lastMS >= floorMS {
		places = append(places, s.job.Masters[n-1].Place)
	}
	if out := s.output(); len(out.writers) > 0 && !s.job.Uber {
		for _, t := range []*sample{out.writers[0], out.writers[len(out.writers)/2], out.writers[len(out.writers)-1]} {
			if out.objectStore && t.computeMS >= floorMS || t.offCPU() {
				places = append(places, t.attempt.Place)
			}
		}
	}
	return places
}
