// Package lists holds the few operations on slices that the standard library lacks.
package lists

import "slices"

// Filter returns the matching items in a new slice.
func Filter[S ~[]T, T any](items S, match func(T) bool) S {
	var matched S
	for _, item := range items {
		if match(item) {
			matched = append(matched, item)
		}
	}
	return matched
}

// Count is how many items match.
func Count[T any](items []T, match func(T) bool) int {
	count := 0
	for _, item := range items {
		if match(item) {
			count++
		}
	}
	return count
}

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// First returns at most limit items from the start.
func First[S ~[]T, T any](items S, limit int) S { return items[:min(len(items), limit)] }

// FirstOfEach returns the first item of each kind, for at most limit kinds.
func FirstOfEach[T any, K comparable](items []T, limit int, kindOf func(T) K) []T {
	var first []T
	seen := map[K]bool{}
	for _, item := range items {
		if len(first) == limit {
			break
		}
		if kind := kindOf(item); !seen[kind] {
			seen[kind] = true
			first = append(first, item)
		}
	}
	return first
}

// Distinct keeps the first of each name that is not empty. The result is never nil.
func Distinct(names []string) []string {
	kept := []string{}
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			kept = append(kept, name)
		}
	}
	return kept
}

// ByFrequency lists the distinct names, the most frequent first.
func ByFrequency(names []string) []string {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	sorted := Distinct(names)
	slices.SortStableFunc(sorted, func(a, b string) int { return counts[b] - counts[a] })
	return sorted
}

// Set returns the names for look-up.
func Set(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
