package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/protofile"
	"diag/collectors/internal/timeline"
	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// maxHookFiles is the most that one search opens. A HiveServer2 writes one a day, and a Hive CLI one each time.
	maxHookFiles = 200
	// scanBytes is the part of a file that is read through, and not halved again.
	scanBytes = 1 << 20
	// compileTime is how late a query's record is looked for. It is written once the query is compiled, but is dated
	// by the query's start.
	compileTime = 10 * time.Minute
	// recentTime is how long a record, or its absence, is remembered for the query's other jobs.
	recentTime = time.Minute
	maxRecent  = 100
)

// Hooks finds the records of queries. It is safe for concurrent use.
type Hooks struct {
	// Dir is hive.hook.proto.base-directory, or empty.
	Files filesystem.FileSystem
	Dir   string
	// Timeline is where ATSHook writes. Its service may be nil, or have no address.
	Timeline timeline.Server

	mu     sync.Mutex
	recent map[string]*search
	// marks has, by file, the times that were seen at some offsets. They spare the agent most of each search.
	marks map[string][]mark
}

type search struct {
	once   sync.Once
	began  time.Time
	record *Record
	err    error
}

// mark says that the records before an offset were written by about that time.
type mark struct{ offset, ms int64 }

func (h *Hooks) hasTimeline() bool { return h.Timeline.Service != nil && h.Timeline.Address() != "" }

// Add gives a Hive job its query's plan, if a hook recorded that. It notes only a search that failed.
func (h *Hooks) Add(ctx context.Context, j *job.Job) {
	if j.Query == nil || j.Query.ID == "" || h.Dir == "" && !h.hasTimeline() {
		return
	}
	s := h.searchFor(j.Query.ID)
	s.once.Do(func() { s.record, s.err = h.find(ctx, j.Query.ID, time.UnixMilli(j.SubmitMS)) })
	if s.record != nil {
		s.record.AddTo(j)
	} else if s.err != nil {
		j.Note(job.SourcePlan, job.SourceMissing, s.err.Error())
	}
}

// Ping checks that the proto hook's folder can be listed.
func (h *Hooks) Ping(ctx context.Context) error {
	dir, err := filesystem.InHDFS(h.Dir)
	if err == nil {
		_, err = h.Files.Entries(ctx, dir)
	}
	return err
}

func (h *Hooks) searchFor(id string) *search {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.recent, func(_ string, s *search) bool { return time.Since(s.began) > recentTime })
	if h.recent == nil || len(h.recent) >= maxRecent {
		h.recent = map[string]*search{}
	}
	if h.recent[id] == nil {
		h.recent[id] = &search{began: time.Now()}
	}
	return h.recent[id]
}

func (h *Hooks) find(ctx context.Context, id string, submitted time.Time) (*Record, error) {
	var failure error
	if h.Dir != "" {
		for _, start := range likelyStarts(id, submitted) {
			record, err := h.inFiles(ctx, id, start)
			if record != nil {
				return record, nil
			}
			failure = cmp.Or(failure, err)
		}
		failure = cmp.Or(failure, fmt.Errorf("the query was not found in %s, where Hive's hook writes", h.Dir))
	}
	if h.hasTimeline() {
		entity, err := h.Timeline.Entity(ctx, "HIVE_QUERY_ID", id)
		if err == nil {
			return recordInEntity(entity, "Hive's ATSHook, on the Timeline Server"), nil
		}
		if !transport.Is(err, transport.NotFound) {
			failure = cmp.Or(failure, err)
		}
	}
	return nil, failure
}

// likelyStarts allows for the id's time being in any zone: that which puts it just before the job, or a usual one.
func likelyStarts(id string, submitted time.Time) []time.Time {
	lead, _ := job.QueryLead(id, submitted)
	starts := []time.Time{submitted.Add(-lead)}
	for _, zone := range []*time.Location{time.Local, time.UTC} {
		start, known := job.QueryStart(id, zone)
		if known && start.Before(submitted) && !slices.ContainsFunc(starts, start.Equal) {
			starts = append(starts, start)
		}
	}
	return starts
}

func (h *Hooks) inFiles(ctx context.Context, id string, start time.Time) (*Record, error) {
	dir, err := filesystem.InHDFS(h.Dir)
	if err != nil {
		return nil, err
	}
	days, err := filesystem.Days(ctx, h.Files, dir, start, start.Add(compileTime))
	for _, day := range slices.Backward(days) {
		files, listErr := h.Files.Entries(ctx, day)
		err = cmp.Or(err, listErr)
		for _, file := range likeliestFirst(files, start.UnixMilli()) {
			record, readErr := h.inFile(ctx, path.Join(day, file.Name), file.Bytes, id, start)
			if record != nil || ctx.Err() != nil || transport.MayPass(readErr) {
				return record, readErr
			}
			err = cmp.Or(err, readErr)
		}
	}
	return nil, err
}

// likeliestFirst takes turns between the files that were closed soonest after the time, and those that may still be
// open: HDFS lists such a file with the time at which it was made, and as empty or with whole blocks only.
func likeliestFirst(files []filesystem.Entry, ms int64) []filesystem.Entry {
	const anyBlockBytes = 1 << 20
	var closed, open, ordered []filesystem.Entry
	for _, file := range files {
		switch {
		case file.Folder || !strings.HasPrefix(file.Name, "hive_"):
		case file.ModifiedMS >= ms:
			closed = append(closed, file)
		default:
			open = append(open, file)
		}
	}
	rank := func(file filesystem.Entry) int64 { return min(file.Bytes%anyBlockBytes, 1<<16) }
	slices.SortFunc(closed, func(a, b filesystem.Entry) int { return cmp.Compare(a.ModifiedMS, b.ModifiedMS) })
	slices.SortFunc(open, func(a, b filesystem.Entry) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.ModifiedMS, a.ModifiedMS))
	})
	for i := 0; i < max(len(closed), len(open)) && len(ordered) < maxHookFiles; i++ {
		ordered = append(ordered, open[min(i, len(open)):min(i+1, len(open))]...)
		ordered = append(ordered, closed[min(i, len(closed)):min(i+1, len(closed))]...)
	}
	return ordered
}

// inFile halves its way to the query's time, since a day's file can have gigabytes and has no index.
func (h *Hooks) inFile(ctx context.Context, name string, length int64, id string, start time.Time) (*Record, error) {
	const clockSlackMS = 5000
	fromMS := start.UnixMilli() - clockSlackMS
	low, high := h.between(name, fromMS, length)
	for sync := []byte(nil); high-low > scanBytes; {
		middle := (low + high) / 2
		var seen mark
		var err error
		if seen, sync, err = h.probe(ctx, name, middle, sync); err != nil {
			return nil, err
		}
		if seen.ms == 0 || seen.ms >= fromMS {
			high = middle
		} else {
			low = seen.offset
		}
	}

	var record *Record
	err := h.read(ctx, name, low, func(file *protofile.Reader) error {
		last := mark{offset: low}
		return file.Each(func(message []byte) bool {
			last.ms = max(last.ms, readHookEvent(message).ms)
			if file.Offset-last.offset > scanBytes/4 {
				last.offset = file.Offset
				h.remember(name, last)
			}
			record = recordInMessage(message, "Hive's hook, in "+path.Dir(name),
				func(of string) bool { return of == id })
			return record == nil && last.ms < start.Add(compileTime).UnixMilli()
		})
	})
	return record, err
}

func (h *Hooks) read(ctx context.Context, name string, offset int64, use func(*protofile.Reader) error) error {
	body, err := h.Files.OpenAt(ctx, name, offset)
	if err != nil {
		return err
	}
	defer body.Close()
	file := protofile.At(body, offset)
	if offset == 0 {
		file, err = protofile.Open(body)
	}
	if err == nil {
		err = use(file)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, protofile.ErrDamaged) { // as the end of a file that is being written is
		return nil
	}
	return err
}

// probe takes the latest of a few records' times, as that of one query can be much earlier than its writing.
func (h *Hooks) probe(ctx context.Context, name string, offset int64, sync []byte) (seen mark, _ []byte, err error) {
	const records = 4
	if sync == nil {
		err = h.read(ctx, name, 0, func(file *protofile.Reader) error {
			sync = file.Sync
			return nil
		})
	}
	if err != nil {
		return seen, nil, err
	}
	err = h.read(ctx, name, offset, func(file *protofile.Reader) error {
		if err := file.SkipToSync(sync); err != nil {
			return err
		}
		count := 0
		seen.offset = file.Offset
		return file.Each(func(message []byte) bool {
			count, seen.ms = count+1, max(seen.ms, readHookEvent(message).ms)
			return count < records
		})
	})
	if seen.ms > 0 {
		h.remember(name, seen)
	}
	return seen, sync, err
}

func (h *Hooks) remember(name string, seen mark) {
	const maxFiles = 1000
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.marks == nil || len(h.marks) > maxFiles {
		h.marks = map[string][]mark{}
	}
	byOffset := func(a, b mark) int { return cmp.Compare(a.offset/(scanBytes/4), b.offset/(scanBytes/4)) }
	if at, known := slices.BinarySearchFunc(h.marks[name], seen, byOffset); !known {
		h.marks[name] = slices.Insert(h.marks[name], at, seen)
	}
}

// between narrows a file down by its marks. Low is 0 or the start of a record.
func (h *Hooks) between(name string, ms, length int64) (low, high int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.marks[name] {
		if m.ms >= ms {
			return low, m.offset
		}
		low = m.offset
	}
	return low, length
}
