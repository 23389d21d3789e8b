package tasklog

import (
	"bytes"
	"context"
	"errors"
	"html"
	"net/url"
	"strconv"
	"strings"

	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// endBytes is how much is read from each end of a file. A task says what it reads at the start, and why it died
	// at the end.
	endBytes = 256 << 10
)

// Reasons that the pages give for having no log.
var (
	ErrNotAggregated = errors.New("log aggregation is off; set yarn.log-aggregation-enable, " +
		"as the NodeManagers keep logs for only a few hours")
	errDenied = errors.New("this user may not read the job's logs; that takes its owner, " +
		"a user in its mapreduce.job.acl-view-job, or one in yarn.admin.acl who may read the log folder in HDFS")
	errAbsent = errors.New("the logs have expired, are not aggregated yet, or are empty")
)

// Folder is the log pages of one container. The history server and the NodeManagers serve these in the same form in
// every version, which their REST routes do not.
type Folder struct {
	Server *transport.Service
	Path   string
}

// Fetch reads some of the files. Of a failed container it keeps stdout and stderr.
func (f Folder) Fetch(ctx context.Context, files []string, failed bool) (job.Log, error) {
	parser := Parser{KeepStreams: failed}
	var firstErr error
	read := 0
	for _, file := range files {
		text, err := f.telling(ctx, file)
		if err == nil {
			err = parser.Parse(file, strings.NewReader(text))
		}
		if err == nil {
			read++
		} else if firstErr == nil {
			firstErr = err
		}
		if firstErr != nil && !errors.Is(firstErr, errAbsent) {
			break // only a missing file leaves hope for the next
		}
	}
	if read == 0 {
		return job.Log{}, firstErr
	}
	return parser.Log(), nil
}

// telling returns the part of a file that is worth reading. A DAG's log names every task before its first request for a
// container.
func (f Folder) telling(ctx context.Context, file string) (string, error) {
	if strings.HasPrefix(file, "syslog_dag_") {
		return f.part(ctx, file, 0, pageBytes)
	}
	return f.Ends(ctx, file)
}

// Ends returns a file without the middle of a long one.
func (f Folder) Ends(ctx context.Context, file string) (string, error) {
	head, err := f.part(ctx, file, 0, endBytes)
	if err != nil || len(head) < endBytes-endBytes/100 { // decoding may have changed the length a little
		return head, err
	}
	tail, err := f.page(ctx, file, url.Values{"start": {strconv.Itoa(-endBytes)}}, endBytes)
	return joinEnds(head, tail), err
}

func (f Folder) part(ctx context.Context, file string, offset, length int64) (string, error) {
	query := url.Values{"start": {strconv.FormatInt(offset, 10)}, "end": {strconv.FormatInt(offset+length, 10)}}
	return f.page(ctx, file, query, length)
}

// joinEnds drops what the two ends share, and the lines that the cuts broke.
func joinEnds(head, tail string) string {
	head = head[:strings.LastIndexByte(head, '\n')+1]
	_, tail, _ = strings.Cut(tail, "\n")
	const seamBytes = 4 << 10
	if at := strings.Index(head, tail[:min(len(tail), seamBytes)]); at >= 0 && strings.HasPrefix(tail, head[at:]) {
		head = head[:at]
	}
	return head + tail
}

func (f Folder) page(ctx context.Context, file string, query url.Values, length int64) (string, error) {
	// The limit allows for HTML's escapes, and the page around the log.
	page, err := f.Server.Page(ctx, f.Path+"/"+file, query, 8*length+1<<20)
	if transport.Is(err, transport.NotFound) {
		return "", errAbsent
	} else if err != nil {
		return "", err
	}
	if text := preformatted(page); strings.TrimSpace(text) != "" {
		return text, nil
	}
	return "", whyEmpty(page)
}

func whyEmpty(page []byte) error {
	switch {
	case bytes.Contains(page, []byte("Aggregation is not enabled")):
		return ErrNotAggregated
	case bytes.Contains(page, []byte("not authorized")):
		return errDenied
	}
	return errAbsent
}

// preformatted joins all of a page's log text. IFile's page starts with an empty block, and a log that was aggregated
// while it grew has a block for each upload.
func preformatted(page []byte) string {
	var text strings.Builder
	for _, block := range bytes.Split(page, []byte("<pre>"))[1:] {
		block, _, _ = bytes.Cut(block, []byte("</pre>"))
		if len(bytes.TrimSpace(block)) > 0 {
			text.WriteString(html.UnescapeString(string(block)))
		}
	}
	return text.String()
}
