package heatapi

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

const showDoc = "All that is known of the resource."

// listTypes lists what this server can run, as Heat lists what its cloud offers.
// support_status=UNSUPPORTED lists the rest, which can be checked and rehearsed.
func listTypes(c *call) error {
	q := &c.query
	described, status := q.flag("with_description", false), q.Get("support_status")
	name, err := regexp.Compile("^(?:" + q.Get("name") + ")")
	if err != nil {
		q.fail("name: %v", err)
	}
	if !slices.Contains([]string{"", "SUPPORTED", "UNSUPPORTED", "DEPRECATED", "HIDDEN", "UNKNOWN"}, status) {
		q.fail("support_status must be SUPPORTED or UNSUPPORTED, not %q", status)
	}
	if q.Has("version") {
		q.fail("version: types are not marked with the release of Heat that added them")
	}
	if q.err != nil {
		return q.err
	}
	if status == "" {
		status = "SUPPORTED"
	}
	var types []any
	for _, kind := range c.engine.Catalog().Types() {
		switch {
		case kind.Name == resource.ProviderName || supportStatus(kind) != status || !name.MatchString(kind.Name):
		case described:
			types = append(types, object{"resource_type": kind.Name, "description": kind.Doc})
		default:
			types = append(types, kind.Name)
		}
	}
	return c.ok(object{"resource_types": types})
}

func supportStatus(kind *resource.Type) string {
	if kind.Unavailable != "" {
		return "UNSUPPORTED"
	}
	return "SUPPORTED"
}

func (c *call) kind() (*resource.Type, error) {
	name := c.param("type")
	if kind := c.engine.Catalog().Type(name); kind != nil && name != resource.ProviderName {
		return kind, nil
	}
	return nil, fault.New(fault.NotFound, "there is no resource type %q", name)
}

// attributeDocs adds show, which every type has.
func attributeDocs(kind *resource.Type) schema.Attributes {
	docs := schema.Attributes{"show": showDoc}
	maps.Copy(docs, kind.Attributes)
	return docs
}

func showType(c *call) error {
	kind, err := c.kind()
	if err != nil {
		return err
	}
	attributes := map[string]any{}
	for name, doc := range attributeDocs(kind) {
		attributes[name] = hot.NewMap("description", doc)
	}
	support := hot.NewMap("status", supportStatus(kind), "message", nil, "version", nil, "previous_status", nil)
	if kind.Unavailable != "" {
		support.Set("message", kind.Unavailable)
	}
	answer := hot.NewMap("resource_type", kind.Name, "properties", propertySchemas(kind.Properties), "attributes", attributes, "support_status", support)
	if c.query.flag("with_description", false) {
		answer.Set("description", kind.Doc)
	}
	if c.query.err != nil {
		return c.query.err
	}
	return c.ok(answer)
}

func propertySchemas(properties schema.Properties) *hot.Map {
	schemas := hot.NewMap()
	for _, name := range properties.Names() {
		if p := properties[name]; !p.Unsupported {
			schemas.Set(name, propertySchema(&p))
		}
	}
	return schemas
}

func propertySchema(p *schema.Property) *hot.Map {
	m := hot.NewMap("type", string(p.Kind), "description", p.Doc, "required", p.Required,
		"update_allowed", p.Update == schema.InPlace, "immutable", p.Update == schema.Immutable)
	if p.Default != nil {
		m.Set("default", p.Default)
	}
	if constraints := constraintsOf(p); len(constraints) > 0 {
		m.Set("constraints", constraints)
	}
	if p.Fields != nil {
		m.Set("schema", propertySchemas(p.Fields))
	} else if p.Items != nil {
		m.Set("schema", hot.NewMap("*", propertySchema(p.Items)))
	}
	return m
}

// constraintsOf writes a property's constraints as a HOT parameter would have them.
func constraintsOf(p *schema.Property) (list []any) {
	if p.Min != nil || p.Max != nil {
		list = append(list, hot.NewMap("range", bounds(p.Min, p.Max)))
	}
	if p.MinLength != nil || p.MaxLength != nil {
		list = append(list, hot.NewMap("length", bounds(p.MinLength, p.MaxLength)))
	}
	if len(p.Allowed) > 0 {
		list = append(list, hot.NewMap("allowed_values", hot.ValueOf(p.Allowed)))
	}
	if p.Pattern != "" {
		list = append(list, hot.NewMap("allowed_pattern", p.Pattern))
	}
	if p.Custom != "" {
		list = append(list, hot.NewMap("custom_constraint", p.Custom))
	}
	return list
}

func bounds[N int | float64](low, high *N) *hot.Map {
	m := hot.NewMap()
	if low != nil {
		m.Set("min", hot.ValueOf(low))
	}
	if high != nil {
		m.Set("max", hot.ValueOf(high))
	}
	return m
}

// dialect is how one template format spells a provider template.
type dialect struct {
	versionKey, version     string
	param, reference, getAt string
	// word spells a key, given in HOT's spelling.
	word func(string) string
	// parameters respells HOT's declarations.
	parameters func(*hot.Map) *hot.Map
}

var dialects = map[string]dialect{
	"hot": {"heat_template_version", "2016-10-14", "get_param", "get_resource", "get_attr", strings.ToLower, func(m *hot.Map) *hot.Map { return m }},
	"cfn": {"HeatTemplateFormatVersion", "2012-12-12", "Ref", "Ref", "Fn::GetAtt", func(s string) string { return strings.ToUpper(s[:1]) + s[1:] }, cfnParameters},
}

// typeTemplate makes a provider template that wraps a type.
func typeTemplate(c *call) error {
	kind, err := c.kind()
	if err != nil {
		return err
	}
	d, known := dialects["cfn"], true
	if c.query.Has("template_type") {
		d, known = dialects[strings.ToLower(c.query.Get("template_type"))]
	}
	if !known {
		return badRequest("template_type must be hot or cfn")
	}
	name := kind.Name[strings.LastIndex(kind.Name, ":")+1:]
	parameters, properties, outputs := hot.NewMap(), hot.NewMap(), hot.NewMap()
	for _, key := range kind.Properties.Names() {
		if p := kind.Properties[key]; !p.Unsupported {
			parameters.Set(key, parameterFor(&p))
			properties.Set(key, hot.NewMap(d.param, key))
		}
	}
	docs := attributeDocs(kind)
	for _, key := range slices.Sorted(maps.Keys(docs)) {
		outputs.Set(key, hot.NewMap(d.word("value"), hot.NewMap(d.getAt, []any{name, key}), d.word("description"), docs[key]))
	}
	outputs.Set("OS::stack_id", hot.NewMap(d.word("value"), hot.NewMap(d.reference, name)))
	return c.ok(hot.NewMap(
		d.versionKey, d.version, d.word("description"), "A template around one "+kind.Name, d.word("parameters"), d.parameters(parameters),
		d.word("resources"), hot.NewMap(name, hot.NewMap(d.word("type"), kind.Name, d.word("properties"), properties)), d.word("outputs"), outputs,
	))
}

// cfnParameters uses the description that validate gives, which is in CloudFormation's spelling.
func cfnParameters(declarations *hot.Map) *hot.Map {
	respelt := hot.NewMap()
	template := hot.NewMap("heat_template_version", "2016-10-14", "parameters", declarations)
	if bundle, _ := hot.Load(hot.Source{Template: string(plain(template))}); bundle != nil { // its faults would be the schema's
		for _, p := range bundle.Root.Parameters {
			described := p.Describe(nil, nil).Without("Label")
			if !p.Hidden {
				described = described.Without("NoEcho")
			}
			respelt.Set(p.Name, described)
		}
	}
	return respelt
}

var parameterTypes = map[schema.Kind]string{
	schema.String: "string", schema.Integer: "number", schema.Number: "number", schema.Boolean: "boolean",
	schema.List: "comma_delimited_list", schema.Map: "json", schema.Any: "json",
}

// parameterFor declares a HOT parameter that stands for a property.
func parameterFor(p *schema.Property) *hot.Map {
	m := hot.NewMap("type", parameterTypes[p.Kind], "description", p.Doc)
	if p.Kind == schema.List && p.Items != nil && p.Items.Kind == schema.Map {
		m.Set("type", "json") // a comma_delimited_list would make text of its items
	}
	if p.Default != nil {
		m.Set("default", p.Default)
	}
	if p.Secret {
		m.Set("hidden", true)
	}
	if constraints := constraintsOf(p); len(constraints) > 0 {
		m.Set("constraints", constraints)
	}
	return m
}
