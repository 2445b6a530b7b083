// Package store keeps everything in one SQLite database, through GORM.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/mattn/go-sqlite3"
	"golang.org/x/sys/unix"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// FileName is the database's name in the data folder.
const FileName = "hearth.db"

// Store is the database: one connection that writes, and a pool that reads.
type Store struct {
	write, read *gorm.DB
	lock        *os.File

	statements sync.Map // of *sql.Stmt on the writer, by their text
	commits    committer
}

// ErrInUse says that another server has the data folder.
var ErrInUse = errors.New("another hearth server is using this data folder")

// Serve opens the store for the one server that a data folder may have.
func Serve(dir string) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, "serve.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrInUse
		}
		return nil, errors.Join(fmt.Errorf("%s: %w", dir, err), lock.Close())
	}
	s, err := Open(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s.lock = lock
	return s, nil
}

// Open opens the store, making and migrating it as needed. Commands may do so beside a running server.
func Open(dir string) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	file, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	// The driver's default is synchronous=NORMAL, under which a power cut can lose a commit.
	write, err := connect(file, "_synchronous=FULL&_txlock=immediate&_cache_size=-8000", 1)
	if err != nil {
		return nil, err
	}
	s := &Store{write: write}
	if err := s.migrate(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file, err), s.Close())
	}
	if s.read, err = connect(file, "_query_only=true", 4); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// driverName is SQLite with the settings that an address cannot hold. They belong to a connection, and the pool
// opens a new one after some failures. fullfsync makes synchronous=FULL outlast a power cut on macOS too.
const driverName = "sqlite3-hearth"

func init() {
	sql.Register(driverName, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		// Built without cgo, as for `go vet` of another system, the connection has no methods to call.
		_, err := any(conn).(driver.ExecerContext).ExecContext(context.Background(), "PRAGMA fullfsync=ON; PRAGMA journal_size_limit=16777216", nil)
		return err
	}})
}

func connect(file, options string, connections int) (*gorm.DB, error) {
	address := url.URL{Scheme: "file", Path: file, RawQuery: "_busy_timeout=10000&" + options}
	db, err := gorm.Open(sqlite.New(sqlite.Config{DriverName: driverName, DSN: address.String()}),
		&gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	pool, err := db.DB()
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return db, nil
}

// Close closes the database.
func (s *Store) Close() error {
	var errs []error
	for _, statement := range s.statements.Range {
		errs = append(errs, statement.(*sql.Stmt).Close())
	}
	for _, db := range []*gorm.DB{s.read, s.write} {
		if db == nil {
			continue
		}
		pool, err := db.DB()
		if err == nil {
			err = pool.Close()
		}
		errs = append(errs, err)
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}

// Backup writes a consistent copy of the database to a new file, without stopping writers.
func (s *Store) Backup(ctx context.Context, file string) error {
	// SQLite would make the file readable by all, and accepts an empty one.
	empty, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = s.write.WithContext(ctx).Exec("VACUUM INTO ?", file).Error; err != nil {
		return errors.Join(err, empty.Close(), os.Remove(file))
	}
	return errors.Join(empty.Sync(), empty.Close()) // VACUUM INTO does not promise to sync
}
