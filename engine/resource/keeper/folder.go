// Package keeper runs programs so that they outlive hearth. Each runs under a keeper: the hearth binary
// in a hidden mode and a session of its own, which holds a lock, bounds the log and records how the
// program ended. hearth knows a keeper by its lock and speaks to it over a socket, so it never trusts a pid.
package keeper

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// The files in a keeper's folder.
const (
	lockFile    = "lock"
	socketFile  = "keeper.sock"
	specFile    = "spec.json"
	startedFile = "started"
	exitFile    = "exit.json"
	logFile     = "log"
	oldLogFile  = "log.1"
)

// Root is the folder that holds a Folder for each local resource.
type Root string

// Folder is the folder of the resource with the given physical id, which may come from a template.
func (r Root) Folder(id string) (Folder, error) {
	if id == "" || len(id) > 64 || strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz-") != "" {
		return "", errors.New("that is not the id of a resource on this machine")
	}
	return Folder(filepath.Join(string(r), id)), nil
}

// Folders lists the folders that exist.
func (r Root) Folders() ([]Folder, error) {
	names, err := Folder(r).List(".")
	folders := make([]Folder, len(names))
	for i, name := range names {
		folders[i] = Folder(filepath.Join(string(r), name))
	}
	return folders, err
}

// Folder holds the files of one resource.
type Folder string

// ID is the physical id of the folder's resource.
func (f Folder) ID() string { return filepath.Base(string(f)) }

// Path is the path of a file in the folder.
func (f Folder) Path(name ...string) string { return filepath.Join(string(f), filepath.Join(name...)) }

// Has reports whether a file exists.
func (f Folder) Has(name ...string) bool {
	_, err := os.Stat(f.Path(name...))
	return err == nil
}

// List names the files of a subfolder, which need not exist. It leaves out those still being written.
func (f Folder) List(subfolder string) ([]string, error) {
	entries, err := os.ReadDir(f.Path(subfolder))
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, unlessAbsent(err)
}

// Write stores a value as JSON. Readers see the old file or the new one, never a part.
// A file that already holds the value is left alone, so that adopting what runs works on a full disk.
func (f Folder) Write(value any, name ...string) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	path := f.Path(name...)
	if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// Read loads what Write stored.
func (f Folder) Read(value any, name ...string) error {
	text, err := os.ReadFile(f.Path(name...))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

// Remove deletes a file, if it exists.
func (f Folder) Remove(name ...string) error { return unlessAbsent(os.Remove(f.Path(name...))) }

// Destroy deletes the folder and all in it.
func (f Folder) Destroy() error { return os.RemoveAll(string(f)) }

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Listen makes a Unix socket in the folder, in the place of any old one, to be handed to another process.
func (f Folder) Listen(name string) (*os.File, error) {
	if err := f.Remove(name); err != nil {
		return nil, err
	}
	listener, err := withShortPath(f, name, func(address *net.UnixAddr) (*net.UnixListener, error) {
		return net.ListenUnix("unix", address)
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	return listener.File()
}

// Dial connects to a Unix socket in the folder.
func (f Folder) Dial(name string) (net.Conn, error) {
	return withShortPath(f, name, func(address *net.UnixAddr) (net.Conn, error) {
		return net.Dial("unix", address.Name)
	})
}

// withShortPath gets round the limit on a socket's path (104 bytes on macOS, 108 on Linux) by a passing link.
func withShortPath[T any](f Folder, name string, use func(*net.UnixAddr) (T, error)) (result T, err error) {
	if path := f.Path(name); len(path) < 104 {
		return use(&net.UnixAddr{Net: "unix", Name: path})
	}
	short, err := os.MkdirTemp("/tmp", "hearth")
	if err != nil {
		return result, fmt.Errorf("the data folder's path is too long for a socket: %w", err)
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, "f")
	if err := os.Symlink(string(f), link); err != nil {
		return result, err
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(link, name)})
}
