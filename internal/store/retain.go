package store

import (
	"context"
	"time"
)

// keepHosts covers the longest time that the list of hosts can be asked for.
const keepHosts = 48 * time.Hour

// Limits bound what is kept.
type Limits struct {
	// Keep is the age at which a job goes, and Listable the age up to which it could be found again.
	Keep, Listable time.Duration
	MaxBytes       int64
}

// Size is the bytes in use.
func (s *Store) Size(ctx context.Context) (int64, error) {
	return number(ctx, s.reader, "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
}

// Retain removes the oldest jobs until the store is within its limits, and returns how many went. Those in the backlog stay.
func (s *Store) Retain(ctx context.Context, limits Limits, now time.Time) (removed int64, err error) {
	// Age counts back from the newest job if that is earlier, so that a clock that leaps ahead empties nothing.
	newest, err := number(ctx, s.reader, "SELECT max(key) FROM jobs")
	if err != nil {
		return 0, err
	}
	ago := func(age time.Duration) int64 { return min(now.UnixMilli(), newest>>keyShift) - age.Milliseconds() }
	for ctx.Err() == nil {
		size, err := s.Size(ctx)
		if err != nil {
			return removed, err
		}
		before, most := keyAt(ago(limits.Keep)), int64(batch)
		if size > limits.MaxBytes {
			const largeJobBytes = 100 << 10
			before, most = newest, min((size-limits.MaxBytes)/largeJobBytes+1, batch)
		}
		gone, err := s.drop(ctx, before, most)
		if removed += gone; err != nil {
			return removed, err
		} else if gone == 0 {
			break
		}
	}
	clusters, err := rows(ctx, s.reader, only[string], "SELECT cluster FROM clusters")
	if err != nil {
		return removed, err
	}
	return removed, s.write(ctx, func(t *tx) {
		for _, cluster := range clusters {
			// The agent looks back from the earliest of these.
			anchorMS := t.number(`SELECT min(?2, listed_ms, coalesce((SELECT max(key) FROM jobs WHERE cluster = ?1), (SELECT max(key) FROM dropped WHERE cluster = ?1)) >> ?3)
				FROM clusters WHERE cluster = ?1`, cluster, now.UnixMilli(), keyShift)
			t.exec("DELETE FROM dropped WHERE cluster = ? AND key < ?", cluster, keyAt(anchorMS-(limits.Listable+24*time.Hour).Milliseconds()))
			t.exec("DELETE FROM host_hours WHERE cluster = ? AND hour < ?", cluster, ago(keepHosts)/hourMS)
			t.exec("DELETE FROM lags WHERE cluster = ? AND hour < ?", cluster, ago(keepHosts)/hourMS)
		}
		t.exec("DELETE FROM gaps WHERE to_ms < ?", ago(limits.Keep))
		// Free pages are used again, so only those past the limit go back to the file system.
		for n := t.number("SELECT min(freelist_count, page_count - ? / page_size) FROM pragma_page_count, pragma_freelist_count, pragma_page_size", limits.MaxBytes); n > 0; n-- {
			t.exec("PRAGMA incremental_vacuum(1)")
		}
	})
}

func (s *Store) drop(ctx context.Context, before, most int64) (gone int64, err error) {
	const oldest = "FROM jobs WHERE key < ? AND key NOT IN (SELECT job FROM backlog) ORDER BY key LIMIT ?"
	err = s.write(ctx, func(t *tx) {
		t.exec("INSERT OR IGNORE INTO dropped SELECT key, id, cluster "+oldest, before, most)
		gone = t.exec("DELETE FROM jobs WHERE key IN (SELECT key "+oldest+")", before, most)
	})
	return gone, err
}
