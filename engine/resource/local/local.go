// Package local joins up everything that runs on this machine: processes, balancers, alarms, and the
// hidden modes of the hearth binary that they run in.
package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"hearth/engine/resource"
	"hearth/engine/resource/alarm"
	"hearth/engine/resource/balancer"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/demo"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/ports"
	"hearth/engine/resource/process"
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
func Main() {
	var err error
	switch arguments := os.Args[1:]; {
	case len(arguments) == 2 && arguments[0] == keeper.Mode:
		err = keeper.Main(arguments[1])
	case len(arguments) == 2 && arguments[0] == proxy.Mode:
		err = proxy.Main(arguments[1])
	case len(arguments) > 0 && arguments[0] == demo.Mode:
		err = demo.Main(arguments[1:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "hearth %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit waits a second in a build with the race detector
}

func rootOf(data string) (keeper.Root, error) {
	root, err := filepath.Abs(filepath.Join(data, "local"))
	return keeper.Root(root), err
}

// Types gives the resource types that run on this machine. Nothing is written until one of their steps runs.
func Types(config Config) ([]*resource.Type, error) {
	b := &balancer.Balancers{ELBAddress: cmp.Or(config.ELBAddress, DefaultELBAddress)}
	var err error
	if b.Root, err = rootOf(config.Data); err != nil {
		return nil, err
	}
	if b.Ports, err = ports.NewPool(cmp.Or(config.Ports, DefaultPorts)); err != nil {
		return nil, err
	}
	if b.Executable, b.Build, err = proxy.Build(); err != nil {
		return nil, fmt.Errorf("finding the hearth binary: %w", err)
	}
	machine := process.NewMachine(b, cmp.Or(config.MaxProcesses, DefaultMaxProcesses))
	return slices.Concat(machine.Types(), b.Types(), alarm.Types()), nil
}

// Stop drains and stops everything that runs from a data folder, and says how many programs that was.
// The server must have exited. The next one restores them.
func Stop(ctx context.Context, data string) (int, error) {
	root, err := rootOf(data)
	if err != nil {
		return 0, err
	}
	folders, err := root.Folders()
	if err != nil {
		return 0, err
	}
	var balancers, programs []keeper.Folder
	running := 0
	for _, folder := range folders {
		if folder.Running() {
			running++
		}
		if balancer.Is(folder) {
			balancers = append(balancers, folder)
		} else {
			programs = append(programs, folder)
		}
	}
	// Balancers go first, so that members answer every request that was accepted.
	if err := stopAll(ctx, balancers, balancer.Stop); err != nil {
		return 0, err
	}
	return running, stopAll(ctx, programs, func(ctx context.Context, folder keeper.Folder) error {
		spec, _ := folder.Spec() // without one, nothing was started
		return folder.Stop(ctx, time.Duration(spec.Grace)*time.Millisecond)
	})
}

func stopAll(ctx context.Context, folders []keeper.Folder, stop func(context.Context, keeper.Folder) error) error {
	var stops errgroup.Group
	for _, folder := range folders {
		stops.Go(func() error { return stop(ctx, folder) })
	}
	return stops.Wait()
}
