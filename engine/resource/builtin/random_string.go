package builtin

import (
	"context"
	crypto "crypto/rand"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

var (
	classNames = []any{"lettersdigits", "letters", "lowercase", "uppercase", "digits", "hexdigits", "octdigits"}
	classes    = map[string]string{
		"lettersdigits": lowercase + uppercase + digits,
		"letters":       lowercase + uppercase,
		"lowercase":     lowercase,
		"uppercase":     uppercase,
		"digits":        digits,
		"hexdigits":     digits + "ABCDEF",
		"octdigits":     "01234567",
	}
	defaultClasses = []any{hot.NewMap("class", "lettersdigits", "min", 1)}
	leastCount     = schema.Property{Kind: schema.Integer, Default: 1, Min: new(1.0), Max: new(512.0), Doc: "The fewest characters to take from it."}
)

// RandomString is OS::Heat::RandomString.
var RandomString = resource.Type{
	Name: "OS::Heat::RandomString",
	Doc:  "Generates a secret, such as a password, and keeps it until a property changes. get_resource gives the secret too.",
	Properties: schema.Properties{
		"length":   {Kind: schema.Integer, Default: 32, Min: new(1.0), Max: new(512.0), Doc: "The number of characters."},
		"salt":     {Kind: schema.String, Doc: "Change this to get a new string. It has no part in the string."},
		"sequence": {Kind: schema.String, Allowed: classNames, Doc: "The old way to name one class of characters."},
		"character_classes": {
			Kind: schema.List, Default: defaultClasses, Doc: "The classes of characters to draw from.",
			Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
				"class": {Kind: schema.String, Default: "lettersdigits", Allowed: classNames, Doc: "The name of the class."},
				"min":   leastCount,
			}},
		},
		"character_sequences": {
			Kind: schema.List, Doc: "More characters to draw from, besides the classes.",
			Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
				"sequence": {Kind: schema.String, Required: true, Doc: "The characters."},
				"min":      leastCount,
			}},
		},
	},
	Attributes: schema.Attributes{"value": "The string."},
	Validate: func(s resource.Spec, _ time.Duration) error {
		if !hot.Known(s.Properties.Without("salt")) {
			return nil
		}
		_, _, err := recipe(s.Properties)
		return err
	},
	Create:    generate,
	Adopt:     keepString,
	Reference: func(v resource.View) (any, error) { return v.Attribute("value", nil) },
}

// pool is a set of characters, of which a string takes at least Min.
type pool struct {
	Class    string `json:"class"`
	Sequence string `json:"sequence"`
	Min      int    `json:"min"`
}

func (p pool) characters() []rune { return distinct([]rune(classes[p.Class] + p.Sequence)) }

func distinct(characters []rune) []rune {
	slices.Sort(characters)
	return slices.Compact(characters)
}

func recipe(properties *hot.Map) (length int, pools []pool, err error) {
	var p struct {
		Length    int    `json:"length"`
		Sequence  string `json:"sequence"`
		Classes   []pool `json:"character_classes"`
		Sequences []pool `json:"character_sequences"`
	}
	if err := properties.Decode(&p); err != nil {
		return 0, nil, err
	}
	if p.Sequence != "" {
		if hot.Equal(properties.Get("character_classes"), defaultClasses) {
			p.Classes = nil
		}
		p.Classes = append(p.Classes, pool{Class: p.Sequence, Min: 1})
	}
	pools = slices.Concat(p.Classes, p.Sequences)
	least := 0
	for _, pool := range pools {
		least += pool.Min
	}
	if least > p.Length {
		return 0, nil, schema.Bad("length", "must be at least %d, the sum of the minimums of the classes and sequences", least)
	}
	return p.Length, pools, nil
}

func generate(_ context.Context, in *resource.Instance) error {
	length, pools, err := recipe(in.Properties)
	if err != nil {
		return err
	}
	if len(pools) == 0 {
		return schema.Bad("character_classes", "is empty, and so is character_sequences")
	}
	var seed [32]byte
	crypto.Read(seed[:])
	random := rand.New(rand.NewChaCha8(seed)) // cryptographically strong, given such a seed
	var chosen, all []rune
	draw := func(from []rune, count int) {
		for range count {
			chosen = append(chosen, from[random.IntN(len(from))])
		}
	}
	for _, pool := range pools {
		characters := pool.characters()
		if len(characters) == 0 {
			return schema.Bad("character_sequences", "holds an empty sequence")
		}
		draw(characters, pool.Min)
		all = append(all, characters...)
	}
	draw(distinct(all), length-len(chosen))
	random.Shuffle(length, func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	in.Attributes = hot.NewMap("value", hot.Secret{Value: string(chosen)})
	return nil
}

// keepString takes over Heat's string. A new one would no longer be the password that was set from it.
func keepString(_ context.Context, in *resource.Instance) error {
	value, given := in.Data.Get("value").(string)
	if given {
		in.Attributes, in.Data = hot.NewMap("value", hot.Secret{Value: value}), nil
	} else if in.Data.Has(resource.FromHeat) {
		return errors.New("the adopt data lacks its string, which belongs in resource_data as value")
	}
	return nil
}
