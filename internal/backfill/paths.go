package backfill

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path"
	"regexp"
	"strings"

	"diag/collectors"
	"diag/internal/userfile"
)

// maxDepth is twice that of Hadoop's done folder below the root of an archive.
const maxDepth = 32

// hdfsPrefix matches and so drops any host, since only the configured NameNode is contacted.
var hdfsPrefix = regexp.MustCompile(`(?i)^hdfs:(?://[^/]*)?`)

// files is the local file system and HDFS, told apart by a path's prefix.
type files struct {
	ctx    context.Context
	client *collectors.Client
}

func (f files) open(name string) (io.ReadCloser, error) {
	if prefix := hdfsPrefix.FindString(name); prefix != "" {
		return f.client.OpenFile(f.ctx, name[len(prefix):])
	}
	return os.Open(name)
}

func (f files) list(dir string) (names, folders []string, err error) {
	if prefix := hdfsPrefix.FindString(dir); prefix != "" {
		return f.client.ListFolder(f.ctx, dir[len(prefix):])
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		} else {
			names = append(names, entry.Name())
		}
	}
	return names, folders, err
}

// walk yields a history file, or those in a folder. A folder that cannot be listed comes with its error.
func (f files) walk(name string, depth int, yield func(string, error) bool) bool {
	name = hdfsPrefix.ReplaceAllString(name, "hdfs:")
	if collectors.IsHistory(name) {
		return yield(name, nil)
	}
	if depth > maxDepth {
		return yield(name, errors.New("it lies deeper than the limit of 32 folders"))
	}
	names, folders, err := f.list(name)
	if err != nil {
		return yield(name, err)
	}
	for _, file := range names {
		if collectors.IsHistory(file) && !yield(path.Join(name, file), nil) {
			return false
		}
	}
	for _, folder := range folders {
		if !f.walk(path.Join(name, folder), depth+1, yield) {
			return false
		}
	}
	return true
}

// Listed yields the paths in a list, one to a line. Hadoop Streaming may put a key and a tab before each, or a tab
// after it.
func Listed(list io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		lines := bufio.NewScanner(userfile.Decoded(list))
		for lines.Scan() {
			for line := range strings.SplitSeq(lines.Text(), "\r") {
				line = strings.TrimSpace(line)
				afterKey := line[strings.LastIndexByte(line, '\t')+1:]
				if line != "" && !yield(afterKey, nil) {
					return
				}
			}
		}
		if lines.Err() != nil {
			yield("", lines.Err())
		}
	}
}
