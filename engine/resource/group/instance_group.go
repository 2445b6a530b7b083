package group

import (
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// scaledResource is the members' type. It means AWS::EC2::Instance unless an environment maps either one.
const scaledResource = "OS::Heat::ScaledResource"

var (
	zones = schema.Property{Kind: schema.List, Required: true, Doc: "Required by the format. As in Heat, it does not place the instances."}
	pairs = &schema.Property{Kind: schema.Map, Fields: schema.Properties{
		"Key":   {Kind: schema.String, Required: true, Doc: "The name."},
		"Value": {Kind: schema.String, Required: true, Doc: "The value."},
	}}
	tags      = schema.Property{Kind: schema.List, Items: pairs, Doc: "Tags for the instances."}
	balancers = schema.Property{
		Kind: schema.List,
		Doc:  "Load balancers, or other resources with an Instances or members property, that are given the instances' references.",
	}
	awsRolling = schema.Property{Kind: schema.Map, Doc: "Changes instances in batches. Without it, existing instances stay as they are.", Fields: schema.Properties{
		"MaxBatchSize": batchSize, "MinInstancesInService": inService,
		"PauseTime": {Kind: schema.String, Default: "PT0S", Doc: "The wait between batches, such as PT1M30S; at most an hour."},
	}}
	instanceList = schema.Attributes{"InstanceList": "The instances' PublicIp values, joined by commas, from the oldest."}
)

// InstanceGroup is OS::Heat::InstanceGroup.
var InstanceGroup = resource.Type{
	Name: "OS::Heat::InstanceGroup",
	Doc:  "A number of AWS::EC2::Instance members made from a launch configuration.",
	Properties: schema.Properties{
		"AvailabilityZones":       zones,
		"LaunchConfigurationName": {Kind: schema.String, Required: true, Update: schema.InPlace, Doc: "A reference to the launch configuration."},
		"Size":                    {Kind: schema.Integer, Required: true, Min: new(0.0), Update: schema.InPlace, Doc: "How many instances to have."},
		"LoadBalancerNames":       balancers,
		"Tags":                    tags,
	},
	UpdatePolicy: schema.Properties{"RollingUpdate": awsRolling},
	Attributes:   instanceList,
	Validate:     validateWith(withoutLaunching(instanceGroup)),
	Group:        instanceGroup,
	Reference:    byName,
	Attribute:    instanceAttribute,
}

// AWSAutoScalingGroup is AWS::AutoScaling::AutoScalingGroup.
var AWSAutoScalingGroup = resource.Type{
	Name: "AWS::AutoScaling::AutoScalingGroup",
	Doc:  "A group of AWS::EC2::Instance members made from a launch configuration, which scaling policies resize.",
	Properties: schema.Properties{
		"AvailabilityZones":       zones,
		"LaunchConfigurationName": {Kind: schema.String, Required: true, Update: schema.InPlace, Doc: "A reference to the launch configuration."},
		"MinSize":                 {Kind: schema.Integer, Required: true, Min: new(0.0), Update: schema.InPlace, Doc: "The fewest instances."},
		"MaxSize":                 {Kind: schema.Integer, Required: true, Update: schema.InPlace, Doc: "The most instances, not counting a roll's spares."},
		"DesiredCapacity":         {Kind: schema.Integer, Update: schema.InPlace, Doc: "The size to start at, and to go to whenever this value changes."},
		"Cooldown":                {Kind: schema.Integer, Update: schema.InPlace, Doc: "Seconds after a change of size in which signals are ignored."},
		"LoadBalancerNames":       balancers,
		"Tags":                    tags,
		"VPCZoneIdentifier":       {Kind: schema.List, Items: &schema.Property{Kind: schema.String}, MaxLength: new(1), Doc: "The one subnet of the instances."},
		"InstanceId":              {Kind: schema.String, Unsupported: true},
		"HealthCheckGracePeriod":  {Kind: schema.Integer, Unsupported: true},
		"HealthCheckType":         {Kind: schema.String, Unsupported: true},
	},
	UpdatePolicy: schema.Properties{"AutoScalingRollingUpdate": awsRolling},
	Attributes:   instanceList,
	Validate:     validateWith(withoutLaunching(awsGroup)),
	Group:        awsGroup,
	Reference:    byName,
	Attribute:    instanceAttribute,
}

// withoutLaunching leaves out the launch configuration, which Validate has no way to find.
func withoutLaunching(group func(resource.Spec, resource.Finder) (resource.Group, error)) func(resource.Spec, resource.Finder) (resource.Group, error) {
	return func(s resource.Spec, find resource.Finder) (resource.Group, error) {
		s.Properties = s.Properties.With("LaunchConfigurationName", hot.Unknown{})
		return group(s, find)
	}
}

func instanceGroup(s resource.Spec, find resource.Finder) (resource.Group, error) {
	r, err := read(s, false)
	if err != nil {
		return resource.Group{}, err
	}
	r.Desired = r.count(s.Properties, "Size")
	err = r.instances("RollingUpdate", find)
	return r.Group, err
}

func awsGroup(s resource.Spec, find resource.Finder) (resource.Group, error) {
	r, err := read(s, false)
	if err != nil {
		return resource.Group{}, err
	}
	if err = r.bounds("MinSize", "MaxSize", "DesiredCapacity", "Cooldown"); err == nil {
		err = r.instances("AutoScalingRollingUpdate", find, tag("metering.AutoScalingGroupName"))
	}
	if subnets := r.list(s.Properties, "VPCZoneIdentifier"); len(subnets) > 0 && !r.Member.Open {
		r.Member.Properties = r.Member.Properties.With("SubnetId", subnets[0])
	}
	return r.Group, err
}

func tag(key string) any { return hot.NewMap("Key", key, "Value", resource.OwnName) }

// instances reads what the two AWS-style groups share.
func (r *reader) instances(policy string, find resource.Finder, moreTags ...any) error {
	p := r.spec.Properties
	r.KeepsMembers, r.Member.Type, r.Member.Open = true, scaledResource, true
	r.Balancers = r.texts(r.list(p, "LoadBalancerNames"))
	if err := r.awsPolicy(policy); err != nil {
		return err
	}
	reference, known := r.value(p, "LaunchConfigurationName").(string)
	if !known {
		return nil
	}
	config, found := find(reference)
	if !found || config.Kind().Name != LaunchConfiguration.Name {
		return schema.Bad("LaunchConfigurationName", "must be a reference (get_resource or Ref) to a launch configuration")
	}
	list := slices.Clone(r.list(p, "Tags"))
	if !slices.ContainsFunc(list, meters) {
		list = append(list, tag("metering.groupname"))
	}
	launch := config.Instance()
	r.Member.Open, r.Member.Metadata = false, launch.Metadata
	r.Member.Properties = launch.Properties.With("Tags", append(list, moreTags...))
	return nil
}

func meters(tag any) bool {
	key, _ := hot.Reveal(hot.Select(tag, []any{"Key"})).(string)
	return strings.HasPrefix(key, "metering.")
}

func (r *reader) awsPolicy(name string) error {
	section := r.section(r.spec.UpdatePolicy, name)
	if section == nil {
		return nil
	}
	r.Rolling = &scaling.Policy{MaxBatchSize: r.countOr(section, "MaxBatchSize", 1), MinInService: r.countOr(section, "MinInstancesInService", 0)}
	text, known := r.value(section, "PauseTime").(string)
	if !known {
		return nil
	}
	var err error
	message := "must be at most an hour"
	if r.Rolling.Pause, err = scaling.ParsePause(text); err != nil {
		message = err.Error()
	} else if r.Rolling.Pause <= 3600 {
		return nil
	}
	return schema.Faults{{Path: []string{"update_policy", name, "PauseTime"}, Message: message}}
}

func instanceAttribute(v resource.View, _ string, _ []any) (any, error) {
	addresses, err := listOf(working(v), attributeAt([]any{"PublicIp"}))
	if err != nil || len(addresses) == 0 {
		return nil, err
	}
	var texts []string
	for _, address := range hot.Reveal(addresses).([]any) {
		switch address := address.(type) {
		case hot.Unknown:
			return address, nil
		case nil:
			texts = append(texts, "0.0.0.0")
		default:
			texts = append(texts, hot.Text(address))
		}
	}
	if hot.HasSecret(addresses) {
		return hot.Secret{Value: strings.Join(texts, ",")}, nil
	}
	return strings.Join(texts, ","), nil
}
