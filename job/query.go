package job

// Query is the Hive query of which a job runs one stage. Any part may be unknown.
type Query struct {
	ID, SQL, Database string
	// Stage is Hive's name for the job, such as Stage-4.
	Stage string
	// Version is Hive's, as its jar or its client spells it.
	Version string
	// Plan is the output of EXPLAIN.
	Plan  string
	Local LocalTask
}

// LocalTask is the client's building of a job's hash tables, which only the console shows. Unknown figures are 0.
type LocalTask struct {
	MS int64
	// Rows is the size of the largest hash table.
	Rows        int64
	HeapBytes   int64
	OutOfMemory bool
}

// Operator is a step of a task's operator tree.
type Operator struct {
	// Name is its kind and number in the task, such as MAPJOIN[3]. The plan may number it differently.
	Name string
	// Parent names the operator that feeds it, and is empty for a root.
	Parent string
}

// OperatorRows is how many rows an operator passed on.
type OperatorRows struct {
	Name string
	Rows int64
}

// Stack is a place where thread dumps found a task.
type Stack struct {
	// Operators are the kinds of operator on the stack, outermost first and with spaces between: "TS FIL".
	Operators string
	// Function is the class of the UDF that the innermost operator was running, if any.
	Function string
	// InHashTable says that the task was searching a hash table.
	InHashTable bool
	Samples     int
}
