package hot

import (
	"fmt"
	"strings"
)

// Suggest gives the candidate that name is most likely a misspelling of, or "" if none is close.
func Suggest(name string, candidates []string) string {
	if len(name) > 200 {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	best, limit := "", min(max(1, len(typed)/3), 3)+1
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+4*limit {
			continue
		}
		d := editDistance(typed, []rune(strings.ToLower(candidate)))
		if d < len(typed) && (d < limit || d == limit && best != "" && candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// DidYouMean is the end of a message about an unknown name: `; did you mean "x"?`, or "".
func DidYouMean(name string, candidates []string) string {
	if best := Suggest(name, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b []rune) int {
	n := len(b) + 1
	rows := make([]int, 3*n)
	older, old, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range old {
		old[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
