package process

import (
	"context"
	"errors"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/schema"
)

// outputLimit is how many bytes of a command's output its attribute keeps.
const outputLimit = 16 << 10

func (m *Machine) command() *resource.Type {
	return &resource.Type{
		Name: "Hearth::Command",
		Doc: "Runs a program to its end, such as a migration, when it is created or what it runs changes. " +
			"What depends on it goes on only if it succeeds. A crash never runs it twice.",
		Properties: programProperties(schema.Properties{
			"timeout": {
				Kind: schema.Number, Min: new(0.01), Update: schema.InPlace,
				Doc: "Seconds that it may run. By default only the stack's timeout limits it.",
			},
		}),
		Attributes: schema.Attributes{"output": "The last 16 KiB that it wrote, to standard output and error."},
		Privileged: true, Outside: true,
		Validate: validateProgram,
		Create:   m.Root.Step(m.run),
		// A run that an update or a cancel left behind is seen out before the next begins.
		Holds: func(old *resource.Instance, _ resource.Spec) bool { return !old.Attributes.Has("output") },
		Release: m.Root.Step(func(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
			_, err := m.outcome(ctx, in, folder)
			return err
		}),
		Delete: m.Root.Step(m.remove),
		Log:    m.Root.Log,
	}
}

// run starts the command if it never was, and waits for its outcome, which may be on record already.
func (m *Machine) run(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	// In this order: once no keeper runs, nothing can begin it.
	running := folder.Running()
	if err := m.admit(in.Token, running || folder.Began()); err != nil {
		return err
	}
	defer m.discharge(in.Token)
	if !running && !folder.Began() {
		spec, err := m.spec(in, folder, 0)
		if err != nil {
			return err
		}
		spec.Once, spec.Limit = true, seconds(in.Properties, "timeout").Milliseconds()
		if err := folder.Start(m.Executable, spec); err != nil {
			return err
		}
	}
	exit, err := m.outcome(ctx, in, folder)
	if err != nil {
		return err
	}
	if !exit.Succeeded() {
		return failure(in, folder, "the command "+exit.String())
	}
	var output any
	if output, err = folder.Log(outputLimit); hot.HasSecret(in.Properties) {
		output = hot.Secret{Value: output}
	}
	in.Attributes = hot.NewMap("output", output)
	return err
}

// outcome waits for the command to end. The stack's timeout stops it, and any other interruption leaves it running.
func (m *Machine) outcome(ctx context.Context, in *resource.Instance, folder keeper.Folder) (keeper.Exit, error) {
	exit, err := folder.Wait(ctx)
	if err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = errors.Join(err, m.down(context.WithoutCancel(ctx), in, folder))
	}
	return exit, err
}
