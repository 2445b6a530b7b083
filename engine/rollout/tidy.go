package rollout

import "hearth/engine/tree"

// tidy moves the members that needed no change on to the new revision, and deletes what an earlier roll left behind.
func (r *roll) tidy() error {
	s := r.stack()
	frozen := s.Group.Spec.Frozen()
	var names []string
	for member := range r.tree.From(r.id, "") {
		if n := len(names); (n == 0 || names[n-1] != member.Name) && r.untidy(s, member, frozen) {
			names = append(names, member.Name)
		}
	}
	inner := r.job
	inner.inMember = true
	return inner.each(len(names), func(j job, i int) error {
		j.breathe()
		release, err := j.claim(r.id, names[i])
		if err != nil {
			return err
		}
		defer release()
		if member := j.tree.Resource(r.id, names[i]); member != nil && member.Sound() && !frozen {
			want, err := r.mold.Member(j.tree, s, names[i])
			if err = j.step(s, want, err); err != nil {
				return err
			}
		}
		return j.sweepMember(r.id, names[i])
	})
}

func (r *roll) untidy(s *tree.Stack, member *tree.Resource, frozen bool) bool {
	switch {
	case member.Retired:
		return true
	case member.Nested != "":
		return !r.swept[member.Name]
	case frozen || member.Revision == r.mold.Revision:
		return false
	}
	want, err := r.mold.Member(r.tree, s, member.Name)
	return err == nil && want.Restates(member)
}
