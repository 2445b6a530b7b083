package schema

import (
	"fmt"
	"strconv"

	"hearth/engine/hot"
)

// Text writes a value as text.
func Text(v any) string {
	switch v {
	case nil:
		return "None"
	case true:
		return "True"
	case false:
		return "False"
	}
	return fmt.Sprint(v)
}

// Dumps writes a value as JSON.
func Dumps(v any) string { return string(hot.JSON(v)) }

// ParseNumber reads an integer or a float.
func ParseNumber(s string) (any, bool) {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}
