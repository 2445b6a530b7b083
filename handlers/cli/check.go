package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"hearth/engine/check"
	"hearth/engine/hot"
	"hearth/engine/resource"
)

// CheckCommand is `hearth check`, which knows the types of the given catalog.
func CheckCommand(catalog func() (*resource.Catalog, error)) *cobra.Command {
	var environments []string
	options := check.Options{StackName: "stack", StackID: "00000000-0000-0000-0000-000000000000", Project: "admin", Partial: true, Strict: true}
	command := &cobra.Command{
		Use:   "check TEMPLATE [-e ENV]...",
		Short: "Check a template and all that it names, without a server",
		Long: `Check a template, its environments, its nested templates and its get_file targets. Each name is read
relative to the file that holds it. A parameter with no value is unknown, and not an error.

Every problem is printed as file:line:column: message. The exit status is 1 if any is more than a warning.`,
		Example: "  hearth check web.yaml -e production.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			command.SilenceUsage = true
			if options.Catalog, err = catalog(); err != nil {
				return err
			}
			return checkFiles(command.OutOrStdout(), args[0], environments, options)
		},
	}
	command.Flags().StringArrayVarP(&environments, "environment", "e", nil, "an environment `file`; may be repeated, and later ones win")
	command.Flags().IntVar(&options.MaxDepth, "max-depth", check.DefaultMaxDepth, "how deep templates and groups may nest")
	command.Flags().IntVar(&options.MaxResources, "max-resources", check.DefaultMaxResources, "the most resources in a stack, nested ones included")
	return command
}

func checkFiles(out io.Writer, template string, environments []string, options check.Options) error {
	source, err := check.LoadDisk(template, environments...)
	if err != nil {
		return err
	}
	var report check.Report
	bundle, problems := hot.Load(source)
	if bundle != nil {
		report = check.Bundle(bundle, options)
	}
	faults := 0
	for _, problem := range append(problems, report.Problems...).Sorted() {
		if file := cmp.Or(problem.File, source.Name); !filepath.IsAbs(file) && !strings.Contains(file, "://") {
			problem.File = filepath.Join(filepath.Dir(template), file)
		}
		if !problem.Warning {
			faults++
		}
		fmt.Fprintln(out, problem)
	}
	if faults > 0 {
		return fmt.Errorf("%s has %s", template, counted(faults, "error"))
	}
	_, err = fmt.Fprintf(out, "%s is valid: %s\n", template, counted(report.Resources, "resource"))
	return err
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
