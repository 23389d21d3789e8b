package store

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"diag/analyzer"
	"diag/job"
)

const (
	// maxWords are indexed of one job, from the start of its query, which names the table that it writes.
	maxWords    = 200
	maxSQLBytes = 16 << 10
	// maxMagnitude is that of a loss of 50 days.
	maxMagnitude = 32
)

// Facets are what jobs can be filtered by, besides words and time.
var Facets = []string{"cluster", "user", "queue", "state", "verdict", "rule", "host"}

// Filter chooses jobs. Its zero value matches all.
type Filter struct {
	// Text is an id, or words that must all be in the name, the user, the queue or the query.
	Text string
	// Facets match whole values, in any letter case. A rule or host is one that a likely or confirmed finding names.
	Facets map[string]string
	// SinceMS bounds the finish time, and Before, if set, the key.
	SinceMS, Before int64
	// Worst orders by time lost instead of newest first, and leaves out the jobs that lost none.
	Worst bool
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// facet makes a word of an exact value, so that one index serves every mix of filters. Stored indexes hold these words.
func facet(name string, value any) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, name, "=", strings.ToLower(fmt.Sprint(value)))
	return fmt.Sprintf("f%x", hash.Sum64())
}

// termSet is the words that find a job. The diagnosis may be nil.
func termSet(e Entry, d *analyzer.Diagnosis) map[string]bool {
	set := map[string]bool{}
	text := e.Name + " " + e.User + " " + e.Queue
	if d != nil && d.Query != nil {
		text += " " + d.Query.SQL[:min(len(d.Query.SQL), maxSQLBytes)]
	}
	for _, word := range words(text) {
		if len(set) < maxWords {
			set[word] = true
		}
	}
	for name, value := range map[string]any{"cluster": e.Cluster, "user": e.User, "queue": e.Queue, "state": e.State, "verdict": e.Verdict} {
		set[facet(name, value)] = true
	}
	if d == nil {
		return set
	}
	for _, f := range d.Findings {
		if f.Confidence != analyzer.Possible {
			set[facet("rule", f.Rule)] = true
			for _, host := range f.Subject.Hosts {
				set[facet("host", host)] = true
			}
		}
	}
	return set
}

func terms(e Entry, d *analyzer.Diagnosis) string {
	all := slices.Sorted(maps.Keys(termSet(e, d)))
	if e.LostMS > 0 {
		all = append(all, losing(min(bits.Len64(uint64(e.LostMS)), maxMagnitude), all)...)
	}
	return strings.Join(all, " ")
}

// losing returns the words as they are indexed once more for a job whose loss has that magnitude.
func losing(magnitude int, words []string) []string {
	marked := []string{fmt.Sprintf("0m%dx", magnitude)}
	for _, word := range words {
		marked = append(marked, marked[0]+word)
	}
	return marked
}

// split returns the id that the filter names, or else the words that it asks for.
func (f Filter) split() (id string, wanted []string) {
	if id, err := job.ParseID(f.Text); err == nil {
		return id, nil
	}
	for name, value := range f.Facets {
		if value != "" {
			wanted = append(wanted, facet(name, value))
		}
	}
	return "", append(wanted, words(f.Text)...)
}

// Matches applies the filter, apart from its times, to a job that is not in the store. The diagnosis may be nil.
func (f Filter) Matches(e Entry, d *analyzer.Diagnosis) bool {
	id, wanted := f.split()
	if len(wanted) == 0 {
		return id == "" || id == e.ID
	}
	have := termSet(e, d)
	return !slices.ContainsFunc(wanted, func(word string) bool { return !have[word] })
}

// Search returns at most limit jobs.
func (s *Store) Search(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	id, wanted := f.split()
	from, before := keyAt(f.SinceMS), cmp.Or(f.Before, math.MaxInt64)
	matching := func(wanted []string, order string, limit int) ([]Entry, error) {
		return s.entries(ctx, "search CROSS JOIN jobs ON key = search.rowid WHERE search MATCH ? AND search.rowid >= ? AND search.rowid < ? ORDER BY "+order+" LIMIT ?",
			`"`+strings.Join(wanted, `" "`)+`"`, from, before, limit)
	}
	switch {
	case id != "":
		return s.entries(ctx, "jobs WHERE id = ?", id)
	case !f.Worst && len(wanted) == 0:
		return s.entries(ctx, "jobs WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?", from, before, limit)
	case !f.Worst:
		return matching(wanted, "search.rowid DESC", limit)
	}
	// Going down by magnitudes spares sorting the many small losses.
	worst := []Entry{}
	for m := maxMagnitude; m > 0 && len(worst) < limit; m-- {
		found, err := matching(losing(m, wanted), "lost_ms DESC, key DESC", limit-len(worst))
		if err != nil {
			return nil, err
		}
		worst = append(worst, found...)
	}
	return worst, nil
}
