// Package agent is the daemon that diagnoses every job of some clusters, and serves pages, a JSON API and metrics.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"golang.org/x/net/netutil"

	"diag/agent/internal/metrics"
	"diag/agent/internal/notify"
	"diag/agent/internal/poll"
	"diag/agent/internal/schedule"
	"diag/agent/internal/web"
	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/node"
	"diag/internal/store"
)

const (
	retainPolls    = 4
	sampleInterval = 10 * time.Second
	sampleKeep     = 7 * 24 * time.Hour
	sampleBytes    = 256 << 20
	maxConnections = 256
	shutdownTime   = 3 * time.Second
)

type agent struct {
	Options
	now      func() time.Time
	store    *store.Store
	metrics  *metrics.Metrics
	clusters []*poll.Cluster
	tasks    []schedule.Task
	routes   *http.ServeMux
}

// Run works until the context ends, and then returns nil.
func Run(ctx context.Context, options Options) error { return run(ctx, options, time.Now) }

func run(parent context.Context, options Options, now func() time.Time) (err error) {
	if err := options.Validate(); err != nil {
		return err
	}

	a := &agent{Options: options, now: now, routes: http.NewServeMux()}
	a.Log = cmp.Or(a.Log, slog.Default())
	a.store, err = store.Open(parent, a.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.store.Close()) }()

	listener, err := net.Listen("tcp", a.Listen)
	if err != nil {
		return fmt.Errorf("%w; give another address in --listen", err)
	}
	defer listener.Close()

	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	if err := a.addClusters(ctx); err != nil {
		return err
	}
	if a.SampleHost {
		sampler, err := a.addSampler(ctx)
		if err != nil {
			return err
		}
		defer sampler.Close()
	}

	server := a.server()
	var working sync.WaitGroup
	working.Go(func() {
		limited := netutil.LimitListener(listener, maxConnections)
		stop(toolkit.Serve(limited, server, &toolkit.FlagConfig{WebConfigFile: &a.WebConfig}, a.Log))
	})
	for _, c := range a.clusters {
		defer c.Close()
		working.Go(func() { c.ReadBacklog(ctx) })
	}

	a.Log.Info("started", "version", a.Version, "clusters", len(a.clusters), "data", a.DataDir)
	schedule.Run(ctx, a.tasks, now, a.Log)
	shutDown(server)
	working.Wait()
	a.Log.Info("stopped")

	if parent.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return context.Cause(ctx)
}

// shutDown gives the requests in progress a moment to finish, and then closes their connections.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		_ = server.Close() // its error is that of the listener, which is closed already
	}
}

func (a *agent) addClusters(ctx context.Context) error {
	var names []string
	for _, c := range a.Clusters {
		names = append(names, c.Name)
	}
	a.metrics = metrics.New(a.Version, names)

	config, _ := notify.Load(a.Notify) // Validate has read the file
	notifier := &notify.Notifier{Config: config, Store: a.store, Now: a.now}
	if err := notifier.Start(ctx, names); err != nil {
		return err
	}

	// every schedules a task, whose outcome is recorded for each cluster that it concerns.
	every := func(interval time.Duration, name string, do func(context.Context) error, concerned ...*poll.Cluster) {
		a.tasks = append(a.tasks, schedule.Task{Every: interval, Run: func() {
			err := do(ctx)
			for _, c := range concerned {
				if ctx.Err() == nil {
					c.Ran(name, err)
				}
			}
		}})
	}

	for _, cluster := range a.Clusters {
		c := poll.New(poll.Options{
			Name:   cluster.Name,
			Hadoop: cluster.Hadoop,
			Judge: diagnose.Options{
				OmitSQL: a.OmitSQL,
				Rules:   analyzer.Options{RulesOff: cluster.RulesOff, KnownErrors: cluster.KnownErrors},
			},
			Poll:     a.Poll,
			CatchUp:  a.CatchUp,
			Store:    a.store,
			Observer: a.metrics,
			Consider: notifier.Consider,
			Log:      a.Log,
			Now:      a.now,
		})
		a.clusters = append(a.clusters, c)

		every(a.Poll, poll.Discover, c.Discover, c)
		every(a.Poll, poll.CatchUp, c.Sweep, c)
		every(a.Poll, poll.Watch, c.Watch, c)
		every(a.Poll, poll.Reread, c.Reread, c)
		folder := filepath.Join(a.DataDir, "import", url.PathEscape(c.Name))
		every(a.Poll, poll.Import, func(ctx context.Context) error { return c.ImportFolder(ctx, folder) }, c)
	}

	every(retainPolls*a.Poll, poll.Retain, func(ctx context.Context) error {
		_, err := a.store.Retain(ctx, store.Limits{Keep: a.Keep, Listable: a.CatchUp, MaxBytes: a.MaxSize}, a.now())
		return err
	}, a.clusters...)
	if len(config.Receivers) > 0 {
		every(a.Poll, poll.Notify, notifier.Send, a.clusters...)
	}
	a.metrics.Show(a.store, a.MaxSize, a.clusters)
	return nil
}

func (a *agent) addSampler(ctx context.Context) (*node.Embedded, error) {
	sampler, err := node.Embed(ctx, node.Options{
		DataDir: filepath.Join(a.DataDir, "node"), Interval: sampleInterval, Keep: sampleKeep, MaxSize: sampleBytes,
		Say: func(format string, args ...any) {
			a.Log.Warn("the sampler of this machine", "says", fmt.Sprintf(format, args...))
		},
	})
	if err != nil {
		return nil, err
	}

	a.metrics.MustRegister(sampler.Collectors()...)
	a.routes.Handle("GET "+node.SamplesPath, sampler)
	a.tasks = append(a.tasks, schedule.Task{Every: sampleInterval, Run: func() {
		if err := sampler.Sample(ctx); err != nil && ctx.Err() == nil {
			a.Log.Warn("one sample of this machine is left out", "error", err)
		}
	}})
	return sampler, nil
}

func (a *agent) server() *http.Server {
	const maxScrapes = 4
	scrapes := promhttp.HandlerFor(a.metrics, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
	a.routes.Handle("GET /metrics", scrapes)

	site := web.Site{
		Store:    a.store,
		Clusters: a.clusters,
		Version:  a.Version,
		MaxSize:  a.MaxSize,
		OmitSQL:  a.OmitSQL,
		Now:      a.now,
		Log:      a.Log,
	}
	site.Register(a.routes)

	var handler http.Handler = a.routes
	authenticates, _ := a.authenticates() // Validate has read the file
	if !authenticates && !a.AllowAnonymous {
		handler = web.LocalOnly(handler)
	}

	return &http.Server{
		Handler:        handler,
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    time.Minute,
	}
}
