package collectors

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"diag/collectors/internal/hadoopconf"
	"diag/collectors/internal/jhist"
	"diag/collectors/internal/tasklog"
	"diag/job"
)

// headBytes is how much of a file is looked at to tell what it is.
const headBytes = 64 << 10

type fileKind int

const (
	otherFile fileKind = iota
	emptyFile
	bundleFile
	historyFile
	confFile
	aggregatedLogFile
	containerLogFile
)

var containerName = regexp.MustCompile(`container_(?:e\d+_)?\d+_\d+_\d+_\d+`)

// open tells a file's kind by its content, since evidence comes under any name.
func open(r io.Reader, name string) (fileKind, io.Reader, error) {
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := in.Peek(headBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return otherFile, nil, err
	case len(bytes.TrimSpace(head)) == 0:
		return emptyFile, in, nil
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return bundleFile, in, nil
	case jhist.Looks(head):
		return historyFile, in, nil
	case tasklog.LooksAggregated(head):
		return aggregatedLogFile, in, nil
	case containerName.MatchString(name) && tasklog.Wanted(path.Base(name)):
		return containerLogFile, in, nil
	case hadoopconf.Looks(head):
		return confFile, in, nil
	}
	return otherFile, in, nil
}

// Read returns the job in a history file or a bundle. The name is used in messages.
func Read(r io.Reader, name string) (*job.Job, error) {
	kind, in, err := open(r, name)
	var j *job.Job
	switch {
	case err != nil:
	case kind == historyFile:
		if j, err = jhist.Read(in, name); err == nil {
			const next = "not given; put the .jhist in a folder with the job's conf XML and the output of `yarn logs`"
			j.Note(job.SourceConf, job.SourceMissing, next)
			j.Note(job.SourceLogs, job.SourceMissing, next)
		}
	case kind == bundleFile:
		if j, err = job.ReadBundle(in); errors.Is(err, job.ErrNotBundle) {
			err = errors.New("this is a gzip file but no diag bundle; unpack it and give what is inside")
		}
	case kind == emptyFile:
		err = errors.New("the file is empty; copy it again")
	case kind == otherFile:
		err = errors.New("this is not a job history file (.jhist) or a diag bundle")
	default:
		err = errors.New("a conf or a log is not enough alone; put it in a folder with the job's .jhist, and give the folder")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return j, nil
}

// use opens a file of a folder for one call.
func use(folder fs.FS, name string, read func(fileKind, io.Reader) error) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	kind, in, err := open(file, name)
	if err == nil {
		err = read(kind, in)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
