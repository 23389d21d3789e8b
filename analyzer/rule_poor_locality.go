package analyzer

import (
	"fmt"
	"slices"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	nodeLocal = "NODE_LOCAL"
	// slowestReadByteMS is 1 MB a second. A map that waited longer than its input takes even so waited for something else.
	slowestReadByteMS = 0.001
)

var poorLocality = rule{
	Rule: Rule{
		ID: "poor-locality", Kind: Slowness, Title: "Maps were slow because their input was elsewhere",
		Detects: "Maps that ran away from their blocks, and waited much longer for each second of CPU than those that ran beside them.",
		Method: "Running elsewhere is no harm by itself. Most such maps must lag, and more of them than chance explains. " +
			"Local maps that kept pace on the same hosts clear those hosts. Input on an object store is never local, and is not judged.",
		Remedy: "Keep more copies of the input, or let the scheduler wait longer for a worker that has one.",
	},
	readsTasks: true,
	optional:   true,
	check:      checkPoorLocality,
}

func checkPoorLocality(s *study) outcome {
	st := s.stage(job.MapStage)
	switch {
	case st == nil || len(st.peers) == 0 || s.job.Uber:
		return ruledOut("no map finished in a container of its own")
	case st.readsObjects():
		return ruledOut("the input is on an object store, which is local to no worker")
	case st.remote() != "":
		return ruledOut("the maps wait for %s, wherever they run", st.remote())
	case !slices.ContainsFunc(st.peers, func(t *sample) bool { return t.attempt.Locality != "" }):
		return needs("the .jhist, which says whether each map ran beside its input")
	}
	finished := st.where(func(t *sample) bool { return t.attempt.State == job.Succeeded && t.attempt.Locality != "" })
	local := filter(finished, func(t *sample) bool { return t.attempt.Locality == nodeLocal })
	remote := filter(finished, func(t *sample) bool { return t.attempt.Locality != nodeLocal })
	ran := fmt.Sprintf("%s of %s ran beside their input", human.Count(len(local)), human.Plural(len(finished), "map"))
	// Time for each second of CPU is the same for any amount or kind of rows.
	pace := max(stats.Median(local, func(t *sample) float64 { return (t.ms - st.startupMS) / t.cpuMS }), 1)
	expectedMS := func(t *sample) float64 { return st.startupMS + or(pace, 1)*or(t.cpuMS, 0) }
	lags := func(t *sample) bool {
		return t.slow(expectedMS(t), laggingRatio) && t.ms-expectedMS(t) <= t.bytes*slowestReadByteMS
	}
	slow := filter(remote, lags)
	switch {
	case len(remote) == 0:
		return ruledOut("%s", ran)
	case len(slow) == 0:
		return ruledOut("%s, and the others did not wait for it", ran)
	case !known(pace):
		return needs("CPU times of maps that ran beside their input, to compare with the %s that did not", human.Count(len(remote)))
	case 2*len(slow) <= len(remote) || stats.ChanceOfAtLeast(len(slow), len(remote), len(filter(finished, lags)), len(finished)) > maxCoincidence:
		return ruledOut("%s, and lagging did not go with running elsewhere", ran)
	}
	c := &cause{Finding: Finding{Confidence: Possible}}
	c.about(slow)
	for _, t := range slow {
		c.claims = append(c.claims, t.span(expectedMS(t), t.ms))
	}
	c.Summary = fmt.Sprintf("%s waited for input from other workers", someOf(slow))
	c.note("%s read %s in %s, where a local map needs %s for the same work.", capitalized(slow[0].name()), human.Bytes(slow[0].bytes),
		human.Duration(slow[0].ms), human.Duration(expectedMS(slow[0])))
	c.note("%s.", ran)
	clearHosts(c, slow, filter(local, func(t *sample) bool { return t.ms <= onPaceRatio*expectedMS(t) }))
	c.Subject.Files = filesOf(slow)
	const usualCopies, mostCopies = 3, 10
	copies := min(max(len(hostsOf(finished))/4, usualCopies), mostCopies)
	c.Fix = fmt.Sprintf("If %s has fewer than %d copies and is read often, raise them with hdfs dfs -setrep %d, at that cost in space. Otherwise run the "+
		"balancer, or have the scheduler wait for a local slot (node-locality-delay, or the Fair scheduler's locality.threshold.node).", s.conf.inputFolders(), copies, copies)
	return found(c)
}

// clearHosts sets the confidence by how well the evidence separates the slow maps from the hosts that they ran on.
func clearHosts(c *cause, slow, onPace []*sample) {
	well := map[string]bool{}
	for _, t := range onPace {
		well[t.attempt.Host] = true
	}
	switch cleared := filter(slow, func(t *sample) bool { return well[t.attempt.Host] }); {
	case 2*len(cleared) > len(slow):
		c.Confidence = Confirmed
		c.note("Local maps kept pace on the same hosts, %s.", human.List(hostsOf(cleared)))
	case len(hostsOf(slow)) >= minPeers:
		c.Confidence = Likely
		fallthrough
	default:
		c.note("Few local maps ran on their hosts, %s, so those may be slow themselves.", human.List(hostsOf(slow)))
	}
}

func (st *stage) readsObjects() bool {
	return job.ObjectStore(st.study.conf[inputDirKey]) ||
		2*stats.Sum(st.peers, measureOf(job.ObjectReadBytes)) > stats.Sum(st.peers, measureOf(job.ReadBytes))
}
