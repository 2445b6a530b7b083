package heatapi

import (
	"slices"

	"hearth/engine/fault"
	"hearth/engine/hot"
)

// patched lays a PATCH over what a stack has. One that changes no source leaves the texts as they were written.
func patched(old, patch hot.Source, cleared []string) (hot.Source, error) {
	if patch.Template+patch.Environment == "" && len(patch.Files)+len(patch.EnvironmentFiles)+patch.Parameters.Len()+len(cleared) == 0 {
		return old, nil
	}
	bundle, problems := hot.Load(old)
	if bundle == nil {
		return old, problems
	}
	declared := make([]string, len(bundle.Root.Parameters))
	for i, parameter := range bundle.Root.Parameters {
		declared[i] = parameter.Name
	}
	for _, name := range cleared {
		if patch.Template == "" && !slices.Contains(declared, name) {
			return old, fault.New(fault.Invalid, "clear_parameters: the stack has no parameter %q%s", name, hot.DidYouMean(name, declared)).
				Named("UnknownUserParameter")
		}
	}
	next, problems := bundle.Patch(patch, cleared)
	return next, problems.Err()
}
