package console

import (
	"strings"

	"diag/job"
)

// noteClient tells the client by the lines that only it prints. One that runs another, as Sqoop runs Hive and Oozie
// runs them all, stays the client, since a setting is given to it.
func (p *Parser) noteClient(l line) {
	switch {
	case p.client == job.ClientOozie:
	case strings.HasPrefix(l.message, "Oozie Launcher"), strings.HasPrefix(l.message, ">>> Invoking "):
		p.client = job.ClientOozie
	case strings.HasPrefix(l.message, "Running Sqoop version"):
		p.begin()
		p.client = job.ClientSqoop
	case strings.HasPrefix(l.message, "packageJobJar: "):
		p.begin()
		p.client = job.ClientStreaming
	case strings.HasPrefix(l.message, "Beeline version"), strings.HasPrefix(l.message, "Connecting to jdbc:hive2"):
		p.client = job.ClientBeeline
	case strings.HasPrefix(l.message, "Running Spark version"), strings.HasPrefix(l.message, "Spark context available"):
		p.begin()
		p.client = job.ClientSpark
	case !l.logged():
	case strings.HasSuffix(l.logger, ".StreamJob"):
		p.client = job.ClientStreaming
	case strings.HasSuffix(l.logger, "tools.DistCp"):
		p.client = job.ClientDistCp
	case isSqoopLogger(l.logger):
		p.client = job.ClientSqoop
	case l.fromBeeline() && p.client != job.ClientSqoop:
		p.client = job.ClientBeeline
	}
	p.paste.hadoop = p.paste.hadoop || p.client != ""
}

func isSqoopLogger(logger string) bool {
	return containsAny(logger, "sqoop.", "ImportTool", "ExportTool", "SqoopTool", "ImportJobBase", "ExportJobBase")
}

// clientOfTrace tells the client by the classes in a failure.
func clientOfTrace(text string) job.Client {
	switch {
	case containsAny(text, "org.apache.spark.", "pyspark", "py4j.") && !strings.Contains(text,
		"org.apache.hive.beeline."):
		return job.ClientSpark
	case containsAny(text, "org.apache.sqoop."):
		return job.ClientSqoop
	case containsAny(text, "org.apache.hadoop.streaming.", "PipeMapRed"):
		return job.ClientStreaming
	case containsAny(text, "org.apache.hadoop.tools.DistCp", "org.apache.hadoop.tools.mapred."):
		return job.ClientDistCp
	case containsAny(text, "org.apache.hive.beeline.", "org.apache.hive.service.", "org.apache.hive.jdbc."):
		return job.ClientBeeline
	case containsAny(text, "org.apache.hadoop.hive.ql.", "org.apache.hadoop.hive.cli."):
		return job.ClientHive
	case containsAny(text, "org.apache.hadoop.util.RunJar"):
		return job.ClientHadoop
	}
	return ""
}

// inHive notes a line that Hive prints, through whichever client.
func (p *Parser) inHive() {
	p.statement.hive = true
	switch p.client {
	case job.ClientBeeline, job.ClientOozie, job.ClientSqoop:
	default:
		p.client = job.ClientHive
	}
}
