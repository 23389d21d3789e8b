package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"diag/internal/backfill"
	"diag/internal/report"
	"diag/internal/testkit"
)

var archived = []string{"h2-gzip", "h2-exception", "h2-double-key", "h3-map-skew", "h3-poor-partitioning"}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// archive is a done folder that also has one job twice, and two bad files. It returns the history files too.
func archive(t *testing.T) (dir string, files []string) {
	dir = t.TempDir()
	add := func(name string, data []byte) {
		files = append(files, name)
		write(t, filepath.Join(dir, name), data)
	}
	for n, name := range append(archived, archived[0]) {
		r, day := testkit.Own(t, name), fmt.Sprintf("2026/01/%02d/000000/", n+1)
		add(day+r.JobID+"-1-etl-100%25+of+a%2Db-SUCCEEDED.jhist", testkit.Must(os.ReadFile(r.HistoryFile())))
		conf := testkit.Must(os.ReadFile(filepath.Join(r.Folder, "job_conf.xml")))
		write(t, filepath.Join(dir, day, r.JobID+"_conf.xml"), conf)
	}
	add("cut.jhist", testkit.Must(os.ReadFile(testkit.Own(t, "h2-stall").HistoryFile()))[:30_000])
	add("empty.jhist", nil)
	return dir, files
}

// results are the lines in order, without their paths.
func results(t *testing.T, text string) (all []string) {
	for line, err := range backfill.Lines(strings.NewReader(text)) {
		if err != nil {
			t.Fatal(err)
		}
		line.Path = ""
		all = append(all, string(testkit.Must(json.Marshal(line))))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestBackfillGivesTheSameEveryWay(t *testing.T) {
	dir, files := archive(t)
	want := results(t, output(t, "backfill", dir))
	if len(want) != len(archived)+2 {
		t.Fatalf("there are %d results", len(want))
	}
	hdfs := testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := filepath.Join(dir, strings.TrimPrefix(r.URL.Path, "/webhdfs/v1/done"))
		if r.FormValue("op") == "OPEN" {
			http.ServeFile(w, r, path)
			return
		}
		var listed []map[string]string
		for _, entry := range testkit.Must(os.ReadDir(path)) {
			kind := "FILE"
			if entry.IsDir() {
				kind = "DIRECTORY"
			}
			listed = append(listed, map[string]string{"pathSuffix": entry.Name(), "type": kind})
		}
		fmt.Fprintf(w, `{"FileStatuses":{"FileStatus":%s}}`, testkit.Must(json.Marshal(listed)))
	}))
	fromHDFS := output(t, "backfill", "hdfs://elsewhere.invalid:8020/done/", "--webhdfs", hdfs)
	if diff := cmp.Diff(want, results(t, fromHDFS)); diff != "" {
		t.Errorf("from HDFS: %.2000s", diff)
	}
	var mapped bytes.Buffer
	for n, name := range files {
		list := strings.NewReader(fmt.Sprintf("%d\t%s/%s\r\n\n", n, dir, name))
		if status := run(t.Context(), []string{"backfill", "-"}, list, &mapped, &bytes.Buffer{}); status != 0 {
			t.Errorf("the mapper of %s ended with %d", name, status)
		}
	}
	if diff := cmp.Diff(want, results(t, strings.ReplaceAll(mapped.String(), "\n", "\t\n"))); diff != "" {
		t.Errorf("as mappers: %.2000s", diff)
	}
}

func TestBackfillResumes(t *testing.T) {
	dir, _ := archive(t)
	out, data := filepath.Join(t.TempDir(), "jobs.jsonl"), t.TempDir()
	want := decoded[report.Backfill](t, "backfill", dir, "--out", out, "--workers", "1")
	if want.Jobs != len(archived) || want.Skipped != 2 || want.Unsuccessful != 1 ||
		want.LostMS == 0 || want.Users[0].LostMS != want.LostMS {
		t.Fatalf("the summary is %+v", want)
	}
	whole := testkit.Must(os.ReadFile(out))
	write(t, out, whole[:len(whole)/2])
	decoded[report.Backfill](t, "backfill", dir+"/2026/01/01", "--data-dir", data)
	for _, sink := range [][]string{{"--out", out}, {"--data-dir", data}} {
		got := decoded[report.Backfill](t, append([]string{"backfill", dir}, sink...)...)
		if got.Earlier == 0 || got.Earlier == got.Jobs {
			t.Errorf("%s: %d of %d were done earlier", sink[0], got.Earlier, got.Jobs)
		}
		if got.Earlier = 0; !cmp.Equal(want, got) {
			t.Errorf("%s: %s", sink[0], cmp.Diff(want, got))
		}
	}
	resumed := string(testkit.Must(os.ReadFile(out)))
	sameResults := slices.Equal(results(t, string(whole)), results(t, resumed))
	if !sameResults || strings.Count(resumed, `"bundle"`) != len(archived) {
		t.Error("the resumed file differs")
	}
	for _, text := range []string{"my notes", "my notes\n", `{"schema":1}` + "\n"} {
		write(t, out, []byte(text))
		status := run(t.Context(), []string{"backfill", dir, "--out", out}, nil, &bytes.Buffer{}, &bytes.Buffer{})
		if status != exitFailed || string(testkit.Must(os.ReadFile(out))) != text {
			t.Errorf("with %q in the file the status is %d", text, status)
		}
	}
}

func TestBackfillReadsTezsHistoryAndSparksEventLogs(t *testing.T) {
	dir, spark := t.TempDir(), testkit.OwnSpark(t, "h3-spark-busy-driver")
	write(t, filepath.Join(dir, spark.JobID), spark.EventLog())
	write(t, filepath.Join(dir, "history.txt.1"), testkit.OwnTez(t, "h3-tez-hot-key").SimpleHistory())

	summary := output(t, "backfill", dir, "--out", filepath.Join(t.TempDir(), "jobs.jsonl"))
	if !strings.Contains(summary, "driver-time") || !strings.Contains(summary, "reduce-skew") {
		t.Error(summary)
	}
}
