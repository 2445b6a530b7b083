package engine

import (
	"time"

	"hearth/engine/hot"
	"hearth/engine/rollout"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// sendWebhooks passes committed events to the stack's event sinks, and scaling notifications to the operator's
// webhook. A rehearsal touches nothing real, so it sends none.
func (e *Engine) sendWebhooks(t *tree.Tree, events []tree.Event) {
	root, sinks := t.Root(), t.Current().Bundle.Env.EventSinks
	if root.Root.Rehearsal != nil || (len(sinks) == 0 && e.config.Notify == "") {
		return
	}
	for _, event := range events {
		id, when := store.EventID(root.ID, event.Key), event.Time.UTC().Format(time.RFC3339Nano)
		for _, sink := range sinks {
			e.outbound.Post(sink, hot.JSON(hot.NewMap("id", id, "type", "os.heat.event", "version", "0.1", "timestamp", when,
				"payload", hot.NewMap(
					"stack_id", event.StackID, "resource_name", event.Resource, "resource_type", event.Type,
					"physical_resource_id", event.PhysicalID, "resource_action", string(event.Action),
					"resource_status", string(event.State), "resource_status_reason", event.Reason, "version", "0.1",
				))))
		}
		if e.config.Notify == "" || event.Data == "" || event.Action == tree.Signal {
			continue
		}
		data, _ := hot.ParseJSON([]byte(event.Data)) // what is not a map is no notification
		if fields, _ := data.(*hot.Map); fields.Has(rollout.NotificationKey) {
			e.outbound.Post(e.config.Notify, hot.JSON(fields.Merge(hot.NewMap(
				"id", id, "timestamp", when, "project", root.Root.Project, "stack_name", root.Name, "stack_id", root.ID, "message", event.Reason,
			))))
		}
	}
}
