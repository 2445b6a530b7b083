// Package scaling is the arithmetic of groups: batch sequences, member choice, capacity and cooldowns.
// It does no I/O and reads no clock.
package scaling

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"time"
)

// Unbounded is the upper bound of a group that has none.
const Unbounded = math.MaxInt32

// Kind is the way that an adjustment is read.
type Kind int

// The kinds of adjustment.
const (
	Exact Kind = iota
	Change
	Percent
)

// Kinds maps Heat's and AWS's spellings to kinds.
var Kinds = map[string]Kind{
	"exact_capacity": Exact, "ExactCapacity": Exact,
	"change_in_capacity": Change, "ChangeInCapacity": Change,
	"percent_change_in_capacity": Percent, "PercentChangeInCapacity": Percent,
}

// Adjustment is a request to change a group's size.
type Adjustment struct {
	Kind    Kind
	Amount  float64
	MinStep int // for Percent
}

// Apply gives the size asked for, held within the bounds.
// A percentage rounds towards zero but moves by at least one: 10% of 4 is 1, and of 25 is 2.
func (a Adjustment) Apply(current, least, most int) int {
	size := a.Amount
	switch a.Kind {
	case Change:
		size += float64(current)
	case Percent:
		size = float64(current) + a.step(current)
	case Exact:
	}
	return int(max(float64(least), min(float64(most), size)))
}

func (a Adjustment) step(current int) float64 {
	if a.Amount == 0 {
		return 0
	}
	step := math.Abs(float64(current) * a.Amount / 100)
	if step > 0 {
		step = max(1, math.Trunc(step))
	}
	return math.Copysign(max(step, float64(a.MinStep)), a.Amount)
}

// Cooldown is a span of time in which a group or a policy ignores signals.
type Cooldown struct {
	From    time.Time `json:"from"`
	Seconds float64   `json:"seconds"`
}

// Left is how much of the cooldown remains. A clock that was set back cannot make that more than its length.
func (c Cooldown) Left(now time.Time) time.Duration {
	return max(0, Seconds(c.Seconds)-max(0, now.Sub(c.From)))
}

// Seconds turns a template's number of seconds into a duration, of at most a century.
func Seconds(seconds float64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(seconds, century) * float64(time.Second))
}

var pauseTime = regexp.MustCompile(`^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?$`)

// ParsePause reads the ISO 8601 durations that PauseTime allows, such as PT1M30S, as seconds.
func ParsePause(text string) (float64, error) {
	parts := pauseTime.FindStringSubmatch(text)
	if parts == nil {
		return 0, errors.New("must be a duration of hours, minutes and seconds, such as PT1M30S")
	}
	var seconds float64
	for _, digits := range parts[1:] {
		n, _ := strconv.ParseFloat(digits, 64) // a part that is left out counts as 0
		seconds = seconds*60 + n
	}
	return seconds, nil
}
