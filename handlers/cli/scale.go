package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hearth/engine"
	"hearth/engine/tree"
)

// ScaleCommand is `hearth scale`.
func ScaleCommand() *cobra.Command {
	var r engine.ScaleRequest
	var by int
	var noWait bool
	command := &cobra.Command{
		Use:   "scale STACK GROUP [SIZE]",
		Short: "Resize a group, and wait until it has that size",
		Long: `Resize a group, and wait until it has that size. GROUP is its path, such as web or regions/0/web.
Give one of SIZE, --by and --remove. The exit status is 1 if the scale is refused or fails.`,
		Example: "  hearth scale shop web 6\n  hearth scale shop web --by -1\n  hearth scale shop web --remove k3vq7mzt2xab",
		Args:    cobra.RangeArgs(2, 3),
	}
	c := newClient(command)
	command.Flags().IntVar(&by, "by", 0, "add this `number` of members, or with a minus take them away")
	command.Flags().StringSliceVar(&r.Remove, "remove", nil, "remove the members with these `names`")
	command.Flags().BoolVar(&r.Force, "force", false, "override a member's vote against it")
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the new size is stored")
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("by") {
			r.Change = &by
		}
		if len(args) > 2 {
			size, err := strconv.ParseUint(args[2], 10, 31) // refuses "+2", which would read as a change
			if err != nil {
				return fmt.Errorf("SIZE must be a whole number, not %q; for a change, use --by", args[2])
			}
			r.Size = new(int(size))
		}
		group, err := c.scale(command, args[0], args[1], r)
		if err != nil || noWait {
			return err
		}
		return c.followScale(command, group, args[1])
	}
	return command
}

// scale sends the request, and gives the group's own stack.
func (c *client) scale(command *cobra.Command, name, path string, r engine.ScaleRequest) (stack, error) {
	s, err := c.find(command.Context(), name)
	var resource string
	for part := range strings.SplitSeq(path, "/") {
		if err == nil {
			resource = s.path() + "/resources/" + url.PathEscape(part)
			s, err = c.nested(command.Context(), resource, part)
		}
	}
	if err != nil {
		return s, err
	}
	var scaled engine.Scaled
	if err := c.call(command.Context(), http.MethodPost, resource+"/scale", r, &scaled); err != nil {
		return s, err
	}
	if len(scaled.Delete) > 0 {
		command.Println("Removing", abridged(scaled.Delete))
	}
	return s, nil
}

func (c *client) nested(ctx context.Context, resource, name string) (stack, error) {
	var answer struct {
		Resource struct {
			Links []map[string]string `json:"links"`
		} `json:"resource"`
	}
	if err := c.call(ctx, http.MethodGet, resource, nil, &answer); err != nil {
		return stack{}, err
	}
	for _, link := range answer.Resource.Links {
		if at := strings.LastIndex(link["href"], "/stacks/"); link["rel"] == "nested" && at >= 0 {
			return c.show(ctx, link["href"][at:])
		}
	}
	return stack{}, fmt.Errorf("%s is not a group or a nested template", name)
}

func (c *client) followScale(command *cobra.Command, group stack, path string) error {
	return poll(command, func(ctx context.Context) (string, bool, error) {
		s, err := c.show(ctx, group.path())
		if err != nil {
			return "", false, err
		}
		line, done := fmt.Sprintf("%s: %d of %d in service", path, s.Group.InService, s.Group.Size), s.Group.Scaling == 0
		if done && s.Group.InService < s.Group.Size && strings.HasSuffix(s.Status, string(tree.Failed)) {
			err = errors.New(s.Reason)
		}
		return line, done, err
	})
}
