package dashboards

import (
	"fmt"
	"strings"
)

// of selects a metric of the chosen cluster.
func of(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(append([]string{`cluster="$cluster"`}, matchers...), ", ") + "}"
}

// growth is what a counter gained in one step. increase() will not do: a series appears with its first job's value, and
// after a restart it may come back higher than it was.
//
// The value before is that of a step ago or, if the agent was not scraped then, the last one known. It is subtracted only
// if the same process gave it.
const growth = `sum by (BY) (
  COUNTER - (
    (COUNTER offset $__interval
      or last_over_time(COUNTER[1d] offset $__interval) unless on (job, instance) STARTED offset $__interval)
    and on (job, instance) STARTED == last_over_time(STARTED[1d] offset $__interval)
  ) >= 0
  or COUNTER
)`

// added is a counter's gain in each step, summed by some labels.
func added(by, counter string) string {
	return strings.NewReplacer("BY", by, "COUNTER", counter, "STARTED", "diag_start_timestamp_seconds").Replace(growth)
}

// total is a counter's gain over the dashboard's time range.
func total(by, counter string) string {
	return fmt.Sprintf("sum_over_time((%s)[$__range:$__interval])", added(by, counter))
}

// peak is a gauge's highest value in each step, so that a brief one is not stepped over.
func peak(gauge string) string { return "max_over_time(" + gauge + "[$__interval])" }

// largest ranks the ten largest that are above zero.
func largest(expr string) string { return fmt.Sprintf("sort_desc(topk(10, %s > 0))", expr) }

// quantile is that of what a histogram observed in each step.
func quantile(q float64, by, histogram string) string {
	return fmt.Sprintf("histogram_quantile(%g, %s) >= 0", q, added(by+", le", of(histogram+"_bucket")))
}

// by is the only query of a panel, with a series for each value of a label.
func by(label, expr string) []query { return []query{{"{{" + label + "}}", expr}} }

// one is the only query of a panel, with one series.
func one(expr string) []query { return []query{{"__auto", expr}} }
