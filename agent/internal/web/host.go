package web

import (
	"net/http"
	"slices"
	"time"

	"diag/agent/internal/poll"
	"diag/internal/report"
)

// hostPage is one row of the list of hosts, and the jobs that it counts as slowed.
type hostPage struct {
	Host
	SinceMS int64
	Listed  []slowedJob
	// Samples is the verdict on them, or why there are none.
	Samples    string
	HasSamples bool
}

type slowedJob struct {
	Job
	LagMS int64
}

// chosenHost finds only a node that jobs ran on, so that a request cannot make the agent ask any other machine.
func (s Site) chosenHost(r *http.Request) (Host, *poll.Cluster, time.Time, error) {
	hosts, since, err := s.allHosts(r)
	if err != nil {
		return Host{}, nil, since, err
	}

	i := slices.IndexFunc(hosts, func(h Host) bool { return h.Name == r.PathValue("name") })
	if i < 0 {
		return Host{}, nil, since, notFound("no job that ended in that time ran on %s", r.PathValue("name"))
	}
	cluster := slices.IndexFunc(s.Clusters, func(c *poll.Cluster) bool { return c.Name == hosts[i].Cluster })
	return hosts[i], s.Clusters[cluster], since, nil
}

func (s Site) hostPage(w http.ResponseWriter, r *http.Request) error {
	host, cluster, since, err := s.chosenHost(r)
	if err != nil {
		return err
	}
	slowed, err := s.Store.SlowedBy(r.Context(), host.Cluster, host.Name, since, maxRows)
	if err != nil {
		return err
	}

	p := hostPage{Host: host, SinceMS: since.UnixMilli(), Samples: "They show no bottleneck."}
	for _, j := range slowed {
		p.Listed = append(p.Listed, slowedJob{jobOf(j.Entry), j.LagMS})
	}
	d, err := cluster.Samples(r.Context(), host.Name, since, s.Now())
	p.HasSamples = err == nil
	switch {
	case err != nil:
		p.Samples = "They cannot be had: " + err.Error() + "."
	case len(d.Findings) > 0:
		p.Samples = d.Findings[0].Summary + "."
	case len(d.NotChecked) > 0:
		p.Samples = "They are incomplete, and show no bottleneck."
	}
	s.render(w, r, http.StatusOK, "host", p)
	return nil
}

func (s Site) samplesPage(w http.ResponseWriter, r *http.Request) error {
	host, cluster, since, err := s.chosenHost(r)
	if err != nil {
		return err
	}
	d, err := cluster.Samples(r.Context(), host.Name, since, s.Now())
	if err != nil {
		return notFound("%w", err)
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	return report.Writer{Out: w, Format: report.HTML, Links: links(r)}.Host(d, time.Local)
}
