package taskstats

import (
	"math"
	"sort"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/stats"
	"diag/job"
)

// Sizing replays a Spark application with other numbers of executors.
type Sizing struct {
	// Executors is the most that it had at once.
	Executors int

	app   *Stats
	parts []*Stats
	// tasksMS is the replay's length with those.
	tasksMS float64
}

// Size is how long the application would take with a number of executors, and the memory that they would hold.
type Size struct {
	Executors int
	MS, MBMS  float64
}

// NewSizing is nil unless the application has ended, all its tasks are known, and its jobs ran one after another.
func NewSizing(app *Stats, parts []*Stats) *Sizing {
	driver := app.Job.Driver
	if driver == nil || driver.LeftOut > 0 || app.Job.State != job.Succeeded || app.CutOff() || len(parts) == 0 {
		return nil
	}

	var ranMS, overlapMS, endMS int64
	for _, part := range parts {
		ranMS += part.LastMS - part.FirstMS
		overlapMS += max(min(endMS, part.LastMS)-part.FirstMS, 0)
		endMS = max(endMS, part.LastMS)
	}
	s := &Sizing{Executors: app.MostExecutors(0, math.MaxInt64), app: app, parts: parts}
	if s.Executors == 0 || 10*overlapMS > ranMS {
		return nil
	}
	s.tasksMS = s.replay(s.Executors)
	return s
}

func (s *Sizing) replay(executors int) float64 {
	return stats.Sum(s.parts, func(part *Stats) float64 {
		return float64(part.Schedule.LengthWith(executors * s.app.ExecutorSlots()))
	})
}

// With takes the tasks to be as long as they were, and the executors to come and go as they did.
func (s *Sizing) With(executors int) Size {
	longerMS := 0.0
	if executors != s.Executors {
		longerMS = s.replay(executors) - s.tasksMS
	}

	eachMS := max(float64(s.app.Job.Driver.ExecutorMS)/float64(s.Executors)+longerMS, 0)
	executorMS := max(float64(executors)*eachMS, float64(s.app.Job.Driver.TaskMS)/float64(s.app.ExecutorSlots()))
	return Size{
		Executors: executors, MS: max(s.app.LengthMS+longerMS, 0),
		MBMS: executorMS * float64(s.app.Conf.Memory(engine.FileTasks).ContainerMB),
	}
}

// Fewest is the least with which the application would not take noticeably longer.
func (s *Sizing) Fewest() Size {
	return s.With(1 + sort.Search(s.Executors-1, func(i int) bool {
		return s.replay(i+1)-s.tasksMS <= NoticeableShare*s.app.LengthMS
	}))
}
