package hot

import (
	"errors"

	"hearth/engine/hot/yaql"
)

var yaqlQuery = &function{
	name: "yaql", usage: "{expression: text, data: value}",
	doc: "Evaluates a yaql expression, in which $.data is the data.",
	shape: func(args any) error {
		if m, _ := args.(*Map); m.Has("expression") {
			return onlyKeys(m, "expression", "data")
		}
		return errShape
	},
	compile: compileYaql, fixed: true, reads: everything,
	apply: func(_ *evaluator, v any) (any, error) {
		args, _ := v.(*Map)
		parsed, err := parseYaql(args.Get("expression"))
		if err != nil {
			return nil, err
		}
		return runYaql(parsed, args)
	},
}

// compileYaql parses an expression that is written out, once.
func compileYaql(c *compiler, fn *function, f field) expr {
	var parsed *yaql.Expression
	once := fn.variant(func(once *function) {
		once.check = func(v any) (err error) {
			if args, _ := v.(*Map); !isUnknown(args.Get("expression")) {
				parsed, err = parseYaql(args.Get("expression"))
			}
			return err
		}
	})
	x := c.call(once, f)
	if parsed != nil {
		once.apply = func(_ *evaluator, v any) (any, error) {
			args, _ := v.(*Map)
			return runYaql(parsed, args)
		}
	}
	return x
}

func parseYaql(expression any) (*yaql.Expression, error) {
	text, ok := expression.(string)
	if !ok {
		return nil, want("the expression", "a string", expression)
	}
	return yaql.Parse(text)
}

func runYaql(x *yaql.Expression, args *Map) (any, error) {
	data, given := args.Lookup("data")
	if !given {
		data = &Map{}
	}
	result, err := x.Evaluate(toYaql(NewMap("data", data)))
	if unknown, ok := errors.AsType[*yaql.UnknownFunction](err); ok {
		return nil, badArg("there is no function %s%s", unknown.Name, hint(DidYouMean(unknown.Name, yaql.Functions())))
	} else if errors.Is(err, yaql.ErrLimit) {
		return nil, errTooSlow
	} else if err != nil {
		return nil, err
	}
	result = fromYaql(result, &err)
	return result, err
}

func toYaql(v any) any {
	switch v := v.(type) {
	case []any:
		return convert(v, toYaql)
	case *Map:
		return yaql.NewDict(v.Keys(), convert(v.list(), func(e entry) any { return toYaql(e.value) }))
	}
	return v
}

func fromYaql(v any, err *error) any {
	switch v := v.(type) {
	case []any:
		return convert(v, func(item any) any { return fromYaql(item, err) })
	case *yaql.Dict:
		m := &Map{}
		for key, item := range v.All() {
			key = fromYaql(key, err)
			name, ok := keyText(key)
			if !ok {
				*err = want("a key of the result", "a scalar", key)
			}
			m.Set(name, fromYaql(item, err))
		}
		return m
	}
	return v
}
