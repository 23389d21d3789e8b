// Package poll finds a cluster's jobs, watches those that run, and diagnoses each once when it has ended.
package poll

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/guard"
	"diag/internal/mask"
	"diag/internal/store"
	"diag/job"
)

// The tasks whose health is tracked.
const (
	Discover = "discover"
	CatchUp  = "catch-up"
	Read     = "read"
	Watch    = "watch"
	Retain   = "retain"
	Import   = "import"
	Reread   = "reread"
	// Notify runs only where there are receivers.
	Notify = "notify"
)

// Tasks lists those that always run.
var Tasks = []string{Discover, CatchUp, Read, Watch, Retain, Import, Reread}

// Observer is told what happens, from any goroutine.
type Observer interface {
	// Diagnosed and Unreadable are called once for a job, after it has been stored.
	Diagnosed(cluster string, d analyzer.Diagnosis)
	Unreadable(cluster string)
	Requested(cluster, source string, took time.Duration, failed bool)
	Ran(cluster, task string, failed bool)
}

// Options are all required.
type Options struct {
	Name   string
	Hadoop collectors.Cluster
	Judge  diagnose.Options
	// Poll is the time between two listings, and CatchUp how far back jobs are looked for.
	Poll, CatchUp time.Duration
	Store         *store.Store
	Observer      Observer
	// Consider is given each diagnosis before it is stored, and each of a job that has not ended.
	Consider func(context.Context, store.Entry, *analyzer.Diagnosis) error
	Log      *slog.Logger
	Now      func() time.Time
}

// Cluster is the agent's work on one cluster. Its methods may run beside each other, but not beside themselves.
type Cluster struct {
	Options
	client *collectors.Client
	// found wakes the reader.
	found chan struct{}
	// historySources names, by application type, the source that has the jobs' tasks.
	historySources map[string]string
	// historyFailures counts the failed requests to those sources.
	historyFailures atomic.Int64
	hostRecords     hostRecords

	mu      sync.Mutex
	sources []*source
	live    map[string]*watched
	// liveListed is when the ResourceManager last listed them.
	liveListed time.Time
	weak       weakJobs
	// failures has the last error of each task that is failing.
	failures map[string]string
}

// New opens no connection.
func New(options Options) *Cluster {
	c := &Cluster{Options: options, found: make(chan struct{}, 1), failures: map[string]string{}}
	c.Log = c.Log.With("cluster", c.Name)
	c.Hadoop.Agent = nil
	c.Hadoop.Observe = c.observe
	c.client = collectors.NewClient(c.Hadoop)
	c.historySources = c.client.HistorySources()

	if len(c.Hadoop.ResourceManager) > 0 {
		c.sources = append(c.sources, &source{name: job.SourceResourceManager})
	}
	for _, name := range slices.Compact(slices.Sorted(maps.Values(c.historySources))) {
		c.sources = append(c.sources, &source{name: name})
	}
	return c
}

// observe is told of each request. The label is a fixed id of the service, and for a source it is the source's name.
func (c *Cluster) observe(label string, took time.Duration, failed bool) {
	if failed && slices.Contains(slices.Collect(maps.Values(c.historySources)), label) {
		c.historyFailures.Add(1)
	}
	c.Observer.Requested(c.Name, label, took, failed)
}

// Close drops idle connections.
func (c *Cluster) Close() { c.client.Close() }

// Ran records how a task went. It logs only when a task starts to fail, and when it works again.
func (c *Cluster) Ran(task string, err error) {
	c.Observer.Ran(c.Name, task, err != nil)
	c.mu.Lock()
	defer c.mu.Unlock()

	_, wasFailing := c.failures[task]
	if err == nil {
		delete(c.failures, task)
		if wasFailing {
			c.Log.Info("a task works again", "task", task)
		}
		return
	}

	c.failures[task] = maskedError(err)
	if !wasFailing {
		c.Log.Error("a task is failing", "task", task, "error", c.failures[task])
	}
}

// guarded returns a panic as an error, and logs where it was.
func (c *Cluster) guarded(do func() error) error {
	err := guard.Do(do)
	if fault, panicked := errors.AsType[*guard.Fault](err); panicked {
		c.Log.Error("a fault in diag", "error", maskedError(fault), "stack", fault.Stack)
	}
	return err
}

func maskedError(err error) string { return mask.Secrets(err.Error()) }

// Samples returns how a node was between two times.
func (c *Cluster) Samples(ctx context.Context, name string, from, to time.Time) (analyzer.HostDiagnosis, error) {
	host, node, err := c.client.Host(ctx, name, from, to)
	return analyzer.AnalyzeHost(name, host, node), err
}
