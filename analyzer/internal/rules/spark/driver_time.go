// Package spark has the rules about Spark's driver, its executors and its plans.
package spark

import (
	"cmp"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// DriverTime is time in which the executors waited for the driver.
var DriverTime = rule.Rule{
	ID:    "driver-time",
	Kind:  cause.Slowness,
	Title: "The executors were idle while the driver worked",
	Detects: "A Spark application that had executors and ran no stage for ten seconds or more, and for a fifth of " +
		"its time.",
	Method: "The pauses are added up by the action that they precede or belong to. A stream, a shell or a server, " +
		"which waits for its work, is not judged. The commit of a write and the building of a broadcast have rules " +
		"of their own.",
	Remedy: "Move that work into the executors, or give the driver fewer files to list and smaller plans.",

	OfApplication: true,
	Check:         checkDriverTime,
}

const (
	minDriverMS, minDriverShare = 10_000, 0.2
	// plainPauseMS is what the driver takes for a simple step, and firstUseMS to load Spark SQL's code.
	plainPauseMS, firstUseMS = 50, 5000
)

func checkDriverTime(p *rule.Pass) cause.Outcome {
	driver := p.Job.Driver
	switch {
	case driver == nil:
		return cause.Outcome{}
	case driver.OnDemand:
		return cause.RuledOut("the application waits for its work, as a stream, a shell or a server does")
	}

	beyondPlain := func(pause job.Pause) float64 { return max(float64(pause.MS-plainPauseMS*int64(pause.Count)), 0) }
	idleMS := stats.Sum(driver.Pauses, func(pause job.Pause) float64 { return float64(pause.MS) })
	lostMS := stats.Sum(driver.Pauses, beyondPlain) - firstUseMS
	lengthMS := float64(cmp.Or(p.Job.FinishMS, p.Job.AsOfMS) - max(p.Job.SubmitMS, p.AMStartMS()))
	if lostMS < max(minDriverMS, min(minDriverShare*lengthMS, 15*60_000)) {
		return cause.RuledOut("the executors waited for the driver for %s", human.Duration(idleMS))
	}

	c := cause.New(cause.Confirmed)
	c.WaitMS = lostMS
	c.Summarize("The executors were idle for %s while the driver worked or waited", human.Duration(idleMS))
	const shown = 3
	for _, pause := range lists.First(driver.Pauses, shown) {
		if 10*pause.MS >= driver.Pauses[0].MS {
			c.Note("%s passed %s.", human.Duration(pause.MS), where(pause))
		}
	}
	c.Fix = advice.Say("%s", driverFixes[driver.Pauses[0].Kind])
	return cause.Found(c)
}

func where(pause job.Pause) string {
	text := map[job.PauseKind]string{
		job.PauseBefore:   "in the program before ",
		job.PausePlanning: "in planning or in the command ",
		job.PauseWithin:   "between the stages of ",
		job.PauseAfter:    "after the last stage of ",
	}[pause.Kind] + cmp.Or(human.Clip(pause.CallSite, human.MaxDescription), "its end")
	if pause.Count > 1 {
		text += ", over " + human.Plural(pause.Count, "time")
	}
	return text
}

var driverFixes = map[job.PauseKind]string{
	job.PauseBefore: "Look at the driver's code before that action. Turn a loop over collected rows, or work in " +
		"pandas, into DataFrame operations, and withColumn in a loop into one select. Do any waiting before the " +
		"SparkSession is made, or after it is stopped.",
	job.PausePlanning: "Give the driver less to plan: filter on the partition columns, merge small files, and build " +
		"columns with one select and not withColumn in a loop.",
	job.PauseWithin: "Give the driver less to plan between stages: cut a long chain of transformations with " +
		"checkpoint().",
	job.PauseAfter: "Bring fewer rows to the driver. Write them from the executors, or aggregate before collecting.",
}
