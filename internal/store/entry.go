package store

import (
	"context"
	"math"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// The verdicts of a job that has no diagnosis.
const (
	Waiting    analyzer.Verdict = "waiting"
	Unreadable analyzer.Verdict = "unreadable"
)

const (
	// keyShift allows for a million jobs that end in the same millisecond.
	keyShift = 20
	maxText  = 300
)

// Entry is the summary of a job, or of an application that holds several. Unknown times are 0.
type Entry struct {
	// Key grows with the finish time.
	Key                                    int64
	Cluster, ID, Name, User, Queue, Engine string
	State                                  job.State
	SubmitMS, FinishMS                     int64
	Verdict                                analyzer.Verdict
	// Reason is why the job has not been read.
	Reason string
	// Series is the same for all runs of one job.
	Series string
	// Cause is the first finding's rule, unless that is only possible, and LostMS what the findings cost the job.
	Cause  string
	LostMS int64
	// CauseMS is what Cause alone cost, and Query the id of the Hive query that the job is part of.
	CauseMS int64
	Query   string
}

const entryColumns = `key, jobs.cluster, id, name, user, queue, engine, state,
	submit_ms, finish_ms, verdict, reason, jobs.series, cause, lost_ms, cause_ms, query`

// fields are in the order of entryColumns.
func (e *Entry) fields() []any {
	return []any{
		&e.Key, &e.Cluster, &e.ID, &e.Name, &e.User, &e.Queue, &e.Engine, &e.State,
		&e.SubmitMS, &e.FinishMS, &e.Verdict, &e.Reason, &e.Series, &e.Cause, &e.LostMS, &e.CauseMS, &e.Query,
	}
}

// EntryOf sums up a job that is masked already, and its diagnosis if it has one.
func EntryOf(cluster string, j *job.Job, d *analyzer.Diagnosis) Entry {
	e := Entry{
		Cluster:  cluster,
		ID:       j.ID,
		Name:     human.Clip(j.Name, maxText),
		User:     human.Clip(j.User, maxText),
		Queue:    human.Clip(j.Queue, maxText),
		Engine:   human.Clip(j.Engine, maxText),
		State:    j.State,
		SubmitMS: j.SubmitMS,
		FinishMS: j.FinishMS,
		Verdict:  Waiting,
	}
	if d == nil {
		return e
	}

	e.Verdict = d.Verdict
	for _, f := range d.Findings {
		if e.Cause == "" && f.Confidence != analyzer.Possible {
			e.Cause = f.Rule
		}
		if f.Rule == e.Cause {
			e.CauseMS += LostMS(f)
		}
		e.LostMS += LostMS(f)
	}
	if d.Query != nil {
		e.Query = human.Clip(d.Query.ID, maxText)
	}
	return e
}

// LostMS is the time that a finding adds to totals. One that is only possible adds none.
func LostMS(f analyzer.Finding) int64 {
	if f.Confidence == analyzer.Possible || f.SavingMS == nil {
		return 0
	}
	return *f.SavingMS
}

// keyAt is the first key of the jobs that end at that time.
func keyAt(ms int64) int64 { return min(max(ms, 0), math.MaxInt64>>keyShift-1) << keyShift }

func (s *Store) entries(ctx context.Context, rest string, args ...any) ([]Entry, error) {
	return rows(ctx, s.reader, (*Entry).fields, "SELECT "+entryColumns+" FROM "+rest, args...)
}

// Find returns a job's entry by any form of its id, or nil. For a Tez session that is its last DAG that failed, or else
// its last. An empty cluster is any.
func (s *Store) Find(ctx context.Context, cluster, id string) (*Entry, error) {
	other := id
	if !job.IsDAG(id) {
		other = job.ApplicationID(id)
	}

	found, err := s.entries(ctx, "jobs WHERE id IN (?1, ?2) AND ?3 IN ('', cluster)", id, other, cluster)
	if len(found) == 0 && err == nil {
		found, err = s.dagsOf(ctx, cluster, id, "state = 'FAILED' DESC, key DESC", 1)
	}
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// put writes an entry, and the words by which it is found.
func (t *tx) put(e Entry, terms string) {
	t.exec(`
		INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET
			name = ?4, user = ?5, queue = ?6, engine = ?7, state = ?8, submit_ms = ?9, finish_ms = ?10,
			verdict = ?11, reason = ?12, series = ?13, cause = ?14, lost_ms = ?15, cause_ms = ?16, query = ?17`,
		e.fields()...)
	t.exec("INSERT OR REPLACE INTO search (rowid, terms) VALUES (?, ?)", e.Key, terms)
}
