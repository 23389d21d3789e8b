package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"diag/agent/internal/poll"
	"diag/analyzer"
	"diag/internal/store"
	"diag/job"
)

const scrapeTime = 5 * time.Second

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, labels, nil)
}

var (
	runningJobs       = describe("running_jobs", "Jobs that wait or run.", "cluster", "queue", "state")
	runningStragglers = describe("running_stragglers", "Running tasks that are far behind their peers or have stopped, at most 20 a job.", "cluster", "queue")
	runningFindings   = describe("running_findings", "Likely or confirmed findings in jobs that wait or run.", "cluster", "queue", "rule")
	longestWait       = describe("running_longest_wait_seconds", "The longest that a job has now waited for its master.", "cluster", "queue")
	slowedJobs        = describe("host_slowed_jobs", "Unrelated jobs whose tasks lagged on a host in the last six hours.", "cluster", "host")
	backlog           = describe("backlog_jobs", "Jobs that have ended and are yet to be read.", "cluster")
	lag               = describe("lag_seconds", "The longest that a job has now been in the backlog.", "cluster")
	unrecoverable     = describe("unrecoverable_seconds", "Time whose jobs Hadoop had forgotten when the agent came to ask.", "cluster")
	storeSize         = describe("store_size_bytes", "What the database holds.")
	storeMaxSize      = describe("store_max_size_bytes", "The size at which the oldest jobs are removed early.")
)

// gauges are read at each scrape.
type gauges struct {
	*Metrics
	store    *store.Store
	maxBytes int64
	clusters []*poll.Cluster
}

// Show adds the metrics of how things stand.
func (m *Metrics) Show(s *store.Store, maxBytes int64, clusters []*poll.Cluster) {
	m.MustRegister(gauges{m, s, maxBytes, clusters})
}

// Describe announces nothing, which spares registering a scrape.
func (gauges) Describe(chan<- *prometheus.Desc) {}

// series is a metric with the values of its labels.
type series struct {
	desc   *prometheus.Desc
	labels [3]string
	count  int
}

type values map[series]float64

func at(desc *prometheus.Desc, labels ...string) (s series) {
	s.desc, s.count = desc, copy(s.labels[:], labels)
	return s
}

// Collect leaves out what the store cannot tell, so that the counters of errors are still scraped.
func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	all := values{at(storeMaxSize): float64(g.maxBytes)}
	if size, err := g.store.Size(ctx); err == nil {
		all[at(storeSize)] = float64(size)
	}
	for _, c := range g.clusters {
		if state, err := c.State(ctx); err == nil {
			all[at(backlog, c.Name)], all[at(lag, c.Name)], all[at(unrecoverable, c.Name)] = float64(state.Backlog), seconds(state.LagMS), 0
			for _, gap := range state.Gaps {
				all[at(unrecoverable, c.Name)] += seconds(gap.ToMS - gap.FromMS)
			}
		}
		hosts, _ := c.Hosts(ctx, c.Now())
		for _, h := range hosts {
			if h.Unrelated > 0 {
				all[at(slowedJobs, c.Name, g.hosts.label(h.Name))] += float64(h.Unrelated)
			}
		}
		for _, live := range c.Live() {
			g.addLive(all, live, c.Now())
		}
	}
	for s, value := range all {
		out <- prometheus.MustNewConstMetric(s.desc, prometheus.GaugeValue, value, s.labels[:s.count]...)
	}
}

func (g gauges) addLive(all values, live poll.Live, now time.Time) {
	cluster, queue := live.Cluster, g.queues.label(live.Queue)
	all[at(runningJobs, cluster, queue, g.states.label(string(live.State)))]++
	var waited, stragglers float64
	if live.State != job.Running && live.SubmitMS > 0 {
		waited = seconds(now.UnixMilli() - live.SubmitMS)
	}
	if d := live.Diagnosis; d != nil {
		stragglers = float64(len(d.Running.Stragglers))
		for _, f := range d.Findings {
			if f.Confidence != analyzer.Possible {
				all[at(runningFindings, cluster, queue, f.Rule)]++
			}
		}
	}
	all[at(runningStragglers, cluster, queue)] += stragglers
	all[at(longestWait, cluster, queue)] = max(all[at(longestWait, cluster, queue)], waited)
}
