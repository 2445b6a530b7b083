// Package builtin holds the resource types that need nothing outside hearth, apart from groups and policies.
package builtin

import (
	"math"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// Types lists the types of this package.
func Types() []*resource.Type {
	return []*resource.Type{
		&Value, &None, &RandomString, &TestResource, &Delay,
		&SoftwareConfig, &CloudConfig, &MultipartMime,
		&ResourceChain, &CloudFormationStack,
		&WaitCondition, &WaitConditionHandle, &AWSWaitCondition, &AWSWaitConditionHandle,
	}
}

// forever outlasts any timeout, and can still be added to a time.
const forever = 100 * 365 * 24 * time.Hour

func seconds(s float64) time.Duration {
	return time.Duration(math.Min(s*float64(time.Second), float64(forever)))
}

// number reads a numeric property. One that is absent or unknown is 0.
func number(properties *hot.Map, name string) float64 {
	switch n := hot.Reveal(properties.Get(name)).(type) {
	case int64:
		return float64(n)
	case float64:
		return n
	}
	return 0
}

// property reads a top-level property, if it is known and a T.
func property[T any](properties *hot.Map, name string) (T, bool) {
	value, _ := hot.Unwrap(properties.Get(name))
	typed, ok := value.(T)
	return typed, ok
}

// secretIf marks v as a secret if any of the values that it was made from holds one.
func secretIf(v any, sources ...any) any {
	if hot.HasSecret(sources) {
		return hot.Secret{Value: v}
	}
	return v
}
