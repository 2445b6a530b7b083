package openstack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// ec2Instance is a server under AWS's names.
var ec2Instance = kind{
	name: "AWS::EC2::Instance",
	doc:  "A Nova server under AWS's property names. It is the member of the AWS-style groups.",
	lookups: map[string]string{
		"SecurityGroups": "neutron.security_group", "SecurityGroupIds": "neutron.security_group", "SubnetId": "neutron.subnet",
	},
	unsupported: []string{"BlockDeviceMappings", "Volumes"},
	refuse: func(properties *hot.Map) error {
		if given(properties.Get("NetworkInterfaces")) && first(properties, "SecurityGroups", "SecurityGroupIds") != nil {
			return schema.Bad("NetworkInterfaces", "a network interface has its own security groups: set them on the port")
		}
		return nil
	},
	holds: func(old, next *hot.Map) bool { return holdsPorts(asServer(old), asServer(next)) },
	steps: steps{
		create: asInstance(createServer), update: asInstance(updateServer), delete: asInstance(deleteServer),
		refresh: asInstance(checkServer), adopt: asInstance(adoptServer), watch: watchServer,
		suspend: suspendServer, resume: resumeServer, release: asInstance(releasePorts), reclaim: asInstance(reclaimPorts),
	},
}

// serverLookups says which of asServer's properties hold names.
var serverLookups = sync.OnceValue(func() schema.Properties { return server.rules().Properties })

// asInstance runs a server's step on an instance's properties, and gives it an instance's attributes.
func asInstance(act action) action {
	return func(ctx context.Context, j *job) error {
		j.schema, j.want, j.had = serverLookups(), asServer(j.want), asServer(j.had)
		err := act(ctx, j)
		if address, described := j.Attributes.Lookup("first_address"); described {
			found := child(j.Attributes, "show")
			j.Attributes = hot.NewMap(
				"AvailabilityZone", found.Get("OS-EXT-AZ:availability_zone"), "show", found,
				"PrivateIp", address, "PublicIp", address, "PrivateDnsName", address, "PublicDnsName", address,
			)
		}
		return err
	}
}

func asServer(p *hot.Map) *hot.Map {
	metadata, hints := hot.NewMap(), hot.NewMap()
	for _, tag := range children(p, "Tags") {
		metadata.Set(text(tag, "Key"), tag.Get("Value"))
	}
	for _, hint := range children(p, "NovaSchedulerHints") {
		switch key, value := text(hint, "Key"), hint.Get("Value"); earlier := hints.Get(key).(type) {
		case nil:
			hints.Set(key, value)
		case []any:
			hints.Set(key, append(earlier, value))
		default:
			hints.Set(key, []any{earlier, value})
		}
	}
	return compact(
		"image", p.Get("ImageId"), "flavor", p.Get("InstanceType"), "key_name", p.Get("KeyName"),
		"availability_zone", p.Get("AvailabilityZone"), "user_data", p.Get("UserData"),
		"security_groups", slices.Concat(items(p, "SecurityGroups"), items(p, "SecurityGroupIds")),
		"metadata", metadata, "scheduler_hints", hints, "networks", instanceNetworks(p),
	)
}

// instanceNetworks reads NetworkInterfaces, whose entries are ids or maps with a DeviceIndex, or else SubnetId.
func instanceNetworks(p *hot.Map) []any {
	var nics []*hot.Map
	for i, entry := range items(p, "NetworkInterfaces") {
		nic, ok := entry.(*hot.Map)
		if !ok {
			nic = hot.NewMap("NetworkInterfaceId", entry, "DeviceIndex", i)
		}
		nics = append(nics, nic)
	}
	if id := p.Get("SubnetId"); len(nics) == 0 && given(id) {
		return []any{hot.NewMap("subnet", id)}
	}
	index := func(nic *hot.Map) int {
		n, _ := strconv.Atoi(fmt.Sprint(nic.Get("DeviceIndex")))
		return n
	}
	slices.SortStableFunc(nics, func(a, b *hot.Map) int { return cmp.Compare(index(a), index(b)) })
	return each(nics, func(nic *hot.Map) any { return hot.NewMap("port", nic.Get("NetworkInterfaceId")) })
}
