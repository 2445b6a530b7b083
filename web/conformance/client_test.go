package conformance

import (
	"bytes"
	"iter"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/web"
)

// client calls the Heat API of a server in this process.
type client struct {
	t      *testing.T
	server *web.Server
}

// refusal is an answer that is not a success.
type refusal struct {
	status int
	body   string
}

func (c client) try(method, path string, body any) (*hot.Map, *refusal) {
	var sent []byte
	if body != nil {
		sent = hot.JSON(body)
	}
	request := httptest.NewRequestWithContext(c.t.Context(), method, c.server.URL+"/v1/admin"+path, bytes.NewReader(sent))
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "X-Auth-Token": {token}}
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, request)
	if response.Code >= http.StatusMultipleChoices {
		return nil, &refusal{response.Code, response.Body.String()}
	}
	answer, _ := hot.ParseJSON(response.Body.Bytes()) // many answers have no JSON
	m, _ := answer.(*hot.Map)
	return m, nil
}

func (c client) get(path string) *hot.Map {
	answer, refused := c.try(http.MethodGet, path, nil)
	if refused != nil {
		c.t.Fatalf("GET %s: %d %s", path, refused.status, refused.body)
	}
	return answer
}

// until polls on the simulated clock, backing off as the wait grows.
func (c client) until(what string, done func() bool) {
	for started := time.Now(); !done(); time.Sleep(min(max(time.Since(started)/10, 2*time.Millisecond), time.Second)) {
		if time.Since(started) > 2*time.Minute {
			c.t.Fatalf("waited in vain for %s", what)
		}
	}
}

var randomName = regexp.MustCompile(`^[a-z2-7]{12}$`)

// walk yields the resources of a stack and of the stacks nested in it, by path. A random name is "*".
func (c client) walk(stack string) iter.Seq2[string, *hot.Map] {
	return func(yield func(string, *hot.Map) bool) { c.walkFrom(stack, "", false, yield) }
}

func (c client) walkFrom(stack, prefix string, randomNames bool, yield func(string, *hot.Map) bool) bool {
	answer, refused := c.try(http.MethodGet, stack+"/resources", nil)
	if refused != nil && (refused.status != http.StatusNotFound || prefix == "") {
		c.t.Fatalf("GET %s/resources: %d %s", stack, refused.status, refused.body)
	}
	for _, r := range maps(answer, "resources") {
		name, kind := text(r, "resource_name"), text(r, "resource_type")
		if randomNames && randomName.MatchString(name) {
			name = "*"
		}
		if !yield(prefix+name, r) {
			return false
		}
		random := strings.HasSuffix(kind, "AutoScalingGroup") || strings.HasSuffix(kind, "InstanceGroup")
		if nested := link(r, "nested"); nested != "" && !c.walkFrom(nested, prefix+name+"/", random, yield) {
			return false
		}
	}
	return true
}

func link(resource *hot.Map, relation string) string {
	for _, l := range maps(resource, "links") {
		if _, path, _ := strings.Cut(text(l, "href"), "/stacks/"); text(l, "rel") == relation {
			return "/stacks/" + path
		}
	}
	return ""
}
