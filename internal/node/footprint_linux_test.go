package node

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"diag/internal/testkit"
)

// BenchmarkFootprint runs `diag node` beside node_exporter with 2,000 more processes on the machine, and scrapes both
// every 10 s. Each case takes 80 s.
func BenchmarkFootprint(b *testing.B) {
	exporter, err := exec.LookPath("prometheus-node-exporter")
	if err != nil {
		b.Skip("skipped: needs prometheus-node-exporter")
	}
	diag := os.Getenv("DIAG_BINARY")
	if diag == "" {
		b.Skip("skipped: set DIAG_BINARY to a built diag")
	}
	for name, waking := range map[string]int{"200-waking": 200, "all-waking": 2000} {
		b.Run(name, func(b *testing.B) {
			var sleepers []*exec.Cmd
			for range 2000 {
				sleeper, _ := start(b, "sleep", "600")
				sleepers = append(sleepers, sleeper)
			}
			addresses := map[string]string{"diag": freeAddress(), "exporter": freeAddress()}
			programs := map[string]*exec.Cmd{}
			programs["diag"], _ = start(b, diag, "node", "--listen", addresses["diag"], "--data-dir", filepath.Join(b.TempDir(), "node"))
			programs["exporter"], _ = start(b, exporter, "--web.listen-address", addresses["exporter"])
			run := func(scrapes int) {
				for tick := range 5 * scrapes {
					for _, sleeper := range sleepers[:waking] {
						_ = sleeper.Process.Signal(syscall.SIGSTOP)
						_ = sleeper.Process.Signal(syscall.SIGCONT)
					}
					time.Sleep(2 * time.Second)
					for _, address := range addresses {
						if tick%5 == 4 {
							get("http://" + address + "/metrics")
						}
					}
				}
			}
			run(1)
			began, before := time.Now(), map[string]time.Duration{}
			for name, program := range programs {
				before[name] = cpuTime(b, program)
			}
			run(6)
			for name, program := range programs {
				b.ReportMetric(100*(cpuTime(b, program)-before[name]).Seconds()/time.Since(began).Seconds(), name+"-%core")
				status := testkit.Must(testkit.Must(procfs.NewProc(program.Process.Pid)).NewStatus())
				b.ReportMetric(float64(status.VmHWM)/1e6, name+"-peak-MB")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func freeAddress() string {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func cpuTime(b *testing.B, program *exec.Cmd) time.Duration {
	var spent unix.Timespec
	if err := unix.ClockGettime(^int32(program.Process.Pid)<<3|2, &spent); err != nil { // see clock_getcpuclockid(3)
		b.Fatal(err)
	}
	return time.Duration(spent.Nano())
}
