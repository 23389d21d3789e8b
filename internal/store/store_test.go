package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/testkit"
	"diag/internal/testkit/results"
	"diag/job"
)

var noon = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

func open(t testing.TB, dir string) *Store {
	s := testkit.Must(Open(t.Context(), dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func report(t testing.TB, recording string) Report {
	result := results.Recorded(t, recording)
	return Report{recording, result.Evidence, result.Diagnosis}
}

// keep stores a report as job n.
func keep(t testing.TB, s *Store, n int, ended time.Time, r Report) Entry {
	t.Helper()
	j := *r.Evidence
	j.ID, j.FinishMS, r.Evidence = fmt.Sprintf("job_1_%04d", n), ended.UnixMilli(), &j
	must(t, s.Add(t.Context(), "main", []*job.Job{&j, &j}, noon))
	e := *testkit.Must(s.Find(t.Context(), "", j.ID))
	first := testkit.Must(s.Commit(t.Context(), e, r))
	again := testkit.Must(s.Commit(t.Context(), e, r))
	if !first || again {
		t.Fatalf("stored the first time: %v, and the second: %v", first, again)
	}
	return e
}

// The file was written with schema version 1, and is never rewritten.
func TestTheFirstVersionOpensWhole(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	packed := testkit.Must(os.ReadFile("testdata/version-1.db.gz"))
	database := testkit.Gunzip(packed)
	must(t, os.WriteFile(filepath.Join(dir, File), database, 0o600))
	s := open(t, dir)

	filter := Filter{Text: "events", Facets: map[string]string{"rule": "slow-host", "user": "etl"}, Worst: true}
	found := testkit.Must(s.Search(ctx, filter, 9))
	if len(found) != 2 {
		t.Fatalf("found %+v", found)
	}

	var d analyzer.Diagnosis
	must(t, json.Unmarshal(testkit.Must(s.Diagnosis(ctx, found[0].Key)), &d))
	evidence := testkit.Must(job.ReadBundle(bytes.NewReader(testkit.Must(s.Bundle(ctx, found[0].Key)))))
	progress := testkit.Must(s.Progress(ctx, "main"))
	runs := testkit.Must(s.Runs(ctx, found[0].Series, job.Succeeded, 0, 9))
	unknown := testkit.Must(s.Unknown(ctx, "main", []*job.Job{{ID: "job_1_0001"}, {ID: "job_1_0009"}}))

	for what, c := range map[string]struct{ got, want any }{
		"the first finding":                   {d.Findings[0].Rule, "slow-host"},
		"the maps in the bundle":              {len(evidence.Stages[0].Tasks), 9},
		"the runs of the series":              {len(runs), 2},
		"the tasks of the last run":           {runs[0].Run.Tasks, int64(11)},
		"the backlog":                         {progress.Backlog, int64(1)},
		"the gaps":                            {len(progress.Gaps), 1},
		"the jobs that the worst host slowed": {testkit.Must(s.Hosts(ctx, "main", noon, noon))[0].Slowed, 3},
		"the runs of the recurring job":       {testkit.Must(s.Recurring(ctx, "", 0, 9))[0].Runs, int64(3)},
		"the unknown jobs":                    {len(unknown), 1},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", what, c.got, c.want)
		}
	}
}

func TestAJobIsFoundByAnyKindOfID(t *testing.T) {
	s := open(t, t.TempDir())
	jobs := []*job.Job{
		{ID: "job_1_0001", Name: "load sales_2026_01"},
		{ID: "application_1_0002"},
		{ID: "dag_1_0003_1"},
	}
	must(t, s.Add(t.Context(), "main", jobs, noon))

	for text, want := range map[string]string{
		"application_1_0001":         "job_1_0001",
		"sales_2026_01":              "job_1_0001",
		"application_1_0002":         "application_1_0002",
		"container_1_0002_01_000001": "application_1_0002",
		"dag_1_0002_7":               "application_1_0002",
		"dag_1_0003_1":               "dag_1_0003_1",
		"job_1_0002":                 "application_1_0002",
		"application_1_0003":         "dag_1_0003_1",
	} {
		filter := Filter{Text: " " + text + " "} // as pasted
		found := testkit.Must(s.Search(t.Context(), filter, 9))
		if len(found) != 1 || found[0].ID != want {
			t.Errorf("%q finds %+v, want %s", text, found, want)
		}
		for _, j := range jobs {
			if got := filter.Matches(EntryOf("main", j, nil), nil); got != (j.ID == want) {
				t.Errorf("%q matches %s: %t", text, j.ID, got)
			}
		}
	}
}

func TestASessionIsFoundByItsDAGThatFailed(t *testing.T) {
	s := open(t, t.TempDir())
	must(t, s.Add(t.Context(), "main", []*job.Job{
		{ID: "dag_1_0003_1", State: job.Failed, FinishMS: 1}, {ID: "dag_1_0003_2", State: job.Succeeded, FinishMS: 2},
		{ID: "dag_1_00031_1", State: job.Failed, FinishMS: 3},
	}, noon))

	if got := testkit.Must(s.Find(t.Context(), "", "job_1_0003")); got == nil || got.ID != "dag_1_0003_1" {
		t.Errorf("the session gives %+v", got)
	}
	if got := testkit.Must(s.Find(t.Context(), "", "dag_1_0003_3")); got != nil {
		t.Errorf("a DAG that is not stored gives %+v", got)
	}
}

func TestVersion1sApplicationsKeepTheirRowsUnderTheirOwnIDs(t *testing.T) {
	dir, all := t.TempDir(), migrations
	defer func() { migrations = all }()
	migrations = all[:1]
	s := open(t, dir)
	must(t, s.write(t.Context(), func(t *tx) {
		for key, engine := range []string{job.MapReduce, job.Tez, "other", job.Spark} {
			t.exec(
				"INSERT INTO jobs VALUES (?1, 'main', 'job_1_000' || ?1, '', '', '', ?2, '', 0, 0, '', '', '', '', 0)",
				key+1,
				engine,
			)
		}
		t.exec("DELETE FROM jobs WHERE key = 3; INSERT INTO dropped VALUES (3, 'job_1_0003', 'main')")
	}))
	must(t, s.Close())

	migrations = all
	s = open(t, dir)
	for given, want := range map[string]string{
		"job_1_0001": "job_1_0001", "job_1_0002": "application_1_0002", "application_1_0002": "application_1_0002",
		"job_1_0004": "application_1_0004",
	} {
		if got := testkit.Must(s.Find(t.Context(), "main", given)); got == nil || got.ID != want {
			t.Errorf("%s gives %+v, want %s", given, got, want)
		}
	}

	listed := []*job.Job{{ID: "application_1_0002"}, {ID: "application_1_0003"}}
	if unknown := testkit.Must(s.Unknown(t.Context(), "main", listed)); len(unknown) > 0 {
		t.Errorf("%s would be stored a second time", unknown[0].ID)
	}
}

func TestMigrations(t *testing.T) {
	dir, released := t.TempDir(), migrations
	defer func() { migrations = released }()
	s := open(t, dir)
	e := keep(t, s, 1, noon, report(t, "h2-uber"))
	must(t, s.Close())
	migrations = append(slices.Clone(released), "DELETE FROM jobs; nonsense")
	if _, err := Open(t.Context(), dir); !strings.Contains(fmt.Sprint(err), "cannot upgrade") {
		t.Fatalf("a broken migration gave %v", err)
	}
	migrations[len(released)] = "UPDATE jobs SET queue = 'upgraded'"
	s = open(t, dir)
	if got := testkit.Must(s.Find(t.Context(), "main", e.ID)); got == nil || got.Queue != "upgraded" {
		t.Fatalf("after the upgrade there is %+v", got)
	}
	must(t, s.Close())
	migrations = released
	if _, err := Open(t.Context(), dir); !strings.Contains(fmt.Sprint(err), "upgrade diag") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestTheOldestJobsAreRemovedAtTheSizeLimit(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	s, r := open(t, dir), report(t, "h2-double-key-dumps")
	const jobs, limit = 150, 400 << 10
	must(t, s.Add(ctx, "main", []*job.Job{{ID: "job_2_0001", FinishMS: 1}}, noon))
	for n := range jobs {
		keep(t, s, n, noon.Add(time.Duration(n)*time.Minute), r)
	}

	removed := testkit.Must(s.Retain(ctx, Limits{Keep: Week, Listable: Week, MaxBytes: limit}, noon.Add(1000*Week)))
	left := testkit.Must(s.Search(ctx, Filter{Facets: map[string]string{"cluster": "main"}}, jobs))
	if len(left) < 10 || int(removed)+len(left) != jobs+1 {
		t.Fatalf("%d were removed and %d are left", removed, len(left))
	}
	if left[0].ID != "job_1_0149" || left[len(left)-1].Verdict != Waiting {
		t.Errorf("the newest job or the one in the backlog is missing from %+v", left)
	}

	must(t, s.Close())
	file := testkit.Must(os.Stat(filepath.Join(dir, File)))
	if file.Size() > limit+limit/10 || file.Mode().Perm() != 0o600 {
		t.Errorf("the file has %d bytes and the mode %v", file.Size(), file.Mode())
	}
}

func TestAFixedJobLeavesTheRecurring(t *testing.T) {
	s, slow, fixed := open(t, t.TempDir()), report(t, "h2-gzip"), report(t, "h2-healthy-long")
	fixed.Series = slow.Series
	var listed []int
	for n, r := range []Report{slow, slow, fixed, slow, fixed, fixed} {
		keep(t, s, n, noon, r)
		listed = append(listed, len(testkit.Must(s.Recurring(t.Context(), "main", 0, 9))))
	}
	if got := fmt.Sprint(listed); got != "[0 1 1 1 0 0]" {
		t.Errorf("listed after each run: %s", got)
	}
}
