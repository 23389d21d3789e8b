package analyzer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/job"
)

// Record is what later jobs can learn from one.
type Record struct {
	Run job.Run
	// LagMS has an entry for each host that could be judged: the time that its tasks lost if it is one of Run.SlowHosts,
	// and otherwise 0. It rests on timings alone, so that no verdict feeds on earlier verdicts.
	LagMS map[string]int64
}

// RecordOf sums up a job and its diagnosis.
func RecordOf(j *job.Job, d Diagnosis) Record {
	s := newStudy(j)
	r := Record{Run: s.run(), LagMS: map[string]int64{}}
	for _, f := range d.Findings {
		if f.Rule != regressionID && f.Confidence != Possible && f.SavingMS != nil {
			r.Run.LostMS += *f.SavingMS
		}
	}
	for name, h := range s.paces {
		if r.LagMS[name] = 0; h.slowed {
			r.LagMS[name] = int64(stats.Sum(h.lagging, func(d *delay) float64 { return d.ms - d.expectedMS }))
		}
	}
	return r
}

func (s *study) run() job.Run {
	j := s.job
	r := job.Run{ID: j.ID, Queue: j.Queue, SubmitMS: j.SubmitMS, Hosts: int64(len(hostsOf(s.bySlowness)))}
	r.Slots = mostAtOnce(s.bySlowness, func(t *sample) (float64, float64) { return t.beginMS, t.beginMS + t.ms })
	if j.SubmitMS > 0 {
		r.ElapsedMS, r.QueueMS = max(cmp.Or(j.FinishMS, j.AsOfMS)-j.SubmitMS, 0), max(s.masterStartMS()-j.SubmitMS, 0)
	}
	for _, st := range s.stages {
		total := func(value func(*sample) float64) int64 { return int64(stats.Sum(st.samples, value)) }
		if bytes := total(func(t *sample) float64 { return t.bytes }); st.readsFiles() {
			r.InputBytes, r.InputRows = r.InputBytes+bytes, r.InputRows+total(func(t *sample) float64 { return t.rows })
		} else {
			r.ShuffleBytes += bytes
		}
		r.Tasks += int64(len(st.Tasks))
		r.TaskMS += total(func(t *sample) float64 { return t.ms })
		r.CPUMS += total(func(t *sample) float64 { return t.cpuMS })
	}
	for _, name := range slices.Sorted(maps.Keys(s.paces)) {
		if s.paces[name].slowed {
			r.SlowHosts = append(r.SlowHosts, name)
		}
	}
	// Paths hold the date, and so differ in every run.
	r.Conf = maps.Clone(j.Conf)
	maps.DeleteFunc(r.Conf, func(key, value string) bool {
		return !UsesSetting(key) || strings.Contains(value, "/") && !strings.HasSuffix(key, "opts")
	})
	return r
}

// mostAtOnce is how many of the tasks' spans overlap at most.
func mostAtOnce(tasks []*sample, span func(*sample) (fromMS, toMS float64)) int64 {
	starts, ends := make([]float64, len(tasks)), make([]float64, len(tasks))
	for i, t := range tasks {
		starts[i], ends[i] = span(t)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	most, ended := 0, 0
	for started, ms := range starts {
		for ended < len(ends) && ends[ended] <= ms {
			ended++
		}
		most = max(most, started+1-ended)
	}
	return int64(most)
}
