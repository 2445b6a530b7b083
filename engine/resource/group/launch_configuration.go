package group

import (
	"strconv"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// LaunchConfiguration is AWS::AutoScaling::LaunchConfiguration.
var LaunchConfiguration = resource.Type{
	Name: "AWS::AutoScaling::LaunchConfiguration",
	Doc:  "The properties and metadata that an AWS-style group gives its instances.",
	Properties: schema.Properties{
		"ImageId":            {Kind: schema.String, Required: true, Custom: "glance.image", Doc: "The image."},
		"InstanceType":       {Kind: schema.String, Required: true, Custom: "nova.flavor", Doc: "The flavor."},
		"KeyName":            {Kind: schema.String, Custom: "nova.keypair", Doc: "The key pair."},
		"UserData":           {Kind: schema.String, Doc: "The user data."},
		"SecurityGroups":     {Kind: schema.List, Doc: "The security groups."},
		"NovaSchedulerHints": {Kind: schema.List, Items: pairs, Doc: "Hints for the scheduler."},
		"BlockDeviceMappings": {Kind: schema.List, Doc: "Volumes to attach.", Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
			"DeviceName": {Kind: schema.String, Required: true, Doc: "The device's name in the instance."},
			"Ebs": {Kind: schema.Map, Doc: "The volume. It is required.", Fields: schema.Properties{
				"SnapshotId":          {Kind: schema.String, Custom: "cinder.snapshot", Doc: "The snapshot to make it from. It is required."},
				"VolumeSize":          {Kind: schema.String, Doc: "Its size in gigabytes."},
				"DeleteOnTermination": {Kind: schema.Boolean, Default: true, Doc: "Deletes it with the instance."},
				"Iops":                {Kind: schema.Number, Unsupported: true},
				"VolumeType":          {Kind: schema.String, Unsupported: true},
			}},
			"NoDevice":    {Kind: schema.Map, Unsupported: true},
			"VirtualName": {Kind: schema.String, Unsupported: true},
		}}},
		"InstanceId": {Kind: schema.String, Unsupported: true},
		"KernelId":   {Kind: schema.String, Unsupported: true},
		"RamDiskId":  {Kind: schema.String, Unsupported: true},
	},
	NoID:     true,
	Validate: validateDevices,
	Replaces: func(*resource.Instance, resource.Spec) bool { return true },
	// The reference outlasts a replacement, so a preview can follow it to the new properties and be exact.
	Reference: func(v resource.View) (any, error) { return v.Instance().StackName + "-" + v.Name(), nil },
}

func validateDevices(s resource.Spec, _ time.Duration) error {
	devices, _ := hot.Reveal(s.Properties.Get("BlockDeviceMappings")).([]any)
	for i, device := range devices {
		if snapshot := hot.Select(device, []any{"Ebs", "SnapshotId"}); snapshot == nil || snapshot == "" {
			return schema.Bad("BlockDeviceMappings."+strconv.Itoa(i), "needs Ebs with a SnapshotId")
		}
	}
	return nil
}
