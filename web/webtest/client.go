package webtest

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"hearth/engine/hot"
)

// Body is a request's JSON.
type Body = map[string]any

// Client calls a Heat API, and fails its test when it cannot.
type Client struct {
	// Endpoint ends in /v1/PROJECT.
	Endpoint, Token string
	HTTP            *http.Client

	t testing.TB
}

// NewClient makes a client for any server with a Heat API.
func NewClient(t testing.TB, endpoint, token string) *Client {
	return &Client{Endpoint: endpoint, Token: token, HTTP: http.DefaultClient, t: t}
}

// Reply is an answer, read whole.
type Reply struct {
	Status int
	Header http.Header
	Text   string
}

// Get follows keys and indices into the JSON. It gives a hot value, or nil where the path leads nowhere.
func (r Reply) Get(path ...any) any {
	value, _ := hot.ParseJSON([]byte(r.Text)) // what is not JSON has no parts
	return hot.Select(value, path)
}

// String is Get for text.
func (r Reply) String(path ...any) string {
	text, _ := r.Get(path...).(string)
	return text
}

// List is Get for a list.
func (r Reply) List(path ...any) []any {
	list, _ := r.Get(path...).([]any)
	return list
}

// Call sends a request to a path below the endpoint, or to a whole URL. A body of []byte goes as it is,
// and any other but nil as JSON.
func (c *Client) Call(method, path string, body any) Reply {
	c.t.Helper()
	data, raw := body.([]byte)
	if !raw && body != nil {
		var err error
		data, err = json.Marshal(body, json.Deterministic(true))
		c.check(err)
	}
	if strings.HasPrefix(path, "/") {
		path = c.Endpoint + path
	}
	request, err := http.NewRequest(method, path, bytes.NewReader(data)) //nolint:noctx // clean-up calls outlive the test's context
	c.check(err)
	request.Header.Set("Content-Type", "application/json")
	if strings.Contains(path, "/v1/") {
		request.Header.Set("Accept", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("X-Auth-Token", c.Token)
	}
	response, err := c.HTTP.Do(request)
	c.check(err)
	text, err := io.ReadAll(response.Body)
	c.check(err)
	c.check(response.Body.Close())
	return Reply{response.StatusCode, response.Header, string(text)}
}

func (c *Client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// Must is Call for a request that has to succeed.
func (c *Client) Must(method, path string, body any) Reply {
	c.t.Helper()
	reply := c.Call(method, path, body)
	if reply.Status >= http.StatusMultipleChoices {
		c.t.Fatalf("%s %s: %d %s", method, path, reply.Status, reply.Text)
	}
	return reply
}

// Start starts to create a stack, and gives its path: /stacks/NAME/ID.
func (c *Client) Start(name string, body Body) string {
	c.t.Helper()
	named := Body{"stack_name": name}
	maps.Copy(named, body)
	return "/stacks/" + name + "/" + c.Must(http.MethodPost, "/stacks", named).String("stack", "id")
}

// Create is Start, and waits for CREATE_COMPLETE.
func (c *Client) Create(name string, body Body) string {
	c.t.Helper()
	stack := c.Start(name, body)
	c.Await(stack, "CREATE_COMPLETE")
	return stack
}

// Await waits until a stack has a status. It fails the test if the stack comes to rest in another.
func (c *Client) Await(stack, want string) {
	c.t.Helper()
	c.Until(stack+" to be "+want, func() bool {
		c.t.Helper()
		reply := c.Must(http.MethodGet, stack+"?resolve_outputs=false", nil)
		status := reply.String("stack", "stack_status")
		if status != want && !strings.HasSuffix(status, "IN_PROGRESS") {
			c.t.Fatalf("%s is %s, want %s: %s", stack, status, want, reply.String("stack", "stack_status_reason"))
		}
		return status == want
	})
}

// Until polls a condition, for at most two minutes.
func (c *Client) Until(what string, done func() bool) {
	c.t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// Output gives the value of one of a stack's outputs.
func (c *Client) Output(stack, key string) any {
	c.t.Helper()
	return c.Must(http.MethodGet, stack+"/outputs/"+key, nil).Get("output", "output_value")
}
