//go:build lab

package main

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/report"
	"diag/internal/testkit"
	"diag/job"
)

const hiveServer = "jdbc:hive2://127.0.0.1:10000"

func TestLabTezByID(t *testing.T) {
	needModes(t, "tez")
	id, first := plant(t, "tez-failed-assertion")
	d := decoded[analyzer.Diagnosis](t, "job", id)
	wantFirst(t, d, first)
	if d.Plan == nil {
		t.Errorf("Hive's hook gave no plan: %+v", d.Sources)
	}

	for _, other := range []string{job.ApplicationID(id), "job" + strings.TrimPrefix(job.ApplicationID(id),
		"application"), d.Query.ID} {
		d := decoded[analyzer.Diagnosis](t, "job", other, "--time-zone", "UTC")
		wantFirst(t, d, first)
		if d.Job != nil && d.Job.State != job.Failed {
			t.Errorf("%s is %s", other, d.Job.State)
		}
	}

	testkit.Eventually(t, "the ApplicationMaster's log alone gives the cause", func() bool {
		var stdout bytes.Buffer
		run(t.Context(), []string{"job", id, "--tez-history", "none", "--hive-hook-dir", "none"}, nil, &stdout,
			io.Discard)
		return strings.Contains(stdout.String(), "confirmed · "+first[0])
	})

	isRead := func(s job.Source) bool { return s.Name == job.SourceTezHistory && s.Status == job.SourceRead }
	if sources := decoded[report.Check](t, "check").Sources; !slices.ContainsFunc(
		sources,
		func(s analyzer.Source) bool {
			return isRead(job.Source(s))
		},
	) {
		t.Errorf("diag check says %+v", sources)
	}
}

func TestLabTezExplain(t *testing.T) {
	needModes(t, "tez")
	id, first := plant(t, "tez-hot-key")
	d := explained(t, "beeline", "job", id, "--hive-hook-dir", "none", "--hive-url", hiveServer)
	wantFirst(t, d, first)
	if !strings.Contains(d.Findings[0].Fix, "GROUP BY v.account") {
		t.Errorf("the plan did not name the join's key: %s", d.Findings[0].Fix)
	}
}

func TestLabTezSession(t *testing.T) {
	needModes(t, "tez")
	plant(t, "tez-healthy") // for its tables
	site := labAgent(t)

	const slow = "SELECT max(reflect('java.lang.Thread', 'sleep', 1000L + account * 0)) FROM accounts WHERE account " +
		"< 25;\n"
	beeline := exec.CommandContext(t.Context(), testkit.Path("lab", "lab"), "beeline", "-u", hiveServer, "-n", "etl")
	typed := testkit.Must(beeline.StdinPipe())
	if err := beeline.Start(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(typed, "SELECT max(note) FROM visits;\n"+slow)

	var id string
	testkit.Within(t, labTime, "the second DAG runs", func() bool {
		id = runningID(t, site, func(int) bool { return true })
		return strings.HasSuffix(id, "_2")
	})
	if d := decoded[analyzer.Diagnosis](t, "job", id); d.Running == nil {
		t.Errorf("%s is not shown as running: %+v", id, d.Job)
	}
	if d := decoded[analyzer.Diagnosis](t, "job", id, "--watch"); d.Job.State != job.Succeeded || d.Job.ID != id {
		t.Errorf("watching ended with %+v", d.Job)
	}

	type row struct{ ID, Verdict string }
	storedOnce := func() bool {
		listed := testkit.GetJSON[struct{ Running, Jobs []row }](t, site+"/api/v1/jobs?q="+job.ApplicationID(id))
		isRead := func(r row) bool { return job.IsDAG(r.ID) && r.Verdict != "waiting" && r.Verdict != "unreadable" }
		return len(listed.Running) == 0 && len(listed.Jobs) == 2 && isRead(listed.Jobs[0]) && isRead(listed.Jobs[1])
	}
	testkit.Eventually(t, "both DAGs are stored while the session is idle", storedOnce)

	typed.Close()
	if err := beeline.Wait(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(10 * time.Second) // five polls, in which the session's end must add nothing
	if !storedOnce() {
		t.Error("the session's end changed what is stored")
	}
}
