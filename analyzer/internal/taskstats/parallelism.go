package taskstats

import (
	"slices"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
)

// otherShuffles are the stages besides this one that the job's one setting of parallelism holds for.
func (st *Stage) otherShuffles() []*Stage {
	return lists.Filter(st.Stages, func(other *Stage) bool { return other != st && other.ReadsShuffle() })
}

// MoreTasks is the settings that give the stage that many tasks, and no other stage fewer than it had.
func (st *Stage) MoreTasks(tasks int) []engine.Assignment {
	conf := st.Conf
	largerBeside := slices.ContainsFunc(st.otherShuffles(), func(other *Stage) bool { return other.Planned > tasks })
	if !largerBeside || !conf.Has(engine.ShuffleTaskBytes) {
		return []engine.Assignment{conf.Assign(engine.Parallelism, tasks)}
	}
	// The engine divides its own estimate of each stage's input by this size.
	size := conf.Size(engine.ShuffleTaskBytes) * int64(max(st.Planned, 1)) / int64(tasks)
	changes := []engine.Assignment{conf.Assign(engine.ShuffleTaskBytes, size)}
	if conf.Has(engine.MaxParallelism) && int64(tasks) > conf.Size(engine.MaxParallelism) {
		changes = append(changes, conf.Assign(engine.MaxParallelism, tasks))
	}
	return changes
}

// FewerTasks is the settings that give the stage about that many tasks. Where another stage needs more, the engine is
// left to choose for each.
func (st *Stage) FewerTasks(tasks int, needs func(*Stage) int) (changes []engine.Assignment, exact bool) {
	conf := st.Conf
	most := tasks
	for _, other := range st.otherShuffles() {
		most = max(most, min(needs(other), other.Planned))
	}
	if most <= 2*tasks || !conf.Has(engine.AutoParallelism) {
		return []engine.Assignment{conf.Assign(engine.Parallelism, most)}, most == tasks
	}
	changes = []engine.Assignment{conf.Assign(engine.AutoParallelism, true)}
	if conf.Has(engine.MaxParallelism) && conf.Size(engine.Parallelism) > 0 { // a fixed number turns that off
		changes = append(changes, engine.Assignment{Line: conf.Assign(engine.Parallelism, -1).Line})
	}
	return changes, false
}
