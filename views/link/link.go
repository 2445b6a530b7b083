// Package link makes the dashboard's addresses.
package link

import (
	"net/url"
	"strings"
)

// To is a path with a query, which is given as names and values in turn. Empty values are left out.
func To(path string, query ...string) string {
	separator := "?"
	for i := 0; i+1 < len(query); i += 2 {
		if value := query[i+1]; value != "" {
			path += separator + query[i] + "=" + strings.ReplaceAll(url.QueryEscape(value), "%2F", "/")
			separator = "&"
		}
	}
	return path
}

// Stack is a stack's overview, or one of its other pages or commands.
// Pages name the stack. Commands give its id, so that they never reach a later stack of the same name.
func Stack(nameOrID, page string, query ...string) string {
	return To(strings.TrimSuffix("/stacks/"+url.PathEscape(nameOrID)+"/"+page, "/"), query...)
}

// Resource is the page of the resource, group or member at a path.
func Resource(stack, path string, query ...string) string {
	return Stack(stack, "resource", append([]string{"path", path}, query...)...)
}
