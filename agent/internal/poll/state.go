package poll

import (
	"context"

	"diag/analyzer"
	"diag/internal/store"
	"diag/job"
)

// State is how the work on a cluster stands. Unknown times are null.
type State struct {
	Name string `json:"name"`
	// Sources are those that list jobs, and Failing the tasks whose last run failed.
	Sources []analyzer.Source `json:"sources"`
	Failing []Failure         `json:"failing"`
	// CatchingUp is set until each source has listed all that it has.
	CatchingUp bool `json:"catching_up"`
	// Running counts the jobs that have not ended, and Backlog those that have and are yet to be read.
	Running int   `json:"running"`
	Backlog int64 `json:"backlog"`
	// LagMS is for how long a job has been in the backlog, at most.
	LagMS int64 `json:"lag_ms"`
	// OldestMS and NewestMS are when the stored jobs ended.
	OldestMS *int64      `json:"oldest_ms"`
	NewestMS *int64      `json:"newest_ms"`
	Gaps     []store.Gap `json:"gaps"`
}

// Failure is a task's last error.
type Failure struct {
	Task  string `json:"task"`
	Error string `json:"error"`
}

// State asks only the store.
func (c *Cluster) State(ctx context.Context) (State, error) {
	progress, err := c.Store.Progress(ctx, c.Name)
	state := State{Name: c.Name, Failing: []Failure{}, Backlog: progress.Backlog, Gaps: progress.Gaps}
	if progress.Backlog > 0 {
		state.LagMS = max(c.Now().UnixMilli()-progress.FoundMS, 0)
	}
	if progress.NewestMS > 0 {
		state.OldestMS, state.NewestMS = &progress.OldestMS, &progress.NewestMS
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	state.Running = len(c.live)
	for _, s := range c.sources {
		source := analyzer.Source{Name: s.name, Status: job.SourceRead, Detail: "it lists jobs"}
		if s.err != nil {
			source.Status, source.Detail = job.SourceMissing, maskedError(s.err)
		} else if s.asked.IsZero() {
			source.Status, source.Detail = job.SourcePartial, "it has not answered yet"
		}
		state.Sources = append(state.Sources, source)
		state.CatchingUp = state.CatchingUp || s.swept.IsZero()
	}
	for _, task := range append([]string{Notify}, Tasks...) {
		if text, failing := c.failures[task]; failing {
			state.Failing = append(state.Failing, Failure{task, text})
		}
	}
	return state, err
}
