// Command hearth keeps groups of servers at the size and version that a Heat template asks for.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/check"
	"hearth/engine/resource"
	"hearth/engine/resource/local"
	"hearth/engine/resource/openstack"
	"hearth/handlers/cli"
	"hearth/web"
)

func main() {
	local.Main()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hearth:", err)
		if errors.Is(err, cli.ErrWaiting) {
			os.Exit(cli.StatusWaiting)
		}
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hearth",
		Short: "Keep groups of servers at the size and version that a Heat template asks for",
		Long: `hearth keeps groups of servers at the size and version that a Heat template asks for.
Start with "hearth serve", and open the link that it prints.`,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(os.Stdout)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		serveCommand(), cli.LoginCommand(), cli.StopCommand(), cli.TokenCommand(), cli.BackupCommand(), cli.VersionCommand(),
		cli.CheckCommand(offlineCatalog), cli.PlanCommand(), cli.ApplyCommand(), cli.ScaleCommand(), cli.ContinueCommand(),
	)
	return root
}

func offlineCatalog() (*resource.Catalog, error) {
	types, err := local.Types(local.Config{})
	cloud, cloudErr := openstack.Types("")
	return engine.NewCatalog(append(types, cloud...)), errors.Join(err, cloudErr)
}

func serveCommand() *cobra.Command {
	var config web.Config
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server: the dashboard, the Heat API and the engine",
		Long: `Run the server, and print a single-use sign-in link. HEARTH_TOKEN, if set, is an admin token of the
project "admin". Members keep running when the server exits; "hearth stop" stops them too.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config.Token, config.Logger = os.Getenv("HEARTH_TOKEN"), slog.New(slog.NewTextHandler(os.Stderr, nil))
			return serve(command, config)
		},
	}
	cli.DataFlag(command, &config.Data)
	serveFlags(command.Flags(), &config)
	return command
}

func serveFlags(flags *pflag.FlagSet, c *web.Config) {
	flags.StringVar(&c.Listen, "listen", web.DefaultListen, "the `address` to listen on")
	flags.StringVar(&c.PublicURL, "public-url", "", "the `URL` that clients reach the server at, such as behind a proxy")
	flags.StringVar(&c.TLSCert, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	flags.StringVar(&c.TLSKey, "tls-key", "", "the certificate's PEM key `file`")
	flags.DurationVar(&c.SessionLifetime, "session-lifetime", access.DefaultSessionLifetime, "how long a sign-in lasts")
	flags.IntVar(&c.MaxSockets, "max-websockets", web.DefaultMaxSockets, "the most live pages at once")
	flags.StringSliceVar(&c.AllowProcess, "allow-process", []string{access.DefaultProject}, "the `projects` that may run programs as this user, and use the cloud account")
	flags.StringArrayVar(&c.AllowFetch, "allow-fetch", nil, "a `URL` prefix that templates may be fetched from and webhooks sent to; may be repeated")
	flags.StringVar(&c.Cloud, "os-cloud", "", "run OpenStack resources on this `cloud` from clouds.yaml, or on \"envvars\" for the OS_* variables")
	flags.StringVar(&c.EnvironmentDir, "environment-dir", "", "a `folder` of environments that apply to every stack")
	flags.StringVar(&c.Notify, "notify", "", "a webhook's `URL` for scaling notifications")
	flags.IntVar(&c.MaxDepth, "max-depth", check.DefaultMaxDepth, "how deep templates and groups may nest")
	flags.IntVar(&c.MaxResources, "max-resources", check.DefaultMaxResources, "the most resources in a stack, nested ones included")
	flags.IntVar(&c.Local.MaxProcesses, "max-processes", local.DefaultMaxProcesses, "the most local processes at once")
	flags.StringVar(&c.Local.Ports, "ports", local.DefaultPorts, "the `range` that members' ports come from")
	flags.StringVar(&c.Local.ELBAddress, "elb-address", local.DefaultELBAddress, "the `address` that AWS-style balancers listen on")
}

func serve(command *cobra.Command, config web.Config) error {
	server, err := web.New(config)
	if err != nil {
		return err
	}
	// Neither of these may keep a server on a full disk from looking after its members.
	notice, err := cli.Announce(config.Data, server.PublicURL)
	if err != nil {
		config.Logger.Warn("`hearth login` will not find this server", "error", err)
	}
	if notice != nil {
		defer notice.Close()
	}
	command.Printf("hearth is serving at %s, with its data in %s\n", server.URL, config.Data)
	if link, err := server.SignInLink(command.Context(), access.Owner); err != nil {
		config.Logger.Warn("there is no sign-in link", "error", err)
	} else {
		command.Printf("Sign in (once, within an hour; `hearth login` prints another link):\n\n  %s\n\n", link)
	}
	err = server.Serve(command.Context())
	command.Println("hearth has stopped. Its members keep running: `hearth serve` takes them back, and `hearth stop` stops them.")
	return err
}
