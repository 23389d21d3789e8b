package tez

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/protofile"
	"diag/collectors/internal/textfile"
	"diag/collectors/internal/timeline"
	"diag/job"
)

// SimplePrefix starts the name of the simple history's file.
const SimplePrefix = "history.txt."

// simpleSource is one file for all of a session's DAGs, in HDFS or among the ApplicationMaster's logs. Tez does not
// flush it, so while the session runs it lacks the latest events.
type simpleSource struct{ *Collector }

// scan reads the last ApplicationMaster's file from an offset, until more returns false.
func (src simpleSource) scan(
	ctx context.Context, s *sessionState, h *History, from int64, more func(*timeline.Entity) bool,
) error {
	read := func(r io.Reader, where string) error {
		err := h.readSimple(r, "the simple history in "+where, func(e *timeline.Entity, offset int64) bool {
			if job.IsDAG(e.ID) && hasEvent(e, "DAG_SUBMITTED") {
				s.Lock()
				s.offsets[numberOf(e.ID)] = from + offset
				s.Unlock()
			}
			return more(e)
		})
		if errors.Is(err, protofile.ErrDamaged) { // the DAG that it cuts off says so
			return nil
		}
		return err
	}

	var failure error
	for n := s.attempts(); n > 0 && src.Dir != ""; n-- {
		dir, err := filesystem.InHDFS(src.Dir)
		found := false
		if err == nil {
			name := path.Join(dir, SimplePrefix+s.attemptID(n))
			found, err = src.useFile(ctx, name, from, func(r io.Reader) error { return read(r, src.Dir) })
		}
		if found {
			return err
		}
		failure = cmp.Or(failure, err)
	}

	logs, _ := s.logs() // the next source reports that
	if i := slices.IndexFunc(logs.files,
		func(name string) bool { return strings.HasPrefix(name, SimplePrefix) }); i >= 0 {
		return read(logs.Open(ctx, logs.files[i], from), "the ApplicationMaster's logs")
	}
	return failure
}

func hasEvent(e *timeline.Entity, kind string) bool {
	return len(e.Events) > 0 && e.Events[0].Type == kind
}

// list leaves the listing to the log if that is there, as it need not be read through.
func (src simpleSource) list(ctx context.Context, s *sessionState, h *History) error {
	if logs, _ := s.logs(); len(logs.files) > 0 {
		return nil
	}
	return src.scan(ctx, s, h, 0, func(*timeline.Entity) bool { return true })
}

// read takes the session's own records from the file's start, and goes on from the nearest DAG whose offset it knows.
func (src simpleSource) read(ctx context.Context, s *sessionState, h *History) error {
	var from int64
	s.Lock()
	for number, offset := range s.offsets {
		if number <= numberOf(h.only) {
			from = max(from, offset)
		}
	}
	s.Unlock()

	if from > 0 {
		if err := src.scan(ctx, s, h, 0, func(e *timeline.Entity) bool { return !job.IsDAG(e.ID) }); err != nil {
			return err
		}
	}
	return src.scan(ctx, s, h, from,
		func(e *timeline.Entity) bool { return e.ID != h.only || !hasEvent(e, "DAG_FINISHED") })
}

// logSource is the ApplicationMaster's log, which has a file for each DAG.
type logSource struct{}

const (
	// LogPrefix comes before a DAG's id in the name of its file.
	LogPrefix = "syslog_"
	// LogName is what sources call it.
	LogName = "the ApplicationMaster's log"
)

func (logSource) list(ctx context.Context, s *sessionState, h *History) error {
	logs, err := s.logs()
	for _, file := range logs.files {
		id := strings.TrimPrefix(file, LogPrefix)
		if kind, _, ok := idParts(id); !ok || kind != "dag" || s.ended(h, id) {
			continue
		}
		ends, err := logs.Ends(ctx, file)
		if err == nil {
			err = h.ReadLog(strings.NewReader(ends), LogName)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (logSource) read(ctx context.Context, s *sessionState, h *History) error {
	logs, err := s.logs()
	if !slices.Contains(logs.files, LogPrefix+h.only) {
		return err
	}
	return h.ReadLog(logs.Open(ctx, LogPrefix+h.only, 0), LogName)
}

// ReadLog takes a file of the ApplicationMaster's log.
func (h *History) ReadLog(r io.Reader, name string) error {
	log := h.Log(name)
	defer log.End()
	return textfile.EachLine(r, log.Line)
}
