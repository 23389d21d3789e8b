package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"diag/collectors/internal/mapreduce/history"
	"diag/collectors/internal/tasklog"
	"diag/collectors/internal/tez"
	"diag/collectors/internal/transport"
	"diag/internal/guard"
	"diag/internal/human"
	"diag/job"
)

// Check tries each source, on the newest finished job where it needs one. A source that fails says how to fix it.
func (c *Client) Check(ctx context.Context) []job.Source {
	ctx = transport.Once(ctx) // it tells how things are now, and waits for no failover
	var rm, hosts job.Source
	var others []job.Source
	var hdfsErr error
	var asked guard.WaitGroup
	asked.Go(func() {
		rm = c.checkResourceManager(ctx)
		hosts = c.checkHosts(ctx)
	})
	asked.Go(func() { hdfsErr = c.hdfs.Ping(ctx) })
	asked.Go(func() { others = append(c.checkEngines(ctx), c.checkOthers(ctx)...) })
	version, err := c.history.Version(ctx)
	var summaries []history.Summary
	if err == nil {
		summaries, err = c.history.Summaries(ctx, url.Values{})
	}
	asked.Wait()

	detail := fmt.Sprintf("%s, Hadoop %s, %s", c.history.Address(), version, human.Plural(len(summaries), "job"))
	if principal := c.transport.Principal(); principal != "" {
		detail += ", as " + principal
	}
	sources := []job.Source{rm, outcome(job.SourceHistoryServer, detail, err)}

	if len(summaries) == 0 {
		untried := errors.New("not tried: that takes a finished job on the history server")
		sources = append(sources, outcome(job.SourceConf, "", untried),
			outcome(job.SourceHistoryFile, "", cmp.Or(hdfsErr, untried)), outcome(job.SourceLogs, "", untried))
	} else {
		sources = append(sources, c.checkJob(ctx, c.pickJob(summaries), hdfsErr)...)
	}
	return append(append(sources, hosts), others...)
}

// checkResourceManager asks for the nodes first, since a standby tells its version too.
func (c *Client) checkResourceManager(ctx context.Context) job.Source {
	var version string
	nodes, err := c.nodes(ctx)
	if err == nil {
		version, err = c.rm.Version(ctx)
	}
	address := c.rm.Address()
	if n := len(c.cluster.ResourceManager); n > 1 {
		address += fmt.Sprintf(" (the active one of %d)", n)
	}
	detail := fmt.Sprintf("%s, Hadoop %s, %s", address, version, human.Plural(len(nodes), "node"))
	return outcome(job.SourceResourceManager, detail, err)
}

// checkEngines tries the history of each engine that is configured, or of which the cluster has run an application.
func (c *Client) checkEngines(ctx context.Context) (sources []job.Source) {
	const enough = "20"
	configured := map[string]bool{
		job.Tez:   c.cluster.TezHistoryDir != "" || len(c.cluster.Timeline) > 0,
		job.Spark: c.cluster.SparkEventDir != "" || len(c.cluster.SparkHistoryServer) > 0,
	}
	for _, name := range slices.Sorted(maps.Keys(c.engines)) {
		// The ResourceManager's failure is reported under its own name.
		apps, _ := c.rm.Apps(ctx, url.Values{"applicationTypes": {name}, "states": {"FINISHED"}, "limit": {enough}})
		var newest *job.Job
		for _, app := range apps {
			j := appAsJob(app)
			if j.Engine == name && !tez.RanNoDAG(j) && (newest == nil || j.FinishMS > newest.FinishMS) {
				newest = j
			}
		}
		if newest != nil || configured[name] {
			sources = append(sources, c.engines[name].Check(ctx, newest))
		}
	}
	if dir := c.cluster.HiveHookDir; dir != "" {
		sources = append(sources, outcome("hive-hook", dir+", which has each query's plan", c.hooks.Ping(ctx)))
	}
	return sources
}

// checkOthers tries Prometheus and the agent. That no agent runs on this machine is no fault.
func (c *Client) checkOthers(ctx context.Context) (sources []job.Source) {
	if address := c.prometheus.Address(); address != "" {
		version, err := c.pingPrometheus(ctx)
		if version != "" {
			address += ", version " + version
		}
		sources = append(sources, outcome("prometheus", address, err))
	}
	if address, err := url.Parse(c.agent.Address()); err == nil && address.Host != "" {
		_, err := c.agent.Page(ctx, "/healthz", nil, 1<<20)
		if !transport.Is(err, transport.Unreachable) || !net.ParseIP(address.Hostname()).IsLoopback() {
			sources = append(sources, outcome(job.SourceAgent, address.String(), err))
		}
	}
	return sources
}

// checkHosts asks for the last minutes of a few nodes.
func (c *Client) checkHosts(ctx context.Context) job.Source {
	const maxNodes, window = 10, 5 * time.Minute
	nodes, _ := c.nodes(ctx) // its failure is reported under the ResourceManager
	var names []string
	for _, node := range nodes {
		if node.State == "RUNNING" && len(names) < maxNodes {
			names = append(names, node.NodeHostName)
		}
	}
	now := time.Now()
	return c.AddHosts(ctx, &job.Job{}, names, now.Add(-window).UnixMilli(), now.UnixMilli())
}

// pickJob prefers the user's own jobs, which access lists cannot hide.
func (c *Client) pickJob(summaries []history.Summary) *job.Job {
	user := cmp.Or(c.transport.Principal(), c.cluster.User)
	if end := strings.IndexAny(user, "/@"); end > 0 {
		user = user[:end]
	}
	for _, summary := range slices.Backward(summaries) {
		if summary.User == user {
			return summary.Job()
		}
	}
	return summaries[len(summaries)-1].Job()
}

func (c *Client) checkJob(ctx context.Context, j *job.Job, hdfsErr error) []job.Source {
	_, confURI, confErr := c.history.Conf(ctx, j.ID)
	if hdfsErr == nil && confErr == nil {
		hdfsErr = c.openHistoryFile(ctx, j.ID, confURI)
	}

	if hdfsErr != nil {
		hdfsErr = fmt.Errorf("%w. Until then the history server stands in, which is slower and has no progress slices",
			hdfsErr)
	} else if confErr != nil {
		hdfsErr = errors.New("not tried: the job's conf says where the file is")
	}
	return []job.Source{
		outcome(job.SourceConf, "read that of "+j.ID, confErr),
		outcome(job.SourceHistoryFile, fmt.Sprintf("%s, opened that of %s", c.hdfs.Address(), j.ID), hdfsErr),
		c.checkLogs(ctx, j),
	}
}

func (c *Client) openHistoryFile(ctx context.Context, id, confURI string) error {
	file, _, err := c.hdfs.OpenHistory(ctx, id, confURI)
	if err == nil {
		_ = file.Close() // opening it is the test
	}
	return err
}

// checkLogs first asks the history server alone. Otherwise a NodeManager that still has the log would hide that log
// aggregation is off.
func (c *Client) checkLogs(ctx context.Context, j *job.Job) job.Source {
	attempts, err := c.history.AMAttempts(ctx, j.ID)
	if len(attempts) == 0 {
		return outcome(job.SourceLogs, "", cmp.Or(err, fmt.Errorf("not tried: %s has no containers on record", j.ID)))
	}
	j.Masters = attempts
	am := attempts[len(attempts)-1].Place
	detail := "read the ApplicationMaster's log of " + j.ID

	_, aggregatedErr := c.fetchLog(ctx, j, am, nil)
	if aggregatedErr == nil {
		return outcome(job.SourceLogs, detail, nil)
	}

	nodes, _ := c.nodes(ctx) // its failure is reported under the ResourceManager
	_, err = c.fetchLog(ctx, j, am, nodes)
	if err == nil && errors.Is(aggregatedErr, tasklog.ErrNotAggregated) {
		return job.Source{Name: job.SourceLogs, Status: job.SourcePartial, Detail: aggregatedErr.Error()}
	}
	return outcome(job.SourceLogs, detail, err)
}
