package scheduling_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
	"diag/job"
)

func TestAnAMsSlowStartIsNoEstablishedQueueWait(t *testing.T) {
	j := ruletest.Cluster{Hosts: 3}.Run(ruletest.Tasks(3, nil))
	j.Masters, j.SubmitMS, j.LaunchMS = nil, ruletest.SubmitMS-60_000, ruletest.SubmitMS+2000
	ruletest.WantFindings(t, analyzer.Analyze(j), "queue-wait possible")
}

// delay moves all that starts from then on.
func delay(j *job.Job, fromMS, byMS int64) *job.Job {
	for a := range j.Attempts {
		if a.StartMS >= fromMS {
			a.StartMS, a.FinishMS = a.StartMS+byMS, a.FinishMS+byMS
		}
	}
	j.FinishMS += byMS
	return j
}

func wantSavingNear(t *testing.T, f analyzer.Finding, ms int64) {
	t.Helper()
	if got := *f.SavingMS; got < ms*9/10 || got > ms {
		t.Errorf("the saving is %d, want just under %d", got, ms)
	}
}

func TestAGapBetweenWavesIsAContainerWait(t *testing.T) {
	waves := ruletest.Cluster{Hosts: 3, NoLogs: true}
	d := analyzer.Analyze(delay(waves.Run(ruletest.Tasks(9, nil)), ruletest.SubmitMS+60_000, 120_000))
	ruletest.WantFindings(t, d, "container-wait likely")
	wantSavingNear(t, d.Findings[0], 120_000)
	ruletest.WantFindings(t, analyzer.Analyze(delay(waves.Run(ruletest.Tasks(9, nil)), ruletest.SubmitMS+60_000, 2000)))

	restarted := delay(waves.Run(ruletest.Tasks(9, nil)), ruletest.SubmitMS+60_000, 120_000)
	restarted.Masters = append(restarted.Masters, job.Master{StartMS: ruletest.SubmitMS + 180_000})
	if got := ruletest.Findings(analyzer.Analyze(restarted)); slices.Contains(got, "container-wait likely") {
		t.Errorf("the time between two AMs gives %q", got)
	}
}

// shrunk runs three maps at once, and then six one by one.
func shrunk() *job.Job {
	j := ruletest.Cluster{Hosts: 1, NoLogs: true}.Run(ruletest.Tasks(7, nil))
	maps := &j.Stages[0]
	for _, id := range []string{"task_1_0001_m_000007", "task_1_0001_m_000008"} {
		maps.Tasks = append(maps.Tasks,
			job.Task{ID: id, State: job.Succeeded, Attempts: slices.Clone(maps.Tasks[0].Attempts)})
	}
	return j
}

func TestFewerContainersThanAtBest(t *testing.T) {
	d := analyzer.Analyze(shrunk())
	ruletest.WantFindings(t, d, "container-wait likely")
	wantSavingNear(t, d.Findings[0], 4*63_500)
	ruletest.WantText(t, d.Findings[0], "3 maps, 4,096 MB")

	j := shrunk()
	for _, id := range []string{"task_1_0001_r_000000", "task_1_0001_r_000001"} {
		early := job.Attempt{
			ID:        id,
			State:     job.Succeeded,
			StartMS:   ruletest.SubmitMS + 68_000,
			FetchedMS: j.FinishMS,
			FinishMS:  j.FinishMS + 10,
		}
		j.Stages[1].Tasks = append(j.Stages[1].Tasks,
			job.Task{ID: id, State: job.Succeeded, Attempts: []job.Attempt{early}})
	}
	ruletest.WantText(t, analyzer.Analyze(j).Findings[0], "slowstart.completedmaps=1.0")
}

func TestPreemptionExplainsItsRetries(t *testing.T) {
	for message, text := range map[string]string{
		"Container preempted by scheduler":                        "The scheduler preempted 1 attempt",
		"Reducer preempted to make room for pending map attempts": "slowstart",
	} {
		j := ruletest.Cluster{Hosts: 3}.Run(ruletest.Tasks(3, map[int]ruletest.Task{1: {Failures: []string{message}}}))
		j.Stages[0].Tasks[1].Attempts[0].State = job.Killed
		d := analyzer.Analyze(j)
		ruletest.WantFindings(t, d, "preemption confirmed")
		ruletest.WantText(t, d.Findings[0], text)
		wantSavingNear(t, d.Findings[0], 30_500)
		if !slices.Contains(d.Findings[0].Explains, "task-retries") {
			t.Errorf("it explains %q", d.Findings[0].Explains)
		}
	}
}

func TestCopyingALargeCacheIsNoSureWait(t *testing.T) {
	for size, want := range map[string]string{"1000": "queue-wait likely", "1000000000": "queue-wait possible"} {
		j := ruletest.Cluster{Hosts: 3}.Run(ruletest.Tasks(3, nil))
		j.SubmitMS -= 30_000
		j.Conf["mapreduce.job.cache.files"], j.Conf["mapreduce.job.cache.files.filesizes"] = "/lookup", size
		if got := ruletest.Findings(analyzer.Analyze(j)); !slices.Contains(got, want) {
			t.Errorf("with %s bytes the findings are %q, want %q", size, got, want)
		}
	}
}
