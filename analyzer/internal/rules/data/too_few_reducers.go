package data

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

const (
	// busyReducerMS is the work at which a reducer is worth dividing among the slots that the job was seen to get, as
	// is one that took most of a shorter job.
	busyReducerMS = 30_000
	// longReducerMS is that for the whole cluster's slots, which its queue may withhold.
	longReducerMS = 15 * 60_000
	// addedStartMS is the start-up that each further reducer pays.
	addedStartMS = 3000
	// keysToSpread is how many keys a reducer needs for hashing to even them out.
	keysToSpread = 10
	// computingShare is the share of its time on the CPU below which a reducer is mostly waiting.
	computingShare = 0.25
	// Up to fewReducers, the number was hardly chosen for the input. From ampleReducers on it was, and more are
	// advised only if each got overfullBytes or worked for overlongMS.
	fewReducers, ampleReducers = 4, 20
	overfullBytes              = 8 * reducerBytes
	overlongMS                 = 30 * 60_000
	// fairReducerMS is work that is worth a reducer of its own, however little input it has.
	fairReducerMS = 5 * 60_000
)

// TooFewReducers is a shuffle read by fewer tasks than could have shared it.
var TooFewReducers = rule.Rule{
	ID: "too-few-reducers", Kind: cause.Slowness, Title: "Few reducers did the work while slots stood empty",
	Detects: "Reducers that each worked for half a minute or half of the job, when at least twice as many could " +
		"have run at once.",
	Method: "The capacity is what the job's maps held at once or, for reducers of over 15 minutes, the cluster's " +
		"size. The reducers must have keys to share out and must have been computing. One reducer cannot show a hot " +
		"key, so it is at most likely; where a Hive query's form may force a single reducer, only possible " +
		"unless it took over half of the job. Five or more are only possible, and twenty or more no finding, unless " +
		"each got 2 GB or worked for half an hour.",
	Remedy:     "Run more reducers.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsShuffle, rule.InOwnContainers(checkTooFewReducers)),
}

func checkTooFewReducers(p *rule.Pass, st *taskstats.Stage) cause.Outcome {
	tasks := st.Where(func(t *taskstats.Task) bool { return !t.Failed() })
	workMS := max(stats.Or(stats.Median(tasks, taskstats.MS)-st.StartupMS, 0), 0)
	keys := stats.Median(tasks, func(t *taskstats.Task) float64 { return t.Keys })
	cpuShare := stats.Median(tasks, func(t *taskstats.Task) float64 { return t.CPUMS / t.MS })

	count, free := len(st.Listed), capacityOf(st, workMS)
	// Beyond the root, the start-ups that are added outweigh the time that is saved.
	pieces := min(free.slots/count, int(math.Sqrt(workMS/addedStartMS)))
	bytes := stats.Median(tasks, taskstats.Bytes)
	overloaded := bytes >= overfullBytes || workMS >= overlongMS
	if count > fewReducers && workMS < p.LengthMS/2 || count >= ampleReducers {
		pieces = min(pieces, int(stats.Larger(bytes/reducerBytes, workMS/fairReducerMS)))
	}
	have, busyMS := human.Plural(count, st.Noun), min(busyReducerMS, p.LengthMS/2)
	switch {
	case workMS < busyMS:
		return cause.RuledOut("%s, and a typical one worked for %s; more would help from %s",
			have, human.Duration(workMS), human.Duration(busyMS))
	case count >= ampleReducers && !overloaded, count > fewReducers && pieces < 2 && free.slots >= 2*count:
		return cause.RuledOut("%s, and a typical one worked for %s%s, which is an ordinary share",
			have, human.Duration(workMS), human.Optional(bytes, " on %s", human.Bytes))
	case pieces < 2:
		return cause.RuledOut("%s, and no capacity was seen for twice as many", have)
	case st.WaitsForRemote():
		return cause.RuledOut("more %ss would only add to the load on %s", st.Noun, st.Remote())
	case keys < 2*keysToSpread:
		return cause.RuledOut("a typical %s had only %s to share out", st.Noun, human.Plural(keys, "key"))
	case cpuShare < computingShare:
		return cause.RuledOut("the %ss were waiting, with %s of their time on the CPU",
			st.Noun, human.Percent(cpuShare))
	}
	if stats.Known(keys) {
		pieces = min(pieces, int(keys/keysToSpread))
	}

	c := cause.New(cause.Likely)
	c.About(tasks...)
	for _, t := range tasks {
		c.Claim(t.Spread(pieces))
	}
	c.Summarize("%s did the work that %d could share", have, count*pieces)
	c.Note("%s took %s%s.", tasks[0].Title(), human.Duration(tasks[0].MS), human.Labelled(" for ", tasks[0].Input()))
	c.Note("%s", free.basis)

	weighKeys(c, p, st, keys)
	if !stats.Known(cpuShare) && c.Confidence == cause.Confirmed {
		c.Confidence = cause.Likely
	}
	if free.assumed && count > 1 || count > fewReducers && !overloaded {
		c.Confidence = cause.Possible
	}

	c.Fix = advice.Say("Run %d %ss:", count*pieces, st.Noun).Set(st.MoreTasks(count * pieces)...).
		Say("Each writes a file of its own, sorted only within itself. Keep the number if the job needs one total, " +
			"one order or a table's buckets.")
	if c.Confidence == cause.Possible && workMS > p.LengthMS/2 && count <= fewReducers && !forcesOne(p, st) {
		c.Confidence = cause.Likely
		c.Fix = c.Fix.Say("It does not help if one key has most of the rows, or if this step of a query is an ORDER " +
			"BY, a LIMIT or a total with no GROUP BY.")
	}
	return cause.Found(c)
}

// capacity is how many of a stage's tasks could have run at once, and a sentence on how that is known.
type capacity struct {
	slots   int
	basis   string
	assumed bool
}

func capacityOf(st *taskstats.Stage, workMS float64) capacity {
	most := st.Slots()
	seen := min(st.SlotsOfEarlier, most)
	clusterHolds := "The cluster holds " + human.Plural(most, st.Noun) + " at once"
	switch {
	case st.Job.ClusterMB > 0 && workMS >= longReducerMS:
		return capacity{slots: most, basis: clusterHolds + ", if the queue allows it."}
	case seen >= 2*len(st.Listed), slices.ContainsFunc(st.Parents, (*taskstats.Stage).Queued):
		return capacity{slots: seen, basis: fmt.Sprintf("The memory that the job's %ss held fits %s at once.",
			st.ProducerNoun(), human.Plural(seen, st.Noun))}
	case st.Job.ClusterMB > 0:
		return capacity{slots: min(most, taskstats.AssumedSlots), basis: clusterHolds + "."}
	}
	basis := fmt.Sprintf("The cluster's size is unknown, so a capacity of %d is assumed.", most)
	return capacity{slots: most, basis: basis, assumed: true}
}

var (
	keyedQuery  = regexp.MustCompile(`(?is)\b(?:(?:group|distribute|cluster)\s+by|join\b.*\b(?:on|using))\b`)
	globalQuery = regexp.MustCompile(`(?i)\b(?:order\s+by|limit|cross\s+join)\b|\(\s*distinct\b|\bover\s*\(\s*\)`)
)

// forcesOne reports whether the query has no step that several reducers could share.
func forcesOne(p *rule.Pass, st *taskstats.Stage) bool {
	if p.Hive == nil || p.Hive.SQL == "" || len(st.Listed) > 1 {
		return false
	}
	return !keyedQuery.MatchString(p.Hive.SQL) || p.Hive.RanWholeWindow(st)
}

// weighKeys says how sure it is that more tasks would share the rows.
func weighKeys(c *cause.Cause, p *rule.Pass, st *taskstats.Stage, keys float64) {
	alone := len(st.Listed) == 1
	switch {
	case p.Hive != nil && alone && (!keyedQuery.MatchString(p.Hive.SQL) || globalQuery.MatchString(p.Hive.SQL)):
		c.Confidence = cause.Possible
		c.Note("Hive keeps one reducer, whatever is set, for ORDER BY, LIMIT, a cross join or an aggregate with no " +
			"GROUP BY.")
	case p.Hive != nil && !p.Conf.CountsKeys: // Hive counts every row as a key
	case !stats.Known(keys):
		c.Confidence = cause.Possible
	case alone && !p.Conf.Known() && !p.Conf.CountsKeys && keys == st.Typical.Rows:
		c.Confidence = cause.Possible
		c.Note("Every row counts as a key, as in Hive's jobs, where the query may force one reducer. The job's conf " +
			"would tell.")
	case alone:
		c.Note("It had %s, though one %s cannot show whether a few of them hold most rows.",
			human.Plural(keys, "key"), st.Noun)
	default:
		c.Note("A typical one had %s.", human.Plural(keys, "key"))
		if !slices.ContainsFunc(st.Ran, (*taskstats.Task).Heavy) && st.SlotsOfEarlier >= 2*len(st.Listed) {
			c.Confidence = cause.Confirmed
		}
	}
}
