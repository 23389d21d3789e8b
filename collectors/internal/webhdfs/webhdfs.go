// Package webhdfs reads history files from HDFS.
package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"diag/collectors/internal/filesystem"
	"diag/collectors/internal/transport"
)

const base = "/webhdfs/v1"

var errDenied = errors.New("WebHDFS denied access to the history server's done folder, as it does for most users; " +
	"its group or an ACL on it gives access")

// FileSystem reads through a NameNode.
type FileSystem struct {
	*transport.Service
	last atomic.Pointer[listing]
}

// listing is the history files in a folder, by job.
type listing struct {
	dir   string
	files map[string]string
}

// Ping checks that a NameNode answers.
func (f *FileSystem) Ping(ctx context.Context) error {
	return f.JSON(ctx, base+"/", url.Values{"op": {"GETFILESTATUS"}}, "FileStatus", &struct{}{})
}

// OpenHistory opens the job's history file, which lies beside its conf, and returns its folder too.
func (f *FileSystem) OpenHistory(ctx context.Context, id, confURI string) (io.ReadCloser, string, error) {
	conf, err := url.Parse(confURI)
	if err != nil || !path.IsAbs(conf.Path) {
		return nil, "", fmt.Errorf("the history server did not say where the files of %s are", id)
	}
	if !slices.Contains([]string{"", "hdfs", "viewfs", "webhdfs", "swebhdfs"}, conf.Scheme) {
		return nil, "", fmt.Errorf("the history files are in %s://, which WebHDFS does not serve", conf.Scheme)
	}
	dir := path.Dir(conf.Path) // only the path: the host is the configured NameNode, whatever the URI names
	name, err := f.find(ctx, dir, id)
	if err != nil {
		return nil, "", err
	}
	body, err := f.Open(ctx, path.Join(dir, name))
	return body, dir, err
}

// route keeps a path with ".." in it inside the file system.
func route(name string) string { return base + path.Join("/", name) }

// Open opens a file.
func (f *FileSystem) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return f.Stream(ctx, route(name), url.Values{"op": {"OPEN"}})
}

// OpenAt opens a file from an offset on.
func (f *FileSystem) OpenAt(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	return f.Stream(ctx, route(name), url.Values{"op": {"OPEN"}, "offset": {strconv.FormatInt(offset, 10)}})
}

// Entries returns what a folder holds.
func (f *FileSystem) Entries(ctx context.Context, dir string) ([]filesystem.Entry, error) {
	var reply struct {
		FileStatus transport.List[struct {
			PathSuffix, Type         string
			Length, ModificationTime int64
		}]
	}
	err := f.JSONList(ctx, route(dir), url.Values{"op": {"LISTSTATUS"}}, "FileStatuses", &reply)
	var entries []filesystem.Entry
	for _, e := range reply.FileStatus {
		entries = append(entries, filesystem.Entry{
			Name: e.PathSuffix, Folder: e.Type == "DIRECTORY", Bytes: e.Length, ModifiedMS: e.ModificationTime,
		})
	}
	return entries, err
}

// List returns the names in a folder.
func (f *FileSystem) List(ctx context.Context, dir string) (files, folders []string, err error) {
	entries, err := f.Entries(ctx, dir)
	for _, entry := range entries {
		if entry.Folder {
			folders = append(folders, entry.Name)
		} else {
			files = append(files, entry.Name)
		}
	}
	return files, folders, err
}

// find lists the folder only for a job that is not in the last listing, since a thousand jobs share a folder.
func (f *FileSystem) find(ctx context.Context, dir, id string) (string, error) {
	if last := f.last.Load(); last != nil && last.dir == dir && last.files[id] != "" {
		return last.files[id], nil
	}
	files, _, err := f.List(ctx, dir)
	if transport.Is(err, transport.Denied) {
		return "", errDenied
	}
	if err != nil {
		return "", err
	}
	listed := &listing{dir, map[string]string{}}
	for _, file := range files {
		if job, _, _ := strings.Cut(file, "-"); strings.HasSuffix(file, ".jhist") {
			listed.files[job] = file
		}
	}
	f.last.Store(listed)

	if listed.files[id] == "" {
		return "", fmt.Errorf("%s holds no history file of %s", dir, id)
	}
	return listed.files[id], nil
}
