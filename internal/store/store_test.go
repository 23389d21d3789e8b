package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/testkit"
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
	result := diagnose.Judge(testkit.Must(diagnose.Load(testkit.Own(t, recording).Folder, time.UTC))[0], diagnose.Options{})
	return Report{recording, result.Evidence, result.Diagnosis}
}

// keep stores a report as job n.
func keep(t testing.TB, s *Store, n int, ended time.Time, r Report) Entry {
	t.Helper()
	j := *r.Evidence
	j.ID, j.FinishMS, r.Evidence = fmt.Sprintf("job_1_%04d", n), ended.UnixMilli(), &j
	must(t, s.Add(t.Context(), "main", []*job.Job{&j, &j}, noon))
	e := *testkit.Must(s.Find(t.Context(), "", j.ID))
	if first, again := testkit.Must(s.Commit(t.Context(), e, r)), testkit.Must(s.Commit(t.Context(), e, r)); !first || again {
		t.Fatalf("stored the first time: %v, and the second: %v", first, again)
	}
	return e
}

// TestTheFirstVersionOpensWhole reads a file that is never rewritten.
func TestTheFirstVersionOpensWhole(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	packed := testkit.Must(os.ReadFile("testdata/version-1.db.gz"))
	must(t, os.WriteFile(filepath.Join(dir, File), testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(packed))))), 0o600))
	s := open(t, dir)
	found := testkit.Must(s.Search(ctx, Filter{Text: "events", Facets: map[string]string{"rule": "slow-host", "user": "etl"}, Worst: true}, 9))
	if len(found) != 2 {
		t.Fatalf("found %+v", found)
	}
	var d analyzer.Diagnosis
	must(t, json.Unmarshal(testkit.Must(s.Diagnosis(ctx, found[0].Key)), &d))
	evidence := testkit.Must(job.ReadBundle(bytes.NewReader(testkit.Must(s.Bundle(ctx, found[0].Key)))))
	progress, runs := testkit.Must(s.Progress(ctx, "main")), testkit.Must(s.Runs(ctx, found[0].Series, job.Succeeded, 0, 9))
	got := fmt.Sprint(d.Findings[0].Rule, " ", len(evidence.Stages[0].Tasks), len(runs), runs[0].Run.Tasks, progress.Backlog, len(progress.Gaps),
		testkit.Must(s.Hosts(ctx, "main", noon, noon))[0].Slowed, testkit.Must(s.Recurring(ctx, "", 0, 9))[0].Runs,
		len(testkit.Must(s.Unknown(ctx, "main", []*job.Job{{ID: "job_1_0001"}, {ID: "job_1_0009"}}))))
	if want := "slow-host 9 2 11 1 1 3 3 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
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

func TestTheOldestJobsMakeRoom(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	s, r := open(t, dir), report(t, "h2-double-key-dumps")
	const jobs, limit = 150, 400 << 10
	must(t, s.Add(ctx, "main", []*job.Job{{ID: "job_2_0001", FinishMS: 1}}, noon))
	for n := range jobs {
		keep(t, s, n, noon.Add(time.Duration(n)*time.Minute), r)
	}
	removed := testkit.Must(s.Retain(ctx, Limits{Keep: Week, Listable: Week, MaxBytes: limit}, noon.Add(1000*Week)))
	left := testkit.Must(s.Search(ctx, Filter{Facets: map[string]string{"cluster": "main"}}, jobs))
	if len(left) < 10 || int(removed)+len(left) != jobs+1 || left[0].ID != "job_1_0149" || left[len(left)-1].Verdict != Waiting {
		t.Errorf("%d went and %d are left", removed, len(left))
	}
	must(t, s.Close())
	if file := testkit.Must(os.Stat(filepath.Join(dir, File))); file.Size() > limit+limit/10 || file.Mode().Perm() != 0o600 {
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
