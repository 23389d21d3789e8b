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
	"slices"
	"time"

	"diag/collectors/internal/console"
	"diag/collectors/internal/hadoopconf"
	"diag/collectors/internal/hive"
	"diag/collectors/internal/mapreduce/jhist"
	"diag/collectors/internal/protofile"
	"diag/collectors/internal/spark"
	"diag/collectors/internal/sysstat"
	"diag/collectors/internal/tasklog"
	"diag/collectors/internal/textfile"
	"diag/collectors/internal/tez"
	"diag/collectors/internal/timeline"
	"diag/internal/hiveplan"
	"diag/job"
)

// headBytes is how much of a file is looked at to tell what it is.
const headBytes = 64 << 10

type fileKind int

const (
	// textFile is any text that is none of the others. It may be a console.
	textFile fileKind = iota
	binaryFile
	emptyFile
	bundleFile
	archiveFile
	historyFile
	confFile
	aggregatedLogFile
	containerLogFile
	planFile
	hostTextFile
	// These three are the forms of Tez's history. The first two may be Hive's records of its queries instead.
	protoFile
	entityFile
	tezLogFile
	eventLogFile
	// appFile is the ResourceManager's reply about an application.
	appFile
)

var containerName = regexp.MustCompile(`container_(?:e\d+_)?\d+_\d+_\d+_\d+`)

var (
	appReply         = regexp.MustCompile(`^\s*\{\s*"app"\s*:\s*\{`)
	simpleAfterTitle = regexp.MustCompile(`(?m)^\s*\{"entity":"(?:tez_app|dag_)`)
)

// decoded is how every file of evidence is read, whatever it holds.
func decoded(r io.Reader) io.Reader { return textfile.Decode(r) }

// peek returns the start of a file, and a reader of the whole.
func peek(r io.Reader) ([]byte, io.Reader, error) {
	in := bufio.NewReaderSize(r, headBytes)
	head, err := in.Peek(headBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, in, err
}

func isBundle(head []byte) bool {
	_, err := job.ReadBundle(bytes.NewReader(head))
	return !errors.Is(err, job.ErrNotBundle)
}

// open tells a file's kind by its content, since evidence comes under any name.
func open(r io.Reader, name string) (fileKind, io.Reader, error) {
	head, in, err := peek(r)
	if err == nil && !isBundle(head) {
		head, in, err = peek(decoded(in))
	}
	if err != nil {
		return textFile, nil, err
	}
	return kindOf(head, name), in, nil
}

func kindOf(head []byte, name string) fileKind {
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return emptyFile
	case isBundle(head):
		return bundleFile
	case textfile.IsArchive(head):
		return archiveFile
	case jhist.Looks(head):
		return historyFile
	case protofile.Looks(head):
		return protoFile
	case spark.Looks(head):
		return eventLogFile
	case appReply.Match(head):
		return appFile
	}

	plain := textfile.PlainText(head)
	switch {
	case tasklog.LooksAggregated(plain):
		return aggregatedLogFile
	case timeline.Looks(head), simpleAfterTitle.Match(head):
		return entityFile
	case tez.LooksLikeLog(plain):
		return tezLogFile
	case containerName.MatchString(name) && tasklog.Wanted(path.Base(name)), tasklog.AttemptOf(path.Base(name)) != "":
		return containerLogFile
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && hadoopconf.Looks(head):
		return confFile
	case hiveplan.Looks(string(plain)):
		return planFile
	case sysstat.Looks(head):
		return hostTextFile
	case textfile.Gzipped(head), bytes.Count(head, []byte{0}) > len(head)/100:
		return binaryFile
	}
	return textFile
}

// Read is ReadJobs for times in UTC.
func Read(r io.Reader, name string) ([]*job.Job, error) { return ReadJobs(r, name, time.UTC) }

// ReadJobs returns the jobs in a history file, a bundle, a text that ReadConsole takes, or a zip or tar file of a
// folder of evidence. Any of them may be gzipped. Times that name no zone are taken to be in the given one, and the
// name is used in messages.
func ReadJobs(r io.Reader, name string, zone *time.Location) ([]*job.Job, error) {
	kind, in, err := open(r, name)
	var jobs []*job.Job
	if err == nil {
		jobs, err = readKind(kind, in, name, zone)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return jobs, nil
}

const whatToGive = "give a client's output, that of `yarn logs`, a job's history or a diag bundle"

func readKind(kind fileKind, in io.Reader, name string, zone *time.Location) ([]*job.Job, error) {
	switch kind {
	case historyFile:
		j, err := readLoneHistory(in, name)
		return []*job.Job{j}, err
	case bundleFile:
		j, err := job.ReadBundle(in)
		return []*job.Job{j}, err
	case archiveFile:
		return readArchive(in, zone)
	case protoFile, entityFile:
		return readLoneTezHistory(kind, in, name)
	case eventLogFile:
		return readLoneEventLog(in, name)
	case aggregatedLogFile, tezLogFile:
		return readLoneLogs(kind, in, name, zone)
	case emptyFile:
		return nil, errors.New("the file is empty; copy it again")
	case binaryFile:
		return nil, errors.New("this is not text, nor packed by gzip, zip or tar; " + whatToGive)
	case confFile:
		return nil, errors.New("a conf is not enough alone; " +
			"put it in a folder with the job's .jhist or console, and give the folder")
	}

	jobs, err := ReadConsole(in, name, zone)
	switch {
	case kind == planFile && !showsRun(jobs):
		return nil, errors.New("this is a Hive plan; give it to `diag plan`, or with a job in --plan")
	case kind == hostTextFile && !showsRun(jobs):
		return nil, errors.New("this is the text of sar, iostat or top; " +
			"give it to `diag host`, or put it in the job's folder under its host's name")
	case errors.Is(err, console.ErrNotHadoop):
		return nil, fmt.Errorf("%w; %s", err, whatToGive)
	}
	return jobs, err
}

// showsRun reports whether a text showed a job or a failure, and not only a warning.
func showsRun(jobs []*job.Job) bool {
	return slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.ID != "" || j.State != job.Incomplete })
}

func readArchive(r io.Reader, zone *time.Location) (jobs []*job.Job, err error) {
	head, in, err := peek(r)
	if err != nil {
		return nil, err
	}
	err = textfile.WithArchive(in, head, func(folder fs.FS) error {
		jobs, err = readPackedFolder(folder, zone)
		return err
	})
	return jobs, err
}

// readPackedFolder reads an archive of one file as that file.
func readPackedFolder(folder fs.FS, zone *time.Location) ([]*job.Job, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isMetadata(entry.Name()) })
	if len(entries) != 1 || entries[0].IsDir() {
		return ReadFolderJobs(folder, zone)
	}

	var jobs []*job.Job
	name := entries[0].Name()
	err = use(folder, name, func(kind fileKind, in io.Reader) (err error) {
		if kind == archiveFile {
			return errors.New(nestedArchive)
		}
		jobs, err = readKind(kind, in, name, zone)
		return err
	})
	return jobs, err
}

func readLoneHistory(r io.Reader, name string) (*job.Job, error) {
	j, err := jhist.Read(r, name)
	if err != nil {
		return nil, err
	}
	const next = "not given; put the .jhist in a folder with the job's conf XML and the output of `yarn logs`"
	j.Note(job.SourceConf, job.SourceMissing, next)
	j.Note(job.SourceLogs, job.SourceMissing, next)
	j.Note(job.SourceHosts, job.SourceMissing, noHostText)
	j.Query = hive.QueryOf(j.Name, nil)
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
