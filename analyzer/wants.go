package analyzer

import (
	"cmp"
	"slices"

	"diag/job"
)

// How many logs of each kind say enough.
const (
	slowLogs   = 4
	peerLogs   = 2
	failedLogs = 3
)

// maxSampledMS is the most of a job, from its end, whose host samples are wanted.
const maxSampledMS = 24 * 3600_000

// Wants is the further evidence that would sharpen a diagnosis.
type Wants struct {
	// Suspects and Peers are tasks of a running job whose attempts matter: those that stand out, and others to set them against.
	Suspects, Peers []string
	// Counters are the unread attempts of a finished job whose counters matter. The other wants are sound once there are none.
	Counters []string
	// Children are the jobs that a launcher started, as far as the logs at hand say.
	Children []string
	// Logs are the containers whose logs matter, the most telling first.
	Logs []job.Place
	// Hosts are the workers whose samples from FromMS to ToMS matter, the most telling first.
	Hosts        []string
	FromMS, ToMS int64
}

// Wanted says what else to fetch for the job, so that collectors never decide which task is suspect.
func Wanted(j *job.Job) Wants {
	s := newStudy(j)
	w := Wants{Counters: s.wantedCounters()}
	w.Suspects, w.Peers = s.wantedTasks()
	w.Suspects = distinct(append(w.Suspects, unplacedMaps(j)...))
	add := func(place job.Place) {
		if _, have := j.Logs[place.Container]; !have && place.Container != "" && place.Host != "" && !slices.Contains(w.Logs, place) {
			w.Logs = append(w.Logs, place)
		}
	}
	if n := len(j.Masters); n > 1 || n == 1 && (j.State == job.Failed || j.State == job.Errored) && s.fatalTask() == nil {
		add(j.Masters[n-1].Place)
		add(j.Masters[0].Place)
	}
	for _, f := range firstOfEach(s.failures, failedLogs, func(f failure) string { return f.rule + f.trace.class }) {
		add(f.attempt.Place)
	}
	for _, place := range slices.Concat(s.launcherPlaces(), s.fetchLogs(), s.commitLogs()) {
		add(place)
	}
	for _, st := range s.stages {
		for _, t := range st.telling() {
			add(t.attempt.Place)
		}
	}
	w.Children, w.Hosts = s.children(), s.tellingHosts()
	w.FromMS, w.ToMS = max(cmp.Or(j.SubmitMS, s.firstMS)-lookBackMS, s.lastMS-maxSampledMS), s.lastMS
	return w
}

// tellingHosts takes turns between the hosts of the slowest tasks and of the quickest. The master's has the job's clock.
func (s *study) tellingHosts() (hosts []string) {
	all := hostsOf(s.bySlowness)
	if n := len(s.job.Masters); n > 0 && len(all) > 0 {
		hosts = append(hosts, s.job.Masters[n-1].Host)
	}
	for _, d := range s.delays {
		hosts = append(hosts, d.attempt.Host)
	}
	hosts = distinct(hosts)
	// Peers must not be crowded out.
	const beforePeers = 15
	hosts = hosts[:min(len(hosts), beforePeers)]
	for i := range all {
		hosts = append(hosts, all[i], all[len(all)-1-i])
	}
	return distinct(hosts)
}

// telling picks the slow tasks that differ most in how they are slow, and typical ones to set them against.
func (st *stage) telling() []*sample {
	if st.study.job.Uber {
		return nil
	}
	slow := st.where(func(t *sample) bool { return t.slow(st.typical.ms, heavyRatio) || t.slowToShuffle() })
	for _, d := range st.study.delays {
		if d.stage == st && d.overtaken {
			slow = append(slow, d.sample)
		}
	}
	if len(slow) == 0 && !st.readsFiles() && st.study.hive == nil {
		return nil
	}
	// Only a running task can have been asked for its threads.
	running := firstOfEach(st.where(func(t *sample) bool { return t.running() && t.ms > 0 }), slowLogs, func(t *sample) string { return t.task.ID })
	picked := firstOfEach(slow, slowLogs, func(t *sample) string {
		if t.heavy() {
			return t.task.ID // each may have a file of its own to name
		}
		return t.attempt.Host
	})
	typical := st.where(func(t *sample) bool { return t.attempt.State == job.Succeeded && t.ms <= st.typical.ms })
	picked = append(picked, firstOfEach(typical, peerLogs, func(t *sample) string { return t.attempt.Host })...)
	// Where no task stands out or none finished, the longest still shows what the stage reads.
	return slices.Concat(running, picked, firstOfEach(st.bySlowness, 1, (*sample).name))
}

// firstOfEach returns the first item of each kind, for at most limit kinds.
func firstOfEach[T any](items []T, limit int, kind func(T) string) (first []T) {
	seen := map[string]bool{}
	for _, item := range items {
		if len(first) < limit && !seen[kind(item)] {
			seen[kind(item)], first = true, append(first, item)
		}
	}
	return first
}
