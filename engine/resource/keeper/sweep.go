package keeper

import (
	"os"
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

// sweep kills what a killed keeper left behind. It knows those processes by the Marker in their environment.
func (f Folder) sweep() {
	if !f.Has(specFile) || f.Has(exitFile) {
		return
	}
	pids, _ := process.Pids()
	for _, pid := range pids {
		// On Linux this handle stays with the process that was looked at, even if its pid is reused.
		handle, err := os.FindProcess(int(pid))
		if err != nil {
			continue
		}
		if env, _ := (&process.Process{Pid: pid}).Environ(); slices.Contains(env, Marker+"="+f.ID()) {
			_ = handle.Kill()
		}
		_ = handle.Release()
	}
}
