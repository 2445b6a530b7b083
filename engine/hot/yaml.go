package hot

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlLimits stops the parser at MaxDepth. Aliases are counted by yamlReader, which does not expand them.
type yamlLimits struct{}

func (yamlLimits) CheckAlias(_, _ int) error { return nil }

func (yamlLimits) CheckDepth(depth int, _ *yaml.DepthContext) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	return nil
}

func (r *report) parseYAML(text string) *node {
	// The parser builds all its nodes before any can be counted, so bound them by what separates them.
	if strings.Count(text, "\n")+strings.Count(text, ",")+strings.Count(text, "- ") > maxSeparators {
		r.refuse(kindLimit, spot{1, 1}, "the file has more lines and items than the limit of %d", maxSeparators)
		return nil
	}
	var document, another yaml.Node
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithPlugin(yamlLimits{}))
	if err == nil {
		err = loader.Load(&document)
	}
	if errors.Is(err, io.EOF) {
		return scalarNode(nil, spot{1, 1})
	}
	if err == nil {
		if err = loader.Load(&another); err == nil {
			r.refuse(kindUnreadable, spotOf(&another), "a second YAML document starts here; a file holds only one")
			return nil
		}
	}
	if !errors.Is(err, io.EOF) {
		r.syntaxError(text, err)
		return nil
	}
	reader := yamlReader{report: r, anchored: map[*yaml.Node]*node{}, anchors: map[string]spot{}}
	n, err := reader.read(document.Content[0])
	if err != nil {
		kind := kindUnreadable
		if _, isLimit := errors.AsType[limitError](err); isLimit {
			kind = kindLimit
		}
		r.refuse(kind, reader.at, "%v", err)
		return nil
	}
	return n
}

func spotOf(y *yaml.Node) spot { return spot{int32(y.Line), int32(y.Column)} }

// yamlReader builds values from the parser's nodes by the rules of YAML 1.1.
type yamlReader struct {
	*report
	anchored map[*yaml.Node]*node
	anchors  map[string]spot
	merged   int  // entries copied by merge keys
	at       spot // of the node in hand, for errors
}

func (r *yamlReader) read(y *yaml.Node) (*node, error) {
	r.at = spotOf(y)
	if y.Kind == yaml.AliasNode {
		if n := r.anchored[y.Alias]; n != nil {
			return n, nil
		}
		return nil, fmt.Errorf("the alias *%s is inside the value that it stands for", shorten(y.Value))
	}
	if y.Anchor == "" {
		return r.build(y)
	}
	if first, taken := r.anchors[y.Anchor]; taken {
		return nil, fmt.Errorf("the anchor &%s is already set at line %d, column %d", shorten(y.Anchor), first.line, first.column)
	}
	r.anchors[y.Anchor] = r.at
	n, err := r.build(y)
	r.anchored[y] = n
	return n, err
}

func (r *yamlReader) build(y *yaml.Node) (*node, error) {
	tag := ""
	if y.Style&yaml.TaggedStyle != 0 && y.Tag != "!" {
		tag = y.ShortTag()
	}
	switch {
	case y.Kind == yaml.ScalarNode:
		r.warnOfSpaces(y)
		v, err := scalar(y.Value, tag, y.Style&^yaml.TaggedStyle == 0)
		return scalarNode(v, r.at), err
	case y.Kind == yaml.MappingNode && (tag == "" || tag == "!!map"):
		return r.buildMap(y)
	case y.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		kids := make([]*node, len(y.Content))
		for i, item := range y.Content {
			var err error
			if kids[i], err = r.read(item); err != nil {
				return nil, err
			}
		}
		r.at = spotOf(y)
		return listNode(kids, r.at)
	}
	return nil, unknownTag(tag)
}

func (r *yamlReader) buildMap(y *yaml.Node) (*node, error) {
	own := &node{value: sizedMap(len(y.Content) / 2), at: spotOf(y)}
	var merged []*node
	numbers := map[float64]string{}
	for pair := range slices.Chunk(y.Content, 2) {
		if key := pair[0]; key.Kind == yaml.ScalarNode && key.Style == 0 && key.Value == "<<" {
			sources, err := r.mergeSources(pair[1])
			if err != nil {
				return nil, err
			}
			merged = append(merged, sources...)
			continue
		}
		name, err := r.key(pair[0], numbers)
		if err != nil {
			return nil, err
		}
		value, err := r.read(pair[1])
		if err != nil {
			return nil, err
		}
		r.putOwn(own, field{value, name, spotOf(pair[0])})
	}
	if r.at = own.at; merged != nil {
		return r.merge(append(merged, own))
	}
	return own, own.total()
}

// key reads a key as text. Keys that are equal as numbers, such as 1, 1.0 and true, are one key.
func (r *yamlReader) key(y *yaml.Node, numbers map[float64]string) (string, error) {
	if y.Kind == yaml.ScalarNode && y.Value == "=" && y.Anchor == "" {
		return "=", nil
	}
	key, err := r.read(y)
	if err != nil {
		return "", err
	}
	name, ok := keyText(key.value)
	if r.at = spotOf(y); !ok {
		return "", fmt.Errorf("a key must be a scalar, not %s", KindOf(key.value))
	}
	if f, isNumber := asFloat(key.value); isNumber && f < 1<<53 && f > -1<<53 {
		if first, seen := numbers[f]; seen {
			return first, nil
		}
		numbers[f] = name
	}
	return name, nil
}

// mergeSources lists the maps of a merge key, the one that wins last.
func (r *yamlReader) mergeSources(y *yaml.Node) ([]*node, error) {
	n, err := r.read(y)
	if err != nil {
		return nil, err
	}
	sources := []*node{n}
	if _, isList := n.value.([]any); isList {
		sources = slices.Clone(n.kids)
		slices.Reverse(sources)
	}
	for _, source := range sources {
		r.merged += 1 + len(source.kids)
		if _, ok := source.asMap(); !ok {
			return nil, fmt.Errorf("the merge key << takes a map or a list of maps, not %s", KindOf(source.value))
		}
	}
	if r.merged > MaxNodes {
		return nil, errTooMany
	}
	return sources, nil
}

func (r *yamlReader) merge(sources []*node) (*node, error) {
	n := &node{value: &Map{}, at: r.at}
	for _, source := range sources {
		for f := range source.fields() {
			n.put(f)
		}
	}
	return n, n.total()
}
