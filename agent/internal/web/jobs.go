package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"diag/agent/internal/poll"
	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report"
	"diag/internal/store"
)

const (
	pageRows  = 50
	maxRows   = 500
	maxSearch = 500
)

var verdicts = []analyzer.Verdict{
	analyzer.HasFindings, analyzer.Healthy, analyzer.Incomplete, store.Waiting, store.Unreadable,
}

// Job is a row of a list. Unknown numbers are null.
type Job struct {
	report.ListedJob
	Cluster string `json:"cluster"`
	// Verdict is that of the diagnosis. A job with none is waiting or unreadable, and Reason says why.
	Verdict analyzer.Verdict `json:"verdict"`
	Reason  string           `json:"reason"`
	// Cause is the first rule that is likely or confirmed, and LostMS what all such findings cost.
	Cause  string `json:"cause"`
	LostMS *int64 `json:"lost_ms"`
	// Series names the job's history, and may be empty.
	Series string `json:"series"`

	// These are only for the pages.
	CauseMS int64  `json:"-"`
	Query   string `json:"-"`
}

// RunningJob is a job that waits or runs.
type RunningJob struct {
	Job
	Stragglers int    `json:"stragglers"`
	HeldUpBy   string `json:"-"`
}

// Jobs is a page of the list.
type Jobs struct {
	Schema int `json:"schema"`
	// Running has those that are held up first, and is filled on the first page only.
	Running []RunningJob `json:"running"`
	Jobs    []Job        `json:"jobs"`
	// Next is the parameter "before" of the next page, or empty.
	Next string `json:"next"`
	// Notes say why jobs may be missing.
	Notes []string `json:"notes"`
}

func known(n int64) *int64 {
	if n <= 0 {
		return nil
	}
	return &n
}

func jobOf(e store.Entry) Job {
	j := Job{
		ListedJob: report.ListedJob{
			ID: e.ID, Name: e.Name, User: e.User, Queue: e.Queue, Engine: e.Engine, State: e.State,
			SubmitMS: known(e.SubmitMS), FinishMS: known(e.FinishMS),
		},
		Cluster: e.Cluster,
		Verdict: e.Verdict,
		Reason:  e.Reason,
		Cause:   e.Cause,
		LostMS:  known(e.LostMS),
		Series:  e.Series,
		CauseMS: e.CauseMS,
		Query:   e.Query,
	}
	if e.SubmitMS > 0 {
		j.ElapsedMS = known(e.FinishMS - e.SubmitMS)
	}
	if e.Verdict == analyzer.Healthy {
		j.LostMS = new(int64)
	}
	return j
}

func limit(r *http.Request) (int, error) {
	n, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(pageRows)))
	if err != nil || n < 1 || n > maxRows {
		return 0, badRequest("limit must be a number from 1 to %d", maxRows)
	}
	return n, nil
}

func before(r *http.Request) (int64, error) {
	key, err := strconv.ParseInt(cmp.Or(r.FormValue("before"), "0"), 10, 64)
	if err != nil {
		return 0, badRequest(`before must be the "next" of an earlier answer`)
	}
	return key, nil
}

func (s Site) filter(r *http.Request) (f store.Filter, err error) {
	f = store.Filter{Text: r.FormValue("q"), Facets: map[string]string{}, Worst: r.FormValue("sort") == "lost"}
	for _, name := range store.Facets {
		f.Facets[name] = strings.TrimSpace(r.FormValue(name))
	}

	if text := r.FormValue("since"); text != "" {
		age, err := human.ParseDuration(text)
		if err != nil {
			return f, badRequest("since: %w", err)
		}
		f.SinceMS = s.Now().Add(-age).UnixMilli()
	}

	f.Before, err = before(r)
	switch {
	case len(f.Text) > maxSearch:
		return f, badRequest("a search can have at most %d characters", maxSearch)
	case !slices.Contains([]string{"", "newest", "lost"}, r.FormValue("sort")):
		return f, badRequest("sort must be newest or lost")
	}
	return f, err
}

func (s Site) jobs(r *http.Request) (any, error) { return s.listJobs(r) }

func (s Site) listJobs(r *http.Request) (Jobs, error) {
	clusters, clusterErr := s.chosen(r)
	f, filterErr := s.filter(r)
	n, limitErr := limit(r)
	if err := cmp.Or(clusterErr, filterErr, limitErr); err != nil {
		return Jobs{}, err
	}

	entries, err := s.Store.Search(r.Context(), f, n+1)
	if err != nil {
		return Jobs{}, err
	}

	list := Jobs{Schema: Schema, Running: []RunningJob{}, Jobs: []Job{}, Notes: []string{}}
	if len(entries) > n && !f.Worst {
		list.Next = strconv.FormatInt(entries[n-1].Key, 10)
	}
	for _, e := range entries[:min(n, len(entries))] {
		list.Jobs = append(list.Jobs, jobOf(e))
	}
	if f.Before == 0 {
		list.Running = s.running(clusters, f, entries, n)
	}

	for _, c := range clusters {
		state, err := c.State(r.Context())
		if err != nil {
			return Jobs{}, err
		}
		for _, note := range notes(state, len(entries)+len(list.Running) == 0) {
			if len(s.Clusters) > 1 {
				note = c.Name + ": " + note
			}
			list.Notes = append(list.Notes, note)
		}
	}
	return list, nil
}

func (s Site) running(clusters []*poll.Cluster, f store.Filter, ended []store.Entry, limit int) []RunningJob {
	all := []RunningJob{}
	for _, c := range clusters {
		for _, live := range c.Live() {
			hasEnded := slices.ContainsFunc(ended, func(e store.Entry) bool { return e.ID == live.ID })
			if hasEnded || !f.Matches(live.Entry, live.Diagnosis) {
				continue
			}

			j := RunningJob{Job: jobOf(live.Entry)}
			if live.SubmitMS > 0 {
				j.ElapsedMS = known(s.Now().UnixMilli() - live.SubmitMS)
			}
			if live.Diagnosis != nil {
				j.Stragglers = len(live.Diagnosis.Running.Stragglers)
				j.HeldUpBy = live.Diagnosis.HeldUpBy().Rule
			}
			all = append(all, j)
		}
	}

	slices.SortStableFunc(all, func(a, b RunningJob) int { return a.rank() - b.rank() })
	return all[:min(len(all), limit)]
}

// rank puts the jobs that are held up before the others.
func (j RunningJob) rank() int {
	if j.Cause != "" || j.Stragglers > 0 {
		return 0
	}
	return 1
}
