package keeper

import (
	"fmt"
	"net"
	"syscall"
	"time"
)

// service is what a keeper needs for a program that serves on its listeners.
type service struct {
	// restart fires when the program is to be started again.
	restart <-chan time.Time
	// older is the program that a replacement is waiting to take over from.
	older predecessor
	// waiting holds the connection of whoever asked for each retiring program's replacement, by pid.
	waiting map[int]net.Conn
}

type predecessor struct {
	pid        int
	executable string
}

// replace starts a new executable beside the running one, which serves until the new one is ready.
func (k *keeper) replace(c call) {
	if k.spec.Sockets == 0 || k.kill != nil || k.older.pid != 0 {
		c.conn.Close()
		return
	}
	older := predecessor{k.pid, k.spec.Command[0]}
	k.spec.Command[0] = c.Replace
	if older.pid == 0 { // the next restart runs it
		c.conn.Close()
		return
	}
	if err := k.start(); err != nil {
		fmt.Fprintln(k.output, "keeper: not replaced:", err)
		k.spec.Command[0] = older.executable
		c.conn.Close()
		return
	}
	if k.waiting == nil {
		k.waiting = map[int]net.Conn{}
	}
	k.older, k.waiting[older.pid] = older, c.conn
}

// retire tells the older program that its replacement is ready.
func (k *keeper) retire() {
	if k.older.pid != 0 {
		_ = syscall.Kill(k.older.pid, RetireSignal)
		k.older = predecessor{}
	}
}

func (k *keeper) serviceExited(pid int) {
	switch {
	case pid == k.older.pid:
		k.older = predecessor{}
	case pid != k.pid:
	case k.older.pid != 0:
		fmt.Fprintln(k.output, "keeper: the replacement exited before it was ready")
		k.pid, k.spec.Command[0] = k.older.pid, k.older.executable
		pid, k.older = k.pid, predecessor{}
	default:
		k.pid = 0
		k.scheduleRestart()
	}
	if conn := k.waiting[pid]; conn != nil {
		conn.Close()
		delete(k.waiting, pid)
	}
}

// scheduleRestart starts the program again at once, but at most five times a second.
func (k *keeper) scheduleRestart() {
	k.restart = time.After(200*time.Millisecond - time.Since(k.started))
}

func (k *keeper) startAgain() {
	if k.kill != nil {
		return
	}
	fmt.Fprintln(k.output, "keeper: the program exited; starting it again")
	if err := k.start(); err != nil {
		fmt.Fprintln(k.output, "keeper:", err)
		k.restart = time.After(time.Second)
	}
}

// closeListeners lets new connections be refused as soon as the program closes its copies.
func (k *keeper) closeListeners() {
	for i := range k.spec.Sockets {
		_ = syscall.Close(firstListenerFD + i)
	}
}
