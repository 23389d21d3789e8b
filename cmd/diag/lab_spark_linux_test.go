//go:build lab

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/testkit"
	"diag/job"
)

func TestLabSparkByID(t *testing.T) {
	needModes(t, "spark")
	id, first := plant(t, "spark-python-exception")
	wantFirst(t, decoded[analyzer.Diagnosis](t, "job", id), first)
	wantLabSource(t, checked(t), job.SourceEventLog, job.SourceRead)

	d := decoded[analyzer.Diagnosis](t, "job", id, "--spark-event-dir", "none")
	wantFirst(t, d, first)
	wantLabSource(t, d.Sources, job.SourceEventLog, job.SourceRead, "history server")
	if d.Job.ID != id || d.Job.State != job.Failed {
		t.Errorf("got %+v", d.Job)
	}
}

// The program is one of Spark's own examples.
func TestLabSparkWhileItRuns(t *testing.T) {
	needModes(t, "spark")
	site := labAgent(t)
	_, jars, _ := strings.Cut(string(testkit.Must(os.ReadFile(filepath.Join(lab(t, "conf"), "spark-defaults.conf")))),
		"spark.yarn.jars local:")
	sparkHome, _, _ := strings.Cut(jars, "/jars/")
	submit := exec.CommandContext(t.Context(), testkit.Path("lab", "lab"), "submit", "--deploy-mode", "cluster",
		"--num-executors", "2", sparkHome+"/examples/src/main/python/pi.py", "60")
	if err := submit.Start(); err != nil {
		t.Fatal(err)
	}

	id := runningID(t, site, func(int) bool { return true })
	if d := decoded[analyzer.Diagnosis](t, "job", id); d.Running == nil {
		t.Errorf("%s is not shown as running: %+v", id, d.Job)
	}
	d := decoded[analyzer.Diagnosis](t, "job", id, "--watch")
	if d.Job.State != job.Succeeded || *d.Job.Attempts != 60 {
		t.Errorf("watching ended with %+v", d.Job)
	}
	if err := submit.Wait(); err != nil {
		t.Fatal(err)
	}

	testkit.Eventually(t, "the agent stores it with its tasks", func() bool {
		type row struct{ ID, Verdict string }
		listed := testkit.GetJSON[struct{ Jobs []row }](t, site+"/api/v1/jobs?engine=spark&q="+id).Jobs
		return len(listed) == 1 && listed[0].ID == id && listed[0].Verdict != "waiting" &&
			*testkit.GetJSON[analyzer.Diagnosis](t, site+"/api/v1/jobs/"+id).Job.Attempts == 60
	})
}

// BenchmarkLabSparkHistory has the history server and diag take turns on copies of one log. It compares the quickest
// of each, which leaves out the server's warm-up and the machine's noise.
func BenchmarkLabSparkHistory(b *testing.B) {
	r := testkit.OwnSpark(b, "h3-spark-healthy")
	var log bytes.Buffer
	if err := testkit.InflateSpark(&log, r.EventLog(), 13_500); err != nil {
		b.Fatal(err)
	}

	const settle = 2 * time.Second // for the servers' collectors and compilers, which go on after a request
	program := built(b)
	server, ours := time.Hour, time.Hour
	for b.Loop() {
		id := fmt.Sprintf("application_%d_0001", time.Now().UnixMilli())
		path := filepath.Join(b.TempDir(), id)
		write(b, path, []byte(strings.ReplaceAll(log.String(), r.JobID, id)))
		lab(b, "hadoop", "fs", "-put", path, "/tmp/spark-events")

		application := "http://127.0.0.1:18080/api/v1/applications/" + id
		testkit.Eventually(b, "the history server lists it", func() bool {
			status, _ := testkit.Get(b, application)
			return status == http.StatusOK
		})
		time.Sleep(settle)
		start := time.Now()
		if status, body := testkit.Get(b, application+"/jobs"); status != http.StatusOK {
			b.Fatal(body)
		}
		server = min(server, time.Since(start))

		time.Sleep(settle)
		start = time.Now()
		if out, err := exec.CommandContext(b.Context(), program, "job", path).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		ours = min(ours, time.Since(start))
	}
	b.ReportMetric(float64(ours.Nanoseconds()), "ns/op")
	b.ReportMetric(server.Seconds(), "baseline-s")
	b.ReportMetric(ours.Seconds()/server.Seconds(), "of-baseline")
}
