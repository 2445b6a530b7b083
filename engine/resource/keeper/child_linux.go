package keeper

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// childAttributes puts the program in a group of its own, to die with the thread that starts it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans makes the keeper reap the program's orphans, which a container's first process may never do.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
