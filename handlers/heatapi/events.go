package heatapi

import (
	"encoding/json/jsontext"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/store"
	"hearth/engine/tree"
)

type eventAnswer struct {
	ID         string `json:"id"`
	Time       stamp  `json:"event_time"`
	Name       string `json:"resource_name"`
	LogicalID  string `json:"logical_resource_id"`
	PhysicalID string `json:"physical_resource_id"`
	Status     string `json:"resource_status"`
	Reason     string `json:"resource_status_reason"`
	Links      []link `json:"links"`

	// These are for an event by itself. Data is a signal's body, or the figures of a scaling notification.
	Type       string         `json:"resource_type,omitzero"`
	Properties jsontext.Value `json:"resource_properties,omitzero"`
	Data       jsontext.Value `json:"data,omitzero"`
}

func (c *call) event(e tree.Event) eventAnswer {
	stack := c.stackURL(e.StackName, e.StackID)
	resource := stack + "/resources/" + url.PathEscape(e.Resource)
	return eventAnswer{
		ID: e.ID, Time: stamp(e.Time), Name: e.Resource, LogicalID: e.Resource, PhysicalID: e.PhysicalID, Status: e.Label(), Reason: e.Reason,
		Links: []link{{resource + "/events/" + e.ID, "self"}, {resource, "resource"}, {stack, "stack"}},
	}
}

func listEvents(c *call) error {
	q, limit := c.eventQuery(), c.query.count("limit", math.MaxInt)
	if c.query.err != nil {
		return c.query.err
	}
	events, err := c.events(q, limit)
	if err != nil {
		return err
	}
	if name := c.param("resource"); name != "" && len(events) == 0 {
		// Past the last page of a resource that exists, an empty list is what a pager expects.
		if _, err := c.find(); err != nil {
			return notFoundAs("HTTPNotFound", "%v", err)
		}
	}
	answers, root := make([]eventAnswer, len(events)), link{c.stackURL(c.stack.Name, c.stack.ID), "root_stack"}
	for i, e := range events {
		if answers[i] = c.event(e); q.Depth > 0 {
			answers[i].Links = append(answers[i].Links, root)
		}
	}
	return c.ok(object{"events": answers})
}

func (c *call) eventQuery() store.EventQuery {
	q := &c.query
	events := store.EventQuery{
		Depth: q.count("nested_depth", 0), Marker: q.Get("marker"), Descending: q.descending(),
		Resources: q.Values["resource_name"], Types: q.Values["resource_type"], Actions: q.Values["resource_action"],
	}
	if name := c.param("resource"); name != "" {
		events.Resources = []string{name}
	}
	for _, status := range q.Values["resource_status"] {
		if action, state, whole := strings.Cut(status, "_"); whole && status != string(tree.InProgress) {
			events.Actions, status = append(events.Actions, action), state
		}
		events.States = append(events.States, status)
	}
	for _, key := range q.Values["sort_keys"] {
		if _, known := eventOrders[key]; !known {
			q.fail("sort_keys: %q is not one of event_time, resource_type, name and status", key)
		}
	}
	return events
}

// eventOrders gives the text that each sort key orders by, and nil for time.
var eventOrders = map[string]func(tree.Event) string{
	"event_time": nil, "created_at": nil, "updated_at": nil,
	"resource_type": func(e tree.Event) string { return e.Type },
	"name":          func(e tree.Event) string { return e.Resource },
	"status":        func(e tree.Event) string { return e.Label() },
}

// events pages in the store, which keeps events by time. Only another order has to read them all.
func (c *call) events(q store.EventQuery, limit int) ([]tree.Event, error) {
	if limit == 0 {
		return nil, nil
	}
	key := eventOrders[c.query.Get("sort_keys")]
	if key == nil {
		q.Limit = limit
		return c.engine.Events(c.Request().Context(), c.stack, q)
	}
	marker := q.Marker
	q.Marker = ""
	events, err := c.engine.Events(c.Request().Context(), c.stack, q)
	slices.SortStableFunc(events, func(a, b tree.Event) int {
		if q.Descending {
			a, b = b, a
		}
		return strings.Compare(key(a), key(b))
	})
	events = events[slices.IndexFunc(events, func(e tree.Event) bool { return e.ID == marker })+1:]
	return events[:min(limit, len(events))], err
}

func showEvent(c *call) error {
	name, id := c.param("resource"), c.param("event")
	events, err := c.engine.Events(c.Request().Context(), c.stack, store.EventQuery{ID: id, Resources: []string{name}})
	if err != nil {
		return err
	}
	if len(events) == 0 {
		return notFoundAs("HTTPNotFound", "%s has no event %q", name, id)
	}
	e, properties := events[0], (*hot.Map)(nil)
	// Events do not keep properties, so they are told only while the resource still has the same ones.
	if r := c.stack.Tree.Resource(e.StackID, name); r != nil && !e.Time.Before(r.Created.Truncate(time.Microsecond)) && !e.Time.Before(r.Updated.Truncate(time.Microsecond)) {
		properties = writtenProperties(c.stack.Tree, r)
	}
	answer := c.event(e)
	answer.Type, answer.Properties = e.Type, plain(properties)
	if e.Data != "" {
		answer.Data = jsontext.Value(e.Data)
	}
	return c.ok(object{"event": answer})
}
