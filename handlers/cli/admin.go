package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"hearth/engine/access"
	"hearth/engine/resource/local"
	"hearth/engine/store"
	"hearth/handlers"
)

// LoginCommand is `hearth login`.
func LoginCommand() *cobra.Command {
	var dir string
	who := access.Owner
	command := &cobra.Command{
		Use:     "login",
		Short:   "Print a sign-in link for the dashboard",
		Long:    "Print a link that signs in to the running server's dashboard. It works once, within an hour.",
		Example: "  hearth login\n  hearth login --name dana --role viewer",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			url, _, err := findServer(dir)
			if err != nil {
				return fmt.Errorf("%s: %w", dir, err)
			}
			return withGate(dir, func(gate *access.Gate) error {
				secret, err := gate.CreateLink(command.Context(), who)
				if err == nil {
					command.Println(url + access.LinkPath + secret)
				}
				return err
			})
		},
	}
	DataFlag(command, &dir)
	command.Flags().StringVar(&who.Name, "name", who.Name, "who signs in, as operations will record it")
	command.Flags().StringVar(&who.Project, "project", who.Project, "the project to sign in to")
	command.Flags().StringVar((*string)(&who.Role), "role", string(who.Role), "viewer, operator or admin")
	return command
}

// StopCommand is `hearth stop`.
func StopCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "stop",
		Short: "Stop the server and its local members",
		Long:  "Stop the server, then drain and stop its local members and balancers. The next `hearth serve` restores them.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := needData(dir); err != nil {
				return err
			}
			s, err := takeOver(command.Context(), command.OutOrStdout(), dir)
			if err != nil {
				return err
			}
			n, err := local.Stop(command.Context(), dir)
			if err == nil {
				command.Printf("Stopped %s. The next `hearth serve` restores them.\n", counted(n, "local program"))
			}
			return errors.Join(err, s.Close())
		},
	}
	DataFlag(command, &dir)
	return command
}

// takeOver stops the server, if there is one, and takes the data folder so that no other starts meanwhile.
func takeOver(ctx context.Context, out io.Writer, dir string) (*store.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for told := 0; ; {
		s, err := store.Serve(dir)
		if !errors.Is(err, store.ErrInUse) {
			return s, err
		}
		// A server in another pid namespace has pid 0 here, which would signal our own process group.
		if _, pid, _ := findServer(dir); pid > 0 && pid != told {
			if err := unix.Kill(pid, unix.SIGTERM); err != nil && !errors.Is(err, unix.ESRCH) {
				return nil, fmt.Errorf("stopping the server (pid %d): %w", pid, err)
			}
			told = pid
			fmt.Fprintf(out, "Stopping the server (pid %d).\n", pid)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the server has not stopped: %w", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// BackupCommand is `hearth backup`.
func BackupCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the database to a new file, while the server runs",
		Long: `Copy the database to a new file, without stopping the server. The copy holds hidden parameters and
generated secrets, and only its owner may read it.

To restore it, put it in an empty data folder as ` + store.FileName + `, and run ` + "`hearth serve`" + ` there.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := withStore(dir, func(s *store.Store) error { return s.Backup(command.Context(), args[0]) })
			if err == nil {
				command.Println("Wrote", args[0])
			}
			return err
		},
	}
	DataFlag(command, &dir)
	return command
}

// VersionCommand is `hearth version`.
func VersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print hearth's version",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			command.Printf("hearth %s (%s, %s/%s)\n", handlers.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
