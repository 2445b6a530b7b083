package cli

import (
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"hearth/engine/access"
	"hearth/engine/store"
)

// TokenCommand is `hearth token` and the commands below it.
func TokenCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke API tokens",
		Long: `A token belongs to one project, and has one role. A viewer reads. An operator also scales, signals,
pauses and continues. An admin also changes templates, and sees secret outputs.

These commands work on the data folder, whether or not the server is running.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	DataFlag(command, &dir)
	command.AddCommand(createToken(&dir), listTokens(&dir), revokeToken(&dir))
	return command
}

func createToken(dir *string) *cobra.Command {
	var who access.Principal
	command := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a token and print it, once",
		Example: "  export HEARTH_TOKEN=$(hearth token create deploy --role admin)",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := store.Open(*dir) // a token may come before the first serve
			if err != nil {
				return err
			}
			who.Name = args[0]
			secret, err := access.New(s, "").CreateToken(command.Context(), who)
			if err == nil {
				command.Println(secret)
			}
			return errors.Join(err, s.Close())
		},
	}
	command.Flags().StringVar(&who.Project, "project", access.DefaultProject, "the token's project")
	command.Flags().StringVar((*string)(&who.Role), "role", string(access.Viewer), "viewer, operator or admin")
	return command
}

func listTokens(dir *string) *cobra.Command {
	var project string
	command := &cobra.Command{
		Use:   "list",
		Short: "List the tokens",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withGate(*dir, func(gate *access.Gate) error {
				tokens, err := gate.Tokens(command.Context(), project)
				if err != nil {
					return err
				}
				table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "PROJECT\tNAME\tROLE\tCREATED")
				for _, token := range tokens {
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", token.Project, token.Name, token.Role, token.Created.UTC().Format(time.RFC3339))
				}
				return table.Flush()
			})
		},
	}
	command.Flags().StringVar(&project, "project", "", "list one project's tokens only")
	return command
}

func revokeToken(dir *string) *cobra.Command {
	var project string
	command := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Revoke a token, and sign its name out everywhere",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := withGate(*dir, func(gate *access.Gate) error { return gate.Revoke(command.Context(), project, args[0]) })
			if err != nil {
				return err
			}
			if _, _, err := findServer(*dir); !errors.Is(err, errNotServing) {
				time.Sleep(access.Staleness) // so that the server has forgotten it by the time we say so
			}
			command.Println("Revoked", args[0])
			return nil
		},
	}
	command.Flags().StringVar(&project, "project", access.DefaultProject, "the token's project")
	return command
}
