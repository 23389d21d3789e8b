// Package runs sums a job up in a few figures, and compares those between runs.
package runs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/job"
)

// Of sums a job up, or an application with the jobs that it holds.
func Of(p *rule.Pass, parts ...*rule.Pass) job.Run {
	j := p.Job
	r := job.Run{ID: j.ID, Queue: j.Queue, SubmitMS: j.SubmitMS}
	if j.SubmitMS > 0 {
		r.ElapsedMS = max(cmp.Or(j.FinishMS, j.AsOfMS)-j.SubmitMS, 0)
		r.QueueMS = max(p.AMStartMS()-j.SubmitMS, 0)
	}

	var tasks []*taskstats.Task
	for _, part := range append([]*rule.Pass{p}, parts...) {
		tasks = append(tasks, part.BySlowness...)
		addTotals(&r, part)
		if r.Conf == nil {
			r.Conf = comparableConf(part)
		}
	}
	starts := lists.Map(tasks, func(t *taskstats.Task) float64 { return t.BeginMS })
	ends := lists.Map(tasks, func(t *taskstats.Task) float64 { return t.BeginMS + t.MS })
	r.Slots = int64(stats.MostAtOnce(starts, ends))
	r.Hosts = int64(len(taskstats.HostsOf(tasks)))
	slices.Sort(r.SlowHosts)
	r.SlowHosts = slices.Compact(r.SlowHosts)
	return r
}

func addTotals(r *job.Run, p *rule.Pass) {
	for _, st := range p.Stages {
		total := func(value func(*taskstats.Task) float64) int64 { return int64(stats.Sum(st.Ran, value)) }
		if st.ReadsFiles() {
			r.InputBytes += total(taskstats.Bytes)
			r.InputRows += total(taskstats.Rows)
		} else {
			r.ShuffleBytes += total(taskstats.Bytes)
		}
		r.Tasks += int64(len(st.Listed))
		r.TaskMS += total(taskstats.MS)
		r.CPUMS += total(taskstats.CPUMS)
	}
	for host, pace := range p.Hosts.Paces {
		if pace.Slowed {
			r.SlowHosts = append(r.SlowHosts, host)
		}
	}
}

// comparableConf leaves out paths, which hold the date and so differ in every run.
func comparableConf(p *rule.Pass) map[string]string {
	conf := maps.Clone(p.Job.Conf)
	maps.DeleteFunc(conf, func(key, value string) bool {
		isPath := strings.Contains(value, "/") && !strings.HasSuffix(key, "opts")
		return isPath || !engine.Reads(key)
	})
	return conf
}
