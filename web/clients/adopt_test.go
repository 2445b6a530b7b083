package clients

import (
	"testing"

	"hearth/engine/hot"
	"hearth/web/webtest"
)

// testdata/heat_export.json holds what Heat 19 gave for a stack's export and for its output, after a scale-out.
func TestAStackOfHeatsIsAdoptedWithItsSecretsAndMembers(t *testing.T) {
	t.Parallel()
	recorded, s := webtest.Reply{Text: read(t, "heat_export.json")}, webtest.Start(t)
	stack := s.Start("moved", body{"adopt_stack_data": string(hot.JSON(recorded.Get("export")))})
	s.Await(stack, "ADOPT_COMPLETE")
	for range 2 {
		if got, want := s.Output(stack, "all"), recorded.Get("output"); !hot.Equal(got, want) {
			t.Fatalf("the output is\n%s, and in Heat was\n%s", hot.JSON(got), hot.JSON(want))
		}
		changes := s.Must("PATCH", stack+"/preview", body{}).Get("resource_changes").(*hot.Map)
		equal(t, "what an update would change", string(hot.JSON(changes.Without("unchanged"))), `{"added":[],"deleted":[],"replaced":[],"updated":[]}`)
		s.Must("PATCH", stack, body{})
		s.Await(stack, "UPDATE_COMPLETE")
	}
	s.Must("POST", stack+"/resources/up/signal", nil)
	s.Until("a third member", func() bool {
		return s.Must("GET", stack+"/resources/pool", nil).Get("resource", "attributes", "current_size") == int64(3)
	})
}
