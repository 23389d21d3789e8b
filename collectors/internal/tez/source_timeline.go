package tez

import (
	"context"
	"net/url"
	"slices"

	"diag/collectors/internal/timeline"
	"diag/collectors/internal/transport"
	"diag/job"
)

type timelineSource struct{ timeline.Server }

func (t timelineSource) adder(h *History) func(*timeline.Entity) {
	return func(e *timeline.Entity) { h.AddEntity(e, "the Timeline Server at "+t.Address()) }
}

func (t timelineSource) list(ctx context.Context, s *sessionState, h *History) error {
	query := url.Values{"primaryFilter": {"applicationId:" + s.app.ID}, "fields": {"events,primaryfilters"}}
	return t.Search(ctx, "TEZ_DAG_ID", query, t.adder(h))
}

// read leaves out the tasks' own entities unless the DAG failed, as their attempts say the same.
func (t timelineSource) read(ctx context.Context, s *sessionState, h *History) error {
	add := t.adder(h)
	for _, one := range []struct{ kind, id string }{
		{"TEZ_DAG_ID", h.only},
		{"TEZ_DAG_EXTRA_INFO", h.only}, // from Tez 0.9 on
		{"TEZ_APPLICATION", "tez_" + s.app.ID},
	} {
		entity, err := t.Entity(ctx, one.kind, one.id)
		switch {
		case err == nil:
			add(entity)
		case !transport.Is(err, transport.NotFound):
			return err
		}
		if h.dags[h.only] == nil {
			return nil
		}
	}

	ofDAG := url.Values{"primaryFilter": {"TEZ_DAG_ID:" + h.only}}
	kinds := []string{"TEZ_VERTEX_ID", "TEZ_TASK_ATTEMPT_ID"}
	if h.dags[h.only].state != "SUCCEEDED" {
		kinds = append(kinds, "TEZ_TASK_ID")
	}
	for _, kind := range kinds {
		if err := t.Search(ctx, kind, ofDAG, add); err != nil {
			return err
		}
	}
	return nil
}

// OfQuery returns the ids of a Hive query's DAGs, if the Timeline Server knows them.
func (c *Collector) OfQuery(ctx context.Context, queryID string) (ids []string) {
	query := url.Values{"primaryFilter": {"callerId:" + queryID}, "fields": {"primaryfilters"}}
	// After an error the sessions are searched instead.
	_ = c.Timeline.Search(ctx, "TEZ_DAG_ID", query, func(e *timeline.Entity) {
		if id, err := job.ParseID(e.ID); err == nil && string(timeline.Text(e.Filters["callerId"])) == queryID {
			ids = append(ids, id)
		}
	})
	slices.SortFunc(ids, byNumbers)
	return slices.Compact(ids)
}
