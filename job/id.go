package job

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const idPattern = `(?i)(job|application|appattempt|dag|vertex|task|attempt|container(?:_e\d+)?)` +
	`_(\d{1,18})_(\d{1,9})((?:_[mr\d]+)*)\b`

var (
	anyID   = regexp.MustCompile(idPattern)
	wholeID = regexp.MustCompile(`^` + idPattern + `$`)
	// inDAG is the kind and the end of an id that Tez gives. The first number after the application's is the DAG's.
	inDAG = regexp.MustCompile(`(?i)^(?:(?:dag|vertex)_(\d{1,9})(?:_\d+)*|(?:task|attempt)_(\d{1,9})(?:_\d+){2,})$`)
)

// ParseID returns the job id that a job, application, task, attempt or container id belongs to. For the id of a Tez
// DAG, or of its vertex, task or attempt, that is the DAG's. From a URL it takes only the id.
func ParseID(text string) (string, error) {
	text = strings.Trim(text, " \t\r\n\"'<>,.;:")
	pattern := wholeID
	if strings.Contains(text, "://") {
		pattern = anyID
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%q is not a job id such as job_1484200000000_4711", text)
	}
	sequence, err := strconv.Atoi(match[3])
	application := fmt.Sprintf("%s_%04d", match[2], sequence)
	if dag := inDAG.FindStringSubmatch(match[1] + match[4]); dag != nil {
		number, _ := strconv.Atoi(dag[1] + dag[2]) // 9 digits fit
		return fmt.Sprintf("dag_%s_%d", application, number), err
	}
	return "job_" + application, err
}

// IsDAG reports whether an id, as ParseID returns it, is a Tez DAG's.
func IsDAG(id string) bool { return strings.HasPrefix(id, "dag_") }

// CanonicalID is the id that a job of that engine has in every result. ParseID cannot tell from an application's id
// alone that it keeps that form.
func CanonicalID(text, engine string) (string, error) {
	id, err := ParseID(text)
	if err == nil && !IsDAG(id) && (engine == Tez || engine == Spark) {
		id = ApplicationID(id)
	}
	return id, err
}

// SameJob reports whether two ids are forms of one job's.
func SameJob(a, b string) bool {
	idA, errA := ParseID(a)
	idB, errB := ParseID(b)
	return a == b || errA == nil && errB == nil && idA == idB
}

// IsPartOf reports whether an id is that of a DAG in the application that another id names, in any of its forms.
func IsPartOf(id, application string) bool {
	return IsDAG(id) && SameJob(ApplicationID(id), application)
}

// applicationPart is what the ids of an application and of all its jobs share: the cluster's start and a number.
var applicationPart = regexp.MustCompile(`^[a-z]+(_\d+_\d+)`)

// ApplicationID is the id of the YARN application that runs the job with that id.
func ApplicationID(id string) string {
	if match := applicationPart.FindStringSubmatch(id); match != nil {
		return "application" + match[1]
	}
	if application, _, _ := strings.Cut(id, "/"); strings.Contains(application, "-") {
		return application // Spark's, when it does not run on YARN
	}
	return "application" + strings.TrimPrefix(id, "job")
}

var queryID = regexp.MustCompile(`^\S*_(\d{14})_[\da-f-]{36}$`)

// QueryStart returns the time in a Hive query id, which is by the clock of Hive's machine and names no zone.
func QueryStart(id string, zone *time.Location) (time.Time, bool) {
	match := queryID.FindStringSubmatch(id)
	if match == nil {
		return time.Time{}, false
	}
	start, err := time.ParseInLocation("20060102150405", match[1], zone)
	return start, err == nil
}

// QueryLead is the least time from a query's start until a later moment. The query's id names no zone, so only what is
// left over whole quarters of an hour is known.
func QueryLead(id string, until time.Time) (time.Duration, bool) {
	const quarter, clockSlack = 15 * time.Minute, time.Minute
	start, known := QueryStart(id, time.UTC)
	lead := (until.Sub(start)%quarter + quarter) % quarter
	minutesWrittenTwice := start.Second() == start.Minute() // as old versions did
	return lead, known && lead < quarter-clockSlack && !minutesWrittenTwice
}
