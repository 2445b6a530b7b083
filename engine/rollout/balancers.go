package rollout

import (
	"fmt"
	"maps"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/tree"
)

// feedBalancers tells a group's balancers its healthy members, less those for which out, if given, is true.
func (j job) feedBalancers(group string, out func(name string) bool) error {
	for _, name := range j.tree.Stack(group).Group.Spec.Balancers {
		if err := j.feedBalancer(group, name, out); err != nil {
			return err
		}
	}
	return nil
}

func (j job) feedBalancer(group, reference string, out func(name string) bool) error {
	s := j.tree.Stack(group)
	going := s.Action == tree.Delete
	balancer, err := j.findBalancer(s, reference, !going)
	if going && (balancer == nil || balancer.Fed == nil) {
		return nil
	} else if err != nil {
		return err
	}
	release, err := j.claim(balancer.Stack, balancer.Name)
	if err != nil {
		return err
	}
	defer release()
	if balancer = j.tree.Resource(balancer.Stack, balancer.Name); balancer == nil {
		return nil
	}
	var references []string
	for _, member := range j.tree.Members(s) {
		if member = j.tree.Serving(member); member.Sound() && (out == nil || !out(member.Name)) {
			references = append(references, j.tree.Reference(member))
		}
	}
	in := j.tree.Stack(balancer.Stack)
	want, err := j.wantFed(in, balancer, group, references, going)
	if err != nil || want.Kind == nil {
		return err
	}
	// The balancer is outside the group, so the change is no part of the group's batch or operation.
	feeding := job{life: j.life, ctx: j.ctx, fork: j.fork, inMember: true}
	if err := feeding.step(in, want, nil); err != nil {
		return err
	}
	if fed := j.tree.Resource(in.ID, balancer.Name); fed.Nested != "" {
		return feeding.sweep(j.tree.Stack(fed.Nested))
	}
	return nil
}

// findBalancer finds a balancer by its name beside the group, or by reference. One that is declared
// and not made yet gets a record to hold its members until it is.
func (j job) findBalancer(group *tree.Stack, reference string, expect bool) (*tree.Resource, error) {
	beside := j.tree.Stack(group.Parent)
	if r := j.tree.Resource(beside.ID, reference); r != nil && r.Nested != group.ID {
		return r, nil
	}
	if r := j.tree.Finder(beside)(reference); r != nil && r.Nested != group.ID {
		return j.tree.Resource(r.Stack, r.Name), nil
	}
	early := j.newResource(beside, plan.Want{Revision: beside.Revision})
	early.Name = reference
	if _, declared := j.tree.Declaration(early); expect && declared != nil && j.tree.Resource(beside.ID, reference) == nil {
		early.Type = declared.Type
		return j.put(early), nil
	}
	return nil, fmt.Errorf("LoadBalancerNames has %q, which names no other resource", reference)
}

// wantFed records a group's members on a balancer, and gives the definition that has them.
// That has no Kind where the balancer is not there to be updated.
func (j job) wantFed(in *tree.Stack, balancer *tree.Resource, group string, references []string, going bool) (plan.Want, error) {
	d, revision := hot.Definition{Name: balancer.Name, Type: balancer.Type, Properties: balancer.Properties, Metadata: balancer.Metadata}, in.Revision
	if scope, _ := j.tree.Declaration(balancer); scope != nil {
		d.File = scope.Template.File
	}
	if balancer.Retain {
		d.DeletionPolicy = "Retain"
	}
	if nested := j.tree.Stack(balancer.Nested); nested != nil {
		d, revision = *nested.Definition, nested.Revision
	}
	feed := &tree.Feed{Members: map[string][]string{}}
	if balancer.Fed != nil {
		feed.Property = balancer.Fed.Property
		maps.Copy(feed.Members, balancer.Fed.Members)
	} else if feed.Property = j.fedProperty(in, revision, d); feed.Property == "" {
		return plan.Want{}, fmt.Errorf("%s is in LoadBalancerNames, and has no Instances or members property", balancer.Name)
	}
	if feed.Members[group] = references; going {
		delete(feed.Members, group)
	}
	if balancer.Fed == nil || !maps.EqualFunc(feed.Members, balancer.Fed.Members, slices.Equal) {
		j.edit(balancer, func(r *tree.Resource) { r.Fed = feed })
	}
	if !balancer.Running() && !balancer.Is(tree.Update, tree.InProgress) {
		return plan.Want{}, nil
	}
	d.Properties = d.Properties.With(feed.Property, plan.FedValue(feed))
	want, err := plan.Wanting(j.tree, in, revision, d)
	want.Requires = balancer.Requires
	return want, err
}

func (j job) fedProperty(in *tree.Stack, revision int, d hot.Definition) string {
	if spec, _ := j.tree.Define(in, revision, d); spec.Kind != nil { // only the type matters here
		for _, name := range []string{"Instances", "members"} {
			if _, has := spec.Kind.Properties[name]; has {
				return name
			}
		}
	}
	return ""
}
