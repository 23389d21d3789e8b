package diagnose_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"diag/collectors"
	"diag/internal/diagnose"
	"diag/internal/testkit"
)

func inflated(t testing.TB, maps int) string {
	file := testkit.Must(os.Create(filepath.Join(t.TempDir(), "large.jhist")))
	defer file.Close()
	if err := testkit.Inflate(file, testkit.Own(t, "h2-healthy-long").HistoryFile(), maps); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestOneStragglerAmongMany(t *testing.T) {
	d := fromPath(inflated(t, 1000)).Diagnosis
	if len(d.Findings) != 1 || d.Findings[0].Rule != "map-skew" || len(d.Findings[0].Subject.Tasks) != 1 {
		t.Fatalf("want only map-skew, of one task; got %+v", d.Findings)
	}
}

// benchmarkProgram runs the whole of diag on a file, so that its peak memory can be read.
func benchmarkProgram(b *testing.B, path string, flags ...string) {
	program := filepath.Join(b.TempDir(), "diag")
	if out, err := exec.Command("go", "build", "-o", program, "diag/cmd/diag").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}

	b.SetBytes(testkit.Must(os.Stat(path)).Size())
	var peakKB int64
	for b.Loop() {
		command := exec.Command(program, append([]string{"job", path}, flags...)...)
		if err := command.Run(); err != nil {
			b.Fatal(err)
		}
		peakKB = max(peakKB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}

func BenchmarkTezHistory(b *testing.B) {
	records := testkit.TezRecords(testkit.OwnTez(b, "h3-tez-healthy").SimpleHistory())
	for _, tasks := range []int{10_000, 100_000} {
		for _, form := range []string{"simple", "proto"} {
			b.Run(fmt.Sprint(form, "-", tasks), func(b *testing.B) {
				file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "history")))
				defer file.Close()

				var proto testkit.ProtoFile
				for r := range testkit.InflateTez(records, tasks) {
					if form == "simple" {
						testkit.Must(file.Write(r.Line()))
					} else {
						proto.Add(r.Message())
						testkit.Must(proto.WriteTo(file))
					}
				}
				benchmarkProgram(b, file.Name())
			})
		}
	}
}

func BenchmarkEventLog(b *testing.B) {
	log := testkit.OwnSpark(b, "h3-spark-healthy").EventLog()
	for _, tasks := range []int{13_500, 500_000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "log")))
			defer file.Close()
			if err := testkit.InflateSpark(file, log, tasks); err != nil {
				b.Fatal(err)
			}
			benchmarkProgram(b, file.Name())
		})
	}
}

func BenchmarkHistoryFile(b *testing.B) {
	for _, c := range []struct {
		name  string
		maps  int
		flags []string
	}{
		{"10000-maps", 10_000, nil},
		{"100000-maps", 100_000, nil},
		{"100000-maps-saved", 100_000, []string{"--save", filepath.Join(b.TempDir(), "job.diag")}},
	} {
		b.Run(c.name, func(b *testing.B) {
			benchmarkProgram(b, inflated(b, c.maps), c.flags...)
		})
	}
}

// BenchmarkLab needs a running lab: HADOOP_CONF_DIR=$(lab/lab conf) LAB_JOB=$(lab/lab run small-files | cut -f2).
func BenchmarkLab(b *testing.B) {
	id := os.Getenv("LAB_JOB")
	if id == "" {
		b.Skip("skipped: LAB_JOB names no job")
	}
	for name, user := range map[string]string{"jhist": "etl", "rest": "alice"} {
		b.Run(name, func(b *testing.B) {
			cluster := testkit.Must(collectors.ReadHadoopConf(cmp.Or(os.Getenv("HADOOP_CONF_DIR"), ".")))
			cluster.User = user
			for b.Loop() {
				client := collectors.NewClient(cluster)
				d := diagnose.Judge(testkit.Must(diagnose.Fetch(b.Context(), client, id)), diagnose.Options{}).Diagnosis
				client.Close()
				b.ReportMetric(float64(*d.Job.Attempts), "attempts")
			}
		})
	}
}
