package hot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The functions that read parameters, resources, files and the parent.
var (
	getParam = &function{
		name: "get_param", usage: "name, or [name, key or index, ...]",
		doc:   "Gives the value of a parameter, or the part of it that a path leads to.",
		reads: everything, apply: applyGetParam,
	}
	getResource = &function{
		name: "get_resource", usage: "resource",
		doc:     "Gives the id of a resource in the same template.",
		compile: compileReference, reads: everything,
		apply: func(e *evaluator, name any) (any, error) {
			return e.resolve(name, Resolver.Reference)
		},
	}
	getAttr = &function{
		name: "get_attr", usage: "[resource, attribute, key or index, ...]",
		doc:   "Gives an attribute of a resource, or the part of it that a path leads to.",
		shape: listOf(2, 0), compile: compileReference, reads: everything, apply: applyGetAttr(false),
	}
	getAttrThenSelect = getAttr.variant(func(f *function) { f.apply = applyGetAttr(true) })
	getAttrOrAll      = getAttr.variant(func(f *function) {
		f.shape, f.doc = listOf(1, 0), "Gives an attribute of a resource, a part of one, or a map of them all."
	})
	getFile = &function{
		name: "get_file", usage: "file name",
		doc:     "Gives the text of one of the stack's files.",
		compile: compileGetFile, reads: everything, apply: applyGetFile,
	}
	resourceFacade = facadeFunction("resource_facade", "metadata", "deletion_policy", "update_policy")
)

func applyGetParam(e *evaluator, args any) (any, error) {
	name, path := args, []any(nil)
	if list, ok := args.([]any); ok && len(list) > 0 {
		name, path = list[0], list[1:]
	}
	v, err := e.parameter(name)
	if err != nil {
		return nil, err
	}
	secret := false
	for i, key := range path {
		inner, hidden := Unwrap(v)
		if secret = secret || hidden; isUnknown(inner) {
			return conceal(Select(inner, path[i:]), secret), nil
		}
		if text, isText := key.(string); isText && !is[*Map](inner) {
			if index, ok := asIndex(text); ok {
				key = index
			}
		}
		var found bool
		if v, found = child(inner, key); !found {
			return "", nil
		}
	}
	return conceal(v, secret), nil
}

func (e *evaluator) parameter(name any) (any, error) {
	text, ok := name.(string)
	if !ok {
		return nil, want("the name of a parameter", "a string", name)
	}
	s := e.scope
	if v, ok := s.Parameters.Lookup(text); ok {
		return v, nil
	}
	if v, ok := s.pseudo(text); ok {
		return v, nil
	}
	candidates := slices.Concat(s.Parameters.Keys(), s.Template.version.pseudoNames())
	return nil, badArg("there is no parameter %s%s", name, hint(DidYouMean(text, candidates)))
}

// resolve asks the resolver about a resource.
func (e *evaluator) resolve(name any, ask func(with Resolver, resource string) (any, error)) (any, error) {
	if e.with == nil {
		e.readResource = true
		return Unknown{}, nil
	}
	text, ok := name.(string)
	if !ok {
		return nil, want("the name of a resource", "a string", name)
	}
	if e.scope.Resource(text) == nil {
		return nil, e.scope.noResource(text, &e.report)
	}
	return ask(e.with, text)
}

// applyGetAttr gives the path to the resource, or, as the first version does, follows it in the attribute's value.
func applyGetAttr(thenSelect bool) func(*evaluator, any) (any, error) {
	return func(e *evaluator, v any) (any, error) {
		args, _ := v.([]any)
		if len(args) == 0 {
			return nil, errors.New("it names no resource")
		}
		if len(args) == 1 || args[1] == nil {
			return e.resolve(args[0], Resolver.Attributes)
		}
		attribute, ok := args[1].(string)
		if !ok {
			return nil, want("the name of an attribute", "a string", args[1])
		}
		return e.resolve(args[0], func(with Resolver, resource string) (any, error) {
			if !thenSelect {
				return with.Attribute(resource, attribute, args[2:])
			}
			v, err := with.Attribute(resource, attribute, nil)
			return Select(v, args[2:]), err
		})
	}
}

func applyGetFile(e *evaluator, name any) (any, error) {
	text, ok := name.(string)
	if !ok {
		return nil, want("the name of a file", "a string", name)
	}
	t := e.scope.Template
	key := t.source.Locate(t.base, text)
	if content, ok := t.source.Files[key]; ok {
		return content, nil
	}
	return nil, &MissingFile{key}
}

func facadeFunction(name, metadata, deletion, update string) *function {
	return &function{
		name: name, usage: fmt.Sprintf("%s, %s or %s", metadata, deletion, update),
		doc: "In a nested template, gives the metadata or a policy of the resource that holds it.",
		shape: func(args any) error {
			if args != metadata && args != deletion && args != update {
				return errShape
			}
			return nil
		},
		reads: everything,
		apply: func(e *evaluator, part any) (any, error) {
			switch facade := e.scope.in.Facade; {
			case facade == nil && e.scope.in.Partial:
				return Unknown{}, nil
			case facade == nil:
				return nil, errors.New("it works only in a nested template")
			case part == metadata:
				return cmp.Or(facade.Metadata, &Map{}), nil
			case part == update:
				return cmp.Or(facade.UpdatePolicy, &Map{}), nil
			default:
				return cmp.Or(facade.DeletionPolicy, "Delete"), nil
			}
		},
	}
}
