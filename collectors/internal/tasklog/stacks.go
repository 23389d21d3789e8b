package tasklog

import (
	"bytes"
	"slices"
	"strings"

	"diag/job"
)

// maxStacks is the most places kept for one container. A task has some dozens.
const maxStacks = 1000

// operatorKinds maps the start of an operator's class to its kind in the logs. Base classes are left out.
var operatorKinds = [][2]string{
	{"TableScan", "TS"}, {"Filter", "FIL"}, {"Select", "SEL"},
	{"GroupBy", "GBY"}, {"ReduceSink", "RS"}, {"FileSink", "FS"},
	{"MapJoin", "MAPJOIN"}, {"SMBMapJoin", "MAPJOIN"}, {"Join", "JOIN"},
	{"CommonMergeJoin", "MERGEJOIN"}, {"Limit", "LIM"}, {"UDTF", "UDTF"},
	{"LateralViewJoin", "LVJ"}, {"LateralViewForward", "LVF"}, {"Script", "SCR"},
	{"PTF", "PTF"}, {"Union", "UNION"}, {"Forward", "FOR"},
	{"Extract", "EX"}, {"Demux", "DEMUX"}, {"Mux", "MUX"},
}

var lookUpMethods = []string{"get", "put", "containsKey"}

var functionMethods = []string{"evaluate", "iterate", "process", "merge", "terminate", "terminatePartial"}

// stackLog charges the main thread of each thread dump to its innermost operator and function.
type stackLog struct {
	stacks []job.Stack
	inTez  bool
	// The rest is the stack being read, whose frames come innermost first.
	inMain, forwarded, reading bool
	kinds                      []string
	current                    job.Stack
}

func (s *stackLog) line(line []byte) {
	if bytes.HasPrefix(line, []byte(`"`)) {
		s.end()
		// Tez's main thread only waits for the one that runs the task.
		s.inMain = bytes.HasPrefix(line, []byte(`"main"`)) && !s.inTez || bytes.HasPrefix(line, []byte(`"TezChild"`))
		s.inTez = s.inTez || bytes.HasPrefix(line, []byte(`"TezChild"`))
	} else if frame, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("at ")); ok && s.inMain {
		call, _, _ := bytes.Cut(frame, []byte("("))
		if dot := bytes.LastIndexByte(call, '.'); dot > 0 {
			s.frame(string(call[:dot]), string(call[dot+1:]))
		}
	}
}

func (s *stackLog) frame(class, method string) {
	name, _, _ := strings.Cut(class[strings.LastIndexByte(class, '.')+1:], "$")
	plumbing := strings.HasPrefix(class, "org.apache.hadoop.hive.ql.exec.")
	switch {
	case plumbing && strings.HasSuffix(name, "Operator"):
		s.operator(strings.TrimPrefix(name, "Vector"), method)
	case len(s.kinds) > 0:
	case strings.HasPrefix(class, "java.util.HashMap") && slices.Contains(lookUpMethods, method):
		s.current.InHashTable = s.current.Function == ""
	case strings.HasSuffix(name, "RecordReader") && method == "next":
		s.reading = true
	case s.current.Function == "" && slices.Contains(functionMethods, method) && isFunction(class, name, plumbing):
		s.current.Function, s.current.InHashTable = strings.ToValidUTF8(name, "?"), false
	}
}

func isFunction(class, name string, plumbing bool) bool {
	if plumbing {
		return strings.Contains(class, ".vector.expressions.")
	}
	return !strings.HasSuffix(name, "Bridge") && !strings.HasPrefix(class, "java.") &&
		(!strings.HasPrefix(class, "org.apache.hadoop.") || strings.Contains(class, ".udf."))
}

func (s *stackLog) operator(name, method string) {
	i := slices.IndexFunc(operatorKinds, func(kind [2]string) bool { return strings.HasPrefix(name, kind[0]) })
	switch {
	case name == "MapOperator" && method == "process":
		s.reading = true // it turns the input into rows
	case i < 0:
		s.forwarded = s.forwarded || name == "Operator" && strings.HasSuffix(strings.ToLower(method), "forward")
	case len(s.kinds) == maxOperators:
	case len(s.kinds) == 0 || s.forwarded || s.kinds[len(s.kinds)-1] != operatorKinds[i][1]:
		s.kinds, s.forwarded = append(s.kinds, operatorKinds[i][1]), false
	}
}

func (s *stackLog) end() {
	if !s.inMain {
		return
	}
	slices.Reverse(s.kinds)
	stack := s.current
	if stack.Operators = strings.Join(s.kinds, " "); stack.Operators == "" {
		stack = job.Stack{}
		if s.reading {
			stack.Operators = "TS"
		}
	}
	i := slices.IndexFunc(s.stacks, func(known job.Stack) bool {
		known.Samples = 0
		return known == stack
	})
	if i >= 0 {
		s.stacks[i].Samples++
	} else if len(s.stacks) < maxStacks {
		stack.Samples = 1
		s.stacks = append(s.stacks, stack)
	}
	*s = stackLog{stacks: s.stacks, inTez: s.inTez}
}
