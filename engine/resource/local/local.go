// Package local joins up everything that runs on this machine: processes, balancers, alarms, and the
// hidden modes of the hearth binary that they run in.
package local

import (
	"context"

	"hearth/engine/resource"
)

// Defaults for Config.
const (
	DefaultPorts        = "20000-29999"
	DefaultMaxProcesses = 512
	DefaultELBAddress   = "127.0.0.1"
)

// Config says where and how much may run. Only Data is required.
type Config struct {
	Data         string // the data folder
	Ports        string // the range that ports come from, as in "20000-29999"
	MaxProcesses int
	ELBAddress   string // the address that AWS-style balancers listen on
}

// Main runs the hidden mode that the arguments name, and exits. If they name none, it returns.
// Call it first in main, and in TestMain of tests that start members.
func Main() {}

// Types gives the resource types that run on this machine.
func Types(config Config) ([]*resource.Type, error) { return nil, nil }

// Stop drains and stops everything that runs from a data folder, and says how many programs that was.
// The server must have exited. The next one restores them.
func Stop(ctx context.Context, data string) (int, error) { return 0, nil }
