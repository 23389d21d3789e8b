package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"diag/agent/internal/poll"
	"diag/internal/human"
	"diag/job"
)

// notableLagMS is more than a job waits when the agent keeps up.
const notableLagMS = 60_000

// State is the agent's own.
type State struct {
	Schema   int          `json:"schema"`
	Version  string       `json:"version"`
	Bytes    int64        `json:"bytes"`
	MaxBytes int64        `json:"max_bytes"`
	OmitSQL  bool         `json:"omit_sql"`
	Clusters []poll.State `json:"clusters"`
}

func (s Site) state(r *http.Request) (any, error) {
	size, err := s.Store.Size(r.Context())
	state := State{Schema, s.Version, size, s.MaxSize, s.OmitSQL, make([]poll.State, len(s.Clusters))}
	for i := 0; i < len(s.Clusters) && err == nil; i++ {
		state.Clusters[i], err = s.Clusters[i].State(r.Context())
	}
	return state, err
}

// notes say why a list may lack a cluster's jobs. An empty list always gets one.
func notes(state poll.State, empty bool) (all []string) {
	answering := true
	for _, source := range state.Sources {
		if source.Status == job.SourceMissing {
			all, answering = append(all, "New jobs may be missing, as "+source.Detail+"."), false
		}
	}
	for _, failure := range state.Failing {
		if answering && failure.Task != poll.Watch {
			all = append(all, fmt.Sprintf("The agent's task %q is failing: %s.", failure.Task, failure.Error))
		}
	}
	if state.LagMS > notableLagMS {
		all = append(all, fmt.Sprintf("The backlog has %s, waiting for up to %s.", human.Plural(state.Backlog, "job"), human.Duration(state.LagMS)))
	}
	switch {
	case !empty:
	case state.OldestMS != nil:
		all = append(all, "No job matches. A search is for whole words, and the oldest stored job ended at "+time.UnixMilli(*state.OldestMS).Format("2006-01-02 15:04 MST")+".")
	case len(all) > 0:
	case state.CatchingUp:
		all = append(all, "The agent is still asking Hadoop for its jobs.")
	case state.Running > 0:
		all = append(all, "No job matches, and none has ended yet.")
	default:
		all = append(all, "Hadoop answers, and lists no job that ended within the time that --catch-up gives.")
	}
	return slices.Compact(all) // a full disk fails both sources alike
}
