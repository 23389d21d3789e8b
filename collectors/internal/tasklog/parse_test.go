package tasklog

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"diag/internal/testkit"
	"diag/job"
)

func parsed(t testing.TB, text string) job.Log {
	var p Parser
	if err := p.Parse("syslog", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return p.Log()
}

func hiveLines(lines ...string) (text string) {
	for _, line := range lines {
		second, message, _ := strings.Cut(line, " ")
		text += "2026-01-02T10:00:" + second + ",000 INFO [main] org.apache.hadoop.hive.ql.exec.Operator: " +
			message + "\r\n"
	}
	return text
}

var vectorised = hiveLines(
	"01 Initializing operator MAP[0]",
	"01 \n<MAP>Id =0\n  <Children>null\n  <\\Children>\n  <Parent><\\Parent>\n<\\MAP>",
	"01 Initializing operator TS[0]",
	"01 Initializing operator HASHTABLEDUMMY[7]",
	"02 Initializing operator MAPJOIN[9]",
	"02 ******* Load from HashTable for input file: x",
	"03 \tLoad back 1 hashtable file",
	"22 Initializing Operator: FS[11]",
	"23 FS[11]: records written - 10",
	"24 FS[11]: records written - 42",
	"24 classpath = [/lib/hive-exec-3.1.3.jar]",
	"25 table 0 has 4000 rows for join key [a, 1]",
	"26 Table 0 has 1000 rows for join key [b, 2]",
)

func TestHiveLines(t *testing.T) {
	got := parsed(t, vectorised)
	want := job.Log{
		FirstMS:     got.FirstMS,
		ReadyMS:     got.FirstMS + 21_000,
		HashTableMS: 20_000,
		HiveVersion: "3.1.3",
		HotKey:      "[a, 1]",
		HotKeyRows:  4000,
		Operators: []job.Operator{
			{Name: "TS[0]"},
			{Name: "MAPJOIN[9]", Parent: "TS[0]"},
			{Name: "FS[11]", Parent: "MAPJOIN[9]"},
		},
		OperatorRows: []job.OperatorRows{{Name: "FS[11]", Rows: 42}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPrintedTreeKeepsItsBranches(t *testing.T) {
	const tree = `<MAP>Id =9
  <Children>
    <TS>Id =0
      <Children>
        <FS>Id =1
          <Parent>Id = 0 nullId = 6 
          <HASHTABLEDUMMY>Id =6
            <Parent><\Parent>
          <\HASHTABLEDUMMY><\Parent>
        <\FS>
        <RS>Id =2
        <\RS>
`
	want := []job.Operator{{Name: "TS[0]"}, {Name: "FS[1]", Parent: "TS[0]"}, {Name: "RS[2]", Parent: "TS[0]"}}
	if diff := cmp.Diff(want, parsed(t, tree).Operators); diff != "" {
		t.Error(diff)
	}
}

// dump takes frames innermost first, with ~ for the package of Hive's operators.
func dump(frames string) string {
	text := "\"main\" #1 runnable\n"
	for frame := range strings.FieldsSeq(frames) {
		text += "\tat " + strings.Replace(frame, "~", "org.apache.hadoop.hive.ql.exec.", 1) + "(X.java:1)\n"
	}
	return text + "\n\"Finalizer\" waiting\n\tat org.apache.hadoop.hive.ql.exec.LimitOperator.process(X.java:1)\n\n"
}

func TestAStackIsChargedToItsInnermostOperatorAndFunction(t *testing.T) {
	const scan = " ~Operator.forward ~TableScanOperator.process ~MapOperator.process"
	for frames, want := range map[string]job.Stack{
		"java.util.HashMap.get com.example.Geo.lookUp com.example.Geo.evaluate " +
			"org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge.evaluate " +
			"~ExprNodeEvaluator.evaluate ~SelectOperator.process" + scan: {Operators: "TS SEL", Function: "Geo"},
		"java.util.HashMap$TreeNode.find java.util.HashMap.get ~MapJoinOperator.setMapJoinKey " +
			"~MapJoinOperator.process ~Operator.forward " +
			"~CommonJoinOperator.genObject ~MapJoinOperator.process" + scan: {Operators: "TS MAPJOIN MAPJOIN",
			InHashTable: true},

		"~vector.VectorGroupByOperator$Mode.flush ~vector.VectorGroupByOperator.closeOp ~Operator.close": {
			Operators: "GBY",
		},

		"org.apache.hadoop.mapred.LineRecordReader.next": {Operators: "TS"},

		"java.util.HashMap.get java.lang.ClassLoader.loadClass": {},
	} {
		want.Samples = 2
		if got := parsed(t, dump(frames)+dump(frames)).Stacks; len(got) != 1 || got[0] != want {
			t.Errorf("%s gives %+v, want %+v", frames, got, want)
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(vectorised + dump("a.B.evaluate ~FilterOperator.process"))
	f.Add(
		"2026-01-02 10:00:01,000 INFO [main] a.MapTask: Processing split: Paths:/a:0+9,InputFormatClass: " +
			"x\nException in thread \"main\" x\n<A>Id =1<\\A><\\A>",
	)
	f.Fuzz(func(t *testing.T, text string) {
		var p Parser
		if err := ParseAggregated(
			strings.NewReader("Container: container_1 on a\nLogType:syslog\n"+text),
			func(job.Place, string) func([]byte) { return p.Line },
		); err != nil {
			t.Fatal(err)
		}
		log, seen := p.Log(), map[string]bool{"": true}
		for _, op := range log.Operators {
			if seen[op.Name] || !seen[op.Parent] {
				t.Errorf("not a tree with parents first: %+v", log.Operators)
			}
			seen[op.Name] = true
		}
		if log.HashTableMS < 0 || log.HotKeyRows < 0 {
			t.Errorf("got %+v", log)
		}
	})
}

// BenchmarkLogs reads 1 and 100 copies of a job's logs. Memory is constant if both keep the same.
func BenchmarkLogs(b *testing.B) {
	for name, folder := range map[string]func(*testing.B) string{
		"trimmed": func(b *testing.B) string { return testkit.Own(b, "h2-double-key-dumps").Folder },
		"whole":   func(b *testing.B) string { return testkit.Shared(b, "recordings", "h2-double-key-dumps") },
	} {
		for _, copies := range []int{1, 100} {
			b.Run(fmt.Sprint(name, "-", copies), func(b *testing.B) {
				data := testkit.Must(os.ReadFile(filepath.Join(folder(b), "yarn-logs.txt")))
				b.SetBytes(int64(copies * len(data)))
				var p Parser
				before := liveBytes()
				for b.Loop() {
					readers := make([]io.Reader, copies)
					for i := range readers {
						readers[i] = bytes.NewReader(data)
					}
					if p = (Parser{}); ParseAggregated(
						io.MultiReader(readers...),
						func(job.Place, string) func([]byte) { return p.Line },
					) != nil {
						b.Fatal("cannot read")
					}
				}
				b.ReportMetric(max(liveBytes()-before, 0)/1024, "kept-KB")
				runtime.KeepAlive(&p)
				runtime.KeepAlive(data)
			})
		}
	}
}

func liveBytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

func TestAnErrorWithNoTraceHidesNoOther(t *testing.T) {
	const at = "2026-01-02 10:00:00,000 ERROR [main] org.apache.hadoop."
	const silent = "Halting due to Out Of Memory Error...\n" + at +
		"YarnUncaughtExceptionHandler: Thread Thread[a,5,main] threw an Error.  Shutting down now...\n"
	for text, want := range map[string]string{
		silent: "java.lang.OutOfMemoryError",

		silent + at + "YarnChild: Exception running child : java.io.IOException": "java.io.IOException",

		at + "LocalContainerLauncher: Error running local (uberized) 'child' : " +
			"java.lang.StackOverflowError": "java.lang.StackOverflowError",
	} {
		if got := parsed(t, text).Trace; got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
