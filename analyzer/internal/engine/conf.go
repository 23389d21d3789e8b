package engine

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"diag/job"
)

// Conf is a job's settings, read and written through its engine's profile.
type Conf struct {
	*Profile
	// Hive says that Hive started the job.
	Hive   bool
	values map[string]string
	// counters are those of a console, which show the containers' sizes where the settings are missing.
	counters map[string]int64
}

// NewConf takes the job's settings, which may be missing.
func NewConf(p *Profile, j *job.Job) Conf {
	c := Conf{Profile: p, Hive: isHive(j), values: j.Conf}
	if j.Conf == nil && j.Console != nil {
		c.counters = j.Console.Counters
	}
	return c
}

// Known reports whether the job's settings were read.
func (c Conf) Known() bool { return c.values != nil }

// Has reports whether the engine has such a setting.
func (c Conf) Has(setting Setting) bool { return c.key(setting).Name != "" }

// Key names the setting for a reader: by its key or, if the engine has none, in words.
func (c Conf) Key(setting Setting) string { return cmp.Or(c.key(setting).Name, string(setting)) }

// Text is the setting's value, or its default.
func (c Conf) Text(setting Setting) string {
	key := c.key(setting)
	for _, name := range key.read() {
		if value := c.values[name]; value != "" && value != key.Unset {
			return value
		}
	}
	return key.Default
}

// Mentions reports whether any of the keys that can hold the setting has that word.
func (c Conf) Mentions(setting Setting, word string) bool {
	return slices.ContainsFunc(c.key(setting).read(), func(name string) bool {
		return strings.Contains(c.values[name], word)
	})
}

// Is reports whether a switch is known to have that value.
func (c Conf) Is(setting Setting, value bool) bool {
	return strings.EqualFold(strings.TrimSpace(c.Text(setting)), strconv.FormatBool(value))
}

// Size is a positive whole number, else the default, else 0.
func (c Conf) Size(setting Setting) int64 {
	return cmp.Or(ParseSize(c.Text(setting)), ParseSize(c.key(setting).Default))
}

// Number is a value from low to high, else the default, else 0.
func (c Conf) Number(setting Setting, low, high float64) float64 {
	for _, text := range []string{c.Text(setting), c.key(setting).Default} {
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err == nil && value >= low && value <= high {
			return value
		}
	}
	return 0
}

// Share is a value above 0 and up to 1, else the default, else 0.
func (c Conf) Share(setting Setting) float64 {
	return c.Number(setting, math.SmallestNonzeroFloat64, 1)
}

var sizeWithUnit = regexp.MustCompile(`(?i)^\s*(\d{1,15})([kmgt]?)b?\s*$`)

// ParseSize reads a positive number, with the suffixes that Hadoop and the JVM allow, and gives 0 for anything else.
func ParseSize(text string) int64 {
	match := sizeWithUnit.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	value, _ := strconv.ParseInt(match[1], 10, 64) // 15 digits fit
	if unit := strings.ToLower(match[2]); unit != "" {
		value <<= 10 * (1 + strings.Index("kmgt", unit))
	}
	return max(value, 0)
}

// Assignment is a setting with a new value.
type Assignment struct {
	// Line is ready to paste. It is empty for a setting that the engine has no key for.
	Line string
	// Note is a sentence to go with the line, or in its place.
	Note string
}

// Assign writes a setting in the syntax of the job's client.
func (c Conf) Assign(setting Setting, value any) Assignment {
	key := c.key(setting)
	if key.Name == "" {
		return Assignment{Note: fmt.Sprintf("Set %s to %v.", setting, value)}
	}
	return Assignment{Line: c.Syntax(key.Name, fmt.Sprint(value)), Note: key.Scope}
}

// InHive writes one of Hive's own settings. Evidence other than the conf, such as a stack trace, may show a job to be
// Hive's.
func (c Conf) InHive(setting Setting, value any) Assignment {
	return Assignment{Line: hiveStatement(c.Key(setting), fmt.Sprint(value))}
}
