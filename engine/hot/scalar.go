package hot

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"hearth/engine/hot/internal/python"
)

// The scalars of YAML 1.1 that are not strings. Heat keeps dates as the text that was written.
var (
	yamlWords = map[string]any{
		"": nil, "~": nil, "null": nil, "Null": nil, "NULL": nil,
		"true": true, "True": true, "TRUE": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
		"false": false, "False": false, "FALSE": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	}
	yamlInt   = regexp.MustCompile(`^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$`)
	yamlFloat = regexp.MustCompile(`^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
)

// PlainIsString reports whether text, written without quotes, is a string in YAML 1.1 as Heat reads it.
func PlainIsString(text string) bool {
	v, err := scalar(text, "", true)
	return err == nil && v == text
}

// scalar gives the value of a scalar. tag is empty unless one was written; plain is false for quoted and block text.
func scalar(text, tag string, plain bool) (any, error) {
	if tag != "" {
		return tagged(text, tag)
	}
	if !plain {
		return text, nil
	}
	if v, ok := yamlWords[text]; ok {
		return v, nil
	}
	switch {
	case text == "=" || text == "<<":
		return nil, fmt.Errorf("%s has a meaning of its own in YAML; put it in quotes", text)
	case !strings.ContainsAny(text[:1], "+-.0123456789"):
		return text, nil
	case yamlInt.MatchString(text):
		return tagged(text, "!!int")
	case yamlFloat.MatchString(text):
		return tagged(text, "!!float")
	}
	return text, nil
}

func tagged(text, tag string) (any, error) {
	switch tag {
	case "!!str", "!!timestamp":
		return text, nil
	case "!!null":
		return nil, nil
	case "!!bool":
		if v, ok := yamlWords[strings.ToLower(text)].(bool); ok {
			return v, nil
		}
	case "!!int":
		if n, ok := readInt(strings.ReplaceAll(text, "_", "")); ok {
			return wholeNumber(n), nil
		}
	case "!!float":
		if f, ok := readFloat(strings.ToLower(strings.ReplaceAll(text, "_", ""))); ok {
			return f, nil
		}
	case "!!binary":
		if raw, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
			return string(raw), nil
		}
	default:
		return nil, unknownTag(tag)
	}
	return nil, errors.New("this cannot be read as " + tag + "; put it in quotes if it is text")
}

func unknownTag(tag string) error {
	return fmt.Errorf("the tag %s is not supported here; write a function as a map, such as {Ref: name}", shorten(tag))
}

// readInt reads 10, 0b1010, 012, 0xA, and base 60 as in 1:30.
func readInt(text string) (*big.Int, bool) {
	if len(text) > python.MaxDigits {
		return nil, false
	}
	total := new(big.Int)
	digits, negative := strings.CutPrefix(text, "-")
	base := 0
	if strings.Contains(text, ":") {
		base = 10
	}
	for part := range strings.SplitSeq(digits, ":") {
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), n)
	}
	if negative {
		total.Neg(total)
	}
	return total, true
}

func readFloat(text string) (total float64, ok bool) {
	digits, negative := strings.CutPrefix(strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(text), "-")
	for part := range strings.SplitSeq(digits, ":") {
		f, ok := python.ParseFloat(part)
		if !ok {
			return 0, false
		}
		total = total*60 + f
	}
	if negative {
		total = -total
	}
	return total, true
}
