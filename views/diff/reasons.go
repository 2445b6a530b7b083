package diff

import (
	"fmt"
	"strings"

	"hearth/engine/plan"
)

const (
	maxReasons = 8
	maxNames   = 8
	maxSteps   = 100
)

// Step is what happens to one resource, at some depth of nested templates.
type Step struct {
	// Path leads to the resource from the one that the step belongs to, and is empty for that one.
	Path, Type string
	Action     plan.Action
	Uncertain  bool
	Reason     string
	Properties []Property
}

// Reason is a change that several members share.
type Reason struct {
	// Names holds the first few of the Count members.
	Names []string
	Count int
	Steps []Step
}

// Steps lists the resources that change, each followed by those nested in it, except where stop says so.
// more counts those that were left out.
func Steps(changes []plan.Change, stop func(path string) bool) (steps []Step, more int) {
	var visit func(changes []plan.Change, prefix string)
	visit = func(changes []plan.Change, prefix string) {
		for i := range changes {
			c := &changes[i]
			switch {
			case c.Action == plan.Keep:
			case len(steps) == maxSteps:
				more++
			default:
				steps = append(steps, Step{prefix + c.Name, c.Type, c.Action, c.Uncertain, c.Reason, Why(c)})
			}
			if !stop(c.Path) {
				visit(c.Inside, prefix+c.Name+"/")
			}
		}
	}
	visit(changes, "")
	return steps, more
}

// Reasons gathers the members that change in the same way. others counts the members whose change is not listed.
func Reasons(members []plan.Change, stop func(path string) bool) (reasons []Reason, others int) {
	index := map[string]int{}
	for i := range members {
		steps, _ := Steps(members[i:i+1], stop)
		if len(steps) == 0 {
			continue
		}
		name := members[i].Name
		for j := range steps {
			steps[j].Path = strings.TrimPrefix(strings.TrimPrefix(steps[j].Path, name), "/")
		}
		key := fmt.Sprint(steps)
		at, seen := index[key]
		if !seen && len(reasons) == maxReasons {
			others++
			continue
		}
		if !seen {
			at, index[key] = len(reasons), len(reasons)
			reasons = append(reasons, Reason{Steps: steps})
		}
		if reasons[at].Count++; reasons[at].Count <= maxNames {
			reasons[at].Names = append(reasons[at].Names, name)
		}
	}
	return reasons, others
}
