package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

const (
	outputDirKey       = "mapreduce.output.fileoutputformat.outputdir"
	commitAlgorithmKey = "mapreduce.fileoutputcommitter.algorithm.version"
	// plainCommitMS is what moving a few files and ending a job take.
	plainCommitMS = 1000
)

var slowCommit = rule{
	Rule: Rule{
		ID: "slow-commit", Kind: Slowness, Title: "Committing the output took long",
		Detects: "Time that the master spent moving the output into place after the last task, or each task before its end.",
		Method: "The history gives the time after the last task, and the master's log confirms that it was the commit. A task's " +
			"commit shows only in its log; tasks whose logs were not read are taken to be as quick as the quickest that was. " +
			"Hive moves its output after the job, which diag query shows as a gap.",
		Remedy: "Write fewer files. On an object store, use a committer that renames nothing.",
	},
	readsTasks: true,
	settings:   []string{outputDirKey, commitAlgorithmKey},
	check:      checkSlowCommit,
}

func checkSlowCommit(s *study) outcome {
	writers := s.writers()
	if s.job.State != job.Succeeded || len(writers) == 0 || s.job.FinishMS == 0 {
		return ruledOut("the job has committed no output")
	}
	result := s.masterCommit()
	if c := taskCommitCause(writers); c != nil {
		result.causes = append(result.causes, c)
	}
	for _, c := range result.causes {
		out := s.output()
		c.note("%s.", out.describe())
		c.Fix = s.commitFix(out)
	}
	return result
}

func (s *study) masterCommit() outcome {
	tailMS, log := max(s.job.FinishMS-s.lastMS, 0), s.masterLog()
	switch {
	case tailMS < floorMS:
		return ruledOut("the job ended %s after its last task", human.Duration(tailMS))
	case log.CommitMS == 0:
		c := &cause{Finding: Finding{Confidence: Likely}, waitMS: float64(tailMS - plainCommitMS)}
		c.Summary = fmt.Sprintf("The job went on for %s after its last task", human.Duration(tailMS))
		c.note("That is when the master commits the output. Its log would confirm it.")
		return found(c)
	case log.CommitMS < floorMS:
		return ruledOut("the job ended %s after its last task, but the commit took only %s", human.Duration(tailMS), human.Duration(log.CommitMS))
	}
	c := &cause{Finding: Finding{Confidence: Confirmed}, waitMS: float64(min(log.CommitMS, tailMS) - plainCommitMS)}
	c.Summary = fmt.Sprintf("The master took %s to commit the output", human.Duration(log.CommitMS))
	c.note("No task ran meanwhile%s.", human.Labelled("; the committer was ", log.Committer))
	return found(c)
}

func (s *study) masterLog() job.Log {
	if len(s.job.Masters) == 0 {
		return job.Log{}
	}
	return s.job.Logs[s.job.Masters[len(s.job.Masters)-1].Container]
}

func taskCommitCause(writers []*sample) *cause {
	commitMS := func(t *sample) float64 { return float64(t.log().CommitMS) }
	logged := filter(writers, func(t *sample) bool { return commitMS(t) > 0 })
	if !slices.ContainsFunc(logged, func(t *sample) bool { return commitMS(t) >= floorMS }) {
		return nil
	}
	worst := slices.MaxFunc(logged, func(a, b *sample) int { return cmp.Compare(commitMS(a), commitMS(b)) })
	// One log may be that of the one slow task, and says nothing of the others.
	leastShare := stats.Quantile(logged, 0, func(t *sample) float64 { return commitMS(t) / max(t.ms, 1) }) * float64(btoi(len(logged) > 1))
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	for _, t := range writers {
		if ms := cmp.Or(commitMS(t), leastShare*t.ms) - plainCommitMS; ms > 0 {
			c.claims, c.Subject.Tasks = append(c.claims, t.span(max(t.ms-ms, 0), t.ms)), append(c.Subject.Tasks, t.task.ID)
		}
	}
	c.Summary = fmt.Sprintf("The %ss took up to %s each to commit their output", worst.stage.noun(), human.Duration(commitMS(worst)))
	c.note("%s spent that much of its %s after its last row. The logs of %d of %s were read.", capitalized(worst.name()),
		human.Duration(worst.ms), len(logged), human.Plural(len(writers), worst.stage.noun()))
	return c
}

func (s *study) commitFix(out output) string {
	scheme, _, _ := strings.Cut(strings.ToLower(s.conf[outputDirKey]), ":")
	committer := s.masterLog().Committer
	const copies = "A rename on an object store is slow, and on S3 a copy. "
	switch {
	case s.tool() == distCp:
		return "DistCp's commit sets the folders' attributes for -p and removes files for -delete. Leave out whichever is not needed, or copy smaller trees."
	case committer != "" && !strings.HasSuffix(committer, ".FileOutputCommitter"):
		return "Write fewer files, or look for what " + committer + " does in its commit."
	case !out.objectStore && !job.ObjectStore(scheme):
		fix := "Each file is moved by a call of its own, so write fewer, larger files. If they are few, ask the administrator why renames are slow."
		if s.conf[commitAlgorithmKey] == "1" {
			fix = fixText(fix+" Or let the tasks move their own files, side by side:", s.conf.set(commitAlgorithmKey, 2),
				"Only if no one reads the output before _SUCCESS appears: a job that fails then leaves part of it in place.")
		}
		return fix
	case scheme == "s3a":
		return fixText(copies+"From Hadoop 3.1, a job that uses the new API's FileOutputFormat can commit without one:",
			s.conf.set("fs.s3a.committer.name", "directory"), "Otherwise write to HDFS, and copy the result with DistCp.")
	case scheme == "gs", scheme == "abfs", scheme == "abfss":
		return fixText(copies+"From Hadoop 3.3.5, a job that uses the new API's FileOutputFormat can rename in parallel:",
			s.conf.set("mapreduce.outputcommitter.factory.scheme."+scheme, "org.apache.hadoop.mapreduce.lib.output.committer.manifest.ManifestCommitterFactory"),
			"Otherwise write fewer files.")
	}
	return copies + "Use the store's own committer, or write to HDFS and copy the result with DistCp."
}
