package analyzer_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/job"
)

type metrics = map[job.HostMetric]float64

const gigabit = 125e6

var calm = metrics{
	job.CPUUser: 0.43, job.CPUSystem: 0.05, job.Load: 8, job.SwapBytes: 0,
	job.DiskBusy: 0.22, job.DiskAwaitMS: 4, job.DiskQueue: 0.3, job.DiskReadBytes: 2e7, job.DiskWriteBytes: 2e7,
	job.NetReceiveBytes: 0.06 * gigabit, job.NetSendBytes: 1e6, job.NetLinkBytes: gigabit, job.NetPackets: 9000, job.NetDrops: 0,
}

var busyCPU = metrics{job.CPUUser: 0.94, job.Load: 70}

// sampled is a machine of 16 cores that is calm until the job's submission, and then has the changes for an hour.
func sampled(changes metrics, users ...job.Usage) job.Host {
	const stepMS = 10_000
	host := job.Host{Source: "test", Cores: 16, HugePages: "enabled=always defrag=always"}
	during := maps.Clone(calm)
	maps.Copy(during, changes)
	for _, metric := range slices.Sorted(maps.Keys(during)) {
		series := job.Series{Metric: metric, Device: map[string]string{"dis": "sda", "net": "eth0"}[string(metric[:3])]}
		for ms := int64(submitMS - 600_000); ms < submitMS+3_600_000; ms += stepMS {
			value := during[metric]
			if ms < submitMS {
				value = calm[metric]
			}
			series.Points = append(series.Points, job.Point{FromMS: ms, ToMS: ms + stepMS, Value: value})
		}
		host.Series = append(host.Series, series)
	}
	for _, u := range users {
		for ms := int64(submitMS); ms < submitMS+3_600_000; ms += stepMS {
			u.FromMS, u.ToMS = ms, ms+stepMS
			host.Users = append(host.Users, u)
		}
	}
	return host
}

// threeHosts is a job whose tasks are slowed so on each host, with samples of host1.
func threeHosts(slow map[int]float64, host job.Host) *job.Job {
	j := cluster{hosts: 3, slow: slow}.run(tasks(12, nil))
	j.Hosts = map[string]job.Host{"host1": host}
	return j
}

var (
	oneSlow = map[int]float64{1: 4}
	allSlow = map[int]float64{0: 4, 1: 4, 2: 4}
)

func whyRuledOut(d analyzer.Diagnosis, rule string) string {
	if i := slices.IndexFunc(d.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == rule }); i >= 0 {
		return d.RuledOut[i].Why
	}
	return ""
}

func TestTheResourceIsNamedWithItsFigure(t *testing.T) {
	for want, changes := range map[string]metrics{
		"CPU contention: 99% busy, load 4.4 a core":         busyCPU,
		"the hypervisor took 40%":                           {job.CPUSteal: 0.4},
		"kernel time: 60% of the CPU, with transparent":     {job.CPUSystem: 0.6, job.CPUUser: 0.3},
		"swapping: 19 MB a second":                          {job.SwapBytes: 2e7},
		"a saturated disk: sda was 99% busy, 80.0 ms":       {job.DiskBusy: 0.99, job.DiskAwaitMS: 80},
		"a failing or throttled disk":                       {job.DiskBusy: 0.99, job.DiskAwaitMS: 900, job.DiskReadBytes: 1e5, job.DiskWriteBytes: 0},
		"negotiated down: eth0 runs at 100 Mb/s and was 60": {job.NetLinkBytes: gigabit / 10},
		"eth0 dropped or garbled 5.0%":                      {job.NetDrops: 450},
		"a saturated link: eth0 used 95%":                   {job.NetSendBytes: 0.95 * gigabit},
	} {
		d := analyzer.Analyze(threeHosts(oneSlow, sampled(changes)))
		wantFindings(t, d, "slow-host confirmed")
		if f := d.Findings[0]; !strings.Contains(f.Summary, want) || f.Subject.Resource == "" || !slices.Equal(f.Subject.Hosts, []string{"host1"}) {
			t.Errorf("want %q, got %+v", want, f)
		}
		if h := analyzer.AnalyzeHost("h", sampled(changes), job.Node{}); len(h.Findings) != 1 || h.Findings[0].Resource != d.Findings[0].Subject.Resource {
			t.Errorf("%s: by itself the host has %+v", want, h.Findings)
		}
	}
}

func TestTheNeighbourIsNamed(t *testing.T) {
	for want, user := range map[string]job.Usage{
		"by backup of user ops": {Name: "backup", User: "ops", Cores: 12},
		"by job_1_0002":         {Name: "java", Container: "container_1_0002_01_000007", Cores: 12},
	} {
		if f := analyzer.Analyze(threeHosts(oneSlow, sampled(busyCPU, user))).Findings[0]; !strings.Contains(f.Summary, want) {
			t.Errorf("want %q, got %s", want, f.Summary)
		}
	}
}

func TestABusyHostWhoseTasksKeptPaceIsNoFinding(t *testing.T) {
	d := analyzer.Analyze(threeHosts(nil, sampled(busyCPU)))
	if wantFindings(t, d); !strings.Contains(whyRuledOut(d, "slow-host"), "host1 had CPU 99%") {
		t.Errorf("ruled out: %+v", d.RuledOut)
	}
}

func TestTasksThatAreAllSlowNeedNoPeers(t *testing.T) {
	wantFindings(t, analyzer.Analyze(threeHosts(allSlow, sampled(busyCPU))), "slow-host likely")

	own := job.Usage{Name: "java", Container: "container_1_0001_01_000002", Cores: 15}
	wantFindings(t, analyzer.Analyze(threeHosts(allSlow, sampled(busyCPU, own))))
	// A busy CPU with no queue held nobody up.
	wantFindings(t, analyzer.Analyze(threeHosts(allSlow, sampled(metrics{job.CPUUser: 0.9, job.Load: 16}))))

	waiting := threeHosts(map[int]float64{0: 9, 1: 9, 2: 9}, sampled(nil))
	waiting.Hosts["host0"], waiting.Hosts["host2"] = sampled(nil), sampled(nil)
	wantFindings(t, analyzer.Analyze(waiting), "task-stall likely")

	unsampled := threeHosts(allSlow, job.Host{})
	if unsampled.Hosts = nil; !notChecked(analyzer.Analyze(unsampled), "slow-host") {
		t.Error("the hosts were cleared without samples")
	}
}

func TestKernelTimeIsAFindingEvenOnEveryHost(t *testing.T) {
	inKernel := sampled(metrics{job.CPUSystem: 0.5, job.CPUUser: 0.4})
	j := threeHosts(nil, inKernel)
	j.Hosts["host0"], j.Hosts["host2"] = inKernel, inKernel
	d := analyzer.Analyze(j)
	if wantFindings(t, d, "slow-host likely"); !strings.Contains(d.Findings[0].Fix, "transparent_hugepage") || len(d.Findings[0].Subject.Hosts) != 3 {
		t.Errorf("got %+v", d.Findings[0])
	}
	j.Hosts["host0"], j.Hosts["host2"] = sampled(nil), sampled(nil)
	wantFindings(t, analyzer.Analyze(j))
}

func TestAHealthyHostUnderSlowTasksIsRuledOutWithItsFigures(t *testing.T) {
	j := cluster{hosts: 3}.run(tasks(12, map[int]task{1: {cost: 9}}))
	j.Hosts = map[string]job.Host{"host1": sampled(nil)}
	d := analyzer.Analyze(j)
	if wantFindings(t, d, "costly-records likely"); !strings.Contains(whyRuledOut(d, "slow-host"), "host1 had CPU 48%, disk 22%, network 6%") {
		t.Errorf("ruled out: %+v", d.RuledOut)
	}
	// Timings that convict it are then only a pattern.
	wantFindings(t, analyzer.Analyze(threeHosts(oneSlow, sampled(nil))), "slow-host possible")
}

func TestAStallIsNotBlamedOnABusyCPU(t *testing.T) {
	j := cluster{hosts: 3}.run(tasks(12, map[int]task{1: {stallMS: 400_000}}))
	j.Hosts = map[string]job.Host{"host1": sampled(busyCPU)}
	wantFindings(t, analyzer.Analyze(j), "task-stall confirmed")
}

func TestSamplesWithAGapNeitherConvictNorClear(t *testing.T) {
	for _, changes := range []metrics{nil, busyCPU} {
		host := sampled(changes)
		for i := range host.Series {
			host.Series[i].Points = slices.DeleteFunc(host.Series[i].Points, func(p job.Point) bool { return p.FromMS > submitMS+30_000 })
		}
		d := analyzer.Analyze(threeHosts(oneSlow, host))
		if wantFindings(t, d, "slow-host confirmed"); d.Findings[0].Subject.Resource != "" {
			t.Errorf("got %+v", d.Findings[0])
		}
	}
}

func TestWhatYARNKnowsIsEvidence(t *testing.T) {
	j := cluster{hosts: 3, slow: oneSlow}.run(tasks(12, nil))
	j.Nodes = map[string]job.Node{"host1": {State: "UNHEALTHY", Health: "1/1 local-dirs are bad", Blacklisted: true}}
	d := analyzer.Analyze(j)
	const want = "it is now UNHEALTHY: 1/1 local-dirs are bad; the job blacklisted it"
	if !strings.Contains(strings.Join(d.Findings[0].Evidence, " "), want) || len(d.Hosts) != 1 || d.Hosts[0].YARN != want {
		t.Errorf("got %+v and %+v", d.Findings[0].Evidence, d.Hosts)
	}
}

func TestABadSpellInALongRecordIsFound(t *testing.T) {
	host := sampled(nil)
	if d := analyzer.AnalyzeHost("h", host, job.Node{}); d.Verdict != analyzer.Healthy || d.Summary != "CPU 48%, disk 22%, network 6%" {
		t.Errorf("got %+v", d)
	}
	user := host.Series[slices.IndexFunc(host.Series, func(s job.Series) bool { return s.Metric == job.CPUUser })].Points
	for i := 200; i < 230; i++ {
		user[i].Value = 0.95
	}
	if f := analyzer.AnalyzeHost("h", host, job.Node{}).Findings; len(f) != 1 || *f[0].ToMS <= user[200].FromMS || *f[0].FromMS >= user[229].ToMS {
		t.Errorf("got %+v", f)
	}
}
