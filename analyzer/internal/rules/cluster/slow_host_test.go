package cluster_test

import (
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

// threeHosts is a job whose tasks are slowed so on each host, with samples of host1.
func threeHosts(slow map[int]float64, host job.Host) *job.Job {
	j := ruletest.Cluster{Hosts: 3, Slow: slow}.Run(ruletest.Tasks(12, nil))
	j.Hosts = map[string]job.Host{"host1": host}
	return j
}

var (
	oneSlow = map[int]float64{1: 4}
	allSlow = map[int]float64{0: 4, 1: 4, 2: 4}
)

func TestTheResourceIsNamedWithItsFigure(t *testing.T) {
	for want, changes := range map[string]ruletest.Metrics{
		"CPU contention: 99% busy, load 4.4 a core":     ruletest.BusyCPU,
		"the hypervisor took 40%":                       {job.CPUSteal: 0.4},
		"kernel time: 60% of the CPU, with transparent": {job.CPUSystem: 0.6, job.CPUUser: 0.3},
		"swapping: 19 MB a second":                      {job.SwapBytes: 2e7},
		"a saturated disk: sda was 99% busy, 80.0 ms":   {job.DiskBusy: 0.99, job.DiskAwaitMS: 80},
		"a failing or throttled disk": {
			job.DiskBusy: 0.99, job.DiskAwaitMS: 900, job.DiskReadBytes: 1e5, job.DiskWriteBytes: 0,
		},
		"negotiated down: eth0 runs at 100 Mb/s and was 60": {job.NetLinkBytes: ruletest.Gigabit / 10},
		"eth0 dropped or garbled 5.0%":                      {job.NetDrops: 450},
		"a saturated link: eth0 used 95%":                   {job.NetSendBytes: 0.95 * ruletest.Gigabit},
	} {
		d := analyzer.Analyze(threeHosts(oneSlow, ruletest.Sampled(changes)))
		ruletest.WantFindings(t, d, "slow-host confirmed")
		f := d.Findings[0]
		if !strings.Contains(f.Summary, want) || f.Subject.Resource == "" ||
			!slices.Equal(f.Subject.Hosts, []string{"host1"}) {
			t.Errorf("want %q, got %+v", want, f)
		}
		h := analyzer.AnalyzeHost("h", ruletest.Sampled(changes), job.Node{})
		if len(h.Findings) != 1 || h.Findings[0].Resource != d.Findings[0].Subject.Resource {
			t.Errorf("%s: by itself the host has %+v", want, h.Findings)
		}
	}
}

func TestTheNeighbourIsNamed(t *testing.T) {
	for want, user := range map[string]job.Usage{
		"by backup of user ops": {Name: "backup", User: "ops", Cores: 12},
		"by job_1_0002":         {Name: "java", Container: "container_1_0002_01_000007", Cores: 12},
	} {
		f := analyzer.Analyze(threeHosts(oneSlow, ruletest.Sampled(ruletest.BusyCPU, user))).Findings[0]
		if !strings.Contains(f.Summary, want) {
			t.Errorf("want %q, got %s", want, f.Summary)
		}
	}
}

func TestABusyHostWhoseTasksKeptPaceIsNoFinding(t *testing.T) {
	d := analyzer.Analyze(threeHosts(nil, ruletest.Sampled(ruletest.BusyCPU)))
	ruletest.WantFindings(t, d)
	if !strings.Contains(ruletest.WhyRuledOut(d, "slow-host"), "host1 had CPU 99%") {
		t.Errorf("ruled out: %+v", d.RuledOut)
	}
}

func TestTasksThatAreAllSlowNeedNoPeers(t *testing.T) {
	ruletest.WantFindings(t, analyzer.Analyze(threeHosts(allSlow, ruletest.Sampled(ruletest.BusyCPU))),
		"slow-host likely")

	own := job.Usage{Name: "java", Container: "container_1_0001_01_000002", Cores: 15}
	ruletest.WantFindings(t, analyzer.Analyze(threeHosts(allSlow, ruletest.Sampled(ruletest.BusyCPU, own))))
	// A busy CPU with no queue held nobody up.
	ruletest.WantFindings(t,
		analyzer.Analyze(threeHosts(allSlow, ruletest.Sampled(ruletest.Metrics{job.CPUUser: 0.9, job.Load: 16}))))

	waiting := threeHosts(map[int]float64{0: 9, 1: 9, 2: 9}, ruletest.Sampled(nil))
	waiting.Hosts["host0"], waiting.Hosts["host2"] = ruletest.Sampled(nil), ruletest.Sampled(nil)
	ruletest.WantFindings(t, analyzer.Analyze(waiting), "task-stall likely")

	unsampled := threeHosts(allSlow, job.Host{})
	unsampled.Hosts = nil
	if !ruletest.NotChecked(analyzer.Analyze(unsampled), "slow-host") {
		t.Error("the hosts were cleared without samples")
	}
}

func TestKernelTimeIsAFindingEvenOnEveryHost(t *testing.T) {
	inKernel := ruletest.Sampled(ruletest.Metrics{job.CPUSystem: 0.5, job.CPUUser: 0.4})
	j := threeHosts(nil, inKernel)
	j.Hosts["host0"], j.Hosts["host2"] = inKernel, inKernel
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "slow-host likely")
	if !strings.Contains(d.Findings[0].Fix, "transparent_hugepage") || len(d.Findings[0].Subject.Hosts) != 3 {
		t.Errorf("got %+v", d.Findings[0])
	}
	j.Hosts["host0"], j.Hosts["host2"] = ruletest.Sampled(nil), ruletest.Sampled(nil)
	ruletest.WantFindings(t, analyzer.Analyze(j))
}

func TestAHealthyHostUnderSlowTasksIsRuledOutWithItsFigures(t *testing.T) {
	j := ruletest.Cluster{Hosts: 3}.Run(ruletest.Tasks(12, map[int]ruletest.Task{1: {Cost: 9}}))
	j.Hosts = map[string]job.Host{"host1": ruletest.Sampled(nil)}
	d := analyzer.Analyze(j)
	ruletest.WantFindings(t, d, "costly-records likely")
	if !strings.Contains(ruletest.WhyRuledOut(d, "slow-host"), "host1 had CPU 48%, disk 22%, network 6%") {
		t.Errorf("ruled out: %+v", d.RuledOut)
	}
	// Timings that blame it are then only a pattern.
	ruletest.WantFindings(t, analyzer.Analyze(threeHosts(oneSlow, ruletest.Sampled(nil))), "slow-host possible")
}

func TestAStallIsNotBlamedOnABusyCPU(t *testing.T) {
	j := ruletest.Cluster{Hosts: 3}.Run(ruletest.Tasks(12, map[int]ruletest.Task{1: {StallMS: 400_000}}))
	j.Hosts = map[string]job.Host{"host1": ruletest.Sampled(ruletest.BusyCPU)}
	ruletest.WantFindings(t, analyzer.Analyze(j), "task-stall confirmed")
}

func TestSamplesWithAGapNeitherConfirmNorRuleOut(t *testing.T) {
	for _, changes := range []ruletest.Metrics{nil, ruletest.BusyCPU} {
		host := ruletest.Sampled(changes)
		for i := range host.Series {
			host.Series[i].Points = slices.DeleteFunc(host.Series[i].Points,
				func(p job.Point) bool { return p.FromMS > ruletest.SubmitMS+30_000 })
		}
		d := analyzer.Analyze(threeHosts(oneSlow, host))
		ruletest.WantFindings(t, d, "slow-host confirmed")
		if d.Findings[0].Subject.Resource != "" {
			t.Errorf("got %+v", d.Findings[0])
		}
	}
}

func TestWhatYARNKnowsIsEvidence(t *testing.T) {
	j := ruletest.Cluster{Hosts: 3, Slow: oneSlow}.Run(ruletest.Tasks(12, nil))
	j.Nodes = map[string]job.Node{"host1": {State: "UNHEALTHY", Health: "1/1 local-dirs are bad", Blacklisted: true}}
	d := analyzer.Analyze(j)
	const want = "it is now UNHEALTHY: 1/1 local-dirs are bad; the job blacklisted it"
	if !strings.Contains(strings.Join(d.Findings[0].Evidence, " "), want) || len(d.Hosts) != 1 ||
		d.Hosts[0].YARN != want {
		t.Errorf("got %+v and %+v", d.Findings[0].Evidence, d.Hosts)
	}
}
