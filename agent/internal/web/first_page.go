package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"diag/internal/store"
	"diag/job"
)

const (
	// maxSorted is how many of the newest matches are counted, and sorted by a column.
	maxSorted   = 2000
	summaryRows = 5
	// refreshSeconds is how often a page of things that change loads itself again.
	refreshSeconds = "60"
)

// column is one of the list's. Its order has what a reader looks for first; without one, the newest come first.
type column struct {
	Key, Title string
	Number     bool
	order      func(a, b Job) int
}

var columns = []column{
	{"ended", "ENDED", false, nil},
	{"took", "TOOK", true, func(a, b Job) int { return cmp.Compare(orZero(b.ElapsedMS), orZero(a.ElapsedMS)) }},
	{"state", "STATE", false, func(a, b Job) int { return cmp.Compare(a.State, b.State) }},
	{"cause", "FIRST CAUSE", false, byCause},
	{"cost", "IT COST", true, func(a, b Job) int { return cmp.Compare(b.CauseMS, a.CauseMS) }},
	{"lost", "ALL LOST", true, func(a, b Job) int { return cmp.Compare(orZero(b.LostMS), orZero(a.LostMS)) }},
	{"user", "USER", false, func(a, b Job) int { return cmp.Compare(a.User, b.User) }},
	{"queue", "QUEUE", false, func(a, b Job) int { return cmp.Compare(a.Queue, b.Queue) }},
	{"name", "NAME", false, byName},
}

// byCause puts jobs without one last.
func byCause(a, b Job) int { return cmp.Compare(cmp.Or(a.Cause, "~"), cmp.Or(b.Cause, "~")) }

func byName(a, b Job) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }

func orZero(n *int64) int64 { return *cmp.Or(n, new(int64)) }

// firstPage is the API's list of jobs, and what the page adds to it.
type firstPage struct {
	Jobs
	// Error is what is wrong with the form.
	Error string
	Rows  []row
	// Matched counts up to maxSorted, and More says that there are more than that.
	Matched int
	More    bool
	// Failed is set for an order by loss, in which a failed job has no place, and for a Summary.
	Failed []Job
	// Summary is set unless jobs are searched for.
	Summary *summary
}

// row is a job or, for a Hive query, the most notable of its jobs and the others.
type row struct {
	Job
	Others []Job
}

// summary is what matters now, and in the last day.
type summary struct {
	HeldUp      []RunningJob
	Causes      []store.CauseTotal
	WorthFixing []Job
}

func (s Site) firstPage(w http.ResponseWriter, r *http.Request) error {
	p, err := s.gatherFirstPage(r)
	status := http.StatusOK
	if refused, ok := errors.AsType[refusal](err); ok {
		p, status = firstPage{Error: refused.Error()}, refused.status
	} else if err != nil {
		return err
	} else if r.FormValue("before") == "" {
		w.Header().Set("Refresh", refreshSeconds)
	}
	s.render(w, r, status, "jobs", p)
	return nil
}

func (s Site) gatherFirstPage(r *http.Request) (p firstPage, err error) {
	if p.Jobs, err = s.listJobs(r); err != nil {
		return p, err
	}

	f, _ := s.filter(r) // the list has checked both
	n, _ := limit(r)
	all := f
	all.Before = 0
	matches, err := s.search(r, all, maxSorted)
	if err != nil {
		return p, err
	}
	p.Matched, p.More = len(matches), len(matches) == maxSorted

	listed := p.Jobs.Jobs
	for _, c := range columns {
		if c.Key == r.FormValue("order") && c.order != nil {
			slices.SortStableFunc(matches, c.order)
			listed, p.Next = matches[:min(len(matches), n)], ""
		}
	}
	p.Rows = rowsOf(listed)

	isSearch := slices.ContainsFunc(append([]string{"q", "since", "before"}, store.Facets...), func(name string) bool {
		return name != "cluster" && r.FormValue(name) != ""
	})
	if !isSearch {
		f.SinceMS = s.Now().Add(-24 * time.Hour).UnixMilli()
		if p.Summary, err = s.summarize(r, f, p.Running); err != nil {
			return p, err
		}
	}
	if state := f.Facets["state"]; !isSearch || f.Worst && (state == "" || strings.EqualFold(state, "failed")) {
		f.Worst, f.Facets["state"] = false, string(job.Failed)
		p.Failed, err = s.search(r, f, summaryRows)
	}
	return p, err
}

func (s Site) search(r *http.Request, f store.Filter, limit int) (jobs []Job, err error) {
	entries, err := s.Store.Search(r.Context(), f, limit)
	for _, e := range entries {
		jobs = append(jobs, jobOf(e))
	}
	return jobs, err
}

func (s Site) summarize(r *http.Request, today store.Filter, running []RunningJob) (*summary, error) {
	sum := &summary{}
	for _, j := range running {
		if (j.HeldUpBy != "" || j.Stragglers > 0) && len(sum.HeldUp) < summaryRows {
			sum.HeldUp = append(sum.HeldUp, j)
		}
	}

	var causesErr, worstErr error
	sum.Causes, causesErr = s.Store.Causes(r.Context(), r.FormValue("cluster"), today.SinceMS, summaryRows)

	// One run of each job is enough.
	today.Worst = true
	worst, worstErr := s.search(r, today, pageRows)
	for _, j := range worst {
		isListed := slices.ContainsFunc(sum.WorthFixing, func(other Job) bool { return other.Series == j.Series })
		if j.State == job.Succeeded && (!isListed || j.Series == "") && len(sum.WorthFixing) < summaryRows {
			sum.WorthFixing = append(sum.WorthFixing, j)
		}
	}
	return sum, errors.Join(causesErr, worstErr)
}

func rowsOf(jobs []Job) (rows []row) {
	for _, j := range jobs {
		i := slices.IndexFunc(rows,
			func(r row) bool { return j.Query != "" && r.Query == j.Query && r.Cluster == j.Cluster })
		if i < 0 {
			rows = append(rows, row{Job: j})
			continue
		}

		shown := &rows[i].Job
		if shown.State == job.Succeeded && (j.State != job.Succeeded || orZero(j.LostMS) > orZero(shown.LostMS)) {
			j, *shown = *shown, j
		}
		rows[i].Others = append(rows[i].Others, j)
	}
	return rows
}
