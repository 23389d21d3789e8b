package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"diag/job"
)

// HostWindow is how far back a host's history goes: long enough to gather jobs, and short enough to forget a fault
// that has been fixed.
const HostWindow = 6 * time.Hour

const hourMS = 3600_000

// Host is how a node performed in the jobs of some hours.
type Host struct {
	Name string
	job.HostRecord
	// LagMS is the time that tasks lost there.
	LagMS int64
}

func (t *tx) countHosts(e Entry, lagMS map[string]int64) {
	lags, _ := json.Marshal(lagMS) // whole numbers always encode
	hour := (e.Key >> keyShift) / hourMS

	t.exec(`
		INSERT INTO host_hours SELECT ?, ?, key, 1 FROM json_each(?) WHERE true
		ON CONFLICT DO UPDATE SET jobs = jobs + 1`,
		e.Cluster, hour, string(lags))
	t.exec(`
		INSERT INTO lags SELECT ?, ?, key, ?, 1, value FROM json_each(?) WHERE value > 0
		ON CONFLICT DO UPDATE SET jobs = jobs + 1, lag_ms = lag_ms + excluded.lag_ms`,
		e.Cluster, hour, e.Series, string(lags))
	t.exec(`
		INSERT OR REPLACE INTO slowed SELECT lag.key, jobs.key, value FROM jobs, json_each(?) AS lag
		WHERE jobs.key = ? AND value > 0`,
		string(lags), e.Key)
}

// SlowedJob is a job whose tasks lagged on a host.
type SlowedJob struct {
	Entry
	LagMS int64
}

// SlowedBy returns the jobs that a host slowed since a time, newest first.
func (s *Store) SlowedBy(ctx context.Context, cluster, host string, since time.Time, limit int) ([]SlowedJob, error) {
	fields := func(j *SlowedJob) []any { return append(j.fields(), &j.LagMS) }
	return rows(ctx, s.reader, fields, `
		SELECT `+entryColumns+`, lag_ms FROM slowed CROSS JOIN jobs ON key = job
		WHERE host = ? AND job >= ? AND cluster = ? ORDER BY job DESC LIMIT ?`,
		host, keyAt(since.UnixMilli()), cluster, limit)
}

// Hosts returns the nodes of the jobs that ended between two times, the worst first. It counts in whole hours.
func (s *Store) Hosts(ctx context.Context, cluster string, from, to time.Time) ([]Host, error) {
	fields := func(h *Host) []any { return []any{&h.Name, &h.Jobs, &h.Slowed, &h.Unrelated, &h.LagMS} }
	hosts, err := rows(ctx, s.reader, fields, `
		SELECT host, ran, coalesce(slowed, 0), coalesce(unrelated, 0), coalesce(lag, 0)
		FROM (
			SELECT host, sum(jobs) AS ran
			FROM host_hours WHERE cluster = ?1 AND hour BETWEEN ?2 AND ?3 GROUP BY host
		) LEFT JOIN (
			SELECT host, sum(jobs) AS slowed, count(DISTINCT series) AS unrelated, sum(lag_ms) AS lag
			FROM lags WHERE cluster = ?1 AND hour BETWEEN ?2 AND ?3 GROUP BY host
		) USING (host)`,
		cluster, from.UnixMilli()/hourMS, to.UnixMilli()/hourMS)

	var jobs, slowed int
	for _, h := range hosts {
		jobs += h.Jobs
		slowed += h.Slowed
	}
	for i := range hosts {
		h := &hosts[i]
		h.Peers = len(hosts) - 1
		h.PeerJobs = jobs - h.Jobs
		h.PeerSlowed = slowed - h.Slowed
	}

	slices.SortFunc(hosts, func(a, b Host) int {
		return cmp.Or(cmp.Compare(b.Unrelated, a.Unrelated), cmp.Compare(b.LagMS, a.LagMS), cmp.Compare(a.Name, b.Name))
	})
	return hosts, err
}
