// Package cli holds the commands of the hearth program, but for serve.
package cli

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"hearth/engine/access"
	"hearth/engine/store"
)

// DataFlag adds --data to a command and to those below it.
func DataFlag(command *cobra.Command, dir *string) {
	command.PersistentFlags().StringVar(dir, "data", defaultData(), "the data `folder` (or $HEARTH_DATA)")
}

func defaultData() string {
	if dir := os.Getenv("HEARTH_DATA"); dir != "" {
		return dir
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "hearth")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "state", "hearth")
	}
	return ".hearth"
}

// needData keeps a mistyped folder from being taken for an empty one.
func needData(dir string) error {
	_, err := os.Stat(filepath.Join(dir, store.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no hearth data; name the folder that `hearth serve` uses with --data", dir)
	}
	return err
}

// withStore opens the store beside a server that may be running.
func withStore(dir string, use func(*store.Store) error) error {
	if err := needData(dir); err != nil {
		return err
	}
	s, err := store.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

func withGate(dir string, use func(*access.Gate) error) error {
	return withStore(dir, func(s *store.Store) error { return use(access.New(s, "")) })
}

const noticeFile = "server.json"

// notice is what a server tells the commands that run beside it.
type notice struct {
	URL string `json:"url"`
}

// Announce tells other commands where this process serves, until it exits or the result is closed.
// They learn its pid from the kernel, through a lock, so a pid that has been reused is never signalled.
func Announce(dir, url string) (io.Closer, error) {
	file, err := os.OpenFile(filepath.Join(dir, noticeFile), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	return file, errors.Join(err, json.MarshalWrite(file, notice{url}))
}

var errNotServing = errors.New("no server is running")

// findServer gives the address and the pid of the server that has a data folder.
func findServer(dir string) (url string, pid int, err error) {
	file, err := os.Open(filepath.Join(dir, noticeFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = errNotServing
	}
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return "", 0, err
	}
	if lock.Type == unix.F_UNLCK {
		return "", 0, errNotServing
	}
	var n notice
	_ = json.UnmarshalRead(file, &n) // on a full disk the file is empty, and the server can still be stopped
	return n.URL, int(lock.Pid), nil
}
