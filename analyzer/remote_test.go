package analyzer_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

func runBy(mapper string, j *job.Job) *job.Job {
	j.Conf["mapreduce.job.map.class"] = mapper
	return j
}

const (
	sqoopMapper = "org.apache.sqoop.mapreduce.TextImportMapper"
	copyMapper  = "org.apache.hadoop.tools.mapred.CopyMapper"
)

func TestWaitingOnADatabaseConvictsNoWorker(t *testing.T) {
	// Every task on one busy host is slow in every step, which would convict it if they read files.
	waiting := func() *job.Job {
		j := cluster{hosts: 4, slow: map[int]float64{1: 4}, noLogs: true}.run(tasks(24, nil))
		j.Hosts = map[string]job.Host{"host1": sampled(busyCPU)}
		return j
	}
	wantFindings(t, harms(waiting()), "slow-host confirmed")
	d := harms(runBy(sqoopMapper, waiting()))
	wantFindings(t, d, "task-stall likely")
	wantHosts(t, d.Findings[0])
	wantText(t, d.Findings[0], "Look at the database", "--split-by")

	withoutConf := waiting()
	withoutConf.Conf = nil
	for a := range withoutConf.Attempts {
		a.Measures.Set(job.InputBytes, 87)
	}
	wantFindings(t, harms(withoutConf), "task-stall likely")

	// The start of a JVM waits for no database.
	wantFindings(t, harms(runBy(sqoopMapper, cluster{hosts: 4, slow: map[int]float64{1: 4}}.run(tasks(24, nil)))), "slow-host confirmed")
}

func TestUnevenTransfersGetTheirToolsFix(t *testing.T) {
	uneven := func(mapper string) *job.Job {
		return runBy(mapper, cluster{hosts: 4}.run(tasks(4, map[int]task{2: {input: 10}})))
	}
	oneFile := uneven(copyMapper)
	for a := range oneFile.Attempts {
		a.Measures.Set(job.InputRows, 1)
	}
	for fix, j := range map[string]*job.Job{"--split-by": uneven(sqoopMapper), "-strategy dynamic": uneven(copyMapper), "-blocksperchunk 1": oneFile} {
		d := harms(j)
		wantFindings(t, d, "map-skew confirmed")
		wantText(t, d.Findings[0], fix)
	}
	oneFile.Conf["dfs.blocksize"] = "1g"
	wantFindings(t, harms(oneFile))
}

func TestACopyAtItsBandwidthLimit(t *testing.T) {
	j := runBy(copyMapper, cluster{hosts: 3}.run(slices.Repeat([]task{{cost: 0.05, stallMS: 95_000}}, 3)))
	j.Conf["distcp.map.bandwidth.mb"] = "1.0"
	d := harms(j)
	wantFindings(t, d, "task-stall confirmed")
	wantText(t, d.Findings[0], "spare 6 MB/s", "-bandwidth 2")

	j.Conf["distcp.map.bandwidth.mb"] = "100"
	d = harms(j)
	wantFindings(t, d, "task-stall likely")
	wantText(t, d.Findings[0], "the link between them")
}

// launcherOf waits for the child from before its start until after its end.
func launcherOf(child *job.Job, log job.Log) *job.Job {
	j := later(cluster{hosts: 1}.run([]task{{cost: 0.1, stallMS: child.FinishMS - child.SubmitMS + 20_000}}), "job_1_0009", -15_000)
	j.Name, log.Children = "oozie:launcher:T=hive:W=daily:A=load:ID=1-W", []string{child.ID}
	j.Logs["container_0_0"] = log
	return j
}

func TestALaunchersTimeIsItsChildrens(t *testing.T) {
	child := cluster{hosts: 4}.run(tasks(4, map[int]task{2: {input: 10}}))
	launcher := launcherOf(child, job.Log{})
	if d := harms(launcher); len(d.Findings) > 0 || d.Verdict == analyzer.Healthy || !slices.Equal(d.Job.Children, []string{child.ID}) {
		t.Errorf("alone it is %s, with %q and children %q", d.Verdict, findings(d), d.Job.Children)
	}
	f := analyzer.AnalyzeTimeline([]*job.Job{launcher, child}).Findings[0]
	if wantSaving(t, f, *analyzer.Analyze(child).Findings[0].SavingMS); f.Rule != "map-skew" || f.Subject.Job != child.ID {
		t.Errorf("with its child: %+v", f)
	}
}

func TestAFailedActionOfALauncherThatSucceeded(t *testing.T) {
	child := failedWith("Error: Java heap space")
	launcher := launcherOf(child, job.Log{ActionError: "Main class [HiveMain], exit code [2]"})
	wantText(t, harms(launcher).Findings[0], "action load failed", "exit code [2]", child.ID)
	if got := findings(analyzer.AnalyzeTimeline([]*job.Job{launcher, child})); !slices.Equal(got[:2], []string{"out-of-memory confirmed", "task-exception confirmed"}) {
		t.Errorf("the child's failure is not first: %q", got)
	}
	launcher.Logs = nil
	launcher.Stages[0].Tasks[0].Attempts[0].Measures.Set(job.ActionErrors, 1)
	wantFindings(t, harms(launcher), "task-exception confirmed")
}

func TestAFailedCopyIsNoBadRow(t *testing.T) {
	f := harms(runBy(copyMapper, failedWith("Error: java.io.IOException: Checksum mismatch between /a and /b."))).Findings[0]
	wantText(t, f, "-pb")
}
