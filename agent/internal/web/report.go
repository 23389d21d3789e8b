package web

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"

	"diag/agent/internal/poll"
	"diag/analyzer"
	"diag/internal/report"
	"diag/internal/store"
	"diag/job"
)

// find returns the job that a request names, or an error if it has no diagnosis. Diagnosis is set only for a job that
// has not ended; that of any other is in the store. With an error, the id is set if a diagnosis is on its way.
func (s Site) find(r *http.Request) (poll.Live, error) {
	id, err := job.ParseID(r.PathValue("id"))
	if err != nil {
		return poll.Live{}, badRequest("%w", err)
	}
	clusters, err := s.chosen(r)
	if err != nil {
		return poll.Live{}, err
	}

	stored, err := s.Store.Find(r.Context(), r.FormValue("cluster"), id)
	switch {
	case err != nil:
		return poll.Live{}, err
	case stored == nil:
		return findLive(clusters, id)
	case stored.Verdict == store.Unreadable:
		return poll.Live{}, notFound("%s cannot be read: %s", id, stored.Reason)
	case stored.Verdict == store.Waiting && stored.Reason != "":
		return poll.Live{Entry: *stored}, notFound("%s will be tried again: %s", id, stored.Reason)
	case stored.Verdict == store.Waiting:
		return poll.Live{Entry: *stored}, notFound("%s has ended, and waits for its turn to be read", id)
	}
	return poll.Live{Entry: *stored}, nil
}

func findLive(clusters []*poll.Cluster, id string) (poll.Live, error) {
	for _, c := range clusters {
		for _, live := range c.Live() {
			if !job.SameJob(live.ID, id) && !job.IsPartOf(live.ID, id) {
				continue
			}
			if live.Diagnosis == nil {
				return live, notFound("%s has not ended, and has not been looked at yet; "+
					"`diag job %[1]s` does so now", id)
			}
			return live, nil
		}
	}
	return poll.Live{}, notFound("the agent does not have %s: "+
		"it is older than what is kept, or on another cluster, or has not been listed yet", id)
}

// diagnosis sends a stored diagnosis without decoding it, so that no field is lost to a later release's types.
func (s Site) diagnosis(w http.ResponseWriter, r *http.Request) error {
	found, err := s.find(r)
	if err != nil {
		return err
	}
	if found.Diagnosis != nil {
		s.answer(w, r, http.StatusOK, "", found.Diagnosis)
		return nil
	}

	stored, err := s.Store.Diagnosis(r.Context(), found.Key)
	if err != nil {
		return err
	}
	s.answer(w, r, http.StatusOK, "", json.RawMessage(stored))
	return nil
}

func (s Site) bundle(w http.ResponseWriter, r *http.Request) error {
	found, err := s.find(r)
	if err != nil {
		return err
	}
	if found.Diagnosis != nil {
		return notFound("%s has not ended; `diag job %[1]s --save FILE` saves it as it is now", found.ID)
	}

	bundle, err := s.Store.Bundle(r.Context(), found.Key)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Disposition", "attachment; filename="+found.ID+".diag")
	_, _ = w.Write(bundle) // the client has gone
	return nil
}

func (s Site) reportPage(w http.ResponseWriter, r *http.Request) error {
	found, err := s.find(r)
	if err != nil && found.ID != "" {
		w.Header().Set("Refresh", "5")
		s.render(w, r, http.StatusAccepted, "pending", Error{Schema, err.Error()})
		return nil
	} else if err != nil {
		return err
	}
	if found.Diagnosis != nil {
		w.Header().Set("Refresh", refreshSeconds)
	}

	writer := report.Writer{Out: w, Format: report.HTML, Links: links(r)}
	for _, c := range s.Clusters {
		if c.Name == found.Cluster {
			writer.Services = report.Services{
				ResourceManager: c.Hadoop.ResourceManager,
				HistoryServer:   c.Hadoop.HistoryServer,
			}
		}
	}
	link := func(text, path string) {
		query := url.Values{"cluster": {found.Cluster}}.Encode()
		writer.Links = append(writer.Links, report.Link{Text: text, URL: root(r) + path + "?" + query})
	}
	if found.Series != "" {
		link("This job's history", "history/"+found.Series)
	}
	link("JSON", apiRoot[1:]+"/jobs/"+found.ID)

	var evidence *job.Job
	if found.Diagnosis == nil {
		link("Bundle", apiRoot[1:]+"/jobs/"+found.ID+"/bundle")
		found.Diagnosis, evidence, err = s.stored(r, found.Key)
		if err != nil {
			return err
		}
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	return writer.Job(*found.Diagnosis, evidence)
}

func (s Site) stored(r *http.Request, key int64) (*analyzer.Diagnosis, *job.Job, error) {
	text, err := s.Store.Diagnosis(r.Context(), key)
	if err != nil {
		return nil, nil, err
	}
	var d analyzer.Diagnosis
	if err := json.Unmarshal(text, &d); err != nil {
		return nil, nil, err
	}

	bundle, err := s.Store.Bundle(r.Context(), key)
	if err != nil {
		return nil, nil, err
	}
	evidence, err := job.ReadBundle(bytes.NewReader(bundle))
	return &d, evidence, err
}
