// Package heatapi serves Heat's v1 API, and hearth's additions to it.
package heatapi

import (
	"net/http"
	"net/url"
	"strings"
	"time"
	"uuid"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/tree"
	"hearth/handlers"
)

// API holds the handlers.
type API struct {
	engine    *engine.Engine
	publicURL string
	id        string
	started   time.Time
}

// New makes the handlers. Links lead to publicURL or, if that is empty, to the address that each request used.
func New(e *engine.Engine, publicURL string) *API {
	return &API{engine: e, publicURL: publicURL, id: uuid.New().String(), started: time.Now()}
}

const (
	stackPath    = "/stacks/:name/:id"
	resourcePath = stackPath + "/resources/:resource"
)

// Register adds the routes. Each names the least role that may call it.
func (a *API) Register(e *echo.Echo) {
	const viewer, operator, admin = access.Viewer, access.Operator, access.Admin
	add := func(methods, path string, role access.Role, handle func(*call) error) {
		e.Match(strings.Fields(methods), "/v1/:project"+path, a.handler(role, handle))
	}
	add("GET", "/build_info", viewer, buildInfo)
	add("GET", "/services", viewer, a.services)
	add("GET", "/resource_types", viewer, listTypes)
	add("GET", "/resource_types/:type", viewer, showType)
	add("GET", "/resource_types/:type/template", viewer, typeTemplate)
	add("GET", "/template_versions", viewer, listVersions)
	add("GET", "/template_versions/:version/functions", viewer, listFunctions)
	add("POST", "/validate", admin, validate)

	add("GET", "/stacks", viewer, listStacks)
	add("GET", "/stacks/detail", viewer, listStacks)
	add("POST", "/stacks", admin, create)
	add("POST", "/stacks/preview", admin, previewCreate)

	add("GET", "/stacks/:name", viewer, lookUp)
	add("PUT PATCH DELETE", "/stacks/:name", admin, lookUp)
	add("POST", "/stacks/:name/actions", operator, lookUp)
	for part := range strings.FieldsSeq("resources events template environment files outputs operations revisions") {
		add("GET", "/stacks/:name/"+part, viewer, lookUp)
	}

	add("GET", stackPath, viewer, showStack)
	add("PUT PATCH", stackPath, admin, update)
	add("DELETE", stackPath, admin, deleteStack)
	add("PUT PATCH", stackPath+"/preview", admin, previewUpdate)
	add("POST", stackPath+"/actions", operator, act)
	add("POST", stackPath+"/rehearse", admin, rehearse)
	add("GET", stackPath+"/template", viewer, showTemplate)
	add("GET", stackPath+"/environment", viewer, showEnvironment)
	add("GET", stackPath+"/files", admin, showFiles)
	add("GET", stackPath+"/outputs", viewer, listOutputs)
	add("GET", stackPath+"/outputs/:key", viewer, showOutput)
	add("GET", stackPath+"/export", admin, export)
	add("DELETE", stackPath+"/abandon", admin, abandon)
	add("GET", stackPath+"/operations", viewer, listOperations)
	add("GET", stackPath+"/revisions", viewer, listRevisions)
	add("GET", stackPath+"/events", viewer, listEvents)
	add("GET", stackPath+"/resources", viewer, listResources)

	add("GET", resourcePath, viewer, showResource)
	add("PATCH", resourcePath, operator, markResource)
	add("GET", resourcePath+"/metadata", viewer, showMetadata)
	add("GET", resourcePath+"/log", admin, showLog)
	add("GET", resourcePath+"/events", viewer, listEvents)
	add("GET", resourcePath+"/events/:event", viewer, showEvent)
	add("POST", resourcePath+"/signal", operator, signal)
	add("POST", resourcePath+"/scale", operator, scale)

	for _, path := range []string{stackPath + "/snapshots", "/software_configs", "/software_deployments"} {
		add("GET POST", path, viewer, outOfScope)
		add("GET POST PUT DELETE", path+"/*", viewer, outOfScope)
	}
	e.Match([]string{http.MethodPost, http.MethodPut}, engine.SignalPath+":key", a.signalSigned)
}

// call is one request, with what its path names.
type call struct {
	echo.Context

	engine *engine.Engine
	who    access.Principal
	// base is the project's endpoint, which links start with.
	base string
	// stack is set where the path has a stack's name and id.
	stack engine.Stack
	query query
}

func (a *API) handler(role access.Role, handle func(*call) error) echo.HandlerFunc {
	return func(ec echo.Context) (err error) {
		c := &call{Context: ec, engine: a.engine, who: handlers.Principal(ec), query: query{Values: ec.QueryParams()}}
		if project := c.param("project"); project != c.who.Project {
			return fault.New(fault.Forbidden, "this token is for the project %q, not %q", c.who.Project, project)
		}
		if err := c.who.Require(role); err != nil {
			return err
		}
		c.base = origin(ec, a.publicURL) + "/v1/" + c.who.Project
		if id := c.param("id"); id != "" {
			if c.stack, err = a.engine.Find(c.who.Project, id); err != nil {
				return err
			}
			if c.stack.ID != id || c.stack.Name != c.param("name") {
				return notFound("there is no stack %s/%s", c.param("name"), id)
			}
		}
		return handle(c)
	}
}

func origin(c echo.Context, publicURL string) string {
	switch {
	case publicURL != "":
		return publicURL
	case c.IsTLS():
		return "https://" + c.Request().Host
	}
	return "http://" + c.Request().Host
}

// param reads a part of the path. Echo routes on the escaped path whenever there is one, and leaves it escaped.
func (c *call) param(name string) string {
	text := c.Param(name)
	if c.Request().URL.RawPath != "" {
		text, _ = url.PathUnescape(text) // net/http has refused bad escapes
	}
	return text
}

func (c *call) stackURL(name, id string) string {
	return c.base + "/stacks/" + url.PathEscape(name) + "/" + id
}

// forAdmin reveals a value's secrets if an admin is asking.
func (c *call) forAdmin(v any) any {
	if c.who.Can(access.Admin) {
		return hot.Reveal(v)
	}
	return v
}

// lookUp redirects from a stack's name, id or ARN to its full path.
func lookUp(c *call) error {
	name := c.param("name")
	if strings.HasPrefix(name, "arn:openstack:heat:") {
		name = name[strings.LastIndex(name, "/")+1:]
	}
	s, err := c.engine.Find(c.who.Project, name)
	if err != nil {
		return err
	}
	_, rest, _ := strings.Cut(c.Path(), ":name")
	location := c.stackURL(s.Name, s.ID) + rest
	if c.QueryString() != "" {
		location += "?" + c.QueryString()
	}
	c.Response().Header().Set(echo.HeaderLocation, location)
	return send(c, http.StatusFound, hot.NewMap("code", "302 Found", "title", "Found", "message", "See "+location))
}

// root gives the root of the path's stack.
func (c *call) root() engine.Stack {
	root := c.stack
	root.Stack = root.Tree.Root()
	return root
}

// needLiveRoot refuses what can only be done to a whole stack that still exists.
func (c *call) needLiveRoot() error {
	if c.stack.Root == nil {
		return notSupported("%s is nested in %s, and changes only through that stack", c.stack.Name, c.root().Name)
	}
	if deleted(c.stack.Stack) {
		return notFound("the stack %s has been deleted", c.stack.Name)
	}
	return nil
}

func deleted(s *tree.Stack) bool { return s.Root != nil && !s.Root.Deleted.IsZero() }

func outOfScope(*call) error {
	return notSupported("snapshots, and the API of software configs and deployments, are not supported")
}
