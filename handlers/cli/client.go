package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hearth/engine/access"
	"hearth/handlers/heatapi"
)

// client calls a server's API.
type client struct {
	url, project, data string
}

const clientHelp = `

The token comes from $HEARTH_TOKEN or $OS_TOKEN. The server is the one named by --url, $HEARTH_URL or
$OS_ENDPOINT, or else the one that is running on this machine's data folder.`

func newClient(command *cobra.Command) *client {
	c := &client{}
	command.Long += clientHelp
	command.Flags().StringVar(&c.url, "url", "", "the server's `URL`, with or without /v1/PROJECT")
	command.Flags().StringVar(&c.project, "project", access.DefaultProject, "the project, if the URL has none")
	DataFlag(command, &c.data)
	return c
}

func (c *client) endpoint() string {
	if c.url = cmp.Or(c.url, os.Getenv("HEARTH_URL"), os.Getenv("OS_ENDPOINT")); c.url == "" {
		running, _, _ := findServer(c.data) // with none running, the call to the usual address says so
		c.url = cmp.Or(running, "http://127.0.0.1:8004")
	}
	base := strings.TrimSuffix(c.url, "/")
	if strings.Contains(base, "/v1/") {
		return base
	}
	return strings.TrimSuffix(base, "/v1") + "/v1/" + url.PathEscape(c.project)
}

// refusal is an error that the server sent.
type refusal struct {
	Status int `json:"code"`
	Detail struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (r *refusal) Error() string { return r.Detail.Message }

// sameHostOnly keeps the token from following a redirect to another server. A look-up is answered with
// the server's public address, which need not be the one in use, so only its path is taken.
func sameHostOnly(next *http.Request, via []*http.Request) error {
	if len(via) > 1 {
		return errors.New("too many redirects")
	}
	next.URL.Scheme, next.URL.Host, next.Host = via[0].URL.Scheme, via[0].URL.Host, via[0].Host
	return nil
}

func (c *client) call(ctx context.Context, method, path string, body, answer any) error {
	token := cmp.Or(os.Getenv("HEARTH_TOKEN"), os.Getenv("OS_TOKEN"))
	if token == "" {
		return errors.New("there is no token; on the server's machine, run: export HEARTH_TOKEN=$(hearth token create NAME --role admin)")
	}
	var sent bytes.Buffer
	if body != nil {
		if err := json.MarshalWrite(&sent, body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint()+path, &sent)
	if err != nil {
		return err
	}
	request.Header.Set("X-Auth-Token", token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{CheckRedirect: sameHostOnly}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		refused := &refusal{}
		if json.UnmarshalRead(response.Body, refused) != nil || refused.Detail.Message == "" {
			return fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
		}
		return refused
	}
	if answer == nil {
		return nil
	}
	return json.UnmarshalRead(response.Body, answer)
}

// stack is the part of a stack's answer that commands read.
type stack struct {
	ID     string             `json:"id"`
	Name   string             `json:"stack_name"`
	Status string             `json:"stack_status"`
	Reason string             `json:"stack_status_reason"`
	Group  heatapi.GroupState `json:"group"`
}

func (s stack) path() string { return "/stacks/" + url.PathEscape(s.Name) + "/" + s.ID }

func (c *client) find(ctx context.Context, nameOrID string) (stack, error) {
	return c.show(ctx, "/stacks/"+url.PathEscape(nameOrID))
}

func (c *client) show(ctx context.Context, path string) (stack, error) {
	var answer struct {
		Stack stack `json:"stack"`
	}
	err := c.call(ctx, http.MethodGet, path+"?resolve_outputs=false", nil, &answer)
	return answer.Stack, err
}

func isNotFound(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.Status == http.StatusNotFound
}
