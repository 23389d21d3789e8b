package analyzer_test

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"diag/analyzer"
	"diag/job"
)

// accepted has waited five minutes in root.etl.daily, on a cluster where nothing stands in its way.
func accepted(scheduler string) *job.Job {
	own := job.App{ID: "application_1_0009", Name: "daily", User: "etl", Queue: "root.etl.daily", ElapsedMS: 300_000, Asks: job.Size{MB: 2048, Cores: 1}}
	other := job.App{ID: "application_1_0002", Name: "export", User: "bi", Queue: own.Queue, Containers: 9, Held: job.Size{MB: 20_000, Cores: 9}}
	all := job.Size{MB: 100_000, Cores: 100}
	queue := job.Queue{Used: other.Held, Max: all, ShareMB: 50_000, MastersMB: 2048, MasterLimitMB: 10_000, Running: 1, Waiting: 1}
	queues := []job.Queue{queue, queue, queue}
	queues[0].Name, queues[1].Name, queues[2].Name, queues[2].Leaf = "root", "root.etl", own.Queue, true
	return &job.Job{
		ID: "job_1_0009", Name: own.Name, User: own.User, Queue: own.Queue, Engine: job.MapReduce, State: job.Accepted,
		SubmitMS: submitMS, AsOfMS: submitMS + own.ElapsedMS,
		Room: &job.Room{Own: own, Scheduler: scheduler, Queues: queues, Apps: []job.App{other}, Workers: &job.Workers{
			Healthy: 10, Total: all, Free: job.Size{MB: 80_000, Cores: 91},
			Largest: []job.Size{{MB: 10_000, Cores: 10}}, Freest: []job.Size{{MB: 10_000, Cores: 10}},
		}},
	}
}

func admit(j *job.Job) {
	j.State, j.AdmitMS = job.Running, submitMS+1000
	j.Room.Own.Containers, j.Room.Own.Held, j.Room.Own.MasterMB = 1, job.Size{MB: 1024, Cores: 1}, 1024
	j.Room.Apps = append(j.Room.Apps, j.Room.Own)
}

func starve(j *job.Job) {
	admit(j)
	j.LaunchMS = submitMS + 3000
	j.Stages = []job.Stage{{Name: job.MapStage, Planned: 1, Tasks: []job.Task{{ID: "task_1_0009_m_000000", State: job.Pending}}}}
}

func TestStuckJobsSayWhy(t *testing.T) {
	const capacity, fair = job.CapacityScheduler, job.FairScheduler
	for name, c := range map[string]struct {
		scheduler string
		arrange   func(*job.Job, *job.Room, *job.Queue)
		finding   string
		text      []string
	}{
		"a parent is full": {capacity, func(_ *job.Job, r *job.Room, _ *job.Queue) { r.Queues[1].Max.MB = 21_000 },
			"queue-wait confirmed", []string{"queue root.etl is full", "application_1_0002", "root.etl.maximum-capacity=23"}},
		"cores under Fair": {fair, func(_ *job.Job, _ *job.Room, q *job.Queue) { q.Max = job.Size{MB: 50_000, Cores: 9} },
			"queue-wait confirmed", []string{"is full", "<maxResources>50000 mb, 10 vcores<"}},
		"cores under Capacity": {capacity, func(_ *job.Job, r *job.Room, _ *job.Queue) { r.Workers.Freest[0].Cores = 0 },
			"queue-wait likely", []string{"no worker has room", "0 cores"}},
		"free memory in small pieces": {fair, func(_ *job.Job, r *job.Room, _ *job.Queue) { r.Workers.Freest[0].MB = 1024 },
			"queue-wait confirmed", []string{"no worker has room", "1,024 MB", "application_1_0002"}},
		"masters, with two ahead": {capacity, func(_ *job.Job, r *job.Room, q *job.Queue) {
			q.MastersMB, q.Inactive, q.Waiting, r.Own.Ahead = 9000, 3, 3, 2
		}, "queue-wait confirmed", []string{"limit for masters", "root.etl.daily.maximum-am-resource-percent=0.16", "behind 2"}},
		"masters that would crowd out tasks": {fair, func(_ *job.Job, _ *job.Room, q *job.Queue) { q.MastersMB, q.MasterLimitMB = 24_000, 25_000 },
			"queue-wait confirmed", []string{"limit for masters", "leave tasks too little"}},
		"a master that is already counted": {capacity, func(_ *job.Job, r *job.Room, q *job.Queue) {
			q.MastersMB, q.Inactive, q.Waiting, r.Queues[1].Max.MB = 10_000, 1, 2, 21_000
		}, "queue-wait confirmed", []string{"start: queue root.etl is full"}},
		"the user's masters": {capacity, func(_ *job.Job, _ *job.Room, q *job.Queue) {
			q.Inactive, q.UserMastersMB, q.UserMasterLimitMB, q.UserLimitFactor, q.UserMB = 1, 2048, 2048, 1, 20_000
		}, "queue-wait confirmed", []string{"its user is at the limit for masters", "user-limit-factor=2"}},
		"a queue smaller than the master": {fair, func(_ *job.Job, _ *job.Room, q *job.Queue) { q.Max.MB = 1024 },
			"queue-wait confirmed", []string{"too small", "am.resource.mb=512"}},
		"a label that no worker has": {capacity, func(_ *job.Job, r *job.Room, _ *job.Queue) { r.Own.Label, r.Workers = "gpu", &job.Workers{} },
			"queue-wait confirmed", []string{`label "gpu"`}},
		"launchers with renamed children": {capacity, func(_ *job.Job, _ *job.Room, q *job.Queue) { q.MastersMB, q.Inactive, q.Launchers = 9000, 1, 1 },
			"queue-wait likely", []string{"launchers hold", "oozie.launcher."}},
		"a launcher among working jobs": {capacity, func(_ *job.Job, _ *job.Room, q *job.Queue) {
			q.MastersMB, q.Inactive, q.Launchers, q.Running = 9000, 1, 1, 2
		}, "queue-wait confirmed", []string{"start: queue root.etl.daily is at its limit for masters"}},
		"a second master": {fair, func(j *job.Job, r *job.Room, q *job.Queue) {
			j.AdmitMS, r.AskedMS, q.MaxRunning = submitMS+1000, j.AsOfMS-40_000, 1
		}, "queue-wait confirmed", []string{"for 40s", "<maxRunningApps>2<"}},
		"nothing in the way": {fair, func(*job.Job, *job.Room, *job.Queue) {}, "queue-wait confirmed", []string{"no limit that the scheduler shows"}},
		"not yet stored":     {fair, func(j *job.Job, _ *job.Room, _ *job.Queue) { j.State = "NEW_SAVING" }, "queue-wait confirmed", []string{"NEW_SAVING"}},
		"another engine": {fair, func(j *job.Job, _ *job.Room, q *job.Queue) {
			admit(j)
			j.Engine, q.Max.MB = "TEZ", 21_000
		}, "container-wait likely", []string{"only its master", "is full"}},
		"an outline without tasks": {capacity, func(j *job.Job, _ *job.Room, q *job.Queue) {
			admit(j)
			j.Stages, q.Max.MB = []job.Stage{{Name: job.MapStage}}, 21_000
		}, "container-wait likely", []string{"is full"}},
		"the only worker holds the master": {capacity, func(j *job.Job, r *job.Room, _ *job.Queue) {
			starve(j)
			whole, left := job.Size{MB: 2560, Cores: 8}, job.Size{MB: 1536, Cores: 7}
			r.Workers = &job.Workers{Healthy: 1, Total: whole, Free: left, Largest: []job.Size{whole}, Freest: []job.Size{left}}
		}, "container-wait confirmed", []string{"beside its master", "mapreduce.map.memory.mb=1536"}},
		"a minute, after ten hours of work": {capacity, func(j *job.Job, _ *job.Room, q *job.Queue) {
			starve(j)
			j.AsOfMS, q.Max.MB = submitMS+36_000_000, 21_000
			done := job.Attempt{State: job.Succeeded, StartMS: j.LaunchMS, FinishMS: j.AsOfMS - 60_000}
			j.Stages[0].Tasks = append(j.Stages[0].Tasks, job.Task{ID: "task_1_0009_m_000001", State: job.Succeeded, Attempts: []job.Attempt{done}})
		}, "container-wait confirmed", []string{"for 1m 00s", "is full"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := accepted(c.scheduler)
			c.arrange(j, j.Room, &j.Room.Queues[2])
			d := analyzer.Analyze(j)
			wantFindings(t, d, c.finding)
			for _, text := range c.text {
				wantText(t, d.Findings[0], text)
			}
			if j.State != "NEW_SAVING" && !analyzer.MayBeStuck(j) {
				t.Error("the scheduler would not have been asked")
			}
		})
	}
}

func TestAJobOnItsWayIsNotStuck(t *testing.T) {
	for name, arrange := range map[string]func(*job.Job){
		"just submitted":          func(j *job.Job) { j.AsOfMS, j.Room.Own.ElapsedMS = submitMS+4000, 4000 },
		"its master starts":       func(j *job.Job) { j.Room.Own.Containers = 1 },
		"its master just failed":  func(j *job.Job) { j.AdmitMS, j.Room.AskedMS = submitMS+1000, j.AsOfMS-2000 },
		"its master just asked":   func(j *job.Job) { starve(j); j.LaunchMS = j.AsOfMS - 4000 },
		"its containers are here": func(j *job.Job) { starve(j); j.Room.Own.Containers = 2 },
		"an idle session":         func(j *job.Job) { j.Room.Own.Asks = job.Size{}; admit(j); j.Engine = "TEZ" },
	} {
		t.Run(name, func(t *testing.T) {
			j := accepted(job.FairScheduler)
			j.Room.Queues[2].Max.MB = 21_000
			arrange(j)
			wantFindings(t, analyzer.Analyze(j))
		})
	}
}

// A bundle can hold any numbers at all.
func TestAnyRoomGivesADiagnosis(t *testing.T) {
	number := rapid.SampledFrom([]int64{0, -1, 1, 2048, 50_000, 1 << 62})
	rapid.Check(t, func(t *rapid.T) {
		j := accepted(rapid.SampledFrom([]string{job.CapacityScheduler, job.FairScheduler, ""}).Draw(t, "scheduler"))
		rapid.SampledFrom([]func(*job.Job){admit, starve, func(*job.Job) {}}).Draw(t, "state")(j)
		r, q := j.Room, &j.Room.Queues[2]
		for _, field := range []*int64{
			&r.Own.Asks.MB, &r.Own.Asks.Cores, &r.Workers.Total.MB, &r.Workers.Free.MB, &r.Workers.Freest[0].MB, &r.Queues[1].Max.MB,
			&q.Max.MB, &q.Max.Cores, &q.ShareMB, &q.MasterLimitMB, &q.UserMB, &q.UserLimitMB, &q.UserMasterLimitMB,
		} {
			if rapid.Bool().Draw(t, "damage") {
				*field = number.Draw(t, "value")
			}
		}
		r.Queues = r.Queues[rapid.IntRange(0, 3).Draw(t, "queues"):]
		if _, err := json.Marshal(analyzer.Analyze(j)); err != nil {
			t.Fatal(err)
		}
	})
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
	waves := cluster{hosts: 3, noLogs: true}
	d := analyzer.Analyze(delay(waves.run(tasks(9, nil)), submitMS+60_000, 120_000))
	wantFindings(t, d, "container-wait likely")
	wantSavingNear(t, d.Findings[0], 120_000)
	wantFindings(t, analyzer.Analyze(delay(waves.run(tasks(9, nil)), submitMS+60_000, 2000)))

	restarted := delay(waves.run(tasks(9, nil)), submitMS+60_000, 120_000)
	restarted.Masters = append(restarted.Masters, job.Master{StartMS: submitMS + 180_000})
	if got := findings(analyzer.Analyze(restarted)); slices.Contains(got, "container-wait likely") {
		t.Errorf("the time between two masters gives %q", got)
	}
}

// shrunk runs three maps at once, and then six one by one.
func shrunk() *job.Job {
	j := cluster{hosts: 1, noLogs: true}.run(tasks(7, nil))
	maps := &j.Stages[0]
	for _, id := range []string{"task_1_0001_m_000007", "task_1_0001_m_000008"} {
		maps.Tasks = append(maps.Tasks, job.Task{ID: id, State: job.Succeeded, Attempts: slices.Clone(maps.Tasks[0].Attempts)})
	}
	return j
}

func TestFewerContainersThanAtBest(t *testing.T) {
	d := analyzer.Analyze(shrunk())
	wantFindings(t, d, "container-wait likely")
	wantSavingNear(t, d.Findings[0], 4*63_500)
	wantText(t, d.Findings[0], "3 maps, 4,096 MB")

	j := shrunk()
	for _, id := range []string{"task_1_0001_r_000000", "task_1_0001_r_000001"} {
		early := job.Attempt{ID: id, State: job.Succeeded, StartMS: submitMS + 68_000, FetchedMS: j.FinishMS, FinishMS: j.FinishMS + 10}
		j.Stages[1].Tasks = append(j.Stages[1].Tasks, job.Task{ID: id, State: job.Succeeded, Attempts: []job.Attempt{early}})
	}
	wantText(t, analyzer.Analyze(j).Findings[0], "slowstart.completedmaps=1.0")
}

func TestPreemptionExplainsItsRetries(t *testing.T) {
	for message, text := range map[string]string{
		"Container preempted by scheduler":                        "The scheduler preempted 1 attempt",
		"Reducer preempted to make room for pending map attempts": "slowstart",
	} {
		j := cluster{hosts: 3}.run(tasks(3, map[int]task{1: {failures: []string{message}}}))
		j.Stages[0].Tasks[1].Attempts[0].State = job.Killed
		d := analyzer.Analyze(j)
		wantFindings(t, d, "preemption confirmed")
		wantText(t, d.Findings[0], text)
		wantSavingNear(t, d.Findings[0], 30_500)
		if !slices.Contains(d.Findings[0].Explains, "task-retries") {
			t.Errorf("it explains %q", d.Findings[0].Explains)
		}
	}
}

func TestCopyingALargeCacheIsNoSureWait(t *testing.T) {
	for size, want := range map[string]string{"1000": "queue-wait likely", "1000000000": "queue-wait possible"} {
		j := cluster{hosts: 3}.run(tasks(3, nil))
		j.SubmitMS -= 30_000
		j.Conf["mapreduce.job.cache.files"], j.Conf["mapreduce.job.cache.files.filesizes"] = "/lookup", size
		if got := findings(analyzer.Analyze(j)); !slices.Contains(got, want) {
			t.Errorf("with %s bytes the findings are %q, want %q", size, got, want)
		}
	}
}
