package console_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"diag/collectors/internal/console"
)

// generated is a text of any size, made as it is read. It samples the live heap as it goes.
type generated struct {
	part           func(w io.Writer, n int)
	left, n        int
	buffer         bytes.Buffer
	untilSample    int
	mostHeapSample uint64
}

func (g *generated) Read(p []byte) (int, error) {
	if g.left <= 0 {
		return 0, io.EOF
	}
	for g.buffer.Len() < len(p) {
		g.n++
		g.part(&g.buffer, g.n)
	}
	n, _ := g.buffer.Read(p)
	g.left, g.untilSample = g.left-n, g.untilSample-n
	if g.untilSample < 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.mostHeapSample, g.untilSample = max(g.mostHeapSample, stats.HeapAlloc), 8<<20
	}
	return n, nil
}

// failedQuery is one query of a script, with an id of its own, as Hive prints it with its log on the console.
func failedQuery(w io.Writer, n int) {
	id := fmt.Sprintf("1700000000000_%04d", n)
	fmt.Fprintf(w, "Query ID = etl_20260102100000_%d\nStarting Job = job_%s, Tracking URL = x\n", n, id)
	for second := range 50 {
		fmt.Fprintf(w, "2026-01-02 10:00:%02d,000 Stage-1 map = %[1]d%%,  reduce = 0%%, Cumulative CPU 1.5 sec\n",
			second)
		fmt.Fprint(
			w,
			strings.Repeat("26/01/02 10:00:00 INFO exec.Utilities: PLAN PATH = hdfs://nn/tmp/hive/map.xml\n", 4),
		)
	}
	fmt.Fprintf(w, "Ended Job = job_%s with errors\nDiagnostic Messages for this Task:\nError: %[1]s\n", id)
	fmt.Fprint(w, strings.Repeat("\tat org.apache.hadoop.mapred.MapTask.run(MapTask.java:341)\n", 40))
	fmt.Fprint(w, "\nFAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.mr.MapRedTask\n")
}

func row(w io.Writer, n int) {
	fmt.Fprintf(w, "%d\t2026-01-02\t/products/%[1]d/reviews\tMozilla/5.0 (X11; Linux x86_64)\t200\t5120\n", n)
}

// BenchmarkLargeConsole shows linear time as a steady MB/s, and constant memory as a steady live-MB.
func BenchmarkLargeConsole(b *testing.B) {
	for _, kind := range []struct {
		name string
		part func(io.Writer, int)
	}{{"queries", failedQuery}, {"rows", row}} {
		for _, megabytes := range []int{16, 128, 1024} {
			b.Run(fmt.Sprintf("%s/%dMB", kind.name, megabytes), func(b *testing.B) {
				b.SetBytes(int64(megabytes) << 20)
				for b.Loop() {
					text := &generated{part: kind.part, left: megabytes << 20}
					if err := console.NewParser(time.UTC).Parse(text, "text"); err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(text.mostHeapSample)/(1<<20), "live-MB")
				}
			})
		}
	}
}
