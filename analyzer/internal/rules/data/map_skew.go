package data

import (
	"cmp"
	"math"
	"strconv"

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

// MapSkew is skew in a stage that reads files.
var MapSkew = rule.Rule{
	ID: "map-skew", Kind: cause.Slowness, Title: "Some maps had much more input",
	Detects: "Maps that ran long because they read at least 1.5× as much as a typical map, in rows or in " +
		"bytes, and more than the ordinary spread of that many maps.",
	Method: "Only the time that the extra input accounts for is claimed. A file that cannot be split is the deeper " +
		"cause and takes the time instead. Without the map's log that rival stays unchecked, and where the map's " +
		"rows are much smaller than its peers', as compressed rows are, the finding is only possible.",
	Remedy:     "Lower the largest split size, so that several maps share the large files.",
	NeedsTasks: true,
	Check:      rule.EachStage(job.ReadsFiles, checkMapSkew),
	CheckText:  checkMapTail,
}

func checkMapSkew(_ *rule.Pass, st *taskstats.Stage) cause.Outcome {
	heavy, none := heavyTasks(st)
	if len(heavy) == 0 {
		return none
	}

	// Tasks that read whole files go apart, so that the deeper cause can supersede just those.
	wholeFiles := lists.Filter(heavy, (*taskstats.Task).ReadWholeFile)
	splits := lists.Filter(heavy, func(t *taskstats.Task) bool { return !t.ReadWholeFile() })
	var outcome cause.Outcome
	for _, tasks := range [][]*taskstats.Task{wholeFiles, splits} {
		if len(tasks) > 0 {
			outcome.Add(mapSkewCause(tasks))
		}
	}
	return outcome
}

func mapSkewCause(heavy []*taskstats.Task) *cause.Cause {
	worst, st := heavy[0], heavy[0].Stage
	c := cause.New(cause.Confirmed)
	c.About(heavy...)
	c.Subject.Files = taskstats.FilesOf(heavy...)
	splitBytes := splitFor(worst)
	for _, t := range heavy {
		c.Claim(t.Spread(piecesAt(t, splitBytes)))
	}
	c.Summarize("%s read %s the input of a typical %s", taskstats.SomeOf(heavy), human.Times(worst.Load), st.Noun)
	c.Note("%s", worst.AgainstTypical())

	pieces := piecesAt(worst, splitBytes)
	switch st.Tool { // no split size controls their maps
	case taskstats.SqoopImport:
		explainImportSkew(c, st.Conf)
	case taskstats.DistCp:
		explainCopySkew(c, worst, pieces)
	default:
		weighWholeFile(c, worst)
		c.Fix = smallerSplits(worst, pieces, splitBytes)
		if st.Typical.Rows == 0 && (st.PlanMentions("Format: Parquet") || st.PlanMentions("Format: ORC") ||
			st.PlanMentions("Scan parquet") || st.PlanMentions("Scan orc")) {
			c.Note("Most tasks read no row: a row group is read whole, by the task whose split holds its middle.")
			c.Fix = advice.Say("Write %s with smaller row groups, or call repartition after the scan.", st.Folder())
		}
	}
	c.Note("The saving is for %d pieces and %s.", pieces, st.SlotsBasis())
	return c
}

// splitFor is the split size that evens the task out. The size holds for every file, so it is no smaller than the input
// of nearly all the ordinary tasks, which would otherwise be cut up too.
func splitFor(t *taskstats.Task) float64 {
	st := t.Stage
	ordinary := st.Where(func(other *taskstats.Task) bool { return !other.Heavy() })
	even := math.Ceil(t.Bytes / float64(st.Pieces(t.Load)))
	return stats.Larger(even,
		min(math.Ceil(stats.Quantile(ordinary, 0.95, taskstats.Bytes)/splitSlack), math.Ceil(t.Bytes/2)))
}

func piecesAt(t *taskstats.Task, splitBytes float64) int {
	if !(splitBytes > 0) {
		return t.Stage.Pieces(t.Load)
	}
	return t.Stage.Pieces(min(t.Load, t.Bytes/splitBytes))
}

// weighWholeFile lowers the confidence while the task may have read a file that cannot be split.
func weighWholeFile(c *cause.Cause, t *taskstats.Task) {
	typicalRowBytes := t.Stage.Typical.RowBytes()
	switch files := taskstats.FilesOf(t); {
	case len(files) > 0:
		c.Note("It read %s.", human.List(files))
	case t.Stage.Typical.Rows > 0 && t.RowBytes() <= narrowRows*typicalRowBytes:
		c.Confidence = cause.Possible
		c.Note("Its rows take %s each against a typical %s, so its file may be compressed and impossible to split. "+
			"Its log would tell.", human.Bytes(t.RowBytes()), human.Bytes(typicalRowBytes))
	default:
		c.Confidence = cause.Likely
	}
}

func smallerSplits(t *taskstats.Task, pieces int, splitBytes float64) advice.Fix {
	if !(t.Bytes > 0) {
		return advice.Say("Cut the input into more even shares.")
	}

	conf, size := t.Stage.Conf, int64(splitBytes)
	changes := conf.CutSplitsAt(size, stats.Sum(t.Stage.Ran, taskstats.Bytes))
	return advice.Say("Cut splits at %s, so that %d %ss share that input:", human.Bytes(size), pieces, t.Stage.Noun).
		Set(changes...)
}

func explainImportSkew(c *cause.Cause, conf engine.Conf) {
	column := cmp.Or(conf.Text(engine.SplitColumn), "the split column")
	c.Subject.Tables = []string{conf.Text(engine.DatabaseTable)}
	c.Subject.Columns = []string{conf.Text(engine.SplitColumn)}
	c.Note("Sqoop cuts the range of %s into equal steps, whatever the number of rows in each.", column)
	c.Fix = advice.Say("Split by an indexed column whose values are spread evenly:").Paste("--split-by COLUMN").
		Say("If a few outliers stretch the range of %s, import them apart with --where. "+
			"More mappers would mostly get empty ranges.", column)
}

func explainCopySkew(c *cause.Cause, t *taskstats.Task, pieces int) {
	conf := t.Stage.Conf
	c.Subject.Files = nil // the logs name only the listing

	oneFile := t.Rows <= 2 // a row is a file or a folder
	if !oneFile && conf.Text(engine.CopyStrategy) != "dynamic" {
		c.Fix = advice.Say("Let each map take the next files when it is free:").Paste("-strategy dynamic")
		return
	}

	c.Note("One map copies a file whole, however large.")
	if t.Bytes < 2*conf.BlockBytes() {
		c.Claims = nil // a piece is at least a block
	}
	blocks := max(int(t.Bytes/conf.BlockBytes())/pieces, 1)
	c.Fix = advice.Say("Copy large files in pieces, which needs Hadoop 2.9 and HDFS as the target:").
		Paste("-blocksperchunk " + strconv.Itoa(blocks))
}
