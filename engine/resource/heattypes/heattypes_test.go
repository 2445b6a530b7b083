package heattypes

import (
	"testing"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

func TestEveryDefaultAndPatternIsUsable(t *testing.T) {
	var visit func(where string, p schema.Property)
	visit = func(where string, p schema.Property) {
		p.Unsupported = false
		// A null takes the default, and compiles the pattern.
		if _, err := (schema.Properties{"p": p}).Resolve(hot.NewMap("p", nil)); err != nil && p.Default != nil && p.Fields == nil {
			t.Errorf("%s: %v", where, err)
		}
		for name, field := range p.Fields {
			visit(where+"."+name, field)
		}
		if p.Items != nil {
			visit(where+".*", *p.Items)
		}
	}
	types := Types()
	if len(types) != 198 {
		t.Errorf("got %d types", len(types))
	}
	for _, kind := range types {
		if kind.Unavailable == "" {
			t.Errorf("%s claims to be available", kind.Name)
		}
		visit(kind.Name, schema.Property{Kind: schema.Map, Fields: kind.Properties})
	}
}

func TestTypeGivesACopy(t *testing.T) {
	delete(Type("OS::Nova::Server").Properties["networks"].Items.Fields, "port")
	server := Type("OS::Nova::Server")
	if port := server.Properties["networks"].Items.Fields["port"]; port.Custom != "neutron.port" {
		t.Errorf("port = %+v", port)
	}
	if flavor := server.Properties["flavor"]; !flavor.Required || flavor.Update != schema.InPlace {
		t.Errorf("flavor = %+v", flavor)
	}
	if Type("OS::Nova::Toaster") != nil {
		t.Error("found a type that Heat lacks")
	}
}

func TestAnOldNameStandsInForARequiredProperty(t *testing.T) {
	port := Type("OS::Neutron::Port").Properties
	if _, err := port.Resolve(hot.NewMap("network_id", "n")); err != nil {
		t.Error(err)
	}
	if _, err := port.Resolve(nil); err == nil {
		t.Error("a port passed with no network")
	}
}

func BenchmarkTypes(b *testing.B) {
	for b.Loop() {
		Types()
	}
}
