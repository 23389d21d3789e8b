package main

import (
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/testkit"
)

func TestLastIsTheUsersLatestJobAndTheListHasTheAgentsCause(t *testing.T) {
	cluster := testkit.NewCluster(t)
	template := testkit.Own(t, "h2-exception").Template()
	cluster.Add(testkit.Copy{Template: template, Ended: time.Now().Add(-5 * time.Hour)})
	latest := cluster.Add(testkit.Copy{Template: template, Ended: time.Now().Add(-3 * time.Hour)})
	t.Setenv("DIAG_RM", cluster.URL)
	t.Setenv("DIAG_JHS", cluster.URL)

	if d := decoded[analyzer.Diagnosis](t, "job", "last", "--hadoop-user", "etl"); d.Job.ID != latest {
		t.Errorf("got %s, want %s", d.Job.ID, latest)
	}

	agent := testkit.Serve(t,
		testkit.Replies{"/api/v1/jobs": `{"jobs":[{"id":"` + latest + `","cause":"task-exception"}]}`})
	if list := output(t, "jobs", "--agent", agent); strings.Count(list, "task-exception") != 1 {
		t.Error(list)
	}
}
