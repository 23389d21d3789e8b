package analyzer

import (
	"cmp"
	"fmt"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

var reduceSkew = rule{
	Rule: Rule{
		ID: "reduce-skew", Kind: Slowness, Title: "Some reducers got much more input",
		Detects: "Reducers that ran long because they got at least half as much again as a typical reducer, from a hot key " +
			"or from a partitioning that sends many keys to one place.",
		Method: "Time spent waiting for the maps is taken off first. The count of distinct keys tells the two apart: a hot " +
			"key adds rows and no keys, a poor partitioning adds both. Hive's count says nothing, so there a join's log names the key, " +
			"or a query that lists the keys is printed.",
		Remedy: "For a hot key, shrink it before the shuffle or split it by a hash of another column; never by rand(), which " +
			"loses rows when a task runs again. For a poor partitioning, partition on the whole key with a well-mixed hash.",
	},
	readsTasks: true,
	check:      checkReduceSkew,
}

func checkReduceSkew(s *study) outcome {
	heavy, none := s.heavyTasks(job.ReduceStage)
	if len(heavy) == 0 {
		return none
	}
	worst, st := heavy[0], heavy[0].stage
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	c.about(heavy)
	pieces := func(t *sample) int { return min(st.pieces(t.load), len(st.samples)) }
	for _, t := range heavy {
		shared := t.spread(pieces(t))
		shared.fused = true // the other reducers take the rows, and no task is added
		c.claims = append(c.claims, shared)
	}
	c.note("%s", worst.againstTypical())
	totalRows := stats.Sum(st.samples, func(t *sample) float64 { return t.rows })
	// The rows that its keys would have if each were as common as those of a typical reducer.
	ordinaryRows := worst.keys * st.typical.rows / max(st.typical.keys, 1)
	if st.typical.keys == 0 && worst.keys > float64(len(st.samples)) {
		ordinaryRows = worst.rows // the others got nothing, although there were keys enough for all
	}
	switch hotRows := worst.rows - ordinaryRows; {
	// Hive counts every row as a key. Without the conf, that is how its jobs look.
	case s.hive != nil && worst.rows >= heavyRatio*st.typical.rows:
		c.Summary = fmt.Sprintf("%s got %s of all rows", capitalized(worst.name()), human.Percent(worst.rows/totalRows))
		s.hive.explainSkew(c, worst, hotKeyFix(s.conf, pieces(worst), worst.rows/totalRows))
	case !known(hotRows) || s.conf == nil && worst.keys == worst.rows || worst.rows < heavyRatio*st.typical.rows:
		c.Confidence = Likely
		c.Summary = fmt.Sprintf("%s got %s the input of a typical reducer", someOf(heavy), human.Times(worst.load))
		c.Fix = "Find the keys with the most data, and shrink them before the shuffle or partition on a finer key."
	case hotRows >= (worst.rows-st.typical.rows)/2:
		c.Summary = fmt.Sprintf("A hot key sent about %s of all rows to %s", human.Percent(hotRows/totalRows), worst.name())
		c.note("It had %s against a typical %s, so the extra %s belong to one key or a few.",
			human.Plural(worst.keys, "key"), human.Count(st.typical.keys), human.Plural(hotRows, "row"))
		c.Fix = hotKeyFix(s.conf, pieces(worst), hotRows/totalRows)
	default:
		c.Summary = fmt.Sprintf("The partitioning sent %s of all rows to %s", human.Percent(worst.rows/totalRows), worst.name())
		c.note("It had %s against a typical %s, so no one key is to blame.", human.Plural(worst.keys, "key"), human.Count(st.typical.keys))
		c.Fix = partitioningFix(s.conf, len(st.samples))
	}
	return found(c)
}

func hotKeyFix(conf settings, pieces int, share float64) string {
	shrink := "add a combiner"
	if conf.hive() {
		shrink = "filter it out if it is a placeholder"
	}
	return fmt.Sprintf("More reducers cannot help a key with %s of the rows. Either %s, or split it in %d by adding a hash of another "+
		"column, modulo %d, to the key and merging the parts in a second step. Do not use rand(), which loses rows when a task runs again.",
		human.Percent(share), shrink, pieces, pieces)
}

func partitioningFix(conf settings, reducers int) string {
	// Keys that share a factor with the number of reducers pile up; a prime has none to share.
	prime := reducers + 1
	for divisor := 2; divisor*divisor <= prime; divisor++ {
		if prime%divisor == 0 {
			prime, divisor = prime+1, 1
		}
	}
	tryPrime := fmt.Sprintf("If the keys follow a pattern, such as multiples of %d, a prime number of reducers breaks it: %s",
		reducers, conf.set("mapreduce.job.reduces", prime))
	if class := cmp.Or(conf[partitionerKey], conf[oldPartitionerKey]); class != "" {
		return fmt.Sprintf("Make %s spread the keys evenly over the %d reducers, with a well-mixed hash of the whole key.", class, reducers)
	}
	return "Partition on a well-mixed hash of the whole key. " + tryPrime
}
