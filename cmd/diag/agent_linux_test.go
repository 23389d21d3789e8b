package main

import (
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"diag/internal/store"
	"diag/internal/testkit"
)

// daemon is `diag agent` in a process of its own.
type daemon struct {
	*exec.Cmd
	log *testkit.Log
}

func spawnAgent(t testing.TB, dir string, args ...string) daemon {
	common := []string{"agent", "--listen", "127.0.0.1:0", "--data-dir", dir, "--config", os.DevNull}
	d := daemon{exec.Command("diag", append(common, args...)...), &testkit.Log{}}
	d.Stderr = d.log
	if err := d.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.kill)
	return d
}

func (d daemon) kill() {
	_ = d.Process.Kill() // it may have ended
	_ = d.Wait()
}

func (d daemon) site(t testing.TB) string { return "http://" + d.log.Address(t) }

func simulated(c *testkit.Cluster, args ...string) []string {
	return append(args, "--rm", c.URL, "--jhs", c.URL, "--webhdfs", c.URL, "--node-port", "0",
		"--hadoop-conf", testkit.Path("cmd", "diag", "testdata", "conf"))
}

func addJobs(t *testing.T, c *testkit.Cluster, n int) {
	template := testkit.Own(t, "h2-healthy-long").Template()
	for range n {
		c.Add(testkit.Copy{Template: template, Ended: time.Now()})
	}
}

// wantEachOnce waits for the jobs, stops the agent, and checks the summaries, the reports and the totals per host.
func wantEachOnce(t *testing.T, d daemon, dir string, jobs int) {
	t.Helper()
	testkit.Eventually(t, "all jobs are diagnosed", func() bool {
		_, list := testkit.Get(t, d.site(t)+"/api/v1/jobs?limit=500")
		return strings.Count(list, `"id"`) >= jobs && !strings.Contains(list, `"waiting"`)
	})
	err := d.Process.Signal(syscall.SIGTERM)
	if err != nil || d.Wait() != nil || !strings.Contains(d.log.String(), "msg=stopped") {
		t.Errorf("it did not stop cleanly: %v\n%s", d.ProcessState, d.log)
	}
	db := testkit.Must(sql.Open("sqlite", filepath.Join(dir, store.File)))
	defer db.Close()
	for _, query := range []string{
		"SELECT count(*) FROM jobs", "SELECT count(*) FROM reports", "SELECT count(*) FROM search",
		"SELECT max(n) FROM (SELECT sum(jobs) AS n FROM host_hours GROUP BY host)",
		"SELECT count(*) FROM jobs, pragma_integrity_check " +
			"WHERE integrity_check = 'ok' AND key NOT IN (SELECT job FROM backlog)",
	} {
		var got int
		if err := db.QueryRowContext(t.Context(), query).Scan(&got); err != nil || got != jobs {
			t.Errorf("%s: %d, %v; want %d", query, got, err, jobs)
		}
	}
}

func TestTheAgentLosesNoJobWhenKilled(t *testing.T) {
	t.Parallel()
	const kills, jobsEach = 16, 5
	cluster, dir, random := testkit.NewCluster(t), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	args := simulated(cluster, "--poll", "100ms", "--rate", "0")
	for n := range kills {
		addJobs(t, cluster, jobsEach)
		d := spawnAgent(t, dir, args...)
		if n >= kills/4 { // the first die while the database is made
			d.site(t)
		}
		time.Sleep(time.Duration(random.IntN(80_000)) * time.Microsecond)
		d.kill()
	}
	wantEachOnce(t, spawnAgent(t, dir, args...), dir, kills*jobsEach)
}

func TestTheAgentLosesNoJobToAFullDisk(t *testing.T) {
	t.Parallel()
	cluster, dir := testkit.NewCluster(t), t.TempDir()
	addJobs(t, cluster, 20)
	d := spawnAgent(t, dir, simulated(cluster, "--poll", "100ms", "--rate", "0")...)
	site := d.site(t)
	limitFiles := func(bytes uint64) {
		limit := &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}
		if err := unix.Prlimit(d.Process.Pid, unix.RLIMIT_FSIZE, limit, nil); err != nil {
			t.Fatal(err)
		}
	}
	testkit.Eventually(t, "a first job", func() bool { return testkit.Metric(t, site, "diag_jobs_total") > 0 })
	limitFiles(0)
	addJobs(t, cluster, 10)
	testkit.Eventually(t, "the list says that it cannot write", func() bool {
		_, page := testkit.Get(t, site)
		return strings.Contains(page, "cannot write to the database") &&
			testkit.Metric(t, site, "diag_task_errors_total") > 10
	})
	limitFiles(unix.RLIM_INFINITY)
	testkit.Eventually(t, "all are counted", func() bool { return testkit.Metric(t, site, "diag_jobs_total") == 30 })
	wantEachOnce(t, d, dir, 30)
}

func TestASecondAgentOnOneDatabaseRefusesToStart(t *testing.T) {
	t.Parallel()
	args, dir := simulated(testkit.NewCluster(t)), t.TempDir()
	first := spawnAgent(t, dir, args...).site(t)
	second := spawnAgent(t, dir, args...)
	_ = second.Wait()
	if second.ProcessState.ExitCode() != exitFailed ||
		!strings.Contains(second.log.String(), "another diag agent is using") {
		t.Errorf("%v: %s", second.ProcessState, second.log)
	}
	if testkit.Metric(t, first, "diag_node_store_errors_total")+testkit.Metric(t, first, "diag_build_info") != 1 {
		t.Error("the first was disturbed")
	}
}

func TestImportingTwiceChangesNothing(t *testing.T) {
	t.Parallel()
	folder, _ := archive(t)
	lines, dir := output(t, "backfill", folder), t.TempDir()
	site := spawnAgent(t, dir, simulated(testkit.NewCluster(t), "--poll", "100ms")...).site(t)
	var lists []string
	files := map[string]string{".imported": lines, ".faulty": "a title\r\n" + strings.ReplaceAll(lines, "\n", "\t\r\n")}
	for suffix, text := range files {
		draft, path := filepath.Join(dir, "draft"), filepath.Join(dir, "import", "default", "part-00000")
		write(t, draft, []byte(text))
		err := errors.Join(
			os.MkdirAll(filepath.Dir(path), 0o700),
			os.Chtimes(draft, time.Time{}, time.Now().Add(-time.Hour)),
			os.Rename(draft, path),
		)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Eventually(t, "the file is renamed", func() bool {
			_, err := os.Stat(path + suffix)
			return err == nil
		})
		for _, page := range []string{"jobs", "recurring"} {
			_, list := testkit.Get(t, site+"/api/v1/"+page)
			lists = append(lists, list)
		}
	}
	if !slices.Equal(lists[:2], lists[2:]) || strings.Count(lists[0], `"id"`) != len(archived) {
		t.Errorf("first and second: %s", lists)
	}
}
