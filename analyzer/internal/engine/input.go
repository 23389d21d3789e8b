package engine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"diag/internal/human"
)

// CombinesFiles reports whether a task may read several files, and so reports its progress in jumps.
func (c Conf) CombinesFiles() bool {
	return c.GroupsSplits || c.HasExecutors || c.Mentions(InputFormat, "Combine")
}

// BlockBytes is the size of a block in the job's file system.
func (c Conf) BlockBytes() float64 { return float64(c.Size(BlockBytes)) }

// SplitBytes is the size at which the job cuts a splittable file.
func (c Conf) SplitBytes() float64 {
	if c.CombinesFiles() && !c.GroupsSplits {
		return cmp.Or(float64(c.Size(MaxSplitBytes)), c.BlockBytes())
	}
	return max(float64(c.Size(MinSplitBytes)), min(c.MaxSplitBytes(), c.BlockBytes()))
}

// IgnoresMaxSplit reports whether the job uses the old API's input formats, as Streaming does. Those cut the input by
// the number of maps that is asked for.
func (c Conf) IgnoresMaxSplit() bool {
	return c.values[oldMapperKey] != "" && !c.Hive && !c.CombinesFiles() && c.Has(SplitCount)
}

// MaxSplitBytes is infinite for a job that has no limit.
func (c Conf) MaxSplitBytes() float64 {
	if c.IgnoresMaxSplit() {
		return math.Inf(1)
	}
	return cmp.Or(float64(c.Size(MaxSplitBytes)), math.Inf(1))
}

// CutSplitsAt is the settings that cut that much input into splits of that size.
func (c Conf) CutSplitsAt(splitBytes int64, inputBytes float64) []Assignment {
	changes := []Assignment{c.Assign(MaxSplitBytes, splitBytes)}
	if c.IgnoresMaxSplit() && inputBytes > 0 {
		changes[0] = c.Assign(SplitCount, int64(math.Ceil(inputBytes/float64(max(splitBytes, 1)))))
	}
	switch {
	case c.Size(MinSplitBytes) <= splitBytes:
	case c.GroupsSplits: // the query fails if the least size is the greater
		changes = append(changes, c.Assign(MinSplitBytes, max(splitBytes/2, 1)))
	default:
		changes = append(changes, c.Assign(MinSplitBytes, 1))
	}
	return changes
}

// StartShuffleAt is the settings that start a stage when that share of the one before has ended.
func (c Conf) StartShuffleAt(share float64, text string) []Assignment {
	changes := []Assignment{c.Assign(SlowStart, text)}
	if c.Has(SlowStartEnd) && c.Share(SlowStartEnd) < share { // the DAG fails if that is the lower of the two
		changes = append(changes, c.Assign(SlowStartEnd, text))
	}
	return changes
}

// InputName names the job's input for a reader.
func (c Conf) InputName() string {
	if c.Text(InputFolders) == "" {
		return "the job's input"
	}
	return human.List(strings.Split(c.Text(InputFolders), ","))
}

const (
	// LargeCacheBytes is more than the jars of any usual job.
	LargeCacheBytes = 256 << 20
	// CopyByteMS is a gigabit link's pace.
	CopyByteMS = 0.00001
)

// CachedFile is a file or archive in the distributed cache.
type CachedFile struct {
	URI    string
	Bytes  float64
	Public bool
}

// IsHashTable reports whether it is the small table of one of Hive's map joins.
func (f CachedFile) IsHashTable() bool { return strings.Contains(f.URI, "/HashTable-Stage-") }

// Cache is the job's distributed cache, with the largest file first.
type Cache []CachedFile

// Cache also reports whether the size of every file is known. Those without one are left out.
func (c Conf) Cache() (cache Cache, complete bool) {
	complete = true
	for _, list := range []struct{ uris, sizes, public Setting }{
		{CacheFiles, CacheFileSizes, CacheFileVisibilities},
		{CacheArchives, CacheArchiveSizes, CacheArchiveVisibilities},
	} {
		uris, sizes, public := c.list(list.uris), c.list(list.sizes), c.list(list.public)
		if len(uris) > 0 && len(sizes) != len(uris) {
			complete = false
			continue
		}
		for i, uri := range uris {
			uri, _, _ = strings.Cut(uri, "#")
			cache = append(cache, CachedFile{uri, float64(ParseSize(sizes[i])), i < len(public) && public[i] == "true"})
		}
	}
	slices.SortStableFunc(cache, func(a, b CachedFile) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return cache, complete
}

func (c Conf) list(setting Setting) []string {
	if c.Text(setting) == "" {
		return nil
	}
	return strings.Split(c.Text(setting), ",")
}

// Bytes is the size of all the files.
func (cache Cache) Bytes() float64 {
	var bytes float64
	for _, file := range cache {
		bytes += file.Bytes
	}
	return bytes
}
