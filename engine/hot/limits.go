package hot

import (
	"fmt"
	"sync"
)

// Limits, each far above real use. Input that passes one is refused before it costs much.
const (
	// MaxFileSize is the most bytes in one template or environment.
	MaxFileSize = 2 << 20
	// MaxNodes is the most values in one template or environment once its aliases are expanded.
	MaxNodes = 500_000
	// MaxDepth is how deep lists, maps and functions may nest.
	MaxDepth = 200
	// MaxValueSize bounds a function's result, and a document with its aliases expanded:
	// the bytes of its text, plus 32 for each value in it.
	MaxValueSize = 64 << 20
	// MaxStackSize bounds what functions make for all the resources of one template, and likewise for its outputs.
	MaxStackSize = 4 * MaxValueSize

	valueWeight = 32
	// maxWork bounds the results of all the functions in one resource or output together.
	maxWork = 3 * MaxValueSize
	// maxScan bounds the bytes that one call may search through.
	maxScan       = 16 * MaxValueSize
	maxSeparators = 200_000
	maxProblems   = 100
)

// limitError says that input passes a limit. Its text never holds a value.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errTooDeep  = limitError(fmt.Sprintf("values nest deeper than the limit of %d levels", MaxDepth))
	errTooLarge = limitError(fmt.Sprintf("the result is larger than the limit of %d MiB", MaxValueSize>>20))
	errTooMany  = limitError(fmt.Sprintf("the file, with its aliases expanded, passes the limit of %d values or %d MiB", MaxNodes, MaxValueSize>>20))
	errTooMuch  = limitError(fmt.Sprintf("the results of this template's functions together pass the limit of %d MiB", MaxStackSize>>20))
	errTooSlow  = limitError("the functions here do more work than the limit allows")
)

// meter adds up the size of values, and stops at the limit, so that a value which shares its
// parts many times over costs no more than the limit to measure.
type meter struct{ size int }

func (m *meter) grow(n int) error {
	if m.size += n; m.size > MaxValueSize {
		return errTooLarge
	}
	return nil
}

func (m *meter) measure(v any, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case string:
		m.size += len(v)
	case BigInt:
		m.size += len(v)
	case Unknown:
		m.size += len(v.Label)
	case Secret:
		return m.measure(v.Value, depth)
	case []any:
		for _, item := range v {
			if err := m.measure(item, depth+1); err != nil {
				return err
			}
		}
	case *Map:
		for _, e := range v.list() {
			m.size += len(e.key)
			if err := m.measure(e.value, depth+1); err != nil {
				return err
			}
		}
	}
	return m.grow(valueWeight)
}

// ledger holds the resources of a scope, or its outputs, to MaxStackSize together. Each counts
// with its latest evaluation, and only if that was large.
type ledger struct {
	mu    sync.Mutex
	sizes map[int]int
	total int
}

const ledgerFrom = 4 << 10

func (l *ledger) open(index int, e *evaluator) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.overdrawn = l.total-l.sizes[index] >= MaxStackSize
}

func (l *ledger) close(index int, e *evaluator, results ...any) {
	var m meter
	if e.work > maxWork {
		m.size = MaxStackSize / 2 // so that few are tried before the rest are refused at once
	} else if e.work >= ledgerFrom {
		_ = m.measure(results, 0) // it has counted up to the limit
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.size == l.sizes[index] || e.overdrawn {
		return
	}
	if l.sizes == nil {
		l.sizes = map[int]int{}
	}
	l.total += m.size - l.sizes[index]
	l.sizes[index] = m.size
}
