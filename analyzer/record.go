package analyzer

import (
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/history"
	"diag/analyzer/internal/runs"
	"diag/analyzer/internal/stats"
	"diag/job"
)

// Record is what later jobs can learn from one.
type Record struct {
	Run job.Run
	// LagMS has an entry for each host that could be judged: the time that its tasks lost if it is one of
	// Run.SlowHosts, and otherwise 0. It rests on timings alone, so that no verdict feeds on earlier verdicts.
	LagMS map[string]int64
}

// RecordOf sums up a job and its diagnosis.
func RecordOf(j *job.Job, d Diagnosis) Record {
	r := Record{LagMS: map[string]int64{}}
	r.Run = runOf(j, func(p *rule.Pass) {
		for host, pace := range p.Hosts.Paces {
			r.LagMS[host] += 0
			if pace.Slowed {
				r.LagMS[host] += int64(stats.Sum(pace.Lagging, (*hosts.Straggler).ExtraMS))
			}
		}
	})
	for _, f := range d.Findings {
		if f.Rule != history.Regression.ID && f.Confidence != Possible && f.SavingMS != nil {
			r.Run.LostMS += *f.SavingMS
		}
	}
	return r
}

// runOf sums up a job, or an application with all its jobs, and shows visit each of them.
func runOf(j *job.Job, visit func(*rule.Pass)) job.Run {
	own := *j
	own.Jobs = nil
	var passes []*rule.Pass
	for _, part := range append([]*job.Job{&own}, j.Parts()...) {
		passes = append(passes, newPass(part))
		visit(passes[len(passes)-1])
	}
	return runs.Of(passes[0], passes[1:]...)
}

// SlowsMany reports whether a host slowed unrelated jobs, several times as often as other hosts did and beyond luck.
func SlowsMany(r job.HostRecord) bool { return hosts.SlowsMany(r) }
