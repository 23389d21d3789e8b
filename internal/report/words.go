package report

import (
	"slices"
	"strings"
	"time"

	"diag/internal/human"
)

const (
	separator = " · "
	// maxName is the most characters shown of a name that a user chose.
	maxName = 100
)

// join puts the parts that are not empty on one line.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// OrBlank formats a number, and returns an empty text for one that is unknown.
func OrBlank[N human.Number](value *N, format func(N) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

// namedDuration returns a text such as "queue 4.2s", or an empty one if the time is unknown.
func namedDuration(name string, ms *int64) string {
	return human.Labelled(name+" ", OrBlank(ms, human.Duration))
}

func gbHours(value float64) string {
	switch {
	case value < 1:
		return human.Decimal(60*value) + " GB-minutes"
	case value < 100:
		return human.Decimal(value) + " GB-hours"
	}
	return human.Count(value) + " GB-hours"
}

func bytesPerSecond(bytes float64) string { return human.Bytes(bytes) + "/s" }

func dateAndTime(ms int64) string { return time.UnixMilli(ms).Format("2006-01-02 15:04 MST") }
