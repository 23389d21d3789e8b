// Package store is the agent's database: the jobs that it has found, and their diagnoses.
package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver
)

// File is the database's name in the data folder.
const File = "diag.db"

const (
	maxReaders = 4
	// A commit that a power cut undoes is no loss, as the job is then read again.
	writerSettings = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)" +
		"&_pragma=synchronous(normal)&_pragma=journal_size_limit(8388608)"
	readerSettings = "_pragma=busy_timeout(10000)&_pragma=query_only(1)&_pragma=temp_store(memory)"
)

//go:embed schema_1.sql
var schema1 string

//go:embed schema_2.sql
var schema2 string

// migrations lead from each version to the next. A released one is never changed.
var migrations = []string{schema1, schema2}

// Store is safe for concurrent use.
type Store struct {
	lock           *flock.Flock
	writer, reader *sql.DB
}

// Open creates or upgrades the database in a folder. It fails while another process has it open.
func Open(ctx context.Context, dir string) (*Store, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}

	path, _ := filepath.Abs(filepath.Join(dir, File)) // the lock has shown the folder to be there
	s := &Store{lock: lock, writer: connect(path, writerSettings, 1), reader: connect(path, readerSettings, maxReaders)}
	if err := s.migrate(ctx, path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	const unusable = "cannot use the data folder: %w; give another in --data-dir"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf(unusable, err)
	}

	lock := flock.New(filepath.Join(dir, "diag.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf(unusable, err)
	}
	if !locked {
		return nil, fmt.Errorf("another diag agent is using %s; stop it, or give this one its own --data-dir", dir)
	}
	return lock, nil
}

func connect(path, settings string, connections int) *sql.DB {
	address := url.URL{Scheme: "file", Path: path, RawQuery: settings}
	db, _ := sql.Open("sqlite", address.String()) // it only looks up the driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func (s *Store) migrate(ctx context.Context, path string) error {
	// SQLite would let everyone read the file, which holds users' queries.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return err
	}

	var version int
	if err := s.writer.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return fmt.Errorf("%w; restore it from a back-up, or move it away to start afresh", err)
	}
	if version > len(migrations) {
		return fmt.Errorf("it has schema version %d and this diag reads up to %d; upgrade diag",
			version, len(migrations))
	}

	settings := "PRAGMA journal_mode = wal" // a back-up does not keep it
	if version == 0 {
		settings = "PRAGMA auto_vacuum = incremental; " + settings
	}
	if _, err := s.writer.ExecContext(ctx, settings); err != nil {
		return err
	}

	for ; version < len(migrations); version++ {
		script := fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1)
		if err := s.write(ctx, func(t *tx) { t.exec(script) }); err != nil {
			return fmt.Errorf("cannot upgrade to schema version %d: %w", version+1, err)
		}
	}
	return nil
}

// Close lets another process open the database.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.writer.Close(), s.lock.Close())
}
