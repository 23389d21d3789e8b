package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"diag/internal/human"
	"diag/job"
)

const (
	// MaxPause is the longest time between two tries. A job that is due later shows that the clock was set back.
	MaxPause = time.Hour
	// batch keeps a transaction short enough for others to get their turn.
	batch          = 500
	maxDiagnostics = 4000
)

// Pending is a job in the backlog.
type Pending struct {
	Entry
	// Tries counts how often the agent has begun to read it.
	Tries int
	// Diagnostics is kept here because the ResourceManager may forget the job before it is read.
	Diagnostics string
}

// Unknown returns those of the jobs that have never been in the store.
func (s *Store) Unknown(ctx context.Context, cluster string, jobs []*job.Job) ([]*job.Job, error) {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.ID
	}
	list, _ := json.Marshal(ids) // strings always encode

	indexes, err := rows(ctx, s.reader, only[int], `
		SELECT listed.key FROM json_each(?1) AS listed
		WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = value AND cluster = ?2)
			AND NOT EXISTS (SELECT 1 FROM dropped WHERE dropped.id IN (value, replace(value, 'application',
				'job')) AND cluster = ?2)`,
		string(list), cluster)

	unknown := make([]*job.Job, len(indexes))
	for i, index := range indexes {
		unknown[i] = jobs[index]
	}
	return unknown, err
}

// Add puts masked jobs in the backlog, unless they have been there before.
func (s *Store) Add(ctx context.Context, cluster string, jobs []*job.Job, now time.Time) error {
	for part := range slices.Chunk(jobs, batch) {
		err := s.write(ctx, func(t *tx) {
			for _, j := range part {
				t.add(EntryOf(cluster, j, nil), j.Diagnostics, now)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) add(e Entry, diagnostics string, now time.Time) {
	known := t.number(`
		SELECT 1 FROM jobs WHERE id = ?1 AND cluster = ?2
		UNION ALL SELECT 1 FROM dropped WHERE id IN (?1, replace(?1, 'application', 'job')) AND cluster = ?2`,
		e.ID, e.Cluster)
	if known > 0 {
		return
	}

	// The job gets the first free key of the millisecond in which it ended.
	endMS := cmp.Or(e.FinishMS, now.UnixMilli())
	e.Key = t.number("SELECT coalesce(max(key) + 1, ?1) FROM jobs WHERE key >= ?1 AND key < ?1 + ?2",
		keyAt(endMS), keyAt(1))

	t.put(e, terms(e, nil))
	t.exec("INSERT INTO backlog (job, cluster, found_ms, diagnostics) VALUES (?, ?, ?, substr(?, 1, ?))",
		e.Key, e.Cluster, now.UnixMilli(), diagnostics, maxDiagnostics)
}

// Due returns the newest jobs whose turn has come.
func (s *Store) Due(ctx context.Context, cluster string, now time.Time, limit int) ([]Pending, error) {
	fields := func(p *Pending) []any { return append(p.fields(), &p.Tries, &p.Diagnostics) }
	return rows(ctx, s.reader, fields, `
		SELECT `+entryColumns+`, tries, diagnostics FROM backlog CROSS JOIN jobs ON key = job
		WHERE backlog.cluster = ? AND due_ms NOT BETWEEN ? AND ?
		ORDER BY job DESC LIMIT ?`,
		cluster, now.UnixMilli()+1, now.Add(MaxPause).UnixMilli(), limit)
}

// Postpone saves a job's tries and reason, and when it is next due.
func (s *Store) Postpone(ctx context.Context, p Pending, due time.Time) error {
	return s.write(ctx, func(t *tx) {
		t.exec("UPDATE backlog SET tries = ?, due_ms = ? WHERE job = ?", p.Tries, due.UnixMilli(), p.Key)
		t.exec("UPDATE jobs SET reason = ?1 WHERE key = ?2 AND reason != ?1 AND verdict = ?3",
			human.Clip(p.Reason, maxDiagnostics), p.Key, Waiting)
	})
}

// GiveUp takes a job out of the backlog, and leaves it listed with its reason.
func (s *Store) GiveUp(ctx context.Context, e Entry) error {
	e.Verdict, e.Reason = Unreadable, human.Clip(e.Reason, maxDiagnostics)
	return s.write(ctx, func(t *tx) {
		if t.leaveBacklog(e.Key) {
			t.put(e, terms(e, nil))
		}
	})
}

func (t *tx) leaveBacklog(key int64) bool {
	return t.exec("DELETE FROM backlog WHERE job = ?", key) > 0
}

// Gap is a time in which jobs may have ended that Hadoop no longer listed when the agent asked.
type Gap struct {
	FromMS int64 `json:"from_ms"`
	ToMS   int64 `json:"to_ms"`
}

// Progress is how far the agent has got with a cluster. Unknown times are 0.
type Progress struct {
	// Backlog counts the jobs that are yet to be read, of which the first was found at FoundMS.
	Backlog, FoundMS int64
	// OldestMS and NewestMS are when the stored jobs ended.
	OldestMS, NewestMS int64
	// ListedMS is the time up to which every job has been listed, apart from those in Gaps.
	ListedMS int64
	Gaps     []Gap
}

// Progress returns how far the agent has got with a cluster.
func (s *Store) Progress(ctx context.Context, cluster string) (Progress, error) {
	var p Progress
	row := s.reader.QueryRowContext(ctx, `
		SELECT
			count(*),
			coalesce(min(found_ms), 0),
			coalesce((SELECT min(key) FROM jobs WHERE cluster = ?1) >> ?2, 0),
			coalesce((SELECT max(key) FROM jobs WHERE cluster = ?1) >> ?2, 0),
			coalesce((SELECT listed_ms FROM clusters WHERE cluster = ?1), 0)
		FROM backlog WHERE cluster = ?1`,
		cluster, keyShift)
	err := row.Scan(&p.Backlog, &p.FoundMS, &p.OldestMS, &p.NewestMS, &p.ListedMS)
	if err != nil {
		return p, err
	}

	fields := func(g *Gap) []any { return []any{&g.FromMS, &g.ToMS} }
	p.Gaps, err = rows(ctx, s.reader, fields,
		"SELECT from_ms, to_ms FROM gaps WHERE cluster = ? ORDER BY from_ms", cluster)
	return p, err
}

// Listed records that a cluster's jobs have been listed up to a time, apart from those in the gap, which may be empty.
func (s *Store) Listed(ctx context.Context, cluster string, until time.Time, gap Gap) error {
	return s.write(ctx, func(t *tx) {
		t.exec("INSERT OR REPLACE INTO clusters VALUES (?, ?)", cluster, until.UnixMilli())
		t.exec("INSERT OR REPLACE INTO gaps SELECT ?1, ?2, ?3 WHERE ?3 > ?2", cluster, gap.FromMS, gap.ToMS)
	})
}

// Outline is the job as it was listed.
func (p Pending) Outline() *job.Job {
	j := &job.Job{
		ID: p.ID, Name: p.Name, User: p.User, Queue: p.Queue, Engine: p.Engine,
		State: p.State, Diagnostics: p.Diagnostics, SubmitMS: p.SubmitMS, FinishMS: p.FinishMS,
	}
	j.Note(job.SourceResourceManager, job.SourcePartial, "it has forgotten the job, and this is what it had listed")
	return j
}
