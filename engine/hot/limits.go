package hot

import "fmt"

// Limits, each far above real use. Input that passes one is refused before it costs much.
const (
	// MaxFileSize is the most bytes in one template or environment.
	MaxFileSize = 4 << 20
	// MaxNodes is the most values in one template or environment once its aliases are expanded.
	MaxNodes = 1_000_000
	// MaxDepth is how deep lists, maps and functions may nest.
	MaxDepth = 200
	// MaxValueSize bounds a function's result, and a document with its aliases expanded:
	// the bytes of its text, plus 16 for each value in it.
	MaxValueSize = 64 << 20
)

var (
	errTooDeep  = fmt.Errorf("values nest deeper than the limit of %d levels", MaxDepth)
	errTooLarge = fmt.Errorf("the result is larger than the limit of %d MiB", MaxValueSize>>20)
)
