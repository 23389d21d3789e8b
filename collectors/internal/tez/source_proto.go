package tez

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/protofile"
	"diag/job"
)

// maxDays is how many folders are tried for a session whose times YARN has forgotten.
const maxDays = 100

// protoSource has a file for each DAG, one for each session, and an index of each session's DAGs.
type protoSource struct{ *Collector }

// days returns the folders of one kind in which the session can have files.
func (c *Collector) days(ctx context.Context, s *sessionState, kind string) ([]string, error) {
	dir, err := filesystem.InHDFS(c.Dir)
	if err != nil {
		return nil, err
	}
	clusterStartMS, _ := strconv.ParseInt(strings.Split(s.app.ID, "_")[1], 10, 64) // 18 digits fit
	from, to := cmp.Or(s.app.SubmitMS, clusterStartMS), cmp.Or(s.app.FinishMS, time.Now().UnixMilli())
	days, err := filesystem.Days(ctx, c.Files, path.Join(dir, kind), time.UnixMilli(from),
		time.UnixMilli(to).Add(time.Hour))
	if filesystem.Absent(err) {
		return nil, nil
	}
	return days[:min(len(days), maxDays)], err
}

// attempts is how many ApplicationMasters the session can have had.
func (s *sessionState) attempts() int {
	const usualLimit = 2
	if n := len(s.app.Masters); n > 0 {
		// Of a listed session, only the last one's container is known.
		parts := strings.Split(s.app.Masters[n-1].Container, "_")
		last, _ := strconv.Atoi(parts[max(len(parts)-2, 0)]) // a malformed name counts for nothing
		return min(max(n, last), 10)
	}
	return usualLimit
}

func (s *sessionState) attemptID(n int) string {
	return fmt.Sprintf("appattempt%s_%06d", strings.TrimPrefix(s.app.ID, "application"), n)
}

// useFile reports whether the file is there.
func (c *Collector) useFile(ctx context.Context, name string, offset int64, use func(io.Reader) error) (bool, error) {
	file, err := c.Files.OpenAt(ctx, name, offset)
	if filesystem.Absent(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	if err := use(file); err != nil {
		return true, fmt.Errorf("%s: %w", name, err)
	}
	return true, nil
}

// inAnyDay uses the file of that name in the latest of the days that has one.
func (p protoSource) inAnyDay(
	ctx context.Context,
	days []string,
	name string,
	use func(io.Reader) error,
) (bool, error) {
	for _, day := range days {
		if found, err := p.useFile(ctx, path.Join(day, name), 0, use); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (p protoSource) read(ctx context.Context, s *sessionState, h *History) error {
	days, err := p.days(ctx, s, "dag_data")
	source := "the proto history in " + p.Dir
	readAll := func(r io.Reader) error { return h.ReadProto(r, source) }
	for n := 1; n <= s.attempts() && (h.dags[h.only] == nil || h.dags[h.only].state == ""); n++ {
		name := fmt.Sprintf("%s_%d", h.only, n)
		found, readErr := p.inAnyDay(ctx, days, name, readAll)
		if d := h.dags[h.only]; found && (d == nil || d.state == "") { // tez.history.logging.split-dag-start
			_, readErr = p.inAnyDay(ctx, days, name+"_1", readAll)
		}
		err = cmp.Or(err, readErr)
	}
	if h.dags[h.only] == nil {
		return err
	}

	days, _ = p.days(ctx, s, "app_data") // the settings only add to the DAG
	for _, day := range days {
		_, _ = p.useFile(ctx, path.Join(day, s.attemptID(1)), 0, func(r io.Reader) error {
			return h.readProto(r, source, func(e *event) bool { return !strings.HasPrefix(e.kind, "CONTAINER") })
		})
		if h.session(s.app.ID).conf != nil {
			break
		}
	}
	return err
}

// indexEntry says where a DAG's first and last event are.
type indexEntry struct {
	id, file string
	offsets  []int64
}

func readIndexEntry(message []byte) (entry indexEntry) {
	const idField, submittedField, finishedField, fileField = 1, 3, 4, 5
	for number, field := range protofile.Fields(message) {
		switch number {
		case idField:
			entry.id = string(field.Bytes)
		case submittedField, finishedField:
			entry.offsets = append(entry.offsets, field.Int)
		case fileField:
			entry.file = string(field.Bytes)
		}
	}
	return entry
}

func (p protoSource) list(ctx context.Context, s *sessionState, h *History) error {
	days, err := p.days(ctx, s, "dag_meta")
	var entries []indexEntry
	readIndex := func(r io.Reader) error {
		file, err := protofile.Open(r)
		if err != nil {
			return err
		}
		return file.Each(func(message []byte) bool {
			entry := readIndexEntry(message)
			if job.IsDAG(entry.id) && job.ApplicationID(entry.id) == s.app.ID && !s.ended(h, entry.id) {
				entries = append(entries, entry)
			}
			return len(entries) < maxDAGs
		})
	}
	for _, day := range days {
		for n := 1; n <= s.attempts(); n++ {
			if _, readErr := p.useFile(ctx, path.Join(day, s.attemptID(n)), 0, readIndex); !errors.Is(readErr, io.EOF) {
				err = cmp.Or(err, readErr)
			}
		}
	}
	for _, entry := range entries {
		if err := p.readEnds(ctx, entry, h); err != nil {
			return err
		}
	}
	return err
}

// readEnds takes only the last two names of the entry's path, so that an index can lead nowhere else.
func (p protoSource) readEnds(ctx context.Context, entry indexEntry, h *History) error {
	dir, err := filesystem.InHDFS(p.Dir)
	name := path.Join(dir, "dag_data", path.Join("/", path.Base(path.Dir(entry.file)), path.Base(entry.file)))
	for _, offset := range entry.offsets[:min(len(entry.offsets), 2)] {
		if err != nil || offset <= 0 {
			continue
		}
		_, err = p.useFile(ctx, name, offset, func(r io.Reader) error {
			message, err := protofile.At(r, offset).Next()
			var e event
			e.fromProto(message)
			h.add(&e)
			return err
		})
	}
	return err
}
