package hot

import (
	"errors"
	"fmt"
)

// expr is a compiled part of a template. A fault is reported to the evaluator and gives Unknown,
// so that one pass finds every fault, and none causes another.
type expr interface{ eval(e *evaluator) any }

// evaluator holds the state of one Bind, Define or Output.
type evaluator struct {
	report
	scope *Scope
	with  Resolver // nil before resources exist
	work  int
	// overdrawn is set when the other resources, or outputs, of the scope have used up MaxStackSize.
	overdrawn bool
	// readResource is set when a function needed a resource and there was no resolver.
	readResource bool
	named        []verdict // of the template's conditions, during Bind
}

// site is where an expression stands: its position, and a path such as resources.web.properties.count.
type site struct {
	Position
	where string
}

func (s site) problem(kind, message string) Problem {
	return Problem{Position: s.Position, Kind: kind, Message: s.where + ": " + message}
}

// fail reports an error of a function.
func (e *evaluator) fail(at site, name string, err error, secret bool) any {
	p := at.problem("", name+": "+describe(err, secret))
	if _, isLimit := errors.AsType[limitError](err); isLimit {
		p.Kind, e.work = kindLimit, maxWork+1
	}
	if missing, ok := errors.AsType[*MissingFile](err); ok && !secret {
		p.Missing = missing.Name
	}
	if !secret {
		p.Cause = err
	}
	e.add(p)
	return Unknown{}
}

// argError is a function's complaint about values, which are left out of it if they are secret.
type argError struct {
	format string
	values []any
}

// prose is a part of an argError that is no value, and so is never quoted or masked.
type prose string

// hint is a part of an argError that tells something about a value, and so is left out if that is secret.
type hint string

func badArg(format string, values ...any) error { return &argError{format, values} }

// want is the complaint that a part of the arguments has the wrong kind.
func want(part, kind string, got any) error {
	return badArg("%s must be %s, not %s", prose(part), prose(kind), prose(KindOf(got)))
}

func (a *argError) Error() string { return describe(a, false) }

func describe(err error, secret bool) string {
	if a, ok := errors.AsType[*argError](err); ok {
		return fmt.Sprintf(a.format, convert(a.values, func(v any) any {
			switch v.(type) {
			case prose:
				return v
			case hint:
				if secret {
					return ""
				}
				return v
			}
			return quote(conceal(v, secret))
		})...)
	}
	if _, isLimit := errors.AsType[limitError](err); secret && !isLimit {
		return "it failed; the reason is not shown, since its arguments hold a secret"
	}
	return err.Error()
}

// absence is the result of an `if` with two arguments whose condition does not hold, or may not:
// the entry or item that holds it is left out.
type absence struct{ certain bool }

// present turns an absence into a value, for places that cannot leave it out.
func present(v any) any {
	if gap, ok := v.(absence); ok {
		if gap.certain {
			return nil
		}
		return Unknown{}
	}
	return v
}

type literal struct{ value any }

func (l literal) eval(*evaluator) any { return l.value }

// listExpr is a list that holds a function. When it is fixed, an absent item is null and keeps its place.
type listExpr struct {
	items []expr
	fixed bool
}

func (l *listExpr) eval(e *evaluator) any {
	list, certain := make([]any, 0, len(l.items)), true
	for _, item := range l.items {
		v := item.eval(e)
		if gap, absent := v.(absence); absent && !l.fixed {
			certain = certain && gap.certain
			continue
		}
		list = append(list, present(v))
	}
	if !certain {
		return Unknown{}
	}
	return list
}

// mapExpr is a map that holds a function. Its results share the index of the map as written.
type mapExpr struct {
	listExpr
	written *Map
}

func (m *mapExpr) eval(e *evaluator) any {
	out := &Map{entries: make([]entry, len(m.items)), index: m.written.index}
	var absent []string
	for i, item := range m.items {
		key, v := m.written.entries[i].key, item.eval(e)
		if v == (absence{certain: true}) && !m.fixed {
			absent = append(absent, key)
		}
		out.entries[i] = entry{key, present(v)}
	}
	if absent != nil {
		return out.Without(absent...)
	}
	return out
}

// branch is an `if`. Bind has decided its gate.
type branch struct {
	*gate
	arms [2]expr // the second is nil when there are two arguments
	uses [2][]use
}

func (b *branch) eval(e *evaluator) any {
	v := e.scope.verdict(b.gate)
	switch {
	case v == holds:
		return b.arms[0].eval(e)
	case b.arms[1] == nil:
		return absence{certain: v == fails}
	case v == fails:
		return b.arms[1].eval(e)
	}
	return Unknown{}
}

// fault is a call that is wrong as written, in a place where that matters only under some conditions.
type fault struct {
	Problem
	// lax faults are forgiven in a resource whose condition is false.
	lax bool
}

func (f *fault) eval(e *evaluator) any {
	e.add(f.Problem)
	return Unknown{}
}

// refused stands for a part of the template whose fault has been reported already.
type refused struct{}

func (refused) eval(*evaluator) any { return Unknown{} }

// call is a function with its arguments.
type call struct {
	site
	fn   *function
	args expr
}

// eval is the one place where marks are passed on, and where results are held to the limits.
func (c *call) eval(e *evaluator) any {
	args := present(c.args.eval(e))
	if e.work > maxWork || e.full() {
		return Unknown{}
	} else if e.overdrawn {
		return e.fail(c.site, c.fn.name, errTooMuch, false)
	}
	var read marks
	opened := c.fn.reads(args, &read)
	secret := read&markSecret != 0
	if read&markUnknown != 0 {
		if err := c.foresee(e, opened); err != nil {
			return e.fail(c.site, c.fn.name, err, secret)
		}
		return derive(c.fn.name, args)
	}
	result, err := c.fn.apply(e, opened)
	var m meter
	if err == nil {
		err = m.measure(result, 0)
	}
	if e.work += m.size; err == nil && e.work > maxWork {
		err = errTooSlow
	}
	if err != nil {
		return e.fail(c.site, c.fn.name, err, secret)
	}
	return conceal(result, secret)
}

// foresee finds a fault in the known part of the arguments, so that it is refused before anything is
// created. A fault is certain if it is the same whether the unknown parts are null or empty.
func (c *call) foresee(e *evaluator, args any) error {
	if !c.fn.tolerant || isUnknown(args) {
		return nil
	}
	_, err := c.fn.apply(e, fillUnknown(args, nil))
	if err == nil {
		return nil
	}
	if _, other := c.fn.apply(e, fillUnknown(args, "")); other == nil || other.Error() != err.Error() {
		return nil
	}
	return err
}

func fillUnknown(v, filler any) any {
	fill := func(item any) any { return fillUnknown(item, filler) }
	switch v := v.(type) {
	case Unknown:
		return filler
	case []any:
		return convert(v, fill)
	case *Map:
		return v.mapValues(fill)
	}
	return v
}

// A reading says which parts of its arguments a function looks at. It gives the arguments with the
// Secret marks of those parts dropped, and notes the marks that it met: they go to the whole result.
// Marks in the other parts stay where they are, so that a list with one unknown item is still a list.
type reading func(v any, met *marks) any

func everything(v any, met *marks) any {
	found := marksOf(v)
	if *met |= found; found&markSecret != 0 {
		return Reveal(v)
	}
	return v
}

// surface reads what kind of value v is, and its keys or length.
func surface(v any, met *marks) any {
	v, secret := Unwrap(v)
	if secret {
		*met |= markSecret
	}
	if isUnknown(v) {
		*met |= marksOf(v)
	}
	return v
}

// parts reads the surface of a list or map, and then its items by the readings in turn; the last one repeats.
func parts(readings ...reading) reading {
	return func(v any, met *marks) any {
		i := -1
		next := func(item any) any {
			i++
			return readings[min(i, len(readings)-1)](item, met)
		}
		switch v := surface(v, met).(type) {
		case []any:
			return convert(v, next)
		case *Map:
			return v.mapValues(next)
		default:
			return v
		}
	}
}
