package hot

import (
	"maps"
	"slices"
	"strings"
)

// function is one of the template language's functions, in one version's meaning.
type function struct {
	name, usage, doc string
	// shape and check look at the arguments as written, where Unknown stands for a function.
	// What check refuses is forgiven in a resource whose condition is false.
	shape, check func(args any) error
	// compile replaces the compiler's ordinary treatment of a call.
	compile func(c *compiler, fn *function, f field) expr
	// fixed arguments keep their places when an `if` leaves one out.
	fixed bool
	// A tolerant function takes null or "" for each part of its arguments that may be unknown: see foresee.
	tolerant bool
	reads    reading
	apply    func(e *evaluator, args any) (any, error)
}

// variant is a copy of the function with a change.
func (f *function) variant(change func(*function)) *function {
	changed := *f
	change(&changed)
	return &changed
}

func (f *function) named(name string) *function {
	return f.variant(func(f *function) { f.name = name })
}

// removed stands for a function that an earlier version had. Using it is an error, not data.
var removed = &function{}

// The keys that give a template's version.
const (
	hotKey  = "heat_template_version"
	awsKey  = "AWSTemplateFormatVersion"
	heatKey = "HeatTemplateFormatVersion"
)

// version is a format of templates.
type version struct {
	key, date, alias      string
	functions, conditions map[string]*function
}

func (v *version) isHOT() bool { return v.key == hotKey }

func (v *version) since(date string) bool { return v.isHOT() && v.date >= date }

func (v *version) hasConditions() bool { return len(v.conditions) > 0 }

// word spells a keyword, given in HOT's spelling, as the format does: depends_on or DependsOn.
func (v *version) word(keyword string) string {
	if v.isHOT() {
		return keyword
	}
	return strings.Join(convert(strings.Split(keyword, "_"), func(s string) string { return strings.ToUpper(s[:1]) + s[1:] }), "")
}

func (v *version) sections() []string {
	sections := []string{hotKey, "description", "parameter_groups", "parameters", "resources", "outputs"}
	if !v.isHOT() {
		sections = []string{awsKey, heatKey, "Description", "Mappings", "Parameters", "Resources", "Outputs"}
	}
	if v.hasConditions() {
		sections = append(sections, v.word("conditions"))
	}
	return sections
}

func (v *version) resourceKeys() []string {
	keys := []string{"type", "properties", "metadata", "depends_on", "deletion_policy", "update_policy", "description"}
	if v.hasConditions() {
		keys = append(keys, "condition")
	}
	if v.since("2016-10-14") {
		keys = append(keys, "external_id")
	}
	return convert(keys, v.word)
}

func (v *version) outputKeys() []string {
	keys := []string{"value", "description"}
	if v.hasConditions() {
		keys = append(keys, "condition")
	}
	return convert(keys, v.word)
}

// next derives a version with more functions, or with new meanings for some.
func (v *version) next(date, alias string, functions ...*function) *version {
	return &version{v.key, date, alias, table(v.functions, functions), v.conditions}
}

func (v *version) withConditions(functions ...*function) *version {
	v.conditions = table(v.conditions, functions)
	return v
}

func (v *version) without(functions ...*function) *version {
	for _, fn := range functions {
		v.functions[fn.name] = removed
	}
	return v
}

func table(old map[string]*function, more []*function) map[string]*function {
	out := map[string]*function{}
	maps.Copy(out, old)
	for _, fn := range more {
		out[fn.name] = fn
	}
	return out
}

// versions is set by init, since functions refer back to it.
var versions []*version

func init() {
	shared := []*function{ref, fnGetAZs, fnJoin, fnSplit, fnReplace, fnBase64, fnMemberListToMap, fnResourceFacade}
	add := func(v *version) *version {
		versions = append(versions, v)
		return v
	}
	cfn := append([]*function{fnSelect, fnFindInMap, fnGetAtt}, shared...)
	add((&version{key: awsKey}).next("2010-09-09", "", append(cfn, ifElse.named("Fn::If"))...).
		withConditions(refParameter, fnFindInMap, equals.named("Fn::Equals"), fnNot, and.named("Fn::And"), or.named("Fn::Or")))
	add((&version{key: heatKey}).next("2012-12-12", "", cfn...))

	v := add((&version{key: hotKey}).next("2013-05-23", "",
		append(shared, fnSelect, getParam, getResource, getAttrThenSelect, getFile, listJoin, strReplace, resourceFacade)...))
	v = add(v.next("2014-10-16", "", getAttr).without(shared...))
	v = add(v.next("2015-04-30", "", repeatLists, digest))
	v = add(v.next("2015-10-15", "", getAttrOrAll, listJoinMany, strReplaceJSON, strSplit).without(fnSelect))
	v = add(v.next("2016-04-08", "", mapMerge))
	v = add(v.next("2016-10-14", "newton", repeatMaps, yaqlQuery, mapReplace, ifElse).withConditions(getParam, equals, not, and, or))
	v = add(v.next("2017-02-24", "ocata", filter, strReplaceStrict))
	v = add(v.next("2017-09-01", "pike", repeatPaired, makeURL, listConcat, listConcatUnique, strReplaceVeryStrict, contains).
		withConditions(yaqlQuery, contains))
	v = add(v.next("2018-03-02", "queens"))
	v = add(v.next("2018-08-31", "rocky"))
	add(v.next("2021-04-16", "wallaby", ifOptional))
}

func findVersion(key, name string) *version {
	for _, v := range versions {
		if v.key == key && name != "" && (v.date == name || v.alias == name) {
			return v
		}
	}
	return nil
}

// firstVersionWith gives the HOT version that added a function, or "".
func firstVersionWith(name string) string {
	for _, v := range versions {
		if v.isHOT() && v.functions[name] != nil {
			return v.date
		}
	}
	return ""
}

// Version describes a format of templates.
type Version struct {
	Key     string   // such as heat_template_version
	Date    string   // such as 2021-04-16
	Aliases []string // release names, such as wallaby
	Type    string   // "hot" or "cfn"
	// Sections and the keys of declarations, for completion.
	Sections, ParameterKeys, ResourceKeys, OutputKeys []string
	// Functions may stand in values, and ConditionFunctions in conditions. Both are sorted by name.
	Functions, ConditionFunctions []Function
}

// Function describes a function of the template language.
type Function struct {
	Name  string
	Usage string // the form of its arguments
	Doc   string // one line
}

// Versions lists the formats, oldest first.
func Versions() []Version { return convert(versions, (*version).describe) }

// FindVersion looks a format up by its date or alias, alone or as in "heat_template_version.pike".
func FindVersion(name string) (Version, bool) {
	for _, v := range versions {
		if findVersion(v.key, strings.TrimPrefix(name, v.key+".")) == v {
			return v.describe(), true
		}
	}
	return Version{}, false
}

func (v *version) describe() Version {
	d := Version{
		Key: v.key, Date: v.date, Aliases: strings.Fields(v.alias), Type: "cfn",
		Sections: v.sections(), ParameterKeys: v.parameterKeys(), ResourceKeys: v.resourceKeys(), OutputKeys: v.outputKeys(),
		Functions: describeFunctions(v.functions), ConditionFunctions: describeFunctions(v.conditions),
	}
	if v.isHOT() {
		d.Type = "hot"
	}
	return d
}

func describeFunctions(functions map[string]*function) (out []Function) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if fn := functions[name]; fn != removed {
			out = append(out, Function{name, fn.usage, fn.doc})
		}
	}
	return out
}
