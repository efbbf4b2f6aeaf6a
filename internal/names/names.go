// Package names compares names as the engine does, ignoring case.
package names

import (
	"cmp"
	"fmt"
	"strings"
)

// Match reports whether name fits pattern, in which * stands for any text.
func Match(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	part, pattern, wild := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, part)
	if !wild {
		return ok && name == ""
	}
	for ok {
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}

// maxCompared keeps the quadratic comparison away from text that is no name.
const maxCompared = 128

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" if none is close. Of equally close ones it takes the first in sort order.
func Nearest(name string, candidates []string) string {
	if len(name) > maxCompared {
		return ""
	}
	name = strings.ToLower(name)
	best, least := "", max(2, len(name)/3)+1
	for _, c := range candidates {
		if max(len(c)-len(name), len(name)-len(c)) > least {
			continue
		}
		d := distance(name, strings.ToLower(c))
		if d < len(name) && (d < least || d == least && c < best) {
			best, least = c, d
		}
	}
	return best
}

// Hint returns "; did you mean X?", or "" if no candidate is close.
func Hint(name string, candidates []string) string {
	if near := cmp.Or(Nearest(name, candidates), completion(name, candidates)); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// leastPart is the shortest text that is taken for a part of a name.
const leastPart = 4

// completion returns the shortest candidate that holds name, as BP_Hero_C holds Hero, or "".
func completion(name string, candidates []string) (best string) {
	if len(name) < leastPart {
		return ""
	}
	name = strings.ToLower(name)
	for _, c := range candidates {
		shorter := best == "" || len(c) < len(best) || len(c) == len(best) && c < best
		if shorter && strings.Contains(strings.ToLower(c), name) {
			best = c
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b string) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
		before, last, row = last, row, before
	}
	return last[len(b)]
}

// What every view calls the traffic that is not a property or an RPC.
const (
	Unattributed = "unattributed"
	Overhead     = "headers, spawns, resends"
)
