package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"diag/collectors/internal/history"
	"diag/job"
)

// Check tries each source, on the newest finished job where it needs one. A source that fails says how to mend it.
func (c *Client) Check(ctx context.Context) []job.Source {
	var rm, hosts job.Source
	var hdfsErr error
	var asked sync.WaitGroup
	asked.Go(func() {
		version, err := c.rm.Version(ctx)
		var workers int
		if err == nil {
			nodes, nodesErr := c.nodes(ctx)
			workers, err = len(nodes), nodesErr
		}
		rm = outcome(job.SourceResourceManager, fmt.Sprintf("%s, Hadoop %s, %d workers", c.rm.Address(), version, workers), err)
		hosts = c.checkHosts(ctx)
	})
	asked.Go(func() { hdfsErr = c.hdfs.Ping(ctx) })
	version, err := c.history.Version(ctx)
	var summaries []history.Summary
	if err == nil {
		summaries, err = c.history.Summaries(ctx, url.Values{})
	}
	asked.Wait()
	sources := []job.Source{rm, outcome(job.SourceHistoryServer,
		fmt.Sprintf("%s, Hadoop %s, %d jobs", c.history.Address(), version, len(summaries)), err)}
	if len(summaries) == 0 {
		untried := errors.New("not tried: that takes a finished job on the history server")
		return append(sources, outcome(job.SourceConf, "", untried),
			outcome(job.SourceHistoryFile, "", cmp.Or(hdfsErr, untried)), outcome(job.SourceLogs, "", untried), hosts)
	}
	return append(append(sources, c.checkJob(ctx, c.sample(summaries), hdfsErr)...), hosts)
}

// checkHosts asks for the last minutes of a few workers.
func (c *Client) checkHosts(ctx context.Context) job.Source {
	const workers, window = 10, 5 * time.Minute
	nodes, _ := c.nodes(ctx) // its failure is reported under the ResourceManager
	var names []string
	for _, node := range nodes {
		if node.State == "RUNNING" && len(names) < workers {
			names = append(names, node.NodeHostName)
		}
	}
	now := time.Now()
	return c.AddHosts(ctx, &job.Job{}, names, now.Add(-window).UnixMilli(), now.UnixMilli())
}

// sample prefers the user's own jobs, which access lists cannot hide.
func (c *Client) sample(summaries []history.Summary) *job.Job {
	for _, summary := range slices.Backward(summaries) {
		if summary.User == c.cluster.User {
			return summary.Job()
		}
	}
	return summaries[len(summaries)-1].Job()
}

func (c *Client) checkJob(ctx context.Context, j *job.Job, hdfsErr error) []job.Source {
	_, confURI, confErr := c.history.Conf(ctx, j.ID)
	if hdfsErr == nil {
		file, _, err := c.hdfs.OpenHistory(ctx, j.ID, confURI)
		if hdfsErr = err; err == nil {
			_ = file.Close() // opening it is the test
		}
	}
	if hdfsErr != nil {
		hdfsErr = fmt.Errorf("%w. Until then the history server stands in, which is slower and has no progress slices", hdfsErr)
	}
	var logErr error
	if j.Masters, logErr = c.history.Masters(ctx, j.ID); len(j.Masters) > 0 {
		nodes, _ := c.nodes(ctx) // its failure is reported under the ResourceManager
		_, logErr = c.fetchLog(ctx, j, j.Masters[len(j.Masters)-1].Place, nodes)
	} else if logErr == nil {
		logErr = fmt.Errorf("not tried: %s has no containers on record", j.ID)
	}
	return []job.Source{
		outcome(job.SourceConf, "read that of "+j.ID, confErr),
		outcome(job.SourceHistoryFile, fmt.Sprintf("%s, opened that of %s", c.hdfs.Address(), j.ID), hdfsErr),
		outcome(job.SourceLogs, "read the master's log of "+j.ID, logErr),
	}
}
