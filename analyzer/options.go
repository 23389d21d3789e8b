package analyzer

import (
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/runs"
	"diag/internal/knownerrors"
)

// Options are a site's choices. The zero value runs every rule, with the built-in known errors.
type Options struct {
	// RulesOff are the ids of the rules not to run.
	RulesOff    []string
	KnownErrors KnownErrors
}

// KnownErrors is a table of error messages with their causes and fixes. The zero value is the built-in table.
type KnownErrors struct{ table *knownerrors.Table }

// ParseKnownErrors puts a site's own entries, in the YAML of docs/known-errors.md, before the built-in ones.
func ParseKnownErrors(yamlText []byte) (KnownErrors, error) {
	table, err := knownerrors.Parse(yamlText)
	return KnownErrors{table}, err
}

// UsesSetting reports whether any rule or known error reads that key of a job's conf. The others need not be kept.
func (o Options) UsesSetting(key string) bool {
	return engine.Reads(key) || runs.NamesScript(key) || o.KnownErrors.table.ReadsSetting(key)
}

// UsesSetting is Options.UsesSetting with the built-in known errors.
func UsesSetting(key string) bool { return Options{}.UsesSetting(key) }
