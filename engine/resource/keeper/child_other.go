//go:build !linux

package keeper

import "syscall"

// childAttributes puts the program in a group of its own.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// adoptOrphans leaves orphans to the system's first process.
func adoptOrphans() {}
