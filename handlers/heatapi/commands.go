package heatapi

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/hot"
)

func create(c *call) error {
	r, err := c.createRequest()
	if err != nil {
		return err
	}
	s, err := c.engine.Apply(c.Request().Context(), r)
	if err != nil {
		return err
	}
	return c.created(s)
}

func (c *call) created(s engine.Stack) error {
	self := c.stackURL(s.Name, s.ID)
	c.Response().Header().Set(echo.HeaderLocation, self)
	return send(c, http.StatusCreated, object{"stack": object{"id": s.ID, "links": []link{{self, "self"}}}})
}

func update(c *call) error {
	b, err := c.body()
	if err != nil {
		return err
	}
	// A PATCH that another update overtook is laid over that one, so that neither is lost.
	const tries = 20
	for try := 1; ; try++ {
		r, err := c.updateRequest(b)
		if err != nil {
			return err
		}
		s, err := c.engine.Apply(c.Request().Context(), r)
		if err == nil {
			return send(c, http.StatusAccepted, object{"code": "202 Accepted", "title": "Accepted", "message": "The update has started.", "operation": s.Tree.Operation.Number})
		}
		if refusal, ok := errors.AsType[*fault.Error](err); !ok || refusal.Kind != fault.StalePlan || r.Plan != "" || try == tries {
			return err
		}
		if c.stack, err = c.engine.Find(c.who.Project, c.stack.ID); err != nil {
			return err
		}
	}
}

// rehearse applies a PATCH's body to a simulated copy of the stack.
func rehearse(c *call) error {
	b, err := c.body()
	if err != nil {
		return err
	}
	name := b.text("stack_name")
	if name == "" {
		b.fail("stack_name is required, for the copy")
	}
	r, err := c.updateRequest(b)
	if err != nil {
		return err
	}
	r.Name = name
	s, err := c.engine.Rehearse(c.Request().Context(), r)
	if err != nil {
		return err
	}
	return c.created(s)
}

func (c *call) do(command engine.Command) error {
	if err := c.needLiveRoot(); err != nil {
		return err
	}
	return c.engine.Do(c.Request().Context(), c.stack, c.who.Name, command)
}

func deleteStack(c *call) error {
	if err := c.do(engine.Delete); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func export(c *call) error {
	if err := c.needLiveRoot(); err != nil {
		return err
	}
	return c.ok(plain(hot.Reveal(c.engine.Export(c.stack))))
}

func abandon(c *call) error {
	if err := c.needLiveRoot(); err != nil {
		return err
	}
	data := plain(hot.Reveal(c.engine.Export(c.stack)))
	if err := c.do(engine.Abandon); err != nil {
		return err
	}
	return c.ok(data)
}

// actions holds the least role for each action.
var actions = map[engine.Command]access.Role{
	engine.Suspend: access.Admin, engine.Resume: access.Admin, engine.Check: access.Admin,
	engine.Cancel: access.Admin, engine.RollBack: access.Admin, engine.Retry: access.Admin,
	engine.Pause: access.Operator, engine.Continue: access.Operator,
}

func act(c *call) error {
	b, err := c.body()
	if err != nil {
		return err
	}
	command := engine.Command(strings.Join(b.keys(), ", "))
	role, known := actions[command]
	if !known {
		return badRequest("the body must have exactly one of the keys %q", slices.Sorted(maps.Keys(actions)))
	}
	if err := c.who.Require(role); err != nil {
		return err
	}
	if err := c.do(command); err != nil {
		return err
	}
	return c.ok(nil)
}

func scale(c *call) error {
	b, err := c.body()
	if err != nil {
		return err
	}
	b.only("size", "change", "remove", "force")
	r := engine.ScaleRequest{Remove: b.list("remove"), Force: b.flag("force", false)}
	b.decode("size", "a whole number", &r.Size)
	b.decode("change", "a whole number", &r.Change)
	if len(r.Remove) == 0 {
		r.Remove = nil // an empty list is no request
	}
	if b.err != nil {
		return b.err
	}
	scaled, err := c.engine.Scale(c.Request().Context(), c.stack, c.param("resource"), c.who.Name, r)
	if err != nil {
		return err
	}
	return c.ok(scaled)
}

// markResource is Heat's "mark unhealthy", and protects a member from scale-in.
func markResource(c *call) error {
	b, err := c.body()
	if err != nil {
		return err
	}
	ctx, name := c.Request().Context(), c.param("resource")
	if b.has("protected") {
		b.only("protected")
		if protected := b.flag("protected", false); b.err == nil {
			b.err = c.engine.Protect(ctx, c.stack, name, c.who.Name, protected)
		}
		return c.done(b.err)
	}
	if err := c.who.Require(access.Admin); err != nil {
		return err
	}
	b.only("mark_unhealthy", "resource_status_reason")
	if !b.has("mark_unhealthy") {
		b.fail("mark_unhealthy or protected is required")
	}
	unhealthy, reason := b.flag("mark_unhealthy", false), b.text("resource_status_reason")
	if b.err != nil {
		return b.err
	}
	return c.done(c.engine.Mark(ctx, c.stack, c.nameOf(name), unhealthy, reason))
}

// nameOf lets a resource be given by its physical id, as Heat does for marking.
func (c *call) nameOf(nameOrID string) string {
	if c.stack.Tree.Resource(c.stack.ID, nameOrID) == nil {
		for r := range c.stack.Tree.Resources(c.stack.ID) {
			if r.ID == nameOrID {
				return r.Name
			}
		}
	}
	return nameOrID
}

// done answers null, as Heat does for a command, or gives the error.
func (c *call) done(err error) error {
	if err != nil {
		return err
	}
	return c.ok(nil)
}
