package mapreduce

import "diag/job"

// Used reports whether a counter bears on any measure.
func Used(group, name string) bool {
	var c Counters
	c.Add(group, name, 1)
	return c.measures != job.Measures{} || c.fallback != job.Measures{} || c.operators != nil || c.copiedBytes > 0
}
