package openstack

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var securityGroup = kind{
	name: "OS::Neutron::SecurityGroup",
	doc:  "A Neutron security group and its rules.",
	refuse: func(properties *hot.Map) error {
		if properties.Get("name") == "default" {
			return schema.Bad("name", `"default" is the name of the project's own security group`)
		}
		return nil
	},
	steps: object{collection: securityGroups, fields: map[string]string{"rules": ""}, finish: setRules}.steps(),
}

// setRules adds the wanted rules before it removes the others, so that a rule which stays is never absent.
// Neutron decides which rules are equal: it refuses a repeat, and names the rule that it has.
func setRules(ctx context.Context, j *job, changed []string) error {
	if !slices.Contains(changed, "rules") {
		return nil
	}
	values, err := j.resolved(ctx, "rules")
	if err != nil {
		return err
	}
	var kept strings.Builder
	for _, rule := range wantedRules(j.ID, children(values, "rules")) {
		r := securityRules.request(http.MethodPost, hot.NewMap(securityRules.one, rule))
		r.single = false
		answer, err := j.call(ctx, r)
		switch {
		case err == nil:
			kept.WriteString(idOf(child(answer, securityRules.one)))
		case is(err, "SecurityGroupRuleExists"):
			kept.WriteString(err.Error())
		default:
			return err
		}
	}
	group, err := j.get(ctx, securityGroups, j.ID)
	for _, id := range idsOf(children(group, securityRules.many)) {
		if err == nil && !strings.Contains(kept.String(), id) {
			err = j.remove(ctx, securityRules, id)
		}
	}
	return err
}

// wantedRules gives Neutron's rules for a template's. All traffic may leave unless there is a rule about that.
func wantedRules(group string, rules []*hot.Map) []*hot.Map {
	if !slices.ContainsFunc(rules, func(rule *hot.Map) bool { return rule.Get("direction") == "egress" }) {
		rules = append(rules, hot.NewMap("direction", "egress", "ethertype", "IPv4"), hot.NewMap("direction", "egress", "ethertype", "IPv6"))
	}
	wanted := make([]*hot.Map, len(rules))
	for i, rule := range rules {
		remote := pick(rule, "remote_ip_prefix")
		if rule.Get("remote_mode") == "remote_group_id" {
			remote = hot.NewMap("remote_group_id", group).Merge(pick(rule, "remote_group_id"))
		}
		wanted[i] = pick(rule, "direction", "ethertype", "protocol", "port_range_min", "port_range_max").Merge(remote).With("security_group_id", group)
	}
	return wanted
}
