// Package webhdfs reads history files from HDFS.
package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"diag/collectors/internal/transport"
)

const base = "/webhdfs/v1"

var errDenied = errors.New("WebHDFS denied access to the history server's done folder, as it does for most users; " +
	"its group or an ACL on it gives access")

// FileSystem reads through a NameNode.
type FileSystem struct{ *transport.Service }

// Ping checks that a NameNode answers.
func (f FileSystem) Ping(ctx context.Context) error {
	return f.JSON(ctx, base+"/", url.Values{"op": {"GETFILESTATUS"}}, "FileStatus", &struct{}{})
}

// OpenHistory opens the job's history file, which lies beside its conf, and returns its folder too.
func (f FileSystem) OpenHistory(ctx context.Context, id, confURI string) (io.ReadCloser, string, error) {
	conf, err := url.Parse(confURI)
	if err != nil || !path.IsAbs(conf.Path) {
		return nil, "", fmt.Errorf("the history server did not say where the files of %s are", id)
	}
	dir := path.Dir(conf.Path) // only the path: the host is the configured NameNode, whatever the URI names
	var listing struct {
		FileStatus transport.List[struct{ PathSuffix string }]
	}
	err = f.JSON(ctx, base+dir, url.Values{"op": {"LISTSTATUS"}}, "FileStatuses", &listing)
	if transport.Is(err, transport.Denied) {
		return nil, "", errDenied
	} else if err != nil {
		return nil, "", err
	}
	for _, file := range listing.FileStatus {
		if strings.HasPrefix(file.PathSuffix, id+"-") && strings.HasSuffix(file.PathSuffix, ".jhist") {
			body, err := f.Stream(ctx, base+path.Join(dir, file.PathSuffix), url.Values{"op": {"OPEN"}})
			return body, dir, err
		}
	}
	return nil, "", fmt.Errorf("%s holds no history file of %s", dir, id)
}
