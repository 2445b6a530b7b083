package ui

import (
	"cmp"
	"encoding/json/v2"

	"hearth/engine"
	"hearth/engine/plan"
	"hearth/engine/resource/group"
	"hearth/engine/scaling"
	"hearth/engine/tree"
	"hearth/views"
	"hearth/views/diff"
	"hearth/views/picture"
)

func (e *edit) plan(preview *engine.Preview) views.Plan {
	r := e.request
	p := views.Plan{ID: preview.ID, Name: r.Name, New: e.stack == nil, Rehearsal: r.Rehearsal != nil, Stale: e.Plan != "", Warnings: preview.Warnings}
	if !p.New {
		p.Name, p.Interrupts = e.stack.Name, e.stack.State == tree.InProgress
		p.Comparison = compare(versionOf(e.stack.Tree.Current().Revision), version{r.Source, r.Options})
	}
	planned := map[string]bool{}
	for _, g := range preview.Groups {
		planned[g.Path] = true
	}
	isGroup := func(path string) bool { return planned[path] }
	p.Steps, p.MoreSteps = diff.Steps(preview.Changes, isGroup)
	for _, g := range preview.Groups {
		switch {
		case len(g.Batches)+len(g.Warnings) == 0 && g.Certain:
		case len(p.Groups) == groupsDrawn:
			p.MoreGroups++
		default:
			shown := plannedGroup(g, r.Rehearsal, isGroup)
			if p.New {
				shown.Reasons, shown.Others = nil, 0
			}
			shown.Tuning = e.tuning(preview.After.Tree, g)
			p.Groups = append(p.Groups, shown)
		}
	}
	return p
}

func plannedGroup(g plan.Group, rehearsal *tree.Rehearsal, isGroup func(path string) bool) views.PlannedGroup {
	g.State = cmp.Or(g.State, &tree.Group{})
	names := make([]string, len(g.Members))
	for i := range g.Members {
		names[i] = g.Members[i].Name
	}
	shown := views.PlannedGroup{Group: g, Picture: picture.Draw(g.Batches, names, g.Floor), Seconds: picture.Seconds(g.Batches, g.State.BatchSeconds, rehearsal)}
	shown.Picture.Uncertain = !g.Certain
	shown.Reasons, shown.Others = diff.Reasons(g.Members, isGroup)
	return shown
}

// A spelling says where a type of group has its batch policy. static/src/editor/policy.ts writes it there.
type spelling struct {
	File     string            `json:"file"`
	Resource string            `json:"resource"`
	Path     []string          `json:"path"`
	Keys     map[string]string `json:"keys"`
	Duration bool              `json:"duration"`
}

var (
	heatKeys = map[string]string{"batch": "max_batch_size", "floor": "min_in_service", "pause": "pause_time"}
	awsKeys  = map[string]string{"batch": "MaxBatchSize", "floor": "MinInstancesInService", "pause": "PauseTime"}

	rollingPolicies = map[string]spelling{
		group.ResourceGroup.Name:       {Path: []string{"update_policy", "rolling_update"}, Keys: heatKeys},
		group.AutoScalingGroup.Name:    {Path: []string{"properties", "rolling_updates"}, Keys: heatKeys},
		group.InstanceGroup.Name:       {Path: []string{"update_policy", "RollingUpdate"}, Keys: awsKeys, Duration: true},
		group.AWSAutoScalingGroup.Name: {Path: []string{"update_policy", "AutoScalingRollingUpdate"}, Keys: awsKeys, Duration: true},
	}
	creatingPolicies = map[string]spelling{
		group.ResourceGroup.Name: {Path: []string{"update_policy", "batch_create"}, Keys: heatKeys},
	}
)

// tuning gives the fields of the policy that shapes a group's batches, if one of the draft's files can hold it.
func (e *edit) tuning(after *tree.Tree, g plan.Group) *views.Tuning {
	r := after.At(g.Path)
	if r == nil || g.State == nil {
		return nil
	}
	creating := e.stack == nil || e.stack.Tree.At(g.Path) == nil
	spellings, policy := rollingPolicies, g.State.Spec.Rolling
	if creating {
		spellings, policy = creatingPolicies, g.State.Spec.Creating
	}
	where, tunable := spellings[r.Kind]
	_, declaration := after.Declaration(r)
	if !tunable || declaration == nil {
		return nil
	}
	if where.File, where.Resource = e.Draft.Files.tab(declaration.File), r.Name; e.Draft.Files.named(where.File) == nil {
		return nil
	}
	text, _ := json.Marshal(where, json.Deterministic(true)) // its names came in as JSON
	policy = cmp.Or(policy, &scaling.Policy{MaxBatchSize: max(1, g.State.Size)})
	return &views.Tuning{Where: string(text), Batch: policy.MaxBatchSize, Floor: policy.MinInService, Pause: policy.Pause, Floorless: creating}
}
