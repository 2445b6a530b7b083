package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearth/engine/check"
	"hearth/engine/hot"
)

// change is what the flags of plan and apply ask for.
type change struct {
	*client

	command                              *cobra.Command
	environments, parameters, tags       []string
	replace                              []string
	restart                              string
	revision, timeout                    int
	existing, rollback, force, rehearsal bool
}

const changeHelp = `

With a TEMPLATE, the stack becomes exactly what is given, and is created if there is none of that name.
Without one, or with --existing, it keeps whatever is not given.`

func newChange(command *cobra.Command) *change {
	command.Args, command.Long = cobra.RangeArgs(1, 2), command.Long+changeHelp
	c, flags := &change{client: newClient(command), command: command}, command.Flags()
	flags.StringArrayVarP(&c.environments, "environment", "e", nil, "an environment `file`; may be repeated, and needs a TEMPLATE")
	flags.StringArrayVarP(&c.parameters, "parameter", "P", nil, "a parameter as `KEY=VALUE`; may be repeated")
	flags.BoolVar(&c.existing, "existing", false, "keep the parameters, environment and files that are not given")
	flags.IntVar(&c.revision, "revision", 0, "go back to the revision with this `number`")
	flags.StringVar(&c.restart, "restart", "", "replace every member of the group at this `path`")
	flags.StringArrayVar(&c.replace, "replace", nil, "replace the member at this `path`, such as web/3; may be repeated")
	flags.IntVar(&c.timeout, "timeout", 0, "the operation's timeout in `minutes`")
	flags.StringSliceVar(&c.tags, "tags", nil, "the stack's `tags`")
	flags.BoolVar(&c.rollback, "rollback", false, "roll back if the operation fails")
	flags.BoolVar(&c.force, "force", false, "override members' votes against a smaller size")
	flags.BoolVar(&c.rehearsal, "rehearsal", false, "create the stack as a rehearsal, which touches nothing real")
	command.MarkFlagsMutuallyExclusive("restart", "replace")
	return c
}

// request is a change, ready to be previewed or applied.
type request struct {
	method, path string
	body         map[string]any
	stack        stack // with no ID for a create
}

func (c *change) request(ctx context.Context, args []string) (r request, err error) {
	if r.body, err = c.body(args[1:]); err != nil {
		return r, err
	}
	r.stack, err = c.find(ctx, args[0])
	switch {
	case isNotFound(err) && len(args) > 1 && !c.existing:
		r.method, r.path, r.body["stack_name"], r.stack.Name = http.MethodPost, "/stacks", args[0], args[0]
		return r, nil
	case len(args) > 1 && !c.existing:
		r.method = http.MethodPut
	default:
		r.method = http.MethodPatch
	}
	r.path = r.stack.path()
	return r, err
}

func (c *change) body(template []string) (map[string]any, error) {
	parameters := hot.NewMap()
	for _, pair := range c.parameters {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("--parameter takes KEY=VALUE")
		}
		parameters.Set(key, value)
	}
	body := map[string]any{"parameters": jsontext.Value(hot.JSON(parameters)), "force": c.force, "rehearsal": c.rehearsal}
	for flag, field := range map[string]struct {
		key   string
		value any
	}{"revision": {"revision", c.revision}, "timeout": {"timeout_mins", c.timeout}, "tags": {"tags", c.tags}, "rollback": {"disable_rollback", !c.rollback}} {
		if c.command.Flags().Changed(flag) {
			body[field.key] = field.value
		}
	}
	if err := c.addRestart(body); err != nil || len(template)+len(c.environments) == 0 {
		return body, err
	}
	if len(template) == 0 {
		return nil, errors.New("--environment needs a TEMPLATE, since an environment's names are read from beside it")
	}
	source, err := check.LoadDisk(template[0], c.environments...)
	if err != nil {
		return nil, err
	}
	source = withParameters(source, parameters)
	body["template"], body["template_name"], body["files"] = source.Template, source.Name, source.Files
	body["environment"], body["environment_files"] = source.Environment, source.EnvironmentFiles
	body["parameters"] = jsontext.Value(hot.JSON(hot.Reveal(source.Parameters)))
	return body, nil
}

// withParameters makes --parameter win. The API lets environment files win, as Heat's does, so where
// both set a parameter the files are merged here.
func withParameters(source hot.Source, parameters *hot.Map) hot.Source {
	bundle, problems := hot.Load(source) // the server reports the faults
	if bundle != nil && problems.Err() == nil && slices.ContainsFunc(parameters.Keys(), bundle.Env.Parameters.Has) {
		if merged, problems := bundle.Patch(hot.Source{}, nil); problems.Err() == nil {
			source, parameters = merged, bundle.Env.Parameters.Merge(parameters)
		}
	}
	source.Parameters = parameters
	return source
}

func (c *change) addRestart(body map[string]any) error {
	group, members := c.restart, []string{}
	for _, member := range c.replace {
		if group = cmp.Or(group, path.Dir(member)); group != path.Dir(member) || group == "." {
			return errors.New("--replace takes GROUP/MEMBER, and members of one group only")
		}
		members = append(members, path.Base(member))
	}
	if group != "" {
		body["restart"] = map[string]any{"group": group, "members": members}
	}
	return nil
}

// preview asks for the plan, and prints it.
func (c *change) preview(ctx context.Context, args []string) (request, *preview, error) {
	r, err := c.request(ctx, args)
	if err != nil {
		return r, nil, err
	}
	p := &preview{}
	if err := c.call(ctx, r.method, r.path+"/preview", r.body, p); err != nil {
		return r, nil, err
	}
	return r, p, p.print(c.command.OutOrStdout(), r.stack)
}

// PlanCommand is `hearth plan`.
func PlanCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "plan STACK [TEMPLATE]",
		Short:   "Print the batches that a change would take",
		Long:    "Print what a change would do to a stack, batch by batch. Nothing is changed.",
		Example: "  hearth plan shop web.yaml -e production.yaml\n  hearth plan shop -P version=v2",
	}
	c := newChange(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		_, p, err := c.preview(command.Context(), args)
		if err == nil {
			command.Printf("To apply this plan and no other, give `hearth apply` the same arguments and --plan %s\n", p.Plan.ID)
		}
		return err
	}
	return command
}

// ApplyCommand is `hearth apply`.
func ApplyCommand() *cobra.Command {
	var planned string
	var yes, noWait bool
	command := &cobra.Command{
		Use:     "apply STACK [TEMPLATE]",
		Short:   "Create or update a stack, and follow the roll",
		Long:    "Print the plan, ask for a yes if run from a terminal, apply that plan and follow it." + followHelp,
		Example: "  hearth apply shop web.yaml -e production.yaml\n  hearth apply shop -P version=v2 --yes\n  hearth apply shop --restart web",
	}
	c := newChange(command)
	command.Flags().StringVar(&planned, "plan", "", "refuse unless the plan is still the one with this `id`")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the operation has started")
	command.RunE = func(command *cobra.Command, args []string) error {
		r, p, err := c.preview(command.Context(), args)
		if err != nil {
			return err
		}
		if !yes && planned == "" && isTerminal(command.InOrStdin()) && !confirmed(command) {
			return errors.New("nothing was applied")
		}
		operation, err := c.start(command.Context(), &r, cmp.Or(planned, p.Plan.ID))
		if err != nil || noWait {
			return err
		}
		return c.follow(command, r.stack, operation)
	}
	return command
}

// start applies a request, and gives its operation's number.
func (c *change) start(ctx context.Context, r *request, planned string) (int, error) {
	answer := struct {
		Stack     *stack `json:"stack"`
		Operation int    `json:"operation"`
	}{&r.stack, 1}
	err := c.call(ctx, r.method, r.path+"?plan="+url.QueryEscape(planned), r.body, &answer)
	return answer.Operation, err
}

func confirmed(command *cobra.Command) bool {
	fmt.Fprint(command.OutOrStdout(), "Apply this plan? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-command.Context().Done():
		return false
	}
}
