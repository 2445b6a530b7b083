package hot

import (
	"net/url"
	"slices"
	"strings"
)

var makeURL = &function{
	name: "make_url", usage: "{scheme, username, password, host, port, path, query, fragment}, each optional",
	doc: "Builds a URL from its parts, escaping each.",
	check: func(args any) error {
		m, ok := args.(*Map)
		if !ok {
			return errShape
		}
		if err := onlyKeys(m, "scheme", "username", "password", "host", "port", "path", "query", "fragment"); err != nil {
			return err
		}
		return checkURLParts(m, true)
	},
	reads: everything, apply: applyMakeURL,
}

// hostSchemes are written with "//" even when there is no host.
var hostSchemes = strings.Fields(`ftp http gopher nntp telnet imap wais file mms https shttp snews prospero rtsp rtsps rtspu
	rsync svn svn+ssh sftp nfs git git+ssh ws wss`)

// checkURLParts checks the kinds of the parts. As written, what follows a query is not checked yet.
func checkURLParts(m *Map, written bool) error {
	for key, v := range m.All() {
		switch {
		case isUnknown(v), key == "fragment" && m.Has("query") && (written || !truthy(v)):
		case key == "query":
			if !is[*Map](v) {
				return want("query", "a map", v)
			}
		case key == "port":
			if port, ok := asIndex(v); !ok || port < 1 || port > 65535 {
				return badArg("the port must be a number from 1 to 65535, not %s", v)
			}
		case !is[string](v):
			return want(key, "a string", v)
		}
	}
	return nil
}

func applyMakeURL(_ *evaluator, args any) (any, error) {
	m, _ := args.(*Map)
	if err := checkURLParts(m, false); err != nil {
		return nil, err
	}
	part := func(key string) string {
		if v := m.Get(key); truthy(v) {
			return Text(v)
		}
		return ""
	}
	scheme, host, text := part("scheme"), authority(part), escape(part("path"), "/")
	if strings.Contains(scheme, ":") {
		return nil, badArg("the scheme must not hold a colon")
	}
	if host != "" || slices.Contains(hostSchemes, scheme) && !strings.HasPrefix(text, "//") {
		if !strings.HasPrefix(text, "/") {
			text = prefixed("/", text)
		}
		text = "//" + host + text
	}
	if scheme != "" {
		text = scheme + ":" + text
	}
	query, _ := m.Get("query").(*Map)
	pairs := convert(query.list(), func(e entry) string { return url.QueryEscape(e.key) + "=" + url.QueryEscape(Text(e.value)) })
	return text + prefixed("?", strings.ReplaceAll(strings.Join(pairs, "&"), "%2F", "/")) + prefixed("#", escape(part("fragment"), "/")), nil
}

func authority(part func(string) string) string {
	user := escape(part("username"), "") + prefixed(":", escape(part("password"), ""))
	if user != "" {
		user += "@"
	}
	host := part("host")
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	if host = escape(host, ":"); strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return user + host + prefixed(":", part("port"))
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

// escape percent-encodes all but the unreserved characters and the safe one.
func escape(s, safe string) string {
	s = strings.ReplaceAll(url.QueryEscape(s), "+", "%20")
	if safe == "" {
		return s
	}
	return strings.ReplaceAll(s, url.QueryEscape(safe), safe)
}
