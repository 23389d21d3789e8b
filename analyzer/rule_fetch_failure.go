package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"diag/internal/human"
	"diag/job"
)

const fetchFailureID = "fetch-failure"

var fetchFailure = rule{
	Rule: Rule{
		ID: fetchFailureID, Kind: Failure, Title: "Reducers could not fetch maps' output",
		Detects: "Finished maps that were run again because their output could not be fetched, and reducers that waited or " +
			"gave up for that reason, on workers that stayed in service.",
		Method: "The suspect is the host that served the output, not the reducer's. Where the failures cover most serving hosts, " +
			"it is the one host whose reducers had them, or else none. A lost worker is the deeper cause.",
		Remedy: "Check the serving NodeManager: its log, its local disks, and whatever cleans them.",
	},
	readsTasks: true,
	check:      checkFetchFailure,
}

func checkFetchFailure(s *study) outcome {
	own := map[*job.Attempt]bool{}
	for _, f := range s.failures {
		own[f.attempt] = f.rule == fetchFailureID
	}
	unfetchable := s.setbacks(func(a *job.Attempt) bool { return masterSays(unfetchableMessage, a) })
	maps := filter(unfetchable, func(b setback) bool { return own[b.ended] })
	reducers := s.reducerSetbacks(unfetchable)
	if len(unfetchable)+len(reducers)+len(s.fetchers()) == 0 {
		return ruledOut("no attempt reported a failed fetch")
	}
	// With nothing of its own it is a symptom, whose claims the lost worker holds.
	symptom := len(maps) == 0 && len(s.setbacks(outputLost)) > 0
	if symptom {
		maps = unfetchable
	}
	c := s.lossCause(slices.Concat(maps, reducers))
	s.claimFetching(c)
	switch {
	case len(maps) > 0:
		c.Summary = fmt.Sprintf("The output of %s could not be fetched", human.Plural(len(maps), "map"))
		c.note("The master failed %s after it had finished.", maps[0].name())
		if len(reducers) > 0 {
			c.note("%s started again for want of that output.", human.Plural(len(reducers), "reducer"))
		}
	case len(reducers) > 0:
		c.Summary = fmt.Sprintf("%s gave up fetching the maps' output", human.Plural(len(reducers), "reducer attempt"))
	default:
		c.Summary, c.lasting = "Reducers had to try again to fetch the maps' output", false
	}
	if symptom {
		c.Kind, c.fatal, c.lasting = Slowness, false, false
	}
	s.suspectServers(c, maps, reducers)
	return found(c)
}

var fetchReporter = regexp.MustCompile(`Last failure reported by \S+ from host ([\w.-]+)`)

func (s *study) suspectServers(c *cause, maps, reducers []setback) {
	var servers, clients []string
	var place job.Place
	for _, b := range maps {
		servers = append(servers, b.ended.Host)
		if reporter := fetchReporter.FindStringSubmatch(b.ended.Diagnostics); reporter != nil {
			clients = append(clients, reporter[1])
		}
	}
	unfetched := map[string]bool{}
	for _, a := range s.failedFetchers(reducers) {
		log := s.job.Logs[a.Container]
		servers, clients, place = append(servers, log.FailedServers...), append(clients, a.Host), cmp.Or(place, a.Place)
		for _, id := range log.UnfetchedMaps {
			unfetched[id] = true
		}
	}
	for a := range s.job.Attempts {
		if unfetched[a.ID] {
			servers = append(servers, a.Host)
		}
	}
	servers, clients = byFrequency(servers), distinct(clients)
	switch most := len(servers) > 1 && 2*len(servers) > len(hostsOf(s.stages[0].samples)); {
	case len(servers) == 0:
		c.Fix = "Check the NodeManager that did not serve it. The Fetcher's warnings in a reducer's log name that host, or the maps that ran there:\n" + s.logCommand(place)
	case most && len(clients) == 1 && len(hostsOf(s.stages[len(s.stages)-1].samples)) > 1:
		c.Subject.Hosts = clients
		c.note("The output was on %d hosts, but only reducers on %s failed to get it.", len(servers), clients[0])
		c.Fix = fmt.Sprintf("Check that %s can resolve the other workers' names and reach their shuffle port.", clients[0])
	case most:
		c.note("The output was on %d hosts, so no single one is at fault.", len(servers))
		c.Fix = "Ask the administrator to check what the workers share: name resolution, a firewall on mapreduce.shuffle.port, " +
			"and the NodeManagers' heap and limit of open files."
	default:
		c.Subject.Hosts = servers
		c.note("The output lay on %s.", human.List(servers))
		s.noteYARN(c)
		c.Fix = fmt.Sprintf("Nothing in the job is at fault. Ask the administrator to look for ShuffleHandler errors in the NodeManager's "+
			"log on %s: a restart, a failed disk, or something that cleans yarn.nodemanager.local-dirs.", human.List(servers))
	}
}

// failedFetchers returns the reducers' attempts that gave up, and then those that got through in the end.
func (s *study) failedFetchers(reducers []setback) (attempts []*job.Attempt) {
	for _, b := range reducers {
		if b.ended.State == job.Failed {
			attempts = append(attempts, b.ended)
		}
	}
	for _, t := range s.fetchers() {
		attempts = append(attempts, t.attempt)
	}
	return attempts
}

// fetchLogs are those of a few reducers that failed to fetch, which name the serving hosts.
func (s *study) fetchLogs() (places []job.Place) {
	for _, t := range firstOfEach(s.fetchers(), peerLogs, func(t *sample) string { return t.attempt.Host }) {
		places = append(places, t.attempt.Place)
	}
	return places
}
