package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/store"
	"diag/job"
)

const (
	// maxRestart is the longest that an agent can have been down without having to catch up.
	maxRestart = 10 * time.Minute
	// maxAge keeps the end of an outage of Hadoop from sending old news.
	maxAge     = time.Hour
	maxSummary = 500
	maxFix     = 1500
)

// Notifier keeps notices in the store until their receivers have taken them.
type Notifier struct {
	Config
	Store *store.Store
	Now   func() time.Time
	// fromMS has, by cluster, the time before which an ended job is one that the agent catches up on.
	fromMS map[string]int64
}

// Start must come before a cluster is listed.
func (n *Notifier) Start(ctx context.Context, clusters []string) error {
	n.fromMS = map[string]int64{}
	for _, cluster := range clusters {
		progress, err := n.Store.Progress(ctx, cluster)
		if err != nil {
			return err
		}

		n.fromMS[cluster] = n.Now().UnixMilli()
		if n.Now().Sub(time.UnixMilli(progress.ListedMS)) < maxRestart {
			n.fromMS[cluster] = min(progress.ListedMS, cmp.Or(progress.FoundMS, progress.ListedMS))
		}
	}
	return nil
}

// notice is what is stored, and sent in the receiver's own form.
type notice struct {
	Event, Cluster, ID, Name, User, Queue string
	Rule, Summary, Fix, Link              string
}

// Consider stores a notice for each receiver that wants to hear of the job. It may be called again for the same job.
func (n *Notifier) Consider(ctx context.Context, e store.Entry, d *analyzer.Diagnosis) error {
	event, finding := n.eventOf(e, d)
	if event == "" {
		return nil
	}

	link := strings.TrimRight(n.Link, "/") + "/jobs/" + url.PathEscape(e.ID) + "?cluster=" + url.QueryEscape(e.Cluster)
	body, _ := json.Marshal(notice{ // strings always encode
		event, e.Cluster, e.ID, e.Name, e.User, e.Queue,
		finding.Rule, clip(finding.Summary, maxSummary), clip(finding.Fix, maxFix), link,
	})

	// Jobs that are stuck in one queue are stuck for one reason.
	kin := cmp.Or(e.Series, e.User+" "+e.Name)
	if event == Stuck {
		kin = e.Queue
	}
	for _, r := range n.Receivers {
		if !r.wants(event, e) {
			continue
		}
		err := n.Store.AddNotice(ctx, store.Notice{
			Receiver: r.key(), Subject: strings.Join([]string{e.Cluster, e.ID, event}, " "),
			Kin: strings.Join([]string{e.Cluster, event, finding.Rule, kin}, " "), Body: string(body),
		}, n.Now())
		if err != nil {
			return err
		}
	}
	return nil
}

// clip keeps line breaks, which a fix needs.
func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

func (n *Notifier) eventOf(e store.Entry, d *analyzer.Diagnosis) (event string, f analyzer.Finding) {
	if d.Running != nil {
		return n.stuck(e, d)
	}
	if e.FinishMS < max(n.fromMS[e.Cluster], n.Now().Add(-maxAge).UnixMilli()) {
		return "", f
	}

	established := slices.DeleteFunc(slices.Clone(d.Findings), func(f analyzer.Finding) bool {
		return f.Confidence == analyzer.Possible
	})
	if e.State == job.Failed || e.State == job.Errored {
		if len(established) > 0 && established[0].Kind == analyzer.Failure {
			return Failed, established[0]
		}
		return Failed, analyzer.Finding{Summary: "No cause was found"}
	}

	for _, f := range established {
		if f.Rule == "regression" || slices.Contains(f.Explains, "regression") {
			return Regressed, f
		}
	}
	return "", f
}

// stuck is for a job that has got no container for a while, or has a task that has stopped.
func (n *Notifier) stuck(e store.Entry, d *analyzer.Diagnosis) (event string, f analyzer.Finding) {
	afterMS := n.StuckAfter.Milliseconds()
	f = d.HeldUpBy()

	isRunning := func(s analyzer.StageProgress) bool { return s.Running > 0 }
	waited := e.State != job.Running && e.SubmitMS > 0 && d.Running.AsOfMS-e.SubmitMS >= afterMS
	starved := !slices.ContainsFunc(d.Running.Stages, isRunning) && f.SavingMS != nil && *f.SavingMS >= afterMS
	if waited || starved {
		f.Summary = cmp.Or(f.Summary, "It has not started, and no cause was found")
		return Stuck, f
	}

	for _, s := range d.Running.Stragglers {
		if s.StalledMS != nil && *s.StalledMS >= afterMS {
			f.Summary = cmp.Or(f.Summary, s.Name+" has been stalled for "+human.Duration(*s.StalledMS))
			return Stuck, f
		}
	}
	return "", f
}
