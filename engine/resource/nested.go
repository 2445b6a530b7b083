package resource

import (
	"fmt"
	"net/url"
	"strings"

	"hearth/engine/hot"
)

// ChildPrefix begins the attributes that reach into a nested stack, as in "resource.server.name".
const ChildPrefix = "resource."

// StackReference is get_resource for a nested stack: its ARN.
func StackReference(v View) (any, error) {
	id, known := v.ID().(string)
	switch {
	case !known:
		return v.ID(), nil
	case id == "":
		return v.Name(), nil
	}
	return "arn:openstack:heat::" + url.PathEscape(v.Instance().Project) + ":stacks/" + url.PathEscape(v.StackName()) + "/" + id, nil
}

// OutputAttribute reads an output of v's nested stack, and follows path into it.
func OutputAttribute(v View, output string, path []any) (any, error) {
	value, declared, err := v.Output(output)
	if err != nil {
		return nil, fmt.Errorf("output %q of %s: %w", output, v.Name(), err)
	}
	if !declared {
		return nil, fmt.Errorf("the template of %s has no output %q", v.Name(), output)
	}
	return hot.Select(value, path), nil
}

// ChildAttribute answers "resource.NAME" and "resource.NAME.ATTRIBUTE". The attribute may also lead the path;
// without one, the answer is the child's reference.
func ChildAttribute(v View, name string, path []any) (any, error) {
	childName, attribute, hasAttribute := strings.Cut(strings.TrimPrefix(name, ChildPrefix), ".")
	child, ok := v.Child(childName)
	switch {
	case !ok:
		return nil, fmt.Errorf("%s holds no resource %q", v.Name(), childName)
	case hasAttribute:
		return child.Attribute(attribute, path)
	case len(path) == 0:
		return child.Reference()
	}
	return AttributeAt(child, path)
}

// AttributeAt is get_attr with the attribute's name as the first step of path, which must not be empty.
func AttributeAt(v View, path []any) (any, error) {
	switch name := hot.Reveal(path[0]).(type) {
	case string:
		return v.Attribute(name, path[1:])
	case hot.Unknown:
		return name, nil
	}
	return nil, fmt.Errorf("the name of an attribute of %s must be a string", v.Name())
}
