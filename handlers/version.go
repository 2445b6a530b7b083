package handlers

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release's build.
var release string

// Version is the release's name, or else what the Go toolchain made of the checkout.
func Version() string {
	built := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(release, built)
}
