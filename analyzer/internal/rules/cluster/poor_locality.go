package cluster

import (
	"fmt"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// slowestReadByteMS is 1 MB a second. A map that waited longer than its input takes even so waited for something else.
const slowestReadByteMS = 0.001

// PoorLocality is tasks that were slow because they read from other nodes.
var PoorLocality = rule.Rule{
	ID: "poor-locality", Kind: cause.Slowness, Title: "Maps were slow because their input was on other nodes",
	Detects: "Maps that were not node-local, and waited much longer for each second of CPU than those that were.",
	Method: "Running elsewhere is no harm by itself. Most such maps must be slow, and more of them than chance " +
		"explains. Node-local maps that kept pace on the same hosts rule out those hosts. Input on an object store " +
		"is never local, and is not judged.",
	Remedy:     "Keep more replicas of the input, or let the scheduler wait longer for a node that has one.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsFiles, rule.InOwnContainers(checkPoorLocality)),
}

func hasLocality(t *taskstats.Task) bool { return t.Succeeded() && t.Attempt.Locality != "" }
func isNodeLocal(t *taskstats.Task) bool { return t.Attempt.Locality == "NODE_LOCAL" }

func checkPoorLocality(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	switch {
	case len(st.Peers) == 0:
		return cause.RuledOut("no %s finished", st.Noun)
	case readsObjects(st):
		return cause.RuledOut("the input is on an object store, which is local to no node")
	case st.WaitsForRemote():
		return cause.RuledOut("the %ss wait for %s, wherever they run", st.Noun, st.Remote())
	case !slices.ContainsFunc(st.Peers, hasLocality):
		return cause.Needs("%s, which says whether each %s was node-local", p.Conf.HistoryFile, st.Noun)
	}

	l := newLocality(st)
	slow := lists.Filter(l.remote, l.lags)
	luck := stats.ChanceOfAtLeast(len(slow), len(l.remote), lists.Count(l.all, l.lags), len(l.all))
	switch {
	case len(l.remote) == 0:
		return cause.RuledOut("%s", l)
	case len(slow) == 0:
		return cause.RuledOut("%s, and the others did not wait for their input", l)
	case !stats.Known(l.pace):
		return cause.Needs("CPU times of node-local %ss, to compare with the %s that were not",
			st.Noun, human.Count(len(l.remote)))
	case 2*len(slow) <= len(l.remote) || luck > taskstats.MaxCoincidence:
		return cause.RuledOut("%s, and the others were slow no more often than chance explains", l)
	}
	return cause.Found(l.cause(slow))
}

func readsObjects(st *taskstats.Stage) bool {
	fromObjects := stats.Sum(st.Peers, taskstats.MeasureOf(job.ObjectReadBytes))
	return job.ObjectStore(st.Conf.Text(engine.InputFolders)) ||
		2*fromObjects > stats.Sum(st.Peers, taskstats.MeasureOf(job.ReadBytes))
}

// locality is a stage's finished tasks by where they ran.
type locality struct {
	stage              *taskstats.Stage
	all, local, remote []*taskstats.Task
	// pace is a node-local task's time for each second of CPU, which is the same for any amount or kind of rows.
	pace float64
}

func newLocality(st *taskstats.Stage) locality {
	l := locality{stage: st, all: st.Where(hasLocality)}
	l.local = lists.Filter(l.all, isNodeLocal)
	l.remote = lists.Filter(l.all, func(t *taskstats.Task) bool { return !isNodeLocal(t) })
	l.pace = max(stats.Median(l.local, func(t *taskstats.Task) float64 { return (t.MS - st.StartupMS) / t.CPUMS }), 1)
	return l
}

func (l locality) String() string {
	return fmt.Sprintf("%s of %s were node-local", human.Count(len(l.local)), human.Plural(len(l.all), l.stage.Noun))
}

func (l locality) expectedMS(t *taskstats.Task) float64 {
	return l.stage.StartupMS + stats.Or(l.pace, 1)*stats.Or(t.CPUMS, 0)
}

func (l locality) lags(t *taskstats.Task) bool {
	return t.Slow(l.expectedMS(t), taskstats.LaggingRatio) && t.MS-l.expectedMS(t) <= t.Bytes*slowestReadByteMS
}

func (l locality) cause(slow []*taskstats.Task) *cause.Cause {
	worst := slow[0]
	c := cause.New(cause.Possible)
	c.About(slow...)
	c.Subject.Files = taskstats.FilesOf(slow...)
	for _, t := range slow {
		c.Claim(t.Span(l.expectedMS(t), t.MS))
	}
	c.Summarize("%s waited for input from other nodes", taskstats.SomeOf(slow))
	c.Note("%s read %s in %s, where a node-local %s needs %s for the same work.", worst.Title(),
		human.Bytes(worst.Bytes), human.Duration(worst.MS), l.stage.Noun, human.Duration(l.expectedMS(worst)))
	c.Note("%s.", l)
	l.weighHosts(c, slow)

	const usualReplicas, mostReplicas = 3, 10
	replicas := min(max(len(taskstats.HostsOf(l.all))/4, usualReplicas), mostReplicas)
	c.Fix = advice.Say("If %s has fewer than %d replicas and is read often, raise them, at that cost in space:",
		l.stage.Conf.InputName(), replicas).Paste(fmt.Sprintf("hdfs dfs -setrep %d FOLDER", replicas)).
		Say("Otherwise run the balancer, or have the scheduler wait for a node-local container " +
			"(node-locality-delay, or the Fair Scheduler's locality.threshold.node).")
	return c
}

// weighHosts sets the confidence by how well the evidence separates the slow tasks from the hosts that they ran on.
func (l locality) weighHosts(c *cause.Cause, slow []*taskstats.Task) {
	onPace := lists.Filter(l.local, func(t *taskstats.Task) bool {
		return t.MS <= taskstats.OnPaceRatio*l.expectedMS(t)
	})
	goodHosts := lists.Set(taskstats.HostsOf(onPace))
	onGoodHosts := lists.Filter(slow, func(t *taskstats.Task) bool { return goodHosts[t.Host()] })
	if 2*len(onGoodHosts) > len(slow) {
		c.Confidence = cause.Confirmed
		c.Note("Node-local %ss kept pace on the same hosts, %s.",
			l.stage.Noun, human.List(taskstats.HostsOf(onGoodHosts)))
		return
	}

	hosts := taskstats.HostsOf(slow)
	if len(hosts) >= taskstats.MinPeers {
		c.Confidence = cause.Likely
	}
	c.Note("Few node-local %ss ran on their hosts, %s, so those may be slow themselves.",
		l.stage.Noun, human.List(hosts))
}
