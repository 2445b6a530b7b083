// Package proxy is the load balancer itself: a hidden mode of the hearth binary that runs under a keeper.
//
// Its folder is the truth: a Config, and a file for each Member. hearth changes a file and then says so over
// a Unix socket, so a balancer that starts afresh, with or without hearth, has the same members.
package proxy

import (
	"net"
	"strconv"

	"hearth/engine/resource/health"
)

// Mode is the argument that makes the hearth binary a balancer.
const Mode = "balancer"

// The files in a balancer's folder.
const (
	ConfigFile    = "balancer.json"
	MembersFolder = "members"
	SocketFile    = "balancer.sock"
)

// Config is a balancer's settings. All but Listeners can change while it runs.
type Config struct {
	// Listeners are inherited in this order, after the control socket.
	Listeners    []Listener `json:"listeners"`
	DrainTimeout float64    `json:"drain_timeout"` // seconds
	Certificate  string     `json:"certificate,omitzero"`
	Key          string     `json:"key,omitzero"`
	// Health makes the balancer check its members itself.
	Health *Health `json:"health,omitzero"`
}

// Listener is one address that a balancer serves.
type Listener struct {
	Address string `json:"address"`
	TCP     bool   `json:"tcp,omitzero"` // passes bytes on, not requests
	// MemberPort is the port of those members that have none of their own.
	MemberPort int `json:"member_port,omitzero"`
}

// Health is a check that a balancer makes.
type Health struct {
	health.Check
	Port int `json:"port"` // of those members that have none of their own
	// Passes is how many checks in a row bring an unhealthy member back.
	Passes int `json:"passes"`
}

// Member is a server behind a balancer.
type Member struct {
	Host string `json:"host"`
	Port int    `json:"port,omitzero"`
	// Keeper is the folder of a local member, which is dropped as soon as its keeper is gone.
	Keeper string `json:"keeper,omitzero"`
}

// Address is where the member answers, given the port for members that have none.
func (m Member) Address(port int) string {
	if m.Port != 0 {
		port = m.Port
	}
	return net.JoinHostPort(m.Host, strconv.Itoa(port))
}

// Counters count the traffic of one member, or of all, in one balancer process.
type Counters struct {
	Requests int64 `json:"requests"`
	Errors   int64 `json:"errors"`
	Latency  int64 `json:"latency"` // nanoseconds until the answer's header, summed
	InFlight int64 `json:"in_flight"`
	// Epoch differs whenever the counts began again from 0.
	Epoch int64 `json:"epoch"`
}

// Status describes a balancer process.
type Status struct {
	// Build tells one hearth binary from another.
	Build string `json:"build"`
}
