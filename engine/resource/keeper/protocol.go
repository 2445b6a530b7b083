package keeper

import (
	"fmt"
	"syscall"
	"time"
)

// Keepers outlive the binary that started them, so the types in this file may gain fields and never lose any.

// Mode is the argument that makes the hearth binary a keeper.
const Mode = "keeper"

// Marker is the variable that tells a program's descendants from all other processes. It holds the folder's id.
const Marker = "HEARTH_ID"

// Spec says what a keeper runs. Its times are in milliseconds.
type Spec struct {
	Command   []string `json:"command"`
	Directory string   `json:"directory"`
	Env       []string `json:"env"`
	// Grace is the time between SIGTERM and SIGKILL.
	Grace int64 `json:"grace"`
	// Limit, unless it is 0, is how long the program may run.
	Limit int64 `json:"limit,omitzero"`
	// Once makes the start and the outcome survive a power cut, for a program that must not run twice.
	Once bool `json:"once,omitzero"`
	// Sockets is how many listeners the keeper holds for the program, as descriptors 3 and up. Such a program
	// is started again when it exits, and can be replaced; meanwhile the listeners queue its connections.
	// It calls Ready when it serves, and finishes its work and exits on RetireSignal.
	Sockets int `json:"sockets,omitzero"`
}

// The signals of a replacement.
const (
	RetireSignal = syscall.SIGUSR1
	readySignal  = syscall.SIGUSR2
)

// The descriptors that a keeper inherits.
const (
	lockFD = 3 + iota
	socketFD
	firstListenerFD
)

// request is the one line that a client sends. The keeper answers with a Status, and closes the connection
// when it exits or, for a replacement, when the older program has.
type request struct {
	Stop    bool   `json:"stop,omitzero"`
	Grace   int64  `json:"grace,omitzero"`
	Replace string `json:"replace,omitzero"` // the path of the new executable
}

// Status describes a running program.
type Status struct {
	PID int `json:"pid"` // also its process group
	// Uptime is in milliseconds.
	Uptime int64 `json:"uptime"`
}

// Exit is how a program ended.
type Exit struct {
	Code     int    `json:"code"`
	Signal   int    `json:"signal,omitzero"`
	Failure  string `json:"failure,omitzero"` // why it never started
	Stopped  bool   `json:"stopped,omitzero"`
	TimedOut bool   `json:"timed_out,omitzero"`
	// Lost means that the keeper left no record: it was killed, or the machine went down.
	Lost bool `json:"-"`
}

// Succeeded reports whether the program ran to its end and gave status 0.
func (e Exit) Succeeded() bool { return e == Exit{} }

// String completes a sentence that begins "the process".
func (e Exit) String() string {
	switch {
	case e.Lost:
		return "was cut off: its keeper was killed, or the machine restarted"
	case e.Failure != "":
		return "could not start: " + e.Failure
	case e.TimedOut:
		return "ran past its timeout and was stopped"
	case e.Stopped:
		return "was stopped"
	case e.Signal != 0:
		return fmt.Sprintf("was ended by signal %d (%s)", e.Signal, syscall.Signal(e.Signal))
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }
