package hiveplan

import (
	"strconv"
	"strings"
)

// Kind is the short name that Hive gives an operator in ids and task logs.
type Kind string

// The kinds that are told apart by name. There are others, such as "UDTF".
const (
	Unknown       Kind = "?"
	TableScan     Kind = "TS"
	Filter        Kind = "FIL"
	Select        Kind = "SEL"
	GroupBy       Kind = "GBY"
	ReduceSink    Kind = "RS"
	FileSink      Kind = "FS"
	HashTableSink Kind = "HASHTABLESINK"
	CommonJoin    Kind = "JOIN"
	MapJoin       Kind = "MAPJOIN"
	MergeJoin     Kind = "MERGEJOIN"
	Limit         Kind = "LIM"
	Union         Kind = "UNION"
	Forward       Kind = "FOR"
	Extract       Kind = "EX"
	Window        Kind = "PTF"
	TopNKey       Kind = "TNK"
)

const sortMergeJoinName = "Sorted Merge Bucket Map Join Operator"

var kindByName = map[string]Kind{
	"TableScan":                             TableScan,
	"Filter Operator":                       Filter,
	"Select Operator":                       Select,
	"Group By Operator":                     GroupBy,
	"Reduce Output Operator":                ReduceSink,
	"File Output Operator":                  FileSink,
	"HashTable Sink Operator":               HashTableSink,
	"Spark HashTable Sink Operator":         HashTableSink,
	"Join Operator":                         CommonJoin,
	"Map Join Operator":                     MapJoin,
	sortMergeJoinName:                       MapJoin,
	"Merge Join Operator":                   MergeJoin,
	"Limit":                                 Limit,
	"Union":                                 Union,
	"Forward":                               Forward,
	"Extract":                               Extract,
	"PTF Operator":                          Window,
	"Top N Key Operator":                    TopNKey,
	"ListSink":                              "LIST_SINK",
	"UDTF Operator":                         "UDTF",
	"Lateral View Forward":                  "LVF",
	"Lateral View Join Operator":            "LVJ",
	"Transform Operator":                    "SCR",
	"Demux Operator":                        "DEMUX",
	"Mux Operator":                          "MUX",
	"Dummy Store":                           "DUMMY_STORE",
	"HashTable Dummy Operator":              "HASHTABLEDUMMY",
	"Dynamic Partitioning Event Operator":   "EVENT",
	"Application Master Event Operator":     "EVENT",
	"Spark Partition Pruning Sink Operator": "SPARKPRUNINGSINK",
	"RCFile Merge Operator":                 "RFM",
	"ORC File Merge Operator":               "OFM",
}

// ends tells whether rows leave their vertex at an operator of this kind.
func (k Kind) ends() bool {
	switch k {
	case ReduceSink, FileSink, HashTableSink, "LIST_SINK", "EVENT", "SPARKPRUNINGSINK", "RFM", "OFM":
		return true
	default:
		return false
	}
}

// Operator is one step that rows pass through.
type Operator struct {
	Kind   Kind
	Name   string // as printed: "Map Join Operator"
	ID     string // "MAPJOIN_24"; empty where the form prints none
	Vertex *Vertex

	// Children take this operator's rows within its vertex.
	Children []*Operator
	// Inputs feed it, also through a shuffle, a hash table or an earlier
	// stage's file. Where the plan leaves that open they are all that may.
	Inputs []*Operator
	// Consumers are the operators that have this one among their Inputs.
	Consumers []*Operator

	// Rows and Bytes are Hive's estimates of its output, or -1.
	Rows, Bytes int64

	Alias      string      // of a table scan; empty if it reads an earlier stage
	Table      *Table      // of a table scan, where the plan names it
	Partitions []Partition // that a table scan reads; EXTENDED only
	Join       *Join       // nil unless it is a join

	attrs *node
}

// Attr returns the attribute of that name, such as "mode", or "".
func (op *Operator) Attr(name string) string { return op.attrs.value(name + ":") }

// Detail returns a value nested anywhere within the operator's attributes.
// The key has its colon if Hive prints one: "serde:", but "columns".
func (op *Operator) Detail(key string) string { return op.attrs.find(key).after(key) }

// Exprs returns an attribute that lists expressions, such as "keys".
func (op *Operator) Exprs(name string) []Expr { return parseExprs(op.Attr(name)) }

// Predicate returns a filter's condition, without its type.
func (op *Operator) Predicate() string {
	return strings.TrimSuffix(op.Attr("predicate"), " (type: boolean)")
}

// Columns returns the names of the columns that the operator makes, if it says.
func (op *Operator) Columns() []string { return splitList(op.Attr("outputColumnNames")) }

// Input returns the operator's input if it has exactly one, or nil.
func (op *Operator) Input() *Operator {
	if len(op.Inputs) != 1 {
		return nil
	}
	return op.Inputs[0]
}

// Intermediate tells whether the operator writes a file for a later stage.
func (op *Operator) Intermediate() bool {
	return op.Kind == FileSink && strings.HasSuffix(op.Detail("serde:"), "LazyBinarySerDe") && op.Detail("name:") == ""
}

// feed records that op's rows go to consumer.
func (op *Operator) feed(consumer *Operator) {
	consumer.Inputs = append(consumer.Inputs, op)
	op.Consumers = append(op.Consumers, consumer)
	if op.Vertex == consumer.Vertex {
		op.Children = append(op.Children, consumer)
	}
}

// numberAfter returns the whole number that follows label in s, or -1.
func numberAfter(s, label string) int64 {
	_, rest, _ := strings.Cut(s, label)
	n, err := strconv.ParseInt(rest[:len(rest)-len(strings.TrimLeft(rest, digits))], 10, 64)
	if err != nil {
		return -1
	}
	return n
}
