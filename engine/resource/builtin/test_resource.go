package builtin

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// TestResource is OS::Heat::TestResource.
var TestResource = resource.Type{
	Name: "OS::Heat::TestResource",
	Doc:  "Stands in for a real resource in tests: it holds a string, and can be told to take its time, to fail or to be replaced.",
	Properties: schema.Properties{
		"value":                {Kind: schema.String, Default: "test_string", Update: schema.InPlace, Doc: "The string to hold."},
		"fail":                 {Kind: schema.Boolean, Default: false, Update: schema.InPlace, Doc: "Makes a create or an update fail."},
		"update_replace":       {Kind: schema.Boolean, Default: false, Update: schema.InPlace, Doc: "Makes a change of value replace the resource."},
		"update_replace_value": {Kind: schema.String, Doc: "Any change to this replaces the resource."},
		"wait_secs": {
			Kind: schema.Number, Default: 0, Update: schema.InPlace,
			Doc: "Seconds that a create, a change of value or a delete takes. With -1 it never ends.",
		},
		"action_wait_secs": {Kind: schema.Map, Update: schema.InPlace, Doc: "Seconds for one action, in the place of wait_secs.", Fields: schema.Properties{
			"create": {Kind: schema.Number, Update: schema.InPlace, Doc: "Seconds that a create takes."},
			"update": {Kind: schema.Number, Update: schema.InPlace, Doc: "Seconds that a change of value takes."},
			"delete": {Kind: schema.Number, Update: schema.InPlace, Doc: "Seconds that a delete takes."},
		}},
		"attr_wait_secs": {
			Kind: schema.Number, Default: 0, Update: schema.InPlace,
			Doc: "Seconds before the output can be read. They are added to each create and update, since reads never wait.",
		},
		"constraint_prop_secs": {
			Kind: schema.Number, Default: 0, Update: schema.InPlace, Custom: "test_constr",
			Doc: "Seconds that checking the properties takes. They are added to each create and update.",
		},
		"client_name": {Kind: schema.String, Default: "", Update: schema.InPlace, Doc: "Means nothing without a cloud. Heat polls this client to cause load."},
		"entity_name": {Kind: schema.String, Default: "", Update: schema.InPlace, Doc: "Means nothing without a cloud. Heat polls this entity to cause load."},
	},
	Attributes: schema.Attributes{"output": "The string held."},
	Derive: func(properties *hot.Map) (*hot.Map, error) {
		return hot.NewMap("output", properties.Get("value")), nil
	},
	Replaces: func(old *resource.Instance, next resource.Spec) bool {
		return !hot.Equal(next.Properties.Get("update_replace"), false) && valueChanged(old.Properties, next.Properties)
	},
	Wait:   testWait,
	Create: failIfTold,
	Update: failIfTold,
}

func valueChanged(old, next *hot.Map) bool { return !hot.Equal(old.Get("value"), next.Get("value")) }

func testWait(in *resource.Instance, action string) time.Duration {
	var wait float64
	if action == "CREATE" || action == "DELETE" || action == "UPDATE" && valueChanged(in.Previous, in.Properties) {
		wait = number(in.Properties, "wait_secs")
		if byAction, _ := property[*hot.Map](in.Properties, "action_wait_secs"); byAction.Has(strings.ToLower(action)) {
			wait = number(byAction, strings.ToLower(action))
		}
	}
	if wait < 0 {
		return forever
	}
	if action == "CREATE" || action == "UPDATE" {
		wait += max(0, number(in.Properties, "attr_wait_secs")) + max(0, number(in.Properties, "constraint_prop_secs"))
	}
	return seconds(wait)
}

func failIfTold(_ context.Context, in *resource.Instance) error {
	if fail, _ := property[bool](in.Properties, "fail"); fail {
		return fmt.Errorf("test resource %s failed, as its property \"fail\" asks", in.Name)
	}
	return nil
}
