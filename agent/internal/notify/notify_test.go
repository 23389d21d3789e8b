package notify

import (
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/store"
	"diag/job"
)

func TestWhichJobsAreStuckOrHaveRegressed(t *testing.T) {
	now := time.Now()
	n := &Notifier{Config: Config{StuckAfter: 10 * time.Minute}, Now: func() time.Time { return now }}
	long := new(time.Hour.Milliseconds())
	found := func(rule string, explains ...string) []analyzer.Finding {
		return []analyzer.Finding{{Rule: rule, Confidence: analyzer.Likely, SavingMS: long, Explains: explains}}
	}
	tasks := func(running, pending int) *analyzer.Running {
		return &analyzer.Running{Stages: []analyzer.StageProgress{{Running: running, Pending: pending}}}
	}

	for name, c := range map[string]struct {
		state    job.State
		age      time.Duration
		running  *analyzer.Running
		findings []analyzer.Finding
		want     string
	}{
		"just submitted":      {job.Accepted, time.Minute, &analyzer.Running{}, nil, ""},
		"never started":       {job.Accepted, time.Hour, &analyzer.Running{}, nil, Stuck},
		"a wait that is over": {job.Running, time.Hour, tasks(0, 4), found("queue-wait"), ""},
		"no container":        {job.Running, time.Hour, tasks(0, 4), found("container-wait"), Stuck},
		"few containers":      {job.Running, time.Hour, tasks(1, 4), found("container-wait"), ""},
		"a stalled task": {
			job.Running, time.Hour, &analyzer.Running{Stragglers: []analyzer.Straggler{{StalledMS: long}}}, nil, Stuck,
		},
		"slow as ever":       {job.Succeeded, time.Hour, nil, found("map-skew"), ""},
		"slower than before": {job.Succeeded, time.Hour, nil, found("map-skew", "regression"), Regressed},
		"killed":             {job.Killed, time.Hour, nil, nil, ""},
	} {
		if c.running != nil {
			c.running.AsOfMS = now.UnixMilli()
		}
		e := store.Entry{State: c.state, SubmitMS: now.Add(-c.age).UnixMilli(), FinishMS: now.UnixMilli()}
		d := &analyzer.Diagnosis{Job: &analyzer.JobSummary{State: c.state}, Running: c.running, Findings: c.findings}
		if got, _ := n.eventOf(e, d); got != c.want {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
