package collectors

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"diag/collectors/internal/history"
	"diag/collectors/internal/jhist"
	"diag/job"
)

// fromHistory prefers the history file, which is one request and holds more, to the server's two requests a task.
func (c *Client) fromHistory(ctx context.Context, id string) (*job.Job, error) {
	summary, err := c.history.Summary(ctx, id)
	if err != nil {
		return nil, err
	}
	summary.ID = id
	conf, confURI, confErr := c.history.Conf(ctx, id)
	j, fileErr := c.historyFile(ctx, id, confURI)
	if fileErr == nil {
		j.Note(job.SourceHistoryServer, job.SourceRead, c.history.Address())
	} else {
		j = summary.Job()
		c.addTasks(ctx, j, summary)
		j.Note(job.SourceHistoryFile, job.SourceMissing, fileErr.Error())
	}
	if j.Conf = conf; confErr == nil {
		j.Note(job.SourceConf, job.SourceRead, "from the history server")
	} else {
		j.Note(job.SourceConf, job.SourceMissing, confErr.Error())
	}
	return j, nil
}

func (c *Client) historyFile(ctx context.Context, id, confURI string) (*job.Job, error) {
	file, dir, err := c.hdfs.OpenHistory(ctx, id, confURI)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	j, err := jhist.Read(file, "in "+dir+", through WebHDFS")
	switch {
	case err != nil:
		return nil, err
	case j.ID != id || j.State == job.Incomplete:
		return nil, fmt.Errorf("the file in %s is cut off, or another job's", dir)
	}
	return j, nil
}

func (c *Client) addTasks(ctx context.Context, j *job.Job, summary history.Summary) {
	err := errors.New("it does not load jobs this large (mapreduce.jobhistory.loadedjob.tasks.max); give diag the .jhist")
	if !summary.Unparsed() {
		j.Masters, _ = c.history.Masters(ctx, j.ID) // the ResourceManager's stand in
		j.Stages, err = c.history.Stages(ctx, summary, c.pace())
	}
	c.noteTasks(j, "", err)
}

// AddCounters reads the counters of those Unread attempts whose ids are given, at one request each.
func (c *Client) AddCounters(ctx context.Context, j *job.Job, ids []string) {
	var attempts []*job.Attempt
	wanted, total, unread, detail := slices.Sorted(slices.Values(ids)), 0, 0, ""
	for a := range j.Attempts {
		total++
		if _, found := slices.BinarySearch(wanted, a.ID); found && a.Unread {
			attempts = append(attempts, a)
		} else if a.Unread {
			unread++
		}
	}
	if len(attempts) == 0 {
		return
	}
	if unread > 0 {
		detail = fmt.Sprintf(": the times of %d attempts, and the counters of %d, which are the slow ones and a sample. "+
			"Totals and ranges are estimated from those", total, total-unread)
	}
	c.noteTasks(j, detail, c.history.Measure(ctx, j.ID, attempts, c.pace()))
}

func (c *Client) pace() history.Pace {
	return history.Pace{Concurrency: c.cluster.Concurrency, Progress: c.cluster.Progress}
}

// noteTasks keeps no task after an error, because a verdict on those that happened to arrive could be wrong.
func (c *Client) noteTasks(j *job.Job, detail string, err error) {
	if err != nil {
		j.Stages = nil
		j.Note(job.SourceHistoryServer, job.SourcePartial, "no tasks: "+err.Error())
	} else {
		j.Note(job.SourceHistoryServer, job.SourceRead, c.history.Address()+detail)
	}
}
