package risk

import (
	"strings"

	"diag/internal/hiveplan/sqltext"
)

const (
	autoConvertJoin       = "hive.auto.convert.join"
	noConditionalTask     = "hive.auto.convert.join.noconditionaltask"
	executionEngine       = "hive.execution.engine"
	groupBySkew           = "hive.groupby.skewindata"
	joinEmitInterval      = "hive.join.emit.interval"
	optimizedHashTable    = "hive.mapjoin.optimized.hashtable"
	smallTableSize        = "hive.mapjoin.smalltable.filesize"
	indexFilter           = "hive.optimize.index.filter"
	reduceDeduplication   = "hive.optimize.reducededuplication"
	removeIdentityProject = "hive.optimize.remove.identity.project"
	samplingOrderBy       = "hive.optimize.sampling.orderby"
)

// SettingKeys returns the keys of Input.Settings that rules read.
func SettingKeys() []string {
	return []string{
		autoConvertJoin, noConditionalTask, executionEngine, groupBySkew, joinEmitInterval, optimizedHashTable,
		smallTableSize, indexFilter, reduceDeduplication, removeIdentityProject, samplingOrderBy,
	}
}

// facts is an Input with its SQL read.
type facts struct {
	Input
	query *sqltext.Query
}

func read(in Input) facts { return facts{in, sqltext.Read(in.SQL)} }

// setting returns a value in lower case, or "" if it is not known.
func (f facts) setting(key string) string {
	value, ok := f.Settings[key]
	if !ok {
		value = f.query.Settings[key]
	}
	return strings.ToLower(strings.TrimSpace(value))
}

func (f facts) on(key string) bool  { return f.setting(key) == "true" }
func (f facts) off(key string) bool { return f.setting(key) == "false" }

func set(key, value string) string { return "SET " + key + "=" + value + ";" }
