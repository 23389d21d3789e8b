package knownerrors

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"diag/job"
)

// Evidence is what is known of one failure.
type Evidence struct {
	// Texts has the most telling first: the attempt's diagnostics, its trace, stderr, stdout, the job's diagnostics
	// and the client's error.
	Texts []string
	// Client may be empty.
	Client job.Client
	// Engine is MAPREDUCE, TEZ or SPARK.
	Engine string
	// Role is where the failure happened: map, reduce, am, client, or empty if that is unknown.
	Role                string
	User, ApplicationID string
	// Input is the file that the task read, if it was only one.
	Input string
	// Setting may be nil, and returns nothing for a value that is unknown.
	Setting func(key string) string
}

// Match is a known error, worded for one failure.
type Match struct {
	ID, Title string
	// Line is the whole line that names the cause.
	Line string
	// Cause is one or two sentences. Fix is paragraphs with a blank line between them. Each is one line of prose,
	// followed by any lines to paste.
	Cause, Fix string
	// Sure is false where the message has several usual causes.
	Sure bool
	// Symptom says that the message only shows where to look for the cause.
	Symptom bool
}

// hit is the last line of one text that an entry matches.
type hit struct {
	entry  *entry
	values map[string]string
	line   line
	// These count from 0: the entry in the table, the text in the evidence, and the line in the text.
	entryIndex, textIndex, lineIndex int
}

// Find returns the known error that best explains the evidence. Its time is linear in the length of the texts.
func (t *Table) Find(e Evidence) (Match, bool) {
	if t == nil {
		t = Builtin()
	}
	hits := t.hits(e)
	slices.SortFunc(hits, compareHits)

	for _, h := range hits {
		h.entry.addValues(h.values, append([]string{h.line.text}, e.textsFrom(h.textIndex)...))

		// A site's template can fail in a branch that loading did not take. The next best entry then answers.
		match, err := h.entry.answer(e, h.line.text, h.values)
		if err == nil {
			match.Sure = match.Sure && !h.line.warning
			if e.isSpark() && !h.entry.isOwn() {
				match.Fix = withoutMapReduce(match.Fix)
			}
			return match, true
		}
	}
	return Match{}, false
}

func (t *Table) hits(e Evidence) []hit {
	var hits []hit
	// Once a text shows an exception that is no mere symptom, a later text counts only if it shows the same one.
	// Anything else in it was caught and printed, or came of that exception.
	var failure string
	var sawException bool

	for textIndex, text := range e.Texts {
		if !strings.Contains(text, failure) {
			continue
		}

		lines := splitLines(text)
		found := t.hitsIn(e, textIndex, lines)
		hits = append(hits, found...)

		exception := firstException(lines)
		sawException = sawException || exception != ""
		if failure == "" && !slices.ContainsFunc(found, hit.isSymptom) {
			failure = exception
		}
	}

	// A warning is the cause only if nothing else went wrong, as when a client is still retrying.
	if sawException || slices.ContainsFunc(hits, func(h hit) bool { return !h.line.warning }) {
		return slices.DeleteFunc(hits, func(h hit) bool { return h.line.warning })
	}
	return hits
}

func (t *Table) hitsIn(e Evidence, textIndex int, lines []line) []hit {
	var hits []hit
	texts, isSpark := e.textsFrom(textIndex), e.isSpark()

	for entryIndex, candidate := range t.entries {
		if len(candidate.Roles) > 0 && !slices.Contains(candidate.Roles, e.Role) || candidate.Spark && !isSpark {
			continue
		}

		h, found := candidate.lastHit(texts[0], lines)
		if found && candidate.appliesTo(h.values, texts) {
			h.entryIndex, h.textIndex = entryIndex, textIndex
			hits = append(hits, h)
		}
	}
	return hits
}

// textsFrom puts one text before the others, so that values come from it if they can.
func (e Evidence) textsFrom(index int) []string {
	return slices.Concat(e.Texts[index:index+1], e.Texts[:index], e.Texts[index+1:])
}

// lastHit looks from the end, where a chain has its root and a log has what ended the program. It takes a warning only
// from the last log record, and only if no other line matches.
func (e *entry) lastHit(text string, lines []line) (h hit, found bool) {
	possible := e.Match.possibleIn(text)
	if len(possible) == 0 || len(e.Below) > 0 && len(e.Below.possibleIn(text)) == 0 {
		return h, false
	}

	values := map[string]string{}
	for i, l := range slices.Backward(lines) {
		if l.warning && (found || l.record != lines[len(lines)-1].record) {
			continue
		}

		clear(values)
		if !e.standsBelow(values, lines[:i], l) || !possible.capture(values, l.message) {
			continue
		}

		h, found = hit{entry: e, values: values, line: l, lineIndex: i}, true
		if !l.warning {
			break
		}
		values = map[string]string{}
	}
	return h, found
}

// maxLinesAbove covers a Python frame with a statement of several lines, each of them underlined.
const maxLinesAbove = 12

// standsBelow checks the key below against the lines that are indented further, directly above a line.
func (e *entry) standsBelow(values map[string]string, above []line, l line) bool {
	if len(e.Below) == 0 {
		return true
	}

	for _, previous := range slices.Backward(above[max(0, len(above)-maxLinesAbove):]) {
		if previous.indent <= l.indent {
			return false
		}
		if e.Below.capture(values, previous.text) {
			return true
		}
	}
	return false
}

func (e *entry) appliesTo(values map[string]string, texts []string) bool {
	if e.Unless.capture(map[string]string{}, texts[0]) {
		return false
	}
	return len(e.With) == 0 || e.With.capture(values, texts...)
}

func (e *entry) addValues(values map[string]string, texts []string) {
	for _, p := range e.Values {
		patterns{p}.capture(values, texts...)
	}
}

func (h hit) isSymptom() bool { return h.entry.Kind == kindSymptom }

// compareHits puts the best first. Symptoms are listed with the most telling first, wherever they stand in the texts.
func compareHits(a, b hit) int {
	if a.isSymptom() && b.isSymptom() {
		return cmp.Or(cmp.Compare(a.entryIndex, b.entryIndex), cmp.Compare(a.textIndex, b.textIndex))
	}

	return cmp.Or(
		falseFirst(a.isSymptom(), b.isSymptom()),
		falseFirst(!a.entry.isOwn(), !b.entry.isOwn()),
		cmp.Compare(a.textIndex, b.textIndex),
		falseFirst(a.entry.Kind == kindGeneral, b.entry.Kind == kindGeneral),
		cmp.Compare(b.lineIndex, a.lineIndex),
		cmp.Compare(a.entryIndex, b.entryIndex),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

var ofMapReduce = regexp.MustCompile(
	`mapreduce\.|mapred\.|-libjars|-files|HADOOP_CLIENT_OPTS|ADD JAR|hive\.exec\.[a-z]`,
)

// withoutMapReduce leaves out the paragraphs of a fix that would change nothing for Spark.
func withoutMapReduce(fix string) string {
	kept := slices.DeleteFunc(strings.Split(fix, "\n\n"), func(paragraph string) bool {
		return ofMapReduce.MatchString(paragraph) && !strings.Contains(paragraph, "spark.")
	})
	return cmp.Or(strings.Join(kept, "\n\n"), "Correct what the message names.")
}
