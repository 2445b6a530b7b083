package hot

// gate is a place where a condition decides something: a resource, an output or an `if`.
type gate struct {
	site
	id        int // in Scope.verdicts
	condition expr
}

// verdict is the state of a condition.
type verdict byte

const (
	unasked verdict = iota
	holds
	fails
	undecided // it needs a value that is not known yet
	deciding
)

func verdictOf(b bool) verdict {
	if b {
		return holds
	}
	return fails
}

func (v verdict) value() any {
	if v == undecided {
		return Unknown{}
	}
	return v == holds
}

// The functions of conditions, and `if`.
var (
	ifElse = &function{
		name: "if", usage: "[condition, value if true, value if false]",
		doc:   "Gives one of two values, by a condition.",
		shape: listOf(3, 3), compile: compileIf,
	}
	ifOptional = ifElse.variant(func(f *function) {
		f.shape, f.usage = listOf(2, 3), "[condition, value if true, value if false] or [condition, value if true]"
		f.doc = "Gives one of two values, by a condition; with one value, leaves the entry out if the condition is false."
	})
	equals = &function{
		name: "equals", usage: "[value, value]",
		doc:   "Tells whether two values are equal.",
		shape: listOf(2, 2), reads: everything,
		apply: func(_ *evaluator, v any) (any, error) {
			args, _ := v.([]any)
			return equal(args[0], args[1], true), nil
		},
	}
	not = &function{
		name: "not", usage: "condition",
		doc: "Holds when a condition does not.",
		shape: func(args any) error {
			if args == nil {
				return errShape
			}
			return nil
		},
		reads: func(v any, _ *marks) any { return v }, apply: applyNot,
	}
	fnNot = not.variant(func(f *function) {
		f.name, f.usage, f.shape = "Fn::Not", "[condition]", listOf(1, 1)
		f.apply = func(e *evaluator, v any) (any, error) {
			args, _ := v.([]any)
			return applyNot(e, args[0])
		}
	})
	and = connective("and", "Holds when all the conditions hold.", fails)
	or  = connective("or", "Holds when any of the conditions holds.", holds)
)

func applyNot(e *evaluator, condition any) (any, error) {
	v, err := e.judge(condition)
	if v == undecided {
		return Unknown{}, err
	}
	return v == fails, err
}

// connective makes a function that stops at the first condition with the deciding verdict.
func connective(name, doc string, decides verdict) *function {
	return &function{
		name: name, usage: "[condition, condition, ...]", doc: doc,
		shape: listOf(2, 0), reads: surface,
		apply: func(e *evaluator, args any) (any, error) {
			conditions, _ := args.([]any)
			result := verdictOf(decides == fails)
			for _, condition := range conditions {
				switch v, err := e.judge(condition); {
				case err != nil || v == decides:
					return v.value(), err
				case v == undecided:
					result = undecided
				}
			}
			return result.value(), nil
		},
	}
}

// judge reads a value as a condition: a boolean, or the name of one. The verdict carries no Secret
// mark, since the resources that exist show it anyway. A rehearsal's placeholder never gets a
// value, so it counts as false.
func (e *evaluator) judge(condition any) (verdict, error) {
	inner, secret := Unwrap(condition)
	switch v := inner.(type) {
	case nil:
		return holds, nil
	case bool:
		return verdictOf(v), nil
	case Unknown:
		if v.Label != "" {
			return fails, nil
		}
		return undecided, nil
	case string:
		names := e.scope.Template.conditionNames
		if i := names.find(v); i >= 0 {
			return e.judgeNamed(i)
		}
		if secret {
			return undecided, badArg("there is no condition %s", condition)
		}
		return undecided, badArg("there is no condition %s%s", v, hint(e.hint(v, names)))
	}
	return undecided, want("a condition", "a boolean or the name of a condition", inner)
}

func (e *evaluator) judgeNamed(i int) (verdict, error) {
	t := e.scope.Template
	if e.named == nil {
		e.named = make([]verdict, len(t.conditions))
	}
	switch e.named[i] {
	case unasked:
	case deciding:
		return undecided, badArg("the condition %s is defined by itself", t.conditionNames.entries[i].key)
	default:
		return e.named[i], nil
	}
	e.named[i] = deciding
	v, _ := Unwrap(t.conditions[i].condition.eval(e))
	if !is[bool](v) {
		e.add(t.conditions[i].problem("", want("a condition", "true or false", v).Error()))
		v = Unknown{}
	}
	var err error
	e.named[i], err = e.judge(v)
	return e.named[i], err
}

// decide settles a gate for the scope. A nil gate holds.
func (e *evaluator) decide(g *gate) verdict {
	if g == nil {
		return holds
	}
	v, err := e.judge(g.condition.eval(e))
	if err != nil {
		e.add(g.problem("", err.Error()))
	}
	e.scope.verdicts[g.id] = v
	return v
}
