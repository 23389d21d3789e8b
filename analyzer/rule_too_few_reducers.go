package analyzer

import (
	"fmt"
	"math"
	"regexp"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	// busyReducerMS is the work at which a reducer is worth dividing among the slots that the job was seen to get, as is
	// one that took most of a shorter job. longReducerMS is that for the whole cluster's, which its queue may withhold.
	busyReducerMS = 30_000
	longReducerMS = 15 * 60_000
	// keysToSpread is how many keys a reducer needs for hashing to even them out.
	keysToSpread = 10
)

var tooFewReducers = rule{
	Rule: Rule{
		ID: "too-few-reducers", Kind: Slowness, Title: "Few reducers did the work while slots stood empty",
		Detects: "Reducers that each worked for half a minute or half of the job, when at least twice as many could have run at once.",
		Method: "Room is what the job's maps held at once or, for reducers of over 15 minutes, the cluster's size. The " +
			"reducers must have keys to share out and must have been computing. One reducer cannot show a hot key, so it is " +
			"at most likely; where a Hive query's form may force a single reducer, only possible.",
		Remedy: "Run more reducers.",
	},
	readsTasks: true,
	check:      checkTooFewReducers,
}

func checkTooFewReducers(s *study) outcome {
	st := s.reducers()
	if st == nil {
		return noReducers
	}
	tasks := st.where(func(t *sample) bool { return t.attempt.State != job.Failed })
	median := func(value func(*sample) float64) float64 { return stats.Median(tasks, value) }
	count, workMS := len(st.Tasks), or(median(func(t *sample) float64 { return t.ms - st.startupMS }), 0)
	slots, basis, assumed := st.roomForReducers(workMS)
	// Beyond the root, the start-ups that are added outweigh the time that is saved.
	const startMS = 3000
	pieces := min(slots/count, int(math.Sqrt(max(workMS, 0)/startMS)))
	keys, cpuShare := median(func(t *sample) float64 { return t.keys }), median(func(t *sample) float64 { return t.cpuMS / t.ms })
	const computingShare = 0.25
	switch have := human.Plural(count, "reducer"); {
	case workMS < min(busyReducerMS, s.lengthMS/2):
		return ruledOut("%s, and a typical one worked for %s", have, human.Duration(max(workMS, 0)))
	case pieces < 2:
		return ruledOut("%s, and no room was seen for twice as many", have)
	case st.remote() != "":
		return ruledOut("more reducers would only add to the load on %s", st.remote())
	case keys < 2*keysToSpread:
		return ruledOut("a typical reducer had only %s to share out", human.Plural(keys, "key"))
	case cpuShare < computingShare:
		return ruledOut("the reducers were waiting, with %s of their time on the CPU", human.Percent(cpuShare))
	}
	pieces = min(pieces, int(or(keys/keysToSpread, float64(pieces))))
	c := &cause{Finding: Finding{Confidence: Likely}}
	c.about(tasks)
	for _, t := range tasks {
		c.claims = append(c.claims, t.spread(pieces))
	}
	c.Summary = fmt.Sprintf("%s did the work that %d could share", human.Plural(count, "reducer"), count*pieces)
	c.note("%s took %s%s.", capitalized(tasks[0].name()), human.Duration(tasks[0].ms), human.Labelled(" for ", tasks[0].input()))
	c.note("%s", basis)
	st.judgeKeys(c, keys)
	if !known(cpuShare) && c.Confidence == Confirmed {
		c.Confidence = Likely
	}
	if assumed && count > 1 {
		c.Confidence = Possible
	}
	c.Fix = s.conf.setReducers(fmt.Sprintf("Run %d reducers:", count*pieces), count*pieces,
		"Each writes a file of its own, sorted only within itself. Keep the number if the job needs one total, one order or a table's buckets.")
	return found(c)
}

// roomForReducers is how many could have run at once, and how that is known.
func (st *stage) roomForReducers(workMS float64) (slots int, basis string, assumed bool) {
	s := st.study
	most, _ := st.capacity()
	seen := min(st.slotsOfMaps, most)
	_, mapsQueued := s.schedule.Capacity(0)
	switch {
	case s.job.ClusterMB > 0 && workMS >= longReducerMS:
		return most, fmt.Sprintf("The cluster holds %s at once, if the queue allows it.", human.Plural(most, "reducer")), false
	case seen >= 2*len(st.Tasks), mapsQueued:
		return seen, fmt.Sprintf("The job's maps held room for %s at once.", human.Plural(seen, "reducer")), false
	case s.job.ClusterMB > 0:
		return min(most, assumedSlots), fmt.Sprintf("The cluster holds %s at once.", human.Plural(most, "reducer")), false
	}
	return most, fmt.Sprintf("The cluster's size is unknown, so room for %d is assumed.", most), true
}

var (
	keyedQuery  = regexp.MustCompile(`(?is)\b(?:(?:group|distribute|cluster)\s+by|join\b.*\b(?:on|using))\b`)
	globalQuery = regexp.MustCompile(`(?i)\b(?:order\s+by|limit|cross\s+join)\b|\(\s*distinct\b|\bover\s*\(\s*\)`)
)

// judgeKeys says how sure it is that more reducers would share the rows.
func (st *stage) judgeKeys(c *cause, keys float64) {
	h, alone := st.study.hive, len(st.Tasks) == 1
	switch {
	case h != nil && alone && (!keyedQuery.MatchString(h.input.SQL) || globalQuery.MatchString(h.input.SQL)):
		c.Confidence = Possible
		c.note("Hive keeps one reducer, whatever is set, for ORDER BY, LIMIT, a cross join or an aggregate with no GROUP BY.")
	case h != nil: // Hive counts every row as a key
	case !known(keys):
		c.Confidence = Possible
	case alone && st.study.conf == nil && keys == st.typical.rows:
		c.Confidence = Possible
		c.note("Every row counts as a key, as in Hive's jobs, where the query may force one reducer. The job's conf would tell.")
	case alone:
		c.note("It had %s, though one reducer cannot show whether a few of them hold most rows.", human.Plural(keys, "key"))
	default:
		c.note("A typical one had %s.", human.Plural(keys, "key"))
		if len(st.where((*sample).heavy)) == 0 && st.slotsOfMaps >= 2*len(st.Tasks) {
			c.Confidence = Confirmed
		}
	}
}
