package analyzer

import (
	"math"

	"diag/job"
)

const reducesKey = "mapreduce.job.reduces"

var (
	noReducers = ruledOut("no reducer ran in a container of its own")
	noConf     = needs("the job's settings (its conf XML)")
)

// workedMS is the part of the task that its own work accounts for. A cause that all tasks may share claims no more, and so
// leaves a straggler's wait to its host or its stall.
func (t *sample) workedMS() float64 {
	if !known(t.cpuMS) {
		return t.ms
	}
	return min(t.ms, or(t.byWorkMS, t.ms))
}

// lastOfWork claims that much of the task's own work.
func (t *sample) lastOfWork(ms float64) claim { return t.span(max(t.workedMS()-ms, 0), t.workedMS()) }

// lastThirdMS is the time in the last third of the task's progress: a map's final sort and merge, or a reducer's reducing.
func (t *sample) lastThirdMS() float64 {
	steps := t.attempt.SliceMS
	if len(steps) == 0 || t.attempt.State != job.Succeeded {
		return math.NaN()
	}
	// The steps end when progress is full, which a map reports before its merge is done.
	return max(float64(t.attempt.FinishMS-t.attempt.StartMS)-sum(steps[:len(steps)*2/3]), 0)
}

// reducers is the reduce stage, or nil unless one ran in a container of its own.
func (s *study) reducers() *stage {
	if st := s.stage(job.ReduceStage); st != nil && len(st.samples) > 0 && !s.job.Uber {
		return st
	}
	return nil
}

func (st *stage) countSlotsOfMaps() int {
	maps := st.study.stage(job.MapStage)
	if maps == nil {
		return 0
	}
	most := mostAtOnce(maps.samples, func(t *sample) (float64, float64) { return float64(t.attempt.StartMS), float64(t.attempt.FinishMS) })
	return int(min(most, most*maps.memory().containerMB/st.memory().containerMB))
}

// setReducers is the fix that changes their number.
func (c settings) setReducers(advice string, reducers int, caveat string) string {
	if c.hive() {
		return fixText(advice, c.set(reducesKey, reducers), "That holds for every stage of the query; -1 lets Hive choose again. "+caveat)
	}
	return fixText(advice, c.set(reducesKey, reducers), "A number set in the job's code overrides this. "+caveat)
}

// measureOf adapts a measure to the statistics.
func measureOf(which job.Measure) func(*sample) float64 {
	return func(t *sample) float64 { return t.measure(which) }
}
