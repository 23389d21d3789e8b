package analyzer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
)

const (
	cacheFilesKey    = "mapreduce.job.cache.files"
	cacheArchivesKey = "mapreduce.job.cache.archives"
	sizesSuffix      = ".filesizes"
	visibilitySuffix = ".visibilities"

	// largeCacheBytes is more than the jars of any usual job, and copyByteMS a gigabit link's pace.
	largeCacheBytes = 256 << 20
	copyByteMS      = 0.00001
)

var largeDistributedCache = wasteRule(Rule{
	ID: "large-distributed-cache", Title: "Every worker had to copy large files first",
	Detects: "Cache files, archives and library jars of 256 MB or more, whose copying is a noticeable part of the job.",
	Method: "Sizes come from the job's conf. The wait is estimated at 100 MB a second, for the master and then for each " +
		"worker's first tasks. Workers keep public files between jobs, so for those it is only possible.",
	Remedy: "Ship less, or keep the files unchanged in a folder that everyone can read.",
}, checkLargeDistributedCache, cacheFilesKey, cacheFilesKey+sizesSuffix, cacheFilesKey+visibilitySuffix,
	cacheArchivesKey, cacheArchivesKey+sizesSuffix, cacheArchivesKey+visibilitySuffix)

type cachedFile struct {
	uri    string
	bytes  float64
	public bool
}

func (f cachedFile) hashTable() bool { return strings.Contains(f.uri, "/HashTable-Stage-") }

// cachedFiles returns the largest first. Complete says that each has its size.
func (c settings) cachedFiles() (files []cachedFile, complete bool) {
	complete = true
	for _, key := range []string{cacheFilesKey, cacheArchivesKey} {
		if c[key] == "" {
			continue
		}
		uris, sizes, public := strings.Split(c[key], ","), strings.Split(c[key+sizesSuffix], ","), strings.Split(c[key+visibilitySuffix], ",")
		if len(sizes) != len(uris) || c[key+sizesSuffix] == "" {
			complete = false
			continue
		}
		for i, uri := range uris {
			uri, _, _ = strings.Cut(uri, "#")
			files = append(files, cachedFile{uri, float64(parseSize(sizes[i], 0)), i < len(public) && public[i] == "true"})
		}
	}
	slices.SortStableFunc(files, func(a, b cachedFile) int { return cmp.Compare(b.bytes, a.bytes) })
	return files, complete
}

func cachedBytes(files []cachedFile) float64 {
	return stats.Sum(files, func(f cachedFile) float64 { return f.bytes })
}

func checkLargeDistributedCache(s *study) outcome {
	files, complete := s.conf.cachedFiles()
	// The master copies them, and only then do the tasks' workers.
	large := func(files []cachedFile) bool {
		return cachedBytes(files) >= largeCacheBytes && 2*cachedBytes(files)*copyByteMS >= s.noticeableMS
	}
	c := &cause{Finding: Finding{Confidence: Likely}}
	switch private := filter(files, func(f cachedFile) bool { return !f.public }); {
	case large(private):
		files = private
	case large(files):
		c.Confidence = Possible
	case !complete:
		return needs("the sizes of the job's cache files, which its conf lacks")
	case len(files) == 0:
		return ruledOut("the job has no cache files")
	default:
		return ruledOut("the cache's %s is little to copy for this job", human.Bytes(cachedBytes(files)))
	}
	bytes, copyMS, workers := cachedBytes(files), cachedBytes(files)*copyByteMS, max(len(hostsOf(s.bySlowness)), 1)
	c.wastedMBMS = s.heldWhileCopying(copyMS)
	for _, f := range filter(files, func(f cachedFile) bool { return f.bytes >= bytes/maxSubjects }) {
		c.Subject.Files = append(c.Subject.Files, f.uri)
	}
	c.Summary = fmt.Sprintf("The job ships %s to every worker that it uses", human.Bytes(bytes))
	c.note("The largest file is %s, with %s.", path.Base(files[0].uri), human.Bytes(files[0].bytes))
	c.note("That is %s for %s. At 100 MB a second the master waits %s for it, and then each worker's first tasks do.",
		human.Bytes(bytes*float64(workers)), human.Plural(workers, "worker"), human.Duration(copyMS))
	switch c.Fix = fmt.Sprintf("Ship only what the tasks read of %s.", path.Base(files[0].uri)); {
	case files[0].hashTable():
		c.Fix = "It is a map join's hash table. Select fewer of the small table's rows and columns."
	case files[0].public:
		c.Fix += " It is public, so workers copy it again only after it changes or their cache evicts it."
	default:
		c.Fix += " If it seldom changes and is no secret, name a copy in an HDFS folder that everyone can read: workers then keep it between jobs."
	}
	return found(c)
}

// heldWhileCopying is the memory of the containers that started before their worker had the files.
func (s *study) heldWhileCopying(copyMS float64) (mbMS float64) {
	firstMS := map[string]int64{}
	for _, t := range s.bySlowness {
		firstMS[t.attempt.Host] = min(cmp.Or(firstMS[t.attempt.Host], t.attempt.StartMS), t.attempt.StartMS)
	}
	for _, t := range s.samples(func(*sample) bool { return !s.job.Uber }) {
		waitMS := copyMS - float64(t.attempt.StartMS-firstMS[t.attempt.Host])
		mbMS += min(max(waitMS, 0), t.ms) * float64(t.stage.memory().containerMB)
	}
	return mbMS + copyMS*float64(s.conf.masterMemory().containerMB)
}
