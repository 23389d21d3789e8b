package store

import (
	"context"
)

// CauseTotal is what a rule cost the jobs of which it was the first cause.
type CauseTotal struct {
	Cause        string
	Jobs, LostMS int64
}

func (c *CauseTotal) fields() []any { return []any{&c.Cause, &c.Jobs, &c.LostMS} }

// Causes sums up the jobs that ended after a time, the costliest cause first. An empty cluster is all.
func (s *Store) Causes(ctx context.Context, cluster string, sinceMS int64, limit int) ([]CauseTotal, error) {
	return rows(ctx, s.reader, (*CauseTotal).fields, `
		SELECT cause, count(*), sum(cause_ms) FROM jobs WHERE key >= ? AND cause_ms > 0 AND ? IN ('', cluster)
		GROUP BY cause ORDER BY 3 DESC LIMIT ?`,
		keyAt(sinceMS), cluster, limit)
}

// CauseInSeries sums up those runs of a series after a time that had a first cause.
func (s *Store) CauseInSeries(ctx context.Context, series, cause string, sinceMS int64) (total CauseTotal, err error) {
	err = s.reader.QueryRowContext(ctx, `
		SELECT ?1, count(*), coalesce(sum(cause_ms), 0) FROM jobs WHERE series = ?2 AND key >= ?3 AND cause = ?1`,
		cause, series, keyAt(sinceMS)).Scan(total.fields()...)
	return total, err
}
