// Package clients tests the API as its users meet it: over HTTP, through the openstack command and
// gophercloud, and beside the answers that Heat itself gives.
package clients
