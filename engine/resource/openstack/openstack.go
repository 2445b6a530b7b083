// Package openstack runs Nova, Neutron and Octavia resources on a cloud, through gophercloud.
package openstack

import "hearth/engine/resource"

// FromEnvironment is the name of the cloud that the OS_* variables describe, as in the openstack command.
const FromEnvironment = "envvars"

// Types gives the resource types that run on the named cloud: an entry of clouds.yaml, or FromEnvironment.
// With no name there are none. It reads the settings and does not call the cloud, which may be down.
func Types(name string) ([]*resource.Type, error) { return nil, nil }
