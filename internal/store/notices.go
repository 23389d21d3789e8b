package store

import (
	"context"
	"time"
)

const (
	// A notice is given up when it is too old to act on, and forgotten when its job could no longer be noticed.
	noticeLife   = 24 * time.Hour
	noticeMemory = 7 * 24 * time.Hour
)

// Notice is a message for one receiver.
type Notice struct {
	// Subject is what it is about, and is told once. Notices of the same Kin are repeats of each other.
	Receiver, Subject, Kin, Body string
}

// AddNotice does nothing if the receiver has had one on that subject.
func (s *Store) AddNotice(ctx context.Context, n Notice, now time.Time) error {
	return s.write(ctx, func(t *tx) {
		t.exec("INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?, ?, 0)",
			n.Receiver, n.Subject, n.Kin, n.Body, now.UnixMilli())
	})
}

// DueNotice is the latest of Count notices of one kin.
type DueNotice struct {
	Kin, Body      string
	Count, FoundMS int64
}

// DueNotices leaves out each kin of which the receiver has been told within the pause.
func (s *Store) DueNotices(
	ctx context.Context, receiver string, now time.Time, pause time.Duration, limit int,
) ([]DueNotice, error) {
	fields := func(n *DueNotice) []any { return []any{&n.Kin, &n.Body, &n.Count, &n.FoundMS} }
	// With max(), SQLite takes the body from that row.
	return rows(ctx, s.reader, fields, `
		SELECT kin, body, count(*), max(found_ms) FROM notices
		WHERE receiver = ?1 AND sent_ms = 0 AND found_ms > ?2
			AND kin NOT IN (SELECT kin FROM notices WHERE receiver = ?1 AND sent_ms > ?3)
		GROUP BY kin ORDER BY 4 LIMIT ?4`,
		receiver, now.Add(-noticeLife).UnixMilli(), now.Add(-pause).UnixMilli(), limit)
}

// NoticesSent marks notices as sent, and forgets old ones.
func (s *Store) NoticesSent(ctx context.Context, receiver string, sent []DueNotice, now time.Time) error {
	return s.write(ctx, func(t *tx) {
		for _, n := range sent {
			t.exec("UPDATE notices SET sent_ms = ? WHERE receiver = ? AND sent_ms = 0 AND kin = ? AND found_ms <= ?",
				now.UnixMilli(), receiver, n.Kin, n.FoundMS)
		}
		t.exec("DELETE FROM notices WHERE found_ms < ?", now.Add(-noticeMemory).UnixMilli())
	})
}
