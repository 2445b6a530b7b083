package keeper

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// ErrNotRunning says that no keeper answers for a folder.
var ErrNotRunning = errors.New("it is not running")

// Start runs a program under a new keeper, unless the folder has one. executable is the hearth binary.
// The keeper gets copies of the listeners.
func (f Folder) Start(executable string, spec Spec, listeners ...*os.File) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// The lock is taken here and inherited, so no crash can fall between starting a keeper and its locking.
	lock, err := f.lock(os.O_CREATE)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	f.sweep()
	spec.Sockets = len(listeners)
	if err := errors.Join(f.Remove(exitFile), f.Write(spec, specFile)); err != nil {
		return err
	}
	socket, err := f.Listen(socketFile)
	if err != nil {
		return err
	}
	defer socket.Close()
	keeper := exec.Command(executable, Mode, string(f)) // with no context, since it outlives them all
	keeper.Dir = "/"
	keeper.Env = []string{"GOMAXPROCS=1"}
	keeper.ExtraFiles = append([]*os.File{lock, socket}, listeners...)
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := keeper.Start(); err != nil {
		return fmt.Errorf("starting a keeper: %w", err)
	}
	go func() {
		// Waiting for a child takes up a thread, so wait on the socket until there is little left to wait for.
		_ = f.follow(context.Background(), request{}, nil)
		_ = keeper.Wait()
	}()
	return nil
}

func (f Folder) lock(flags int) (*os.File, error) {
	file, err := os.OpenFile(f.Path(lockFile), os.O_RDONLY|flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Running reports whether a keeper holds the folder's lock. It must not be called at the same time as Start.
func (f Folder) Running() bool {
	lock, err := f.lock(0)
	if err != nil {
		return errors.Is(err, syscall.EWOULDBLOCK)
	}
	// Closing alone would leave it locked while any child that is just being forked shares the descriptor.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_UN)
	lock.Close()
	return false
}

// Began reports whether a program with Spec.Once was ever started.
func (f Folder) Began() bool { return f.Has(startedFile) }

// Spec is what the folder's keeper was last given.
func (f Folder) Spec() (spec Spec, err error) {
	err = f.Read(&spec, specFile)
	return spec, err
}

// Status asks the keeper about its program.
func (f Folder) Status(ctx context.Context) (status Status, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err = f.follow(ctx, request{}, func(s Status) { status = s; cancel() })
	if status.PID != 0 {
		return status, nil
	}
	if err == nil {
		err = ErrNotRunning
	}
	return status, err
}

// Gone returns nil once no keeper answers. Unlike Wait it changes nothing, so any process may call it.
func (f Folder) Gone(ctx context.Context) error {
	if err := f.follow(ctx, request{}, nil); !errors.Is(err, ErrNotRunning) {
		return err
	}
	return nil
}

// Wait returns once the program, the rest of its process group and the keeper are gone.
func (f Folder) Wait(ctx context.Context) (Exit, error) { return f.end(ctx, request{}) }

// Stop sends SIGTERM to the program's process group, and SIGKILL after grace, and waits.
func (f Folder) Stop(ctx context.Context, grace time.Duration) error {
	_, err := f.end(ctx, request{Stop: true, Grace: grace.Milliseconds()})
	return err
}

func (f Folder) end(ctx context.Context, r request) (Exit, error) {
	for f.Running() {
		_ = f.follow(ctx, r, nil) // whatever goes wrong, the lock has the last word
		select {
		case <-ctx.Done():
			return Exit{}, ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
	}
	f.sweep()
	var exit Exit
	if err := f.Read(&exit, exitFile); err != nil {
		exit.Lost = true
	}
	return exit, nil
}

// Replace starts another executable on the keeper's listeners, and returns when the older one has exited.
// If the new one exits before it is ready, the older one carries on.
func (f Folder) Replace(ctx context.Context, executable string) error {
	return f.follow(ctx, request{Replace: executable}, nil)
}

// follow sends a request, hands on the answer, and returns when the keeper closes the connection.
func (f Folder) follow(ctx context.Context, r request, answered func(Status)) error {
	conn, err := f.Dial(socketFile)
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT) {
		return ErrNotRunning
	} else if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var status Status
	if json.MarshalWrite(conn, r) == nil && receive(conn, &status) == nil {
		if answered != nil {
			answered(status)
		}
		awaitClose(conn)
	}
	return ctx.Err()
}

func receive(conn net.Conn, value any) error {
	return json.UnmarshalDecode(jsontext.NewDecoder(conn), value)
}

// awaitClose returns when the other end, which has no more to say, closes the connection.
func awaitClose(conn io.Reader) { _, _ = conn.Read(make([]byte, 1)) }

// Ready tells the keeper that this process, its program, now serves on the listeners.
func Ready() error {
	if parent := os.Getppid(); parent > 1 {
		return syscall.Kill(parent, readySignal)
	}
	return errors.New("the keeper is gone")
}
