package analyzer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
	"diag/job"
)

const skewInDataKey = "hive.groupby.skewindata"

var unsafeRetry = rule{
	Rule: Rule{
		ID: "unsafe-retry", Kind: Correctness, Title: "A task that is not repeatable was run again",
		Detects: "Rows lost or doubled because a map that partitions at random, or a task that inserts into a database, ran twice.",
		Method: "A random partition does harm only if some reducers read a map's first output and others its second; a map that " +
			"failed before it finished is only a warning. The plan's partition columns show the randomness, or else the SQL or " +
			"the partitioner's name. Any attempt that began to insert counts, unless the export updates by key.",
		Remedy: "Check the row count and run the job again. Partition by a hash of the row; export by key.",
	},
	optional: true,
	settings: []string{skewInDataKey},
	check:    checkUnsafeRetry,
}

func checkUnsafeRetry(s *study) outcome {
	if len(s.stages) == 0 || s.tool() == launcher {
		return outcome{}
	}
	again := s.setbacks(func(*job.Attempt) bool { return true })
	if s.job.State != job.Succeeded {
		again = filter(again, func(b setback) bool { return b.ended != &b.task.Attempts[len(b.task.Attempts)-1] })
	}
	random, confidence := s.randomPartition()
	switch {
	case len(again) == 0 && s.exports() && (s.job.State == job.Failed || s.job.State == job.Killed):
		return ruledOut("no task ran twice; but the database keeps the rows that were committed, so remove them before running the job again")
	case len(again) == 0 && len(s.job.Masters) <= 1 && (s.hive != nil || random != "" || s.exports()):
		return ruledOut("no task ran twice")
	case len(again) == 0 && len(s.job.Masters) <= 1:
		return outcome{}
	case s.conf == nil:
		return needs("the job's conf, to tell whether its tasks can safely run twice")
	case s.exports():
		return s.checkExport(again)
	case random == "":
		return ruledOut("tasks ran twice, but nothing shows that the job partitions at random or exports to a database")
	case s.job.State != job.Succeeded && !s.job.Live():
		return ruledOut("the job partitions at random, but left no result")
	}
	return s.checkRandomPartition(filter(again, func(b setback) bool { return b.stage.readsFiles() }), random, confidence)
}

func (s *study) checkExport(again []setback) outcome {
	format := s.conf.outputFormat()
	if strings.Contains(format, "Update") || strings.Contains(format, "Upsert") {
		return ruledOut("the export updates rows by key, which can be repeated")
	}
	writer := filter(s.stages, (*stage).writesOutput)[0]
	again = filter(again, func(b setback) bool {
		// A reducer that was still waiting for the maps had nothing to insert.
		written, _ := b.ended.Measures.Get(job.OutputRows)
		return b.stage == writer && (written > 0 || float64(b.ended.FinishMS) > writer.originMS)
	})
	if len(again) == 0 && len(s.job.Masters) <= 1 {
		return ruledOut("no task that inserts rows ran twice")
	}
	c := &cause{Finding: Finding{Confidence: Possible, Summary: "Rows may have been inserted twice into " + cmp.Or(s.conf.table(), "the database")}}
	c.Subject.Tables = []string{s.conf.table()}
	var rows int64
	for _, b := range again {
		c.Subject.Tasks = append(c.Subject.Tasks, b.task.ID)
		written, reported := b.ended.Measures.Get(job.OutputRows)
		if rows += written; written > 0 || !reported && float64(b.ended.FinishMS-b.ended.StartMS) > b.stage.startupMS {
			c.Confidence = Likely
		}
	}
	if len(again) > 0 {
		b := again[0]
		c.note("%s of tasks that insert rows did not count, and the database keeps what they had committed. The first, of %s, ended after %s.",
			human.Plural(len(again), "attempt"), b.name(), human.Duration(b.ended.FinishMS-b.ended.StartMS))
	} else {
		c.Confidence = Likely
		c.note("A second master took over, and ran again whatever was unfinished.")
	}
	if rows > 0 {
		c.note("They had reported %s written.", human.Plural(rows, "row"))
	}
	c.Fix = "Count the table's rows"
	if s.job.State == job.Succeeded {
		var meant float64
		for _, t := range s.writers() {
			meant += t.measure(job.OutputRows)
		}
		c.Fix += optional(meant, " (the job meant to add %s)", human.Count)
	}
	if s.tool() == sqoopExport {
		c.Fix += " and remove the doubles. From now on export by key, which can be repeated: --update-key COLUMN --update-mode allowinsert. " +
			"A staging table does not help, as it takes the doubles too."
	} else {
		c.Fix += " and remove the doubles. Give the table a unique key, and write with an upsert."
	}
	if key := speculationKey(writer.Name); s.conf[key] == "true" {
		c.Fix += " Turn speculation off: " + s.conf.set(key, false)
	}
	return found(c)
}

func (s *study) checkRandomPartition(maps []setback, random string, confidence Confidence) outcome {
	reducers := s.stage(job.ReduceStage)
	if reducers == nil || reducers.Planned < 2 {
		return ruledOut("the job partitions at random, but not among several reducers")
	}
	if len(maps) == 0 && len(s.job.Masters) <= 1 {
		return ruledOut("the job partitions at random, but no map ran twice")
	}
	c := &cause{Finding: Finding{Confidence: Possible}}
	c.note("%s.", random)
	c.Fix = "Partition by something that a second attempt repeats, such as a hash of columns that differ from row to row."
	if s.conf.hive() {
		c.Fix = "Replace rand() by something that a second attempt repeats, such as pmod(hash(COLUMNS), N) over columns that differ from row to row."
	}
	if s.conf[skewInDataKey] == "true" {
		c.Fix += " " + s.conf.set(skewInDataKey, false)
	}
	// A reducer that was running before the second attempt began may have read the first.
	firstMS, lastFetchMS := s.job.FinishMS, s.lastFetchMS()
	for _, t := range reducers.samples {
		firstMS = min(cmp.Or(firstMS, t.attempt.StartMS), t.attempt.StartMS)
	}
	mixed := filter(maps, func(b setback) bool {
		return outputLost(b.ended) && b.heldUp(lastFetchMS) && firstMS > 0 && firstMS < b.attempt.StartMS
	})
	switch {
	case len(mixed) > 0:
		c.Confidence, c.Summary = confidence, "Rows may be lost or doubled: maps that partition at random ran again during the shuffle"
		c.note("%s had finished on %s and was run again, so reducers can have read two different partitions of its rows.",
			capitalized(mixed[0].name()), mixed[0].ended.Host)
		for _, b := range mixed {
			c.Subject.Tasks = append(c.Subject.Tasks, b.task.ID)
		}
		c.Fix = "Do not trust this result: run the job again. " + c.Fix
	case len(s.job.Masters) > 1:
		c.Summary = "A second master took over a job that partitions at random"
		c.note("If it kept finished reducers and ran a map again, rows are lost or doubled.")
	default:
		c.Summary = "Maps that partition at random ran twice"
		c.note("No reducer read the output of an earlier attempt, so this result is sound. Losing a worker during the shuffle would spoil it.")
	}
	return found(c)
}

// A seeded rand repeats itself.
var randomCall = regexp.MustCompile(`(?i)\b(?:rand|uuid)\(\)`)

// randomPartition words what makes the partition random, or is empty.
func (s *study) randomPartition() (string, Confidence) {
	if class := cmp.Or(s.conf[partitionerKey], s.conf[oldPartitionerKey]); strings.Contains(strings.ToLower(class), "random") {
		return "Its partitioner is " + class, Likely
	}
	h := s.hive
	if h == nil {
		return "", ""
	}
	if h.ran != nil {
		for _, op := range filter(h.ran.Operators(), func(op *hiveplan.Operator) bool { return op.Kind == hiveplan.ReduceSink }) {
			for _, column := range hiveplan.FirstFew(op.Exprs("Map-reduce partition columns")) {
				if expr := op.Input().Trace(column).Expr; randomCall.MatchString(expr) {
					return fmt.Sprintf("The plan of %s partitions by %s", h.ran.Name, human.Clip(expr, maxDescription)), Likely
				}
			}
		}
		return "", ""
	}
	query := sqltext.Read(h.SQL)
	calls := slices.ContainsFunc([]string{"rand", "uuid"}, func(name string) bool { return query.Has(name, "(", ")") })
	clauses := []string{"distribute", "cluster", "group", "on"}
	switch {
	case calls && query.Mentions("rand", clauses...)+query.Mentions("uuid", clauses...) > 0:
		return "The query distributes, groups or joins by a random value; its plan (--explain) would show whether in this stage", Likely
	case s.conf[skewInDataKey] == "true" && query.HasClause("group"):
		return skewInDataKey + " makes the first stage of a GROUP BY partition at random; the plan (--explain) would show whether this is it", Possible
	case calls && query.Mentions("rand", "select")+query.Mentions("uuid", "select") > 0:
		return "The query makes a random column; its plan (--explain) would show whether rows are partitioned by it", Possible
	}
	return "", ""
}
