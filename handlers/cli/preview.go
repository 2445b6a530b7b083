package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"hearth/engine/plan"
	"hearth/engine/scaling"
)

// preview is the answer to a preview, of a create or an update.
type preview struct {
	Plan     plan.Plan `json:"plan"`
	Warnings []string  `json:"warnings"`
	Changes  map[string][]struct {
		Name string `json:"resource_name"`
		Type string `json:"resource_type"`
	} `json:"resource_changes"`
}

func (p *preview) print(out io.Writer, s stack) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, warning := range p.Warnings {
		fmt.Fprintln(table, warning)
	}
	changes := 0
	for _, list := range [][2]string{{"added", "create"}, {"updated", "update"}, {"replaced", "replace"}, {"deleted", "delete"}} {
		for _, r := range p.Changes[list[0]] {
			fmt.Fprintf(table, "%s\t%s\t%s\n", list[1], r.Name, r.Type)
			changes++
		}
	}
	if s.ID == "" {
		fmt.Fprintf(table, "The stack %s will be created.\n", s.Name)
	} else if changes == 0 {
		fmt.Fprintf(table, "No resource of %s changes.\n", s.Name)
	}
	for _, group := range p.Plan.Groups {
		printGroup(table, group)
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func printGroup(table io.Writer, group plan.Group) {
	if len(group.Batches)+len(group.Warnings) == 0 {
		return
	}
	fmt.Fprintf(table, "\nGroup %s", group.Path)
	if !group.Certain {
		fmt.Fprint(table, " (may differ: some inputs are not known yet)")
	}
	fmt.Fprintln(table)
	if len(group.Batches) > 0 {
		fmt.Fprintln(table, "  BATCH\tIN SERVICE\tPEAK\tPAUSE\tMEMBERS")
	}
	for i, batch := range group.Batches {
		var parts []string
		for j, names := range [][]string{batch.Create, batch.Update, batch.Replace, batch.Delete} {
			if len(names) > 0 {
				parts = append(parts, []string{"create", "update", "replace", "delete"}[j]+" "+abridged(names))
			}
		}
		fmt.Fprintf(table, "  %d\t%d\t%d\t%s\t%s\n", i+1, batch.InService, batch.Peak, scaling.Seconds(batch.Pause), strings.Join(parts, "; "))
	}
	for _, warning := range group.Warnings {
		fmt.Fprintln(table, "  warning:", warning.Message)
	}
}

func abridged(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
