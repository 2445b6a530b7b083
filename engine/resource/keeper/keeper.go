package keeper

import (
	"encoding/json/v2"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// keeper is the state of the hidden mode. Only the goroutine in run touches it. That goroutine also reaps,
// so every pid that it signals is a child that it has not reaped, or the group of one.
type keeper struct {
	folder Folder
	spec   Spec
	output *os.File

	pid     int // of the program, or 0 between two runs
	started time.Time
	exit    Exit
	// groups are the process groups that may still have members.
	groups []int
	// kill fires when the grace is over. It is nil until the keeper is ending.
	kill <-chan time.Time

	service
}

// call is a request with the connection that it came on.
type call struct {
	request
	conn net.Conn
}

// Main is the hidden mode. It returns when the program and its process group are gone.
func Main(folder string) error {
	runtime.LockOSThread()
	k := &keeper{folder: Folder(folder)}
	var err error
	if k.spec, err = k.folder.Spec(); err != nil {
		return err
	}
	for fd := lockFD; fd < firstListenerFD+k.spec.Sockets; fd++ {
		syscall.CloseOnExec(fd)
	}
	socket, err := net.FileListener(os.NewFile(socketFD, socketFile))
	if err != nil {
		return err
	}
	flush, err := k.openLog()
	if err != nil {
		return err
	}
	if err := k.run(socket); err != nil {
		k.exit = Exit{Failure: err.Error()}
	}
	flush()
	return k.record(k.exit, exitFile)
}

// openLog makes the pipe that the program writes to. flush waits for what is left in it.
func (k *keeper) openLog() (flush func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	k.output = writer
	copied := make(chan struct{})
	go func() {
		_, _ = io.Copy(&log{folder: k.folder}, reader)
		close(copied)
	}()
	return func() {
		writer.Close()
		_ = reader.SetReadDeadline(time.Now().Add(time.Second)) // a process that left the group may hold it open
		<-copied
	}, nil
}

// record writes a file, and for a program that runs once, makes it last.
func (k *keeper) record(value any, name string) error {
	if err := k.folder.Write(value, name); err != nil || !k.spec.Once {
		return err
	}
	for _, path := range []string{k.folder.Path(name), k.folder.Path(), k.folder.Path(".."), k.folder.Path("../..")} {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (k *keeper) run(socket net.Listener) error {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGCHLD, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, readySignal)
	adoptOrphans()
	if k.spec.Once {
		if err := k.record(time.Now(), startedFile); err != nil {
			return err
		}
	}
	if err := k.start(); err != nil {
		return err
	}
	calls := make(chan call)
	go accept(socket, calls)
	var limit, poll <-chan time.Time
	if k.spec.Limit > 0 {
		limit = time.After(milliseconds(k.spec.Limit))
	}
	for k.kill == nil || len(k.groups) > 0 {
		select {
		case c := <-calls:
			k.answer(c)
		case s := <-signals:
			k.signalled(s)
		case <-limit:
			k.exit.TimedOut = k.kill == nil
			k.stop(k.spec.Grace)
		case <-k.restart:
			k.startAgain()
		case <-poll:
		case <-k.kill:
			k.signal(syscall.SIGKILL)
			k.kill = time.After(time.Second)
		}
		k.reap()
		if k.kill != nil {
			poll = time.After(10 * time.Millisecond) // not every member of a group is a child
		}
	}
	return nil
}

func accept(socket net.Listener, calls chan<- call) {
	for {
		conn, err := socket.Accept()
		if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, for now
			continue
		}
		go func() {
			defer conn.Close()
			c := call{conn: conn}
			if receive(conn, &c.request) == nil {
				calls <- c
				awaitClose(conn)
			}
		}()
	}
}

func (k *keeper) answer(c call) {
	_ = json.MarshalWrite(c.conn, Status{PID: k.pid, Uptime: time.Since(k.started).Milliseconds()})
	switch {
	case c.Stop:
		k.exit.Stopped = k.exit.Stopped || k.kill == nil
		k.stop(c.Grace)
	case c.Replace != "":
		k.replace(c)
	}
}

func (k *keeper) signalled(s os.Signal) {
	switch s {
	case syscall.SIGCHLD:
	case readySignal:
		k.retire()
	default:
		k.exit.Stopped = k.exit.Stopped || k.kill == nil
		k.stop(k.spec.Grace)
	}
}

func (k *keeper) start() error {
	if err := os.Chdir(k.spec.Directory); err != nil {
		return err
	}
	for _, variable := range k.spec.Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			os.Setenv("PATH", path) // the command is looked up in its own PATH
		}
	}
	path, err := exec.LookPath(k.spec.Command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	files := []uintptr{os.Stdin.Fd(), k.output.Fd(), k.output.Fd()}
	for i := range k.spec.Sockets {
		files = append(files, uintptr(firstListenerFD+i))
	}
	env := append(slices.Clip(k.spec.Env), Marker+"="+k.folder.ID())
	pid, err := syscall.ForkExec(path, k.spec.Command, &syscall.ProcAttr{Env: env, Files: files, Sys: childAttributes()})
	if err != nil {
		return &os.PathError{Op: "exec", Path: filepath.Clean(path), Err: err}
	}
	k.pid, k.started, k.groups = pid, time.Now(), append(k.groups, pid)
	return nil
}

// stop begins the end: SIGTERM now, and SIGKILL after the grace.
func (k *keeper) stop(grace int64) {
	if k.kill != nil {
		return
	}
	k.closeListeners()
	k.signal(syscall.SIGTERM)
	k.signal(syscall.SIGCONT)
	k.kill = time.After(milliseconds(grace))
}

func (k *keeper) signal(s syscall.Signal) {
	for _, group := range k.groups {
		_ = syscall.Kill(-group, s)
	}
}

// reap collects the children that have exited, and forgets the groups that are empty.
func (k *keeper) reap() {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			break
		}
		if k.spec.Sockets > 0 {
			k.serviceExited(pid)
		} else if pid == k.pid {
			k.exited(status)
		}
	}
	k.groups = slices.DeleteFunc(k.groups, func(group int) bool { return syscall.Kill(-group, 0) != nil })
}

// exited notes how the program ended, and gives the rest of its group a moment to follow.
func (k *keeper) exited(status syscall.WaitStatus) {
	const stragglers = 200 // milliseconds
	k.pid = 0
	if status.Signaled() {
		k.exit.Signal = int(status.Signal())
	} else {
		k.exit.Code = status.ExitStatus()
	}
	k.stop(min(k.spec.Grace, stragglers))
}
