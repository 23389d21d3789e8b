package collectors

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"diag/collectors/internal/hive"
	"diag/collectors/internal/textfile"
	"diag/internal/hiveplan"
	"diag/job"
)

// ReadPlan returns the text of an EXPLAIN output, if it holds a plan. The name is used in messages.
func ReadPlan(r io.Reader, name string) (string, error) {
	text, err := io.ReadAll(io.LimitReader(decoded(r), hiveplan.MaxBytes+1))
	var recorded []string
	// A file of Hive's hooks that is cut off still has the plans before the cut.
	_ = hive.ReadRecords(bytes.NewReader(text), name, func(string) bool { return true }, func(r *hive.Record) {
		recorded = append(recorded, r.Plan)
	})
	if len(recorded) > 1 {
		return "", fmt.Errorf("%s has the plans of %d queries; put it in a folder with one's history", name,
			len(recorded))
	} else if len(recorded) == 1 {
		text = []byte(recorded[0])
	}
	if len(text) <= hiveplan.MaxBytes { // a longer one is to be refused, however much of it is stamps
		text = textfile.PlainText(text)
	}
	if err == nil {
		_, err = hiveplan.Parse(string(text))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return string(text), nil
}

// maxSQLBytes is far more than Hive compiles.
const maxSQLBytes = 16 << 20

// ReadSQL returns the text of a query. The name is used in messages.
func ReadSQL(r io.Reader, name string) (string, error) {
	text, err := io.ReadAll(io.LimitReader(decoded(r), maxSQLBytes+1))
	if len(text) > maxSQLBytes {
		err = fmt.Errorf("larger than the limit of %d MB", maxSQLBytes>>20)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return string(text), nil
}

// AddPlan gives a job its query's plan, and notes where that came from.
func AddPlan(j *job.Job, plan, from string) {
	if j.Query == nil && j.Conf != nil {
		j.Note(job.SourcePlan, job.SourcePartial, from+" is not used, as Hive did not start this job")
		return
	}
	j.Query = cmp.Or(j.Query, &job.Query{})
	j.Query.Plan = strings.ToValidUTF8(plan, "\uFFFD")
	j.Note(job.SourcePlan, job.SourceRead, from)
}

// HiveClient is this machine's own hive or beeline.
type HiveClient struct {
	// Program is found on the PATH when empty. URL is beeline's JDBC URL.
	Program, URL string
}

// Explain returns the plan of a job's query. It runs one EXPLAIN, in the job's database and with its planner
// settings, if the SQL is safe for that and approve, which is shown the whole script, returns nil.
func (h HiveClient) Explain(ctx context.Context, j *job.Job, approve func(script string) error) (string, error) {
	script, err := hive.Script(j.Query, j.Conf)
	if err == nil {
		err = approve(script)
	}
	if err != nil {
		return "", err
	}
	return hive.Run(ctx, h.Program, h.URL, script)
}

// addQuery recognises a MapReduce job as Hive's.
func (c *Client) addQuery(ctx context.Context, j *job.Job) {
	j.Query = hive.QueryOf(j.Name, j.Conf)
	c.addRecord(ctx, j)
	if j.Query == nil || j.Query.Version != "" {
		return
	}
	// A vendor's Hadoop version gives away its Hive's, which few confs name.
	version, _ := c.history.Version(ctx) // without it the version stays unknown
	if _, release, ok := strings.Cut(version, "-cdh"); ok {
		j.Query.Version = "cdh" + release
	}
}

// addRecord adds what Hive's hooks recorded of a job's query.
func (c *Client) addRecord(ctx context.Context, j *job.Job) {
	if j.Query != nil {
		c.hooks.Add(ctx, j)
		j.Query.Version = cmp.Or(j.Query.Version, c.cluster.HiveVersion)
	}
}
