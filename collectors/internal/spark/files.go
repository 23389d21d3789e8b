package spark

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/job"
)

// RollingPrefix starts the name of a rolling log's folder.
const RollingPrefix = "eventlog_v2_"

var (
	rollingPart = regexp.MustCompile(`^events_(\d{1,9})_`)
	logName     = regexp.MustCompile(`^(?:application_\d+_\d+(?:_\d+)?|local-\d+|app-\d+-\d+)` +
		`(?:\.(?:lz4|lzf|snappy|zstd))?(?:\.inprogress)?$`)
)

// IsLogName reports whether Spark gives that name to a log that is one file.
func IsLogName(name string) bool { return logName.MatchString(path.Base(name)) }

var ofAttempt = regexp.MustCompile(`(application_\d+_\d+_)(\d{1,3})\b`)

// NextAttempt is the name that a file has in the log of the application's next attempt, or empty.
func NextAttempt(name string) string {
	match := ofAttempt.FindStringSubmatch(path.Base(name))
	if match == nil {
		return ""
	}
	attempt, _ := strconv.Atoi(match[2]) // 3 digits fit
	return strings.TrimSuffix(strings.ReplaceAll(name, match[0], match[1]+strconv.Itoa(attempt+1)), ".inprogress")
}

// partOf is a file's number in its rolling log, or 0.
func partOf(name string) int {
	match := rollingPart.FindStringSubmatch(path.Base(name))
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1]) // 9 digits fit
	return n
}

// Parts returns those of the names that are a rolling log's files, in order. A compacted one replaces those before it.
func Parts(names []string) []string {
	isCompact := func(name string) bool { return strings.HasSuffix(name, ".compact") }
	from := 0
	for _, name := range names {
		if isCompact(name) {
			from = max(from, partOf(name))
		}
	}

	parts := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return partOf(name) == 0 || partOf(name) < from || partOf(name) == from && !isCompact(name)
	})
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(partOf(a), partOf(b)) })
	return parts
}

// Opener opens a file by its name.
type Opener func(name string) (io.ReadCloser, error)

// ReadFiles reads one log, of which the names are in order.
func ReadFiles(open Opener, names []string) *Log {
	l := NewLog()
	for i, name := range names {
		if part := partOf(name); part > 0 && part != partOf(names[0])+i || i == 0 && part > 1 {
			l.noteDamage(fmt.Errorf("it was compacted, or lacks the part before %s", path.Base(name)))
		}

		file, err := open(name)
		if l.noteDamage(err); err == nil {
			l.Read(file)
			_ = file.Close() // it was only read
		}
	}
	return l
}

// Found is an application's last attempt.
type Found struct {
	*Log
	Name string
	// Starts are when each of its attempts began.
	Starts []int64
}

// ReadAll returns the applications in event logs of any names, oldest first, and the first file that has none.
func ReadAll(open Opener, names []string) (found []Found, failure error) {
	logs := map[string][]string{}
	for _, name := range names {
		key := name
		if partOf(name) > 0 {
			key = path.Dir(name)
		}
		logs[key] = append(logs[key], name)
	}

	for _, key := range slices.Sorted(maps.Keys(logs)) {
		files := logs[key]
		if partOf(files[0]) > 0 {
			files = Parts(files)
		}
		l := ReadFiles(open, files)
		if err := l.Empty(); err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", key, err))
			continue
		}

		i := slices.IndexFunc(found, func(f Found) bool { return f.ID() == l.ID() })
		if i < 0 {
			i, found = len(found), append(found, Found{Log: l, Name: path.Base(key)})
		}
		if l.startMS > found[i].startMS || l.startMS == found[i].startMS && l.lastMS > found[i].lastMS {
			found[i].Log, found[i].Name = l, path.Base(key)
		}
		found[i].Starts = slices.Compact(slices.Sorted(slices.Values(append(found[i].Starts, l.startMS))))
	}

	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(a.startMS, b.startMS) })
	return found, failure
}

// Application adds the earlier attempts, unless YARN lists them.
func (f Found) Application(inYARN *job.Job) *job.Job {
	app := f.Log.Application(inYARN, f.Name)
	if len(f.Starts) > max(len(app.Masters), 1) {
		app.Masters = nil
		for _, startMS := range f.Starts {
			app.Masters = append(app.Masters, job.Master{StartMS: startMS})
		}
		app.SubmitMS = min(app.SubmitMS, f.Starts[0])
	}
	return app
}
