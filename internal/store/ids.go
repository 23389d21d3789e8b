package store

import (
	"context"
	"slices"
	"strings"

	"diag/job"
)

// storedIDs returns the ids under which the job that a text names may be stored, closest first: the text itself, the
// MapReduce job's id, and the id of the application that holds the job.
func storedIDs(text string) []string {
	text = strings.TrimSpace(text)
	ids := []string{text}

	for _, candidate := range []string{text, job.ApplicationID(text)} {
		if id, err := job.ParseID(candidate); err == nil {
			return slices.Compact(append(ids, id, job.ApplicationID(id)))
		}
	}
	return ids
}

// dagsOf returns the DAGs of the application that a text names, in a cluster or in any.
func (s *Store) dagsOf(ctx context.Context, cluster, text, order string, limit int) ([]Entry, error) {
	id, err := job.ParseID(text)
	if err != nil || job.IsDAG(id) {
		return []Entry{}, nil //nolint:nilerr // such a text names no application
	}

	prefix := "dag" + strings.TrimPrefix(id, "job") + "_"
	return s.entries(ctx, "jobs WHERE id > ?1 AND id < ?1 || ':' AND ?2 IN ('', cluster) ORDER BY "+order+" LIMIT ?3",
		prefix, cluster, limit)
}
