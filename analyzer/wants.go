package analyzer

import (
	"cmp"
	"math"
	"slices"

	"diag/analyzer/internal/failures"
	"diag/analyzer/internal/hosts"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/rules/scheduling"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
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
	// Suspects and Peers are tasks of a running job whose attempts matter: those that stand out, and others to set
	// them against.
	Suspects, Peers []string
	// Counters are the unread attempts of a finished job whose counters matter. The other wants hold only once there
	// are none.
	Counters []string
	// Children are the jobs that a launcher started, as far as the logs at hand say.
	Children []string
	// Logs are the containers whose logs matter, the most useful first.
	Logs []job.Place
	// Hosts are the nodes whose samples from FromMS to ToMS matter, the most useful first.
	Hosts        []string
	FromMS, ToMS int64
}

// Wanted says what else to fetch for the job, so that collectors never decide which task is suspect.
func Wanted(j *job.Job) Wants {
	if j.Jobs != nil {
		return wantedOfApplication(j)
	}
	p := newPass(j)
	w := Wants{
		Counters: p.WantedCounters(), Children: p.LaunchedJobs(), Hosts: wantedHosts(p),
		FromMS: max(cmp.Or(j.SubmitMS, p.FirstMS)-hosts.LookBackMS, p.LastMS-maxSampledMS), ToMS: p.LastMS,
	}
	w.Suspects, w.Peers = p.WantedTasks()
	w.Suspects = lists.Distinct(append(w.Suspects, scheduling.UnplacedTasks(j)...))

	for _, place := range wantedLogs(p) {
		_, have := j.Logs[cmp.Or(place.LogKey, place.Container)]
		if !have && place.Container != "" && place.Host != "" && !slices.Contains(w.Logs, place) {
			w.Logs = append(w.Logs, place)
		}
	}
	return w
}

// wantedOfApplication puts first what its failed and its longest jobs want.
func wantedOfApplication(app *job.Job) Wants {
	const mostJobs = 3
	parts := app.Parts()
	weight := func(j *job.Job) int64 {
		if j.State == job.Failed {
			return math.MaxInt64
		}
		return cmp.Or(j.FinishMS, j.AsOfMS) - j.SubmitMS
	}
	slices.Reverse(parts)
	slices.SortStableFunc(parts, func(a, b *job.Job) int { return cmp.Compare(weight(b), weight(a)) })

	all := Wants{Logs: Wanted(withoutJobs(app)).Logs}
	for _, part := range lists.First(parts, mostJobs) {
		w := Wanted(part)
		all.Logs, all.Hosts = append(all.Logs, w.Logs...), append(all.Hosts, w.Hosts...)
		if w.ToMS > 0 {
			all.FromMS, all.ToMS = min(cmp.Or(all.FromMS, w.FromMS), w.FromMS), max(all.ToMS, w.ToMS)
		}
	}
	all.Logs = lists.FirstOfEach(all.Logs, len(all.Logs), func(place job.Place) job.Place { return place })
	all.Hosts, all.FromMS = lists.Distinct(all.Hosts), max(all.FromMS, all.ToMS-maxSampledMS)
	return all
}

// MayBeStuck reports whether the scheduler's state is worth reading for the job.
func MayBeStuck(j *job.Job) bool { return scheduling.MayBeStuck(j) }

func wantedLogs(p *rule.Pass) []job.Place {
	ofRules := func(ofApplication bool) []job.Place {
		var places []job.Place
		for _, r := range rules {
			if r.Logs != nil && r.OfApplication == ofApplication {
				places = append(places, r.Logs(p)...)
			}
		}
		return places
	}

	places := slices.Concat(ofRules(true), failedPlaces(p.Failures), p.LauncherPlaces(), ofRules(false))
	stages := slices.Clone(p.Stages)
	if p.Conf.NamesStages { // there can be more stages than logs are read
		spanMS := func(st *taskstats.Stage) float64 {
			return stats.Or(
				stats.Sum(st.Ran, taskstats.MS)/float64(max(st.Slots(), 1))+stats.Max(st.Ran, taskstats.MS),
				0,
			)
		}
		slices.SortStableFunc(stages, func(a, b *taskstats.Stage) int { return cmp.Compare(spanMS(b), spanMS(a)) })
	}
	for _, st := range stages {
		for i, t := range tasksWorthALog(p, st) {
			places = append(places, placeOf(t))
			if i == 0 && st == stages[0] || t.Running() { // for thread dumps
				places = append(places, containerOf(placeOf(t)))
			}
		}
	}
	return places
}

// containerOf is the place of what a container wrote outside the logs of its attempts.
func containerOf(place job.Place) job.Place {
	place.LogKey = ""
	return place
}

func placeOf(t *taskstats.Task) job.Place { return t.Attempt.Place }
func idOf(t *taskstats.Task) string       { return t.ID }

// failedPlaces has the first attempt that failed in each way.
func failedPlaces(all failures.Failures) []job.Place {
	type way struct {
		kind      failures.Kind
		exception string
	}
	first := lists.FirstOfEach(all, failedLogs, func(f failures.Failure) way { return way{f.Kind, f.Trace.Class} })
	var places []job.Place
	for _, f := range first {
		places = append(places, f.Attempt.Place, containerOf(f.Attempt.Place))
	}
	return places
}

// tasksWorthALog picks the slow tasks that differ most in how they are slow, and typical ones to set them against.
func tasksWorthALog(p *rule.Pass, st *taskstats.Stage) []*taskstats.Task {
	slow := st.Where(func(t *taskstats.Task) bool {
		return t.Slow(st.Typical.MS, taskstats.HeavyRatio) || t.SlowToShuffle()
	})
	for _, t := range p.Hosts.Stragglers {
		if t.Stage == st && t.Overtaken {
			slow = append(slow, t.Task)
		}
	}
	if p.Job.Uber || len(slow) == 0 && !st.ReadsFiles() && p.Hive == nil {
		return nil
	}

	hostOrID := func(t *taskstats.Task) string {
		if t.Heavy() {
			return t.ID // each may have a file of its own to name
		}
		return t.Host()
	}
	// Only a running task can have been asked for its threads.
	running := st.Where(func(t *taskstats.Task) bool { return t.Running() && t.MS > 0 })
	typical := st.Where(func(t *taskstats.Task) bool { return t.Succeeded() && t.MS <= st.Typical.MS })
	return slices.Concat(
		lists.FirstOfEach(running, slowLogs, idOf),
		lists.FirstOfEach(slow, slowLogs, hostOrID),
		lists.FirstOfEach(typical, peerLogs, (*taskstats.Task).Host),
		lists.First(st.BySlowness, 1)) // where no task stands out, the longest still shows what the stage reads
}

// wantedHosts takes turns between the hosts of the slowest tasks and of the quickest.
func wantedHosts(p *rule.Pass) []string {
	const beforePeers = 15
	all := taskstats.HostsOf(p.BySlowness)

	var first []string
	if len(all) > 0 {
		first = append(first, p.LastAM().Host) // it has the job's clock
	}
	first = append(first, lists.Map(p.Hosts.Stragglers, (*hosts.Straggler).Host)...)

	wanted := lists.First(lists.Distinct(first), beforePeers)
	for i := range all {
		wanted = append(wanted, all[i], all[len(all)-1-i])
	}
	return lists.Distinct(wanted)
}
