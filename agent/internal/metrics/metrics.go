// Package metrics defines the agent's Prometheus metrics.
package metrics

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"diag/agent/internal/poll"
	"diag/analyzer"
	"diag/internal/store"
	"diag/job"
)

// The most values of each label, over all clusters.
const (
	maxQueues = 100
	maxUsers  = 500
	maxHosts  = 2000
	maxStates = 12
)

const (
	prefix               = "diag_"
	byteSecondsPerGBHour = 3600 << 30
)

// Metrics is a poll.Observer.
type Metrics struct {
	*prometheus.Registry
	queues, users, hosts, states *capped

	jobs, jobSeconds, findings, lost, userLost, hostFindings, hostLost *prometheus.CounterVec
	memoryUsed, memoryWasted, unreadable, taskErrors, sourceErrors     *prometheus.CounterVec
	engineJobs, engineSeconds, engineLost                              *prometheus.CounterVec
	queueWait, sourceSeconds                                           *prometheus.HistogramVec
	taskSuccess                                                        *prometheus.GaugeVec
}

// New registers the counters and histograms, and starts at zero the series that alerts need.
func New(version string, clusters []string) *Metrics {
	m := &Metrics{
		Registry: prometheus.NewRegistry(),
		queues:   newCapped(maxQueues),
		users:    newCapped(maxUsers),
		hosts:    newCapped(maxHosts),
		states:   newCapped(maxStates),
	}
	m.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	auto := promauto.With(m.Registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		options := prometheus.CounterOpts{Name: prefix + name + "_total", Help: help}
		return auto.NewCounterVec(options, append([]string{"cluster"}, labels...))
	}
	histogram := func(name, help, label string, buckets ...float64) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}
		return auto.NewHistogramVec(options, []string{"cluster", label})
	}

	m.jobs = counter("jobs", "Jobs that ended and were diagnosed.", "queue", "state", "verdict")
	m.jobSeconds = counter("job_seconds", "Time of diagnosed jobs, from submission to finish.", "queue")
	m.engineJobs = counter("engine_jobs", "Jobs that ended and were diagnosed, by engine.", "engine", "state")
	m.engineSeconds = counter("engine_job_seconds", "Time of diagnosed jobs, by engine.", "engine")
	m.engineLost = counter("engine_lost_seconds", "Job time lost to likely or confirmed causes, by engine.", "engine",
		"rule")
	m.findings = counter("findings", "Findings in diagnosed jobs.", "queue", "rule", "kind", "confidence")
	m.lost = counter("lost_seconds", "Job time lost to likely or confirmed causes.", "queue", "rule")
	m.userLost = counter("user_lost_seconds", "Job time lost to likely or confirmed causes, by user.", "user")
	m.hostFindings = counter("host_findings", "Likely or confirmed findings that blame a host.", "host", "rule")
	m.hostLost = counter("host_lost_seconds",
		"Job time lost to findings that blame hosts, shared evenly among a finding's hosts.", "host", "rule")
	m.memoryUsed = counter("memory_used_byte_seconds", "Memory that containers held, times how long.", "queue")
	m.memoryWasted = counter("memory_wasted_byte_seconds",
		"Memory that containers held and a fix would free, times how long.", "queue", "rule")
	m.queueWait = histogram("queue_wait_seconds",
		"Time from submission to the ApplicationMaster's start.", "queue", 1, 5, 15, 60, 300, 900, 3600, 14400)

	m.unreadable = counter("unreadable_jobs", "Jobs on which the agent gave up.")
	m.taskErrors = counter("task_errors", "Failed runs of the agent's tasks.", "task")
	m.taskSuccess = auto.NewGaugeVec(prometheus.GaugeOpts{
		Name: prefix + "task_last_success_timestamp_seconds",
		Help: "When each task last succeeded, or 0.",
	}, []string{"cluster", "task"})
	m.sourceErrors = counter("source_errors", "Failed requests to a source.", "source")
	m.sourceSeconds = histogram("source_request_duration_seconds",
		"Time of requests to a source.", "source", 0.005, 0.025, 0.1, 0.5, 2, 10, 30)

	auto.NewGauge(prometheus.GaugeOpts{
		Name:        prefix + "build_info",
		Help:        "Always 1.",
		ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	auto.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "start_timestamp_seconds",
		Help: "When the agent started, and with it the counters.",
	}).SetToCurrentTime()

	for _, cluster := range clusters {
		m.unreadable.WithLabelValues(cluster)
		for _, task := range poll.Tasks {
			m.taskErrors.WithLabelValues(cluster, task)
			m.taskSuccess.WithLabelValues(cluster, task)
		}
	}
	return m
}

func seconds(ms int64) float64 { return float64(max(ms, 0)) / 1000 }

// Diagnosed counts a job.
func (m *Metrics) Diagnosed(cluster string, d analyzer.Diagnosis) {
	j, queue := d.Job, m.queues.label(d.Job.Queue)
	engine := j.Engine
	if !slices.Contains([]string{job.MapReduce, job.Tez, job.Spark}, engine) { // a user can submit any type
		engine = "other"
	}
	m.engineJobs.WithLabelValues(cluster, engine, m.states.label(string(j.State))).Inc()
	if j.SubmitMS != nil && j.FinishMS != nil {
		m.engineSeconds.WithLabelValues(cluster, engine).Add(seconds(*j.FinishMS - *j.SubmitMS))
		m.jobSeconds.WithLabelValues(cluster, queue).Add(seconds(*j.FinishMS - *j.SubmitMS))
	}
	if j.Time.QueueMS != nil {
		m.queueWait.WithLabelValues(cluster, queue).Observe(seconds(*j.Time.QueueMS))
	}
	if j.MemoryGBHours != nil {
		m.memoryUsed.WithLabelValues(cluster, queue).Add(max(*j.MemoryGBHours, 0) * byteSecondsPerGBHour)
	}

	for _, f := range d.Findings {
		m.findings.WithLabelValues(cluster, queue, f.Rule, string(f.Kind), string(f.Confidence)).Inc()
		if f.Confidence == analyzer.Possible {
			continue
		}

		lost := seconds(store.LostMS(f))
		if lost > 0 {
			m.lost.WithLabelValues(cluster, queue, f.Rule).Add(lost)
			m.engineLost.WithLabelValues(cluster, engine, f.Rule).Add(lost)
			m.userLost.WithLabelValues(cluster, m.users.label(j.User)).Add(lost)
		}
		if f.WastedGBHours != nil {
			wasted := max(*f.WastedGBHours, 0) * byteSecondsPerGBHour
			m.memoryWasted.WithLabelValues(cluster, queue, f.Rule).Add(wasted)
		}
		for _, host := range f.Subject.Hosts {
			m.hostFindings.WithLabelValues(cluster, m.hosts.label(host), f.Rule).Inc()
			m.hostLost.WithLabelValues(cluster, m.hosts.label(host), f.Rule).Add(lost / float64(len(f.Subject.Hosts)))
		}
	}

	m.jobs.WithLabelValues(cluster, queue, m.states.label(string(j.State)), string(d.Verdict)).Inc()
}

// Unreadable counts a job that could not be read.
func (m *Metrics) Unreadable(cluster string) { m.unreadable.WithLabelValues(cluster).Inc() }

// Requested counts a request.
func (m *Metrics) Requested(cluster, source string, took time.Duration, failed bool) {
	m.sourceSeconds.WithLabelValues(cluster, source).Observe(took.Seconds())
	failures := m.sourceErrors.WithLabelValues(cluster, source) // this starts the series at zero
	if failed {
		failures.Inc()
	}
}

// Ran counts a run of a task.
func (m *Metrics) Ran(cluster, task string, failed bool) {
	if failed {
		m.taskErrors.WithLabelValues(cluster, task).Inc()
	} else {
		m.taskSuccess.WithLabelValues(cluster, task).SetToCurrentTime()
	}
}
