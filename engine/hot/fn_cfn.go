package hot

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The functions of CloudFormation.
var (
	ref = &function{
		name: "Ref", usage: "name",
		doc:     "Gives the id of a resource, or the value of a parameter.",
		compile: compileRef,
	}
	refResource  = getResource.named("Ref")
	refParameter = &function{
		name: "Ref", usage: "name",
		doc:   "Gives the value of a parameter.",
		reads: everything, apply: (*evaluator).parameter,
	}
	fnGetAtt = getAttrThenSelect.variant(func(f *function) {
		f.name, f.usage, f.doc, f.shape = "Fn::GetAtt", "[resource, attribute]", "Gives an attribute of a resource.", listOf(2, 2)
	})
	fnJoin           = listJoin.named("Fn::Join")
	fnResourceFacade = facadeFunction("Fn::ResourceFacade", "Metadata", "DeletionPolicy", "UpdatePolicy")
	fnFindInMap      = &function{
		name: "Fn::FindInMap", usage: "[mapping, key, key]",
		doc:   "Looks up a value in the Mappings section.",
		shape: listOf(3, 3), reads: everything, apply: applyFindInMap,
	}
	fnGetAZs = &function{
		name: "Fn::GetAZs", usage: "region",
		doc:   "Gives the list of availability zones.",
		reads: func(any, *marks) any { return nil },
		apply: func(e *evaluator, _ any) (any, error) {
			if zones := e.scope.in.Zones; zones != nil {
				return ValueOf(zones), nil
			}
			return []any{"nova"}, nil
		},
	}
	fnSelect = &function{
		name: "Fn::Select", usage: "[index, list] or [key, map]",
		doc:   "Picks an item of a list or a map, or gives an empty string.",
		shape: listOf(2, 2), reads: parts(everything, surface), apply: applySelect,
	}
	fnSplit = &function{
		name: "Fn::Split", usage: "[separator, text]",
		doc:   "Splits a text at a separator.",
		shape: listOf(2, 2), reads: everything,
		apply: func(_ *evaluator, v any) (any, error) {
			args, _ := v.([]any)
			if args[0] == nil {
				return nil, want("the separator", "a string", nil)
			}
			return split(args[0], args[1])
		},
	}
	fnReplace = &function{
		name: "Fn::Replace", usage: "[{key: value, ...}, text]",
		doc: "Replaces each key in a text by its value.",
		shape: func(v any) error {
			if args, _ := v.([]any); len(args) != 2 || !is[*Map](args[0]) {
				return errShape
			}
			return nil
		},
		reads: everything,
		apply: func(_ *evaluator, v any) (any, error) {
			args, _ := v.([]any)
			return replacer{}.replace(args[1], args[0])
		},
	}
	fnBase64 = &function{
		name: "Fn::Base64", usage: "text",
		doc:   "Gives a text as it is; the server that receives it does the encoding.",
		reads: everything,
		apply: func(_ *evaluator, v any) (any, error) {
			if !is[string](v) {
				return nil, want("its argument", "a string", v)
			}
			return v, nil
		},
	}
	fnMemberListToMap = &function{
		name: "Fn::MemberListToMap", usage: "[key field, value field, [.member.0.field=text, ...]]",
		doc: "Turns a flattened list of members into a map from one field to another.",
		shape: func(v any) error {
			args, _ := v.([]any)
			if len(args) != 3 || slices.ContainsFunc(args[:2], func(v any) bool { return !is[string](v) || isUnknown(v) }) {
				return errShape
			}
			return nil
		},
		reads: everything, apply: applyMemberListToMap,
	}
)

func applyFindInMap(e *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	found := e.scope.Template.Raw.Get("Mappings")
	for _, key := range args {
		var ok bool
		if found, ok = child(found, key); !ok {
			return nil, badArg("Mappings has nothing at %s: %s is not there", args, key)
		}
	}
	return found, nil
}

func applySelect(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	key, from := args[0], args[1]
	if text, ok := from.(string); ok && text != "" {
		var err error
		if from, err = ParseJSON([]byte(text)); err != nil || from == "" {
			return nil, badArg("a text to select from must be a list or a map in JSON")
		}
	}
	switch from.(type) {
	case *Map:
		if !is[string](key) {
			return nil, want("the key of a map", "a string", key)
		}
	case []any:
		index, ok := asIndex(key)
		if !ok {
			return nil, badArg("the index %s is not a whole number", key)
		}
		key = index
	default:
		if from != nil && from != "" {
			return nil, want("what is selected from", "a list or a map", from)
		}
	}
	if item, ok := child(from, key); ok {
		return item, nil
	}
	return "", nil
}

var memberField = regexp.MustCompile(`^\.member\.(\d+)\.(.*)`)

func applyMemberListToMap(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	list, ok := args[2].([]any)
	if !ok && args[2] != "" {
		return nil, want("the members", "a list", args[2])
	}
	members := map[int]*Map{}
	for _, item := range list {
		text, _ := item.(string)
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, badArg("the item %s does not have the form name=value", item)
		}
		if match := memberField.FindStringSubmatch(name); match != nil {
			index, _ := strconv.Atoi(match[1]) // too many digits give the last place
			if members[index] == nil {
				members[index] = &Map{}
			}
			members[index].Set(match[2], value)
		}
	}
	out := &Map{}
	for _, index := range slices.Sorted(maps.Keys(members)) {
		if key, value := members[index].Get(Text(args[0])), members[index].Get(Text(args[1])); key != nil && value != nil {
			out.Set(Text(key), value)
		}
	}
	return out, nil
}
