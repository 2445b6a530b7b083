package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"hearth/engine/tree"
	"hearth/handlers/heatapi"
)

// ErrWaiting says that a roll is held or paused. It has an exit status of its own, StatusWaiting.
var ErrWaiting = errors.New("the roll waits for `hearth continue`")

// StatusWaiting is the exit status for ErrWaiting.
const StatusWaiting = 3

const followHelp = `

The exit status is 0 once the operation is complete, 1 if it is refused, fails or is rolled back, and 3 if
it is paused or held for approval. Interrupting the command does not stop the operation.`

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// progress is a line that is redrawn on a terminal, and elsewhere printed whenever it changes.
type progress struct {
	out  io.Writer
	last string
}

func (p *progress) show(line string) {
	switch {
	case line == p.last:
	case isTerminal(p.out) && p.last != "":
		fmt.Fprintf(p.out, "\x1b[A\x1b[2K%s\n", line)
	default:
		fmt.Fprintln(p.out, line)
	}
	p.last = line
}

// poll shows a line of progress until look says that it is the last. It waits out a restart of the server.
func poll(command *cobra.Command, look func(context.Context) (line string, last bool, err error)) error {
	const patience = time.Minute
	p, answered := &progress{out: command.OutOrStdout()}, time.Now()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		line, last, err := look(command.Context())
		refused, _ := errors.AsType[*refusal](err)
		_, unreachable := errors.AsType[*url.Error](err)
		if (unreachable || (refused != nil && refused.Status == http.StatusServiceUnavailable)) && time.Since(answered) < patience {
			line, err = "waiting for the server", nil
		} else {
			answered = time.Now()
		}
		if command.Context().Err() != nil {
			return errors.New("stopped following; the operation goes on")
		}
		if line != "" {
			p.show(line)
		}
		if last || err != nil {
			return err
		}
		time.Sleep(pause)
	}
}

func (c *client) operations(ctx context.Context, s stack) ([]heatapi.Operation, error) {
	var answer struct {
		Operations []heatapi.Operation `json:"operations"`
	}
	err := c.call(ctx, http.MethodGet, s.path()+"/operations?limit=10&with_batches=false", nil, &answer)
	return answer.Operations, err
}

// follow follows an operation, and then its rollback if it has one.
func (c *client) follow(command *cobra.Command, s stack, number int) error {
	return poll(command, func(ctx context.Context) (string, bool, error) {
		operations, err := c.operations(ctx, s)
		if err != nil {
			return "", false, err
		}
		i := slices.IndexFunc(operations, func(o heatapi.Operation) bool { return o.Number == number })
		if i < 0 {
			return "", true, errors.New("newer operations have taken this one's place")
		}
		ours, shown := operations[i], operations[i]
		if i > 0 && operations[i-1].Action == string(tree.Rollback) {
			shown = operations[i-1]
		} else if ours.Action == string(tree.Rollback) && i+1 < len(operations) {
			ours = operations[i+1] // the update had failed before we first looked
		}
		line := s.Name + ": " + describe(shown)
		switch {
		case !strings.HasSuffix(shown.Status, string(tree.InProgress)):
			return line, true, failureOf(ours)
		case waits(shown):
			return line, true, ErrWaiting
		}
		return line, false, nil
	})
}

func describe(o heatapi.Operation) string {
	const most = 3
	parts := []string{o.Status}
	for _, roll := range o.Rolls[:min(most, len(o.Rolls))] {
		parts = append(parts, fmt.Sprintf("%s %d/%d batches, %s", roll.Path, roll.Finished, roll.Finished+roll.Remaining, roll.Phase))
	}
	return strings.Join(parts, "; ")
}

func waits(o heatapi.Operation) bool {
	return slices.ContainsFunc(o.Rolls, func(roll heatapi.Roll) bool { return roll.Phase == tree.Held || roll.Phase == tree.Paused })
}

func failureOf(o heatapi.Operation) error {
	switch {
	case strings.HasSuffix(o.Status, string(tree.Complete)):
		return nil
	case o.Cause != nil && o.Cause.At != "":
		return fmt.Errorf("%s: %s: %s", o.Cause.At, o.Cause.Path, o.Cause.Message)
	}
	return errors.New(o.Reason)
}

// ContinueCommand is `hearth continue`.
func ContinueCommand() *cobra.Command {
	var noWait bool
	command := &cobra.Command{
		Use:   "continue STACK",
		Short: "Approve a held batch or end a pause, and follow the roll",
		Long:  "Approve a held batch or end a pause, and follow the roll." + followHelp,
		Args:  cobra.ExactArgs(1),
	}
	c := newClient(command)
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the roll has been told")
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := c.find(command.Context(), args[0])
		if err != nil {
			return err
		}
		operations, err := c.operations(command.Context(), s)
		if err == nil {
			err = c.call(command.Context(), http.MethodPost, s.path()+"/actions", map[string]any{"continue": nil}, nil)
		}
		if err != nil || noWait || len(operations) == 0 {
			return err
		}
		return c.follow(command, s, operations[0].Number)
	}
	return command
}
