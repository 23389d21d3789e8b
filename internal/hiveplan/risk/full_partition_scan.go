package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/sqltext"
	"diag/internal/human"
)

// FullPartitionScan finds scans of a partitioned table that no condition prunes.
// A condition that prunes vanishes from the plan, and the table's total is not
// in it, so this takes EXTENDED together with the SQL or the syntax tree.
func FullPartitionScan(in Input) Result {
	switch {
	case in.Plan == nil || !in.Plan.Extended:
		return Result{Needs: needsExtended + ", which lists the partitions read"}
	case in.Plan.Flattened:
		return Result{Needs: needsNesting}
	}
	f := read(in)
	var risks []Risk
	var needs, pruned string
	for _, scan := range in.Plan.Operators {
		if scan.Kind != hiveplan.TableScan || scan.Alias == "" || stopsEarly(scan) {
			continue
		}
		if len(scan.Partitions) == 0 {
			if scan.Table == nil && scan.Vertex.Role == hiveplan.Map {
				needs = cmp.Or(needs, "the paths that "+scan.Alias+" reads, which this plan does not tell apart")
			}
			continue
		}
		switch r, state := f.judgeScan(scan); state {
		case unpruned:
			risks = append(risks, r)
		case unclear:
			needs = "the SQL that reads " + scan.TableName() + ", views included: a partition filter does not show in the plan"
		case restricted:
			pruned = fmt.Sprintf("%s is read in %s", scan.TableName(), human.Plural(int64(len(scan.Partitions)), "partition"))
			if len(scan.Partitions) > 1 {
				pruned += ", under a condition on a partition column"
			}
		}
	}
	return conclude(in.Plan, risks, needs, cmp.Or(pruned, "no partitioned table is scanned"))
}

// stopsEarly tells whether a scan only feeds a LIMIT, and so ends after a few rows.
func stopsEarly(scan *hiveplan.Operator) bool {
	op := scan
	for len(op.Children) == 1 && op.Children[0].Kind == hiveplan.Select {
		op = op.Children[0]
	}
	return len(op.Children) == 1 && op.Children[0].Kind == hiveplan.Limit
}

type pruning int

const (
	unclear pruning = iota
	restricted
	unpruned
)

func (f facts) judgeScan(scan *hiveplan.Operator) (Risk, pruning) {
	if len(scan.Partitions) == 1 {
		return Risk{}, restricted
	}
	table, predicate := scan.Table, filterOf(scan)
	futile := 0 // mentions in a filter that cannot prune
	if !canPrune(predicate, table, 0) {
		futile = len(slices.DeleteFunc(hiveplan.ColumnsIn(predicate), func(c string) bool { return !isPartition(table, c) }))
	}
	anywhere, inConditions := 0, 0
	for _, column := range table.PartitionColumns {
		anywhere += f.mentions(column)
		inConditions += f.query.Mentions(column, "where", "on", "having")
	}
	r := fullScanRisk(scan)
	switch named := f.mentions(table.ShortName()) > 0; {
	case named && anywhere <= futile:
	case named && inConditions > futile:
		return r, restricted
	case named && f.query.Known():
		r.Certainty = Possible
		r.note("the query names a partition column elsewhere, and may filter on it under another name")
	case futile > 0:
		r.Certainty = Possible
		r.note("another condition, which the plan does not show, may still prune")
	default:
		return r, unclear
	}
	if futile > 0 {
		r.note("the filter %s mixes a partition column with others, so it cannot prune", predicate)
	}
	return r, unpruned
}

func (f facts) mentions(word string) int {
	if f.query.Known() {
		return f.query.Mentions(word)
	}
	return f.Plan.SyntaxWords[strings.ToLower(word)]
}

func filterOf(scan *hiveplan.Operator) string {
	if len(scan.Children) != 1 {
		return ""
	}
	return scan.Children[0].Predicate()
}

func isPartition(t *hiveplan.Table, column string) bool {
	return slices.Contains(t.PartitionColumns, column)
}

// canPrune tells whether a predicate can be false for a whole partition.
func canPrune(predicate string, t *hiveplan.Table, depth int) bool {
	const maxDepth = 50
	if depth > maxDepth {
		return true
	}
	prunes := func(part string) bool { return canPrune(part, t, depth+1) }
	if inner, ok := hiveplan.Argument(predicate, ""); ok {
		return prunes(inner)
	}
	if parts := hiveplan.SplitOutside(predicate, " or "); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part string) bool { return !prunes(part) })
	}
	if parts := hiveplan.SplitOutside(predicate, " and "); len(parts) > 1 {
		return slices.ContainsFunc(parts, prunes)
	}
	if inner, ok := strings.CutPrefix(predicate, "not "); ok {
		return slices.ContainsFunc(hiveplan.ColumnsIn(inner), func(c string) bool { return isPartition(t, c) })
	}
	columns := hiveplan.ColumnsIn(predicate)
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(c string) bool { return !isPartition(t, c) })
}

func fullScanRisk(scan *hiveplan.Operator) Risk {
	r := at(scan, Likely)
	r.addTable(scan)
	for _, column := range scan.Table.PartitionColumns {
		r.Columns = append(r.Columns, Column{column, scan.Table.Types[column]})
	}
	partitions := human.Plural(int64(len(scan.Partitions)), "partition")
	r.Summary = fmt.Sprintf("No condition prunes %s by %s, so %s reads all %s.",
		scan.TableName(), strings.Join(scan.Table.PartitionColumns, " or "), where(scan), partitions)
	r.note("the plan lists %s for %s", partitions, scan.Alias)
	first := scan.Table.PartitionColumns[0]
	r.Fix = Fix{
		Advice: "If not all partitions are meant, add a condition on the partition column alone, joined by AND, such as:",
		SQL:    sqltext.Column{Qualifier: sqltext.Alias(scan), Name: first}.SQL() + " = " + sqltext.String(scan.Partitions[len(scan.Partitions)-1][first]),
		Caveat: "Rows of the other partitions are then left out.",
	}
	return r
}
