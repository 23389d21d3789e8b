package analyzer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// fetchPenaltyMS is the least that a reducer leaves a host alone after a failed fetch.
const fetchPenaltyMS = 13_000

var (
	// Hadoop 2 puts these after what it said of the container's end.
	nodeLostMessage     = regexp.MustCompile(`(?m)^(?:Container released on a \*lost\* node|TaskAttempt killed because it ran on unusable node)`)
	unfetchableMessage  = regexp.MustCompile(`(?im)^Too many fetch.failures`)
	shuffleFailedReason = regexp.MustCompile(`\A(?:Exceeded MAX_FAILED_UNIQUE_FETCHES|\d+ failures downloading attempt_)`)
)

// masterSays matches the master's own words for an attempt. An exception's text may quote anything.
func masterSays(message *regexp.Regexp, a *job.Attempt) bool {
	return a.State != job.Succeeded && !strings.HasPrefix(a.Diagnostics, "Error: ") && message.MatchString(a.Diagnostics)
}

// outputLost reports whether a map had finished, and so could be fetched from, before it was given up. Only for such a map
// does the master put a space before the node's name.
func outputLost(a *job.Attempt) bool {
	return masterSays(unfetchableMessage, a) || masterSays(nodeLostMessage, a) && strings.Contains(a.Diagnostics, "unusable node ")
}

// lostHosts are those that the master was told had become unusable.
func lostHosts(j *job.Job) map[string]bool {
	lost := map[string]bool{}
	for a := range j.Attempts {
		if a.Host != "" && masterSays(nodeLostMessage, a) {
			lost[a.Host] = true
		}
	}
	return lost
}

// gone reports whether a host was lost in the job, or is out of service now.
func (s *study) gone(host string) bool {
	state := s.job.Nodes[host].State
	return s.lostHosts[host] || state != "" && state != "NEW" && state != "DECOMMISSIONING"
}

// lastWorkMS is when each host that is gone last finished an attempt that was kept. What failed there before that was not
// lost with it.
func (s *study) lastWorkMS() map[string]int64 {
	last := map[string]int64{}
	for a := range s.job.Attempts {
		if a.State == job.Succeeded && s.gone(a.Host) {
			last[a.Host] = max(last[a.Host], a.StartMS)
		}
	}
	return last
}

// setback is an attempt that was given up, with its task.
type setback struct {
	*sample
	ended *job.Attempt
}

// setbacks returns the matching attempts that ran and did not succeed.
func (s *study) setbacks(match func(*job.Attempt) bool) (all []setback) {
	for _, st := range s.stages {
		for _, t := range st.samples {
			for i := range t.task.Attempts {
				if a := &t.task.Attempts[i]; a.Ran() && (a.State == job.Failed || a.State == job.Killed) && match(a) {
					all = append(all, setback{t, a})
				}
			}
		}
	}
	return all
}

// heldUp is false for a copy that ran beside the winner, and for a map that was run again after every reducer had its input.
func (b setback) heldUp(lastFetchMS int64) bool {
	if b.attempt.State != job.Succeeded || b.ended.StartMS >= b.attempt.StartMS {
		return false
	}
	return !outputLost(b.ended) || lastFetchMS >= b.attempt.StartMS
}

// lastFetchMS is when the last reducer had its input, as far as is known.
func (s *study) lastFetchMS() (last int64) {
	if reducers := s.stage(job.ReduceStage); reducers != nil {
		for _, t := range reducers.samples {
			last = max(last, min(cmp.Or(t.attempt.FetchedMS, t.attempt.FinishMS), t.attempt.FinishMS))
		}
	}
	return last
}

// lossCause claims the attempts and their waits for a successor. It is a failure only if one of them ended the job.
func (s *study) lossCause(lost []setback) *cause {
	c := &cause{Finding: Finding{Kind: Slowness, Confidence: Confirmed}, lasting: true}
	lastFetchMS := s.lastFetchMS()
	for _, b := range lost {
		c.Subject.Tasks = append(c.Subject.Tasks, b.task.ID)
		if b.heldUp(lastFetchMS) {
			c.claims = append(c.claims, b.lost(b.ended))
		}
		if s.failures != nil && s.failures[0].fatal && s.failures[0].attempt == b.ended {
			c.Kind, c.fatal = Failure, true
		}
	}
	return c
}

// reducerSetbacks are the reducers that gave up fetching, or gave up their place to maps that had to run again.
func (s *study) reducerSetbacks(maps []setback) []setback {
	gaveUp := map[*job.Attempt]bool{}
	for _, f := range s.failures {
		gaveUp[f.attempt] = f.rule == fetchFailureID && !f.stage.readsFiles()
	}
	var fromMS, toMS int64
	for _, b := range maps {
		if outputLost(b.ended) {
			toMS = max(toMS, b.attempt.FinishMS)
			if fromMS == 0 || b.ended.FinishMS < fromMS {
				fromMS = b.ended.FinishMS
			}
		}
	}
	return s.setbacks(func(a *job.Attempt) bool {
		return gaveUp[a] || strings.Contains(a.Diagnostics, "Reducer preempted to make room") && fromMS <= a.FinishMS && a.FinishMS <= toMS
	})
}

// fetchers are the reducers that failed to fetch at times, slowest first.
func (s *study) fetchers() []*sample {
	return s.samples(func(t *sample) bool { return t.measure(job.FailedFetches) > 0 })
}

// claimFetching claims what the fetchers' shuffles took beyond the others', or, with no others, what their penalties allow.
func (s *study) claimFetching(c *cause) {
	fetchers := s.fetchers()
	if len(fetchers) == 0 {
		return
	}
	st := fetchers[0].stage
	shuffleMS := func(t *sample) float64 { return t.ms - t.computeMS }
	usualMS := stats.Median(filter(st.peers, func(t *sample) bool { return t.measure(job.FailedFetches) == 0 }), shuffleMS)
	for _, t := range fetchers {
		fromMS := or(usualMS, max(st.startupMS, shuffleMS(t)-fetchPenaltyMS*t.measure(job.FailedFetches)))
		if fromMS < shuffleMS(t) {
			c.claims = append(c.claims, t.span(fromMS, shuffleMS(t)))
		}
	}
	failed := stats.Sum(fetchers, measureOf(job.FailedFetches))
	c.note("%s failed to fetch a map's output %s.", someOf(fetchers), human.Plural(failed, "time"))
}

// byFrequency lists the distinct names, the most frequent first.
func byFrequency(names []string) []string {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return slices.SortedStableFunc(slices.Values(distinct(names)), func(a, b string) int { return counts[b] - counts[a] })
}

func hostsLosing(lost []setback) []string {
	var hosts []string
	for _, b := range lost {
		hosts = append(hosts, b.ended.Host)
	}
	return byFrequency(hosts)
}
