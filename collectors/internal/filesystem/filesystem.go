// Package filesystem lets the same code find history in HDFS and in a local copy of it.
package filesystem

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"diag/collectors/internal/transport"
)

// FileSystem is WebHDFS, or Local.
type FileSystem interface {
	OpenAt(ctx context.Context, name string, offset int64) (io.ReadCloser, error)
	Entries(ctx context.Context, dir string) ([]Entry, error)
}

// Entry is a file or a folder. HDFS updates the length and the time of an open file only now and then.
type Entry struct {
	Name              string
	Folder            bool
	Bytes, ModifiedMS int64
}

// Absent reports whether an error says that there is no such file.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || transport.Is(err, transport.NotFound)
}

// InHDFS is the path of a folder that a setting names. Its host is dropped, as only the configured NameNode is asked.
func InHDFS(uri string) (string, error) {
	parsed, err := url.Parse(uri)
	switch {
	case err != nil || !path.IsAbs(parsed.Path):
		return "", fmt.Errorf("%q is not an absolute path", uri)
	case !slices.Contains([]string{"", "hdfs", "viewfs", "webhdfs", "swebhdfs"}, parsed.Scheme):
		return "", fmt.Errorf("%s is not in HDFS, so WebHDFS does not serve it", uri)
	}
	return path.Clean(parsed.Path), nil
}

// Days returns the paths of a folder's "date=" folders from one time to another, the latest first. Their dates are in
// UTC.
func Days(ctx context.Context, files FileSystem, dir string, from, to time.Time) ([]string, error) {
	name := func(t time.Time) string { return "date=" + t.UTC().Format(time.DateOnly) }
	entries, err := files.Entries(ctx, dir)
	var days []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name, "date=") && name(from) <= e.Name && e.Name <= name(to) {
			days = append(days, path.Join(dir, e.Name))
		}
	}
	slices.Sort(days)
	slices.Reverse(days)
	return days, err
}

// Local is this machine's files.
type Local struct{}

// OpenAt implements FileSystem.
func (Local) OpenAt(_ context.Context, name string, offset int64) (io.ReadCloser, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Entries implements FileSystem.
func (Local) Entries(_ context.Context, dir string) ([]Entry, error) {
	listed, err := os.ReadDir(dir)
	var entries []Entry
	for _, e := range listed {
		if info, err := e.Info(); err == nil { // otherwise it has just been removed
			entries = append(entries, Entry{e.Name(), e.IsDir(), info.Size(), info.ModTime().UnixMilli()})
		}
	}
	return entries, err
}
