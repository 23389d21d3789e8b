package console

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

// Parts of the events' patterns.
const (
	idNumbers   = `_\d{10,18}_\d{4,9}`
	jobID       = `job(?:` + idNumbers + `|_local\d*_\d+)`
	appID       = `application` + idNumbers
	taskID      = `task` + idNumbers + `_[mr]_\d{1,9}`
	attemptID   = `attempt` + idNumbers + `_[mr]_\d{1,9}_\d{1,9}`
	containerID = `container(?:_e\d+)?` + idNumbers + `_\d{1,9}_\d{1,9}`
)

// event is a kind of line that says something about a job.
type event struct {
	// word is in every such line. Patterns are slow, so each is tried only on a line with its word.
	word    string
	pattern *regexp.Regexp
	handle  func(p *Parser, l line, match []string)
}

func on(word, pattern string, handle func(p *Parser, l line, match []string)) event {
	return event{word, regexp.MustCompile(pattern), handle}
}

var (
	clientEvents = newEventTable(hiveEvents, hadoopEvents, tezEvents, sparkEvents, errorEvents)
	syslogEvents = newEventTable(masterEvents, tezEvents)
)

// eventTable finds in one pass over a line which words it may hold. Most lines hold none, and a search for each word
// in turn would slow down a command whose output is being read. A set of events has a bit for each.
type eventTable struct {
	events []event
	// byStart is indexed by the hash of a word's first four bytes. Short are the events whose word has fewer.
	byStart [1 << hashBits]uint64
	short   uint64
}

const hashBits = 12

func hash(fourBytes uint32) uint32 { return fourBytes * 2654435761 >> (32 - hashBits) }

func newEventTable(lists ...[]event) *eventTable {
	t := &eventTable{events: slices.Concat(lists...)}
	if len(t.events) > 64 {
		panic("more events than a set has bits")
	}
	for i, e := range t.events {
		if len(e.word) < 4 {
			t.short |= 1 << i
			continue
		}
		var start uint32
		for _, b := range []byte(e.word[:4]) {
			start = start<<8 | uint32(b)
		}
		t.byStart[hash(start)] |= 1 << i
	}
	return t
}

// match returns the first event that a message is, with its pattern's groups, which are nil if there is none.
func (t *eventTable) match(message string) (event, []string) {
	candidates := t.short
	var window uint32
	for i := range len(message) {
		window = window<<8 | uint32(message[i])
		candidates |= t.byStart[hash(window)]
	}

	for ; candidates != 0; candidates &= candidates - 1 {
		e := t.events[bits.TrailingZeros64(candidates)]
		if !strings.Contains(message, e.word) {
			continue
		}
		if groups := e.pattern.FindStringSubmatch(message); groups != nil {
			return e, groups
		}
	}
	return event{}, nil
}
