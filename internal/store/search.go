package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"diag/analyzer"
	"diag/job"
)

const (
	// maxWords is how many words of a job are indexed. A query's first words name the table that it writes.
	maxWords    = 200
	maxSQLBytes = 16 << 10
	// maxMagnitude is the number of bits in a loss of 50 days, in milliseconds.
	maxMagnitude = 32
)

// Facets are what jobs can be filtered by, besides words and time.
var Facets = []string{"cluster", "user", "queue", "state", "verdict", "rule", "host", "engine"}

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
	// part is the end of an id, or a part of a name.
	part string
}

func words(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isSeparator)
}

// facet makes a word of an exact value, so that one index serves every mix of filters. Databases hold these words.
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

	facets := map[string]any{
		"cluster": e.Cluster, "user": e.User, "queue": e.Queue, "state": e.State, "verdict": e.Verdict,
	}
	for name, value := range facets {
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
		magnitude := min(bits.Len64(uint64(e.LostMS)), maxMagnitude)
		all = append(all, withMagnitude(magnitude, all)...)
	}
	return strings.Join(all, " ")
}

// withMagnitude prefixes words with the magnitude of a loss. A job that lost time is indexed under these too, so that
// the worst can be found without sorting all matches.
func withMagnitude(magnitude int, words []string) []string {
	marked := []string{fmt.Sprintf("0m%dx", magnitude)}
	for _, word := range words {
		marked = append(marked, marked[0]+word)
	}
	return marked
}

// terms returns the words that a job must be indexed under.
func (f Filter) terms() []string {
	var wanted []string
	for name, value := range f.Facets {
		if value != "" && name != "engine" {
			wanted = append(wanted, facet(name, value))
		}
	}
	return append(wanted, words(f.Text)...)
}

// engine is matched in the table, since the jobs that earlier versions stored are not indexed under it.
func (f Filter) engine() string { return strings.ToUpper(f.Facets["engine"]) }

// isHadoopID reports whether the text can only be an id.
func (f Filter) isHadoopID() bool {
	_, err := job.ParseID(f.Text)
	return err == nil
}

// Matches applies the filter, apart from its times, to a job that is not in the store. The diagnosis may be nil.
func (f Filter) Matches(e Entry, d *analyzer.Diagnosis) bool {
	if f.Text != "" && (slices.Contains(storedIDs(f.Text), e.ID) || job.IsPartOf(e.ID, f.Text)) {
		return true
	}
	if f.isHadoopID() || cmp.Or(f.engine(), e.Engine) != e.Engine {
		return false
	}

	wanted := f.terms()
	if len(wanted) == 0 {
		return true
	}
	have := termSet(e, d)
	return !slices.ContainsFunc(wanted, func(word string) bool { return !have[word] })
}

// Search returns at most limit jobs.
func (s *Store) Search(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	if f.Text != "" {
		ids, _ := json.Marshal(storedIDs(f.Text)) // strings always encode
		found, err := s.entries(ctx, "jobs WHERE id IN (SELECT value FROM json_each(?))", string(ids))
		if err == nil && len(found) == 0 {
			found, err = s.dagsOf(ctx, "", f.Text, "key DESC", limit)
		}
		if err != nil || len(found) > 0 || f.isHadoopID() {
			return found, err
		}
	}

	// Some scripts have no spaces between words, and the index refuses a word that it would cut differently.
	found, err := s.byWords(ctx, f, limit)
	if text := strings.TrimSpace(f.Text); len(found) == 0 && notWords.MatchString(text) {
		f.Text, f.part = "", text
		return s.byWords(ctx, f, limit)
	}
	return found, err
}

var notWords = regexp.MustCompile(`^[\d_]+$|[[:^ascii:]]`)

// inTable is the part of a filter that the index does not have. Its parameters are those of Filter.columns.
const inTable = "?3 IN ('', engine) AND (?4 = '' OR substr(id, -length(?4)) = ?4 OR instr(name, ?4))"

func (f Filter) columns(more ...any) []any {
	return append([]any{keyAt(f.SinceMS), cmp.Or(f.Before, math.MaxInt64), f.engine(), f.part}, more...)
}

func (s *Store) byWords(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	wanted := f.terms()
	switch {
	case f.Worst:
		return s.worst(ctx, f, wanted, limit)
	case len(wanted) > 0:
		return s.matching(ctx, f, wanted, "search.rowid DESC", limit)
	}
	return s.entries(ctx, "jobs WHERE key >= ?1 AND key < ?2 AND "+inTable+" ORDER BY key DESC LIMIT ?5",
		f.columns(limit)...)
}

// worst goes down from the largest magnitude, which spares sorting the many small losses.
func (s *Store) worst(ctx context.Context, f Filter, wanted []string, limit int) ([]Entry, error) {
	worst := []Entry{}
	for magnitude := maxMagnitude; magnitude > 0 && len(worst) < limit; magnitude-- {
		found, err := s.matching(ctx, f, withMagnitude(magnitude, wanted), "lost_ms DESC, key DESC", limit-len(worst))
		if err != nil {
			return nil, err
		}
		worst = append(worst, found...)
	}
	return worst, nil
}

// matching returns the jobs within the filter's times that are indexed under all the wanted words.
func (s *Store) matching(ctx context.Context, f Filter, wanted []string, order string, limit int) ([]Entry, error) {
	quoted := `"` + strings.Join(wanted, `" "`) + `"`
	return s.entries(ctx, `
		search CROSS JOIN jobs ON key = search.rowid
		WHERE search MATCH ?5 AND search.rowid >= ?1 AND search.rowid < ?2 AND `+inTable+`
		ORDER BY `+order+` LIMIT ?6`,
		f.columns(quoted, limit)...)
}
