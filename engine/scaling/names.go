package scaling

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"sort"
	"strconv"
)

var nameEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// RandomName is the nth name of a seed: twelve letters and digits, as Heat's random names are.
func RandomName(seed string, n int) string {
	sum := sha256.Sum256(strconv.AppendInt([]byte(seed+"/"), int64(n), 10))
	return nameEncoding.EncodeToString(sum[:8])[:12]
}

// Indices are the names "0", "1", "2" and so on, less those that are removed.
// With "1" removed, position 0 is "0" and position 1 is "2".
type Indices struct{ removed []int }

// NewIndices leaves out the given names. Those that are not indices make no difference.
func NewIndices(removed []string) Indices {
	var x Indices
	for _, name := range removed {
		if index, valid := parseIndex(name); valid {
			x.removed = append(x.removed, index)
		}
	}
	slices.Sort(x.removed)
	x.removed = slices.Compact(x.removed)
	return x
}

func parseIndex(name string) (int, bool) {
	index, err := strconv.Atoi(name)
	return index, err == nil && index >= 0 && strconv.Itoa(index) == name
}

// Name gives the name at a position.
func (x Indices) Name(position int) string {
	skipped := sort.Search(len(x.removed), func(i int) bool { return x.removed[i]-i > position })
	return strconv.Itoa(position + skipped)
}

// Position gives a name's position, if it has one.
func (x Indices) Position(name string) (int, bool) {
	index, valid := parseIndex(name)
	skipped, removed := slices.BinarySearch(x.removed, index)
	return index - skipped, valid && !removed
}
