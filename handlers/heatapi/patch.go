package heatapi

import (
	"cmp"
	"maps"
	"slices"

	"hearth/engine/fault"
	"hearth/engine/hot"
)

// patched lays a PATCH over what a stack has. Parameters stay unless they are cleared or the new template
// lacks them. A parameter that is given anew and misspelt stays too, for the check to refuse.
func patched(old, patch hot.Source, cleared []string) (hot.Source, error) {
	next := old
	if patch.Template != "" {
		next.Template, next.Name = patch.Template, cmp.Or(patch.Name, old.Name)
	}
	next.Files = map[string]string{}
	maps.Copy(next.Files, old.Files)
	maps.Copy(next.Files, patch.Files)

	given, problems := hot.Load(hot.Source{
		Name: next.Name, Template: next.Template, Files: next.Files, Environment: patch.Environment, EnvironmentFiles: patch.EnvironmentFiles,
	})
	if given == nil || given.Env == nil {
		return next, problems
	}
	had, oldProblems := hot.Load(hot.Source{
		Name: old.Name, Template: old.Template, Files: old.Files, Environment: old.Environment, EnvironmentFiles: old.EnvironmentFiles,
	})
	if had == nil {
		return next, oldProblems
	}
	dropped, err := droppedParameters(given.Root, slices.Concat(old.Parameters.Keys(), had.Env.Parameters.Keys()), cleared)
	if err != nil {
		return next, err
	}
	next.Parameters = old.Parameters.Without(slices.Concat(dropped, given.Env.Parameters.Keys())...).Merge(patch.Parameters)

	// The old environments keep their text, comments included, unless they have to change.
	if patch.Environment == "" && len(patch.EnvironmentFiles) == 0 && !slices.ContainsFunc(dropped, had.Env.Parameters.Has) {
		return next, nil
	}
	kept := had.Env.Value().With("parameters", had.Env.Parameters.Without(dropped...))
	next.Environment, next.EnvironmentFiles = laidOut(plain(hot.Reveal(mergeEnvironments(kept, given.Env.Value())))), nil
	return next, problems.Err()
}

// droppedParameters names those of the set parameters that a PATCH takes away.
func droppedParameters(template *hot.Template, set, cleared []string) ([]string, error) {
	declared := make([]string, len(template.Parameters))
	for i, parameter := range template.Parameters {
		declared[i] = parameter.Name
	}
	for _, name := range cleared {
		if !slices.Contains(declared, name) && !slices.Contains(set, name) {
			return nil, fault.New(fault.Invalid, "clear_parameters: the stack has no parameter %q%s", name, hot.DidYouMean(name, declared)).
				As("UnknownUserParameter")
		}
	}
	return slices.DeleteFunc(set, func(name string) bool { return slices.Contains(declared, name) && !slices.Contains(cleared, name) }), nil
}

// mergeEnvironments replaces each parameter whole, and each entry of the registry one by one.
func mergeEnvironments(old, next *hot.Map) *hot.Map {
	merged := old
	for key, value := range next.All() {
		switch value := value.(type) {
		case *hot.Map:
			section, _ := old.Get(key).(*hot.Map)
			if key == "resource_registry" {
				merged = merged.With(key, mergeDeep(section, value))
			} else {
				merged = merged.With(key, section.Merge(value))
			}
		case []any:
			if len(value) > 0 {
				merged = merged.With(key, value)
			}
		}
	}
	return merged
}

func mergeDeep(old, next *hot.Map) *hot.Map {
	merged := old.Merge(next)
	for key, value := range next.All() {
		before, wasMap := old.Get(key).(*hot.Map)
		if after, isMap := value.(*hot.Map); wasMap && isMap {
			merged.Set(key, mergeDeep(before, after))
		}
	}
	return merged
}
