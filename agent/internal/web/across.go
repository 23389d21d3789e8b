package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/store"
)

const maxHostWindow = 24 * time.Hour

// Run is a job with the figures by which its runs are compared.
type Run struct {
	Job
	QueueMS    *int64 `json:"queue_ms"`
	InputRows  *int64 `json:"input_rows"`
	InputBytes *int64 `json:"input_bytes"`
	Tasks      *int64 `json:"tasks"`
	CPUMS      *int64 `json:"cpu_ms"`
}

// History is a page of one job's runs, newest first.
type History struct {
	Schema int    `json:"schema"`
	Runs   []Run  `json:"runs"`
	Next   string `json:"next"`
	Trend  trend  `json:"-"`
}

func (s Site) history(r *http.Request) (any, error) {
	key, keyErr := before(r)
	n, limitErr := limit(r)
	if err := cmp.Or(keyErr, limitErr); err != nil {
		return nil, err
	}

	runs, err := s.Store.Runs(r.Context(), r.PathValue("series"), "", key, n+1)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, notFound("the agent has no runs of that job")
	}

	h := History{Schema: Schema}
	if !isAPI(r) {
		latest, err := s.Store.Runs(r.Context(), r.PathValue("series"), "", 0, trendRuns)
		if err != nil {
			return nil, err
		}
		h.Trend = trendOf(latest)
	}
	if len(runs) > n {
		runs = runs[:n]
		h.Next = strconv.FormatInt(runs[n-1].Key, 10)
	}
	for _, past := range runs {
		h.Runs = append(h.Runs, Run{
			Job:        jobOf(past.Entry),
			QueueMS:    known(past.Run.QueueMS),
			InputRows:  known(past.Run.InputRows),
			InputBytes: known(past.Run.InputBytes),
			Tasks:      known(past.Run.Tasks),
			CPUMS:      known(past.Run.CPUMS),
		})
	}
	return h, nil
}

// RecurringJob is a job that loses time run after run.
type RecurringJob struct {
	// Typical is the middle one, by time lost, of its last three runs.
	Typical Job `json:"typical"`
	// Runs counts those in the week up to its last, and SavingMS is the typical run's loss in all of them.
	Runs     int64 `json:"runs"`
	SavingMS int64 `json:"saving_ms"`
	// Cause is only for the page: the runs in that week with the typical one's first cause.
	Cause store.CauseTotal `json:"-"`
}

// Recurring lists the jobs of the last week whose fix would save most.
type Recurring struct {
	Schema int            `json:"schema"`
	Jobs   []RecurringJob `json:"jobs"`
}

func (s Site) recurring(r *http.Request) (any, error) {
	_, clusterErr := s.chosen(r)
	n, limitErr := limit(r)
	if err := cmp.Or(clusterErr, limitErr); err != nil {
		return nil, err
	}

	sinceMS := s.Now().Add(-store.Week).UnixMilli()
	found, err := s.Store.Recurring(r.Context(), r.FormValue("cluster"), sinceMS, n)
	list := Recurring{Schema, []RecurringJob{}}
	for _, series := range found {
		cause, err := s.Store.CauseInSeries(r.Context(), series.Series, series.Cause, sinceMS)
		if err != nil {
			return nil, err
		}
		list.Jobs = append(list.Jobs, RecurringJob{jobOf(series.Entry), series.Runs, series.SavingMS, cause})
	}
	return list, err
}

// Host is a node's record in the jobs whose tasks on it could be compared with those on other nodes.
type Host struct {
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
	// Jobs ran on it. Slowed of them had tasks that lagged there, by LagMS in all. Unrelated is Slowed with all the
	// runs of a recurring job counted as one.
	Jobs      int   `json:"jobs"`
	Slowed    int   `json:"slowed"`
	Unrelated int   `json:"unrelated"`
	LagMS     int64 `json:"lag_ms"`
	// PeerJobs and PeerSlowed are summed over the other nodes.
	PeerJobs   int `json:"peer_jobs"`
	PeerSlowed int `json:"peer_slowed"`
	// Suspect says that it slowed unrelated jobs more often than the other nodes did, by more than chance explains.
	Suspect bool `json:"suspect"`
}

// Hosts lists nodes, the worst first.
type Hosts struct {
	Schema int `json:"schema"`
	// SinceMS is a whole hour. Matched is how many nodes there are, before the limit.
	SinceMS int64  `json:"since_ms"`
	Matched int    `json:"matched"`
	Hosts   []Host `json:"hosts"`
}

func (s Site) hosts(r *http.Request) (any, error) {
	n, limitErr := limit(r)
	all, since, err := s.allHosts(r)
	return Hosts{Schema, since.UnixMilli(), len(all), all[:min(len(all), n)]}, cmp.Or(err, limitErr)
}

func (s Site) allHosts(r *http.Request) (all []Host, since time.Time, err error) {
	clusters, err := s.chosen(r)
	if err != nil {
		return nil, since, err
	}

	window, err := human.ParseDuration(cmp.Or(r.FormValue("since"), store.HostWindow.String()))
	if err != nil || window > maxHostWindow {
		return nil, since, badRequest("since must be a time of at most 24h")
	}
	since = s.Now().Add(-window).Truncate(time.Hour)

	var suspects, others []Host
	for _, c := range clusters {
		hosts, err := s.Store.Hosts(r.Context(), c.Name, since, s.Now().Add(time.Hour))
		if err != nil {
			return nil, since, err
		}
		for _, h := range hosts {
			host := Host{
				Cluster:    c.Name,
				Name:       h.Name,
				Jobs:       h.Jobs,
				Slowed:     h.Slowed,
				Unrelated:  h.Unrelated,
				LagMS:      h.LagMS,
				PeerJobs:   h.PeerJobs,
				PeerSlowed: h.PeerSlowed,
				Suspect:    analyzer.SlowsMany(h.HostRecord),
			}
			if host.Suspect {
				suspects = append(suspects, host)
			} else {
				others = append(others, host)
			}
		}
	}

	slices.SortStableFunc(others, func(a, b Host) int { return b.Unrelated - a.Unrelated })
	return append(append([]Host{}, suspects...), others...), since, nil
}
