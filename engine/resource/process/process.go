package process

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/balancer"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/ports"
	"hearth/engine/resource/schema"
)

func (m *Machine) process() *resource.Type {
	votePath := health.Path("A GET of this path must answer 2xx. Any other answer is a no, and its body is the reason.")
	votePath.Required = true
	step := m.Root.Step
	return &resource.Type{
		Name: "Hearth::Process",
		Doc:  "A program that keeps running on this machine, whether hearth does or not.",
		Properties: programProperties(schema.Properties{
			"port": {
				Kind: schema.Integer, Min: new(0.0), Max: new(65535.0),
				Doc: "A fixed port, in place of a free one. The process is then stopped before its replacement starts.",
			},
			"health_check":  health.Property,
			"load_balancer": balancer.Property,
			"vote": {Kind: schema.Map, Update: schema.InPlace, Doc: "Asks the process before it is scaled in.", Fields: schema.Properties{
				"path":    votePath,
				"timeout": health.Seconds(5, 0.01, "Seconds to wait for the answer. No answer is a no."),
			}},
		}),
		Attributes: schema.Attributes{
			"pid":     "The id of the process and of its process group.",
			"port":    "The port that it was given.",
			"address": "Its address and port, as in 127.0.0.1:20000.",
			"url":     "Its address as a URL.",
		},
		Privileged: true, Outside: true, Limit: m.limit,
		Validate: validateProcess,
		Reserve:  m.reserve,
		Create:   step(m.up), Resume: step(m.up), Reclaim: step(m.up), Restore: step(m.up),
		Update:  step(m.update),
		Suspend: step(m.down), Release: step(m.down),
		Delete: step(m.remove),
		Check:  step(m.check),
		Adopt:  step(m.adopt),
		Watch:  step(m.watch),
		Vote:   step(vote),
		Holds: func(old *resource.Instance, next resource.Spec) bool {
			port := serviceOf(next.Properties).Port
			return port != 0 && port == portOf(old)
		},
		Usage: m.usage,
		Log:   m.Root.Log,
	}
}

// service holds the properties that a process has and a command lacks.
type service struct {
	Port     int           `json:"port"`
	Balancer string        `json:"load_balancer"`
	Check    *health.Check `json:"health_check"`
	Vote     struct {
		Path    string  `json:"path"`
		Timeout float64 `json:"timeout"`
	} `json:"vote"`
}

// serviceOf leaves Check nil only for a worker, which is healthy as long as it runs.
func serviceOf(properties *hot.Map) (s service) {
	_ = properties.Decode(&s) // the schema has checked them
	if s.Check == nil && s.Balancer != "" {
		s.Check = new(health.Default)
	}
	return s
}

func portOf(in *resource.Instance) int {
	if fixed, _ := hot.Reveal(in.Properties.Get("port")).(int64); fixed != 0 {
		return int(fixed)
	}
	return ports.Of(in)
}

func validateProcess(spec resource.Spec, timeout time.Duration) error {
	if port, set := programOf(spec.Properties).env.Lookup("PORT"); set && port != "${PORT}" {
		return schema.Bad("env.PORT", "is set by hearth; the property port fixes it")
	}
	return validateProgram(spec, timeout)
}

func (m *Machine) reserve(in *resource.Instance) error {
	if err := m.admit(in.Token, ports.Of(in) != 0); err != nil {
		return err
	}
	if fixed := serviceOf(in.Properties).Port; fixed != 0 {
		m.Ports.Adopt(in, fixed)
		return nil
	}
	return m.Ports.Reserve(in)
}

func describe(in *resource.Instance, status keeper.Status) {
	address := ports.Loopback(portOf(in))
	in.Attributes = hot.NewMap("pid", int64(status.PID), "port", int64(portOf(in)), "address", address, "url", "http://"+address)
}

func (m *Machine) adopt(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	spec, err := folder.Spec()
	if err != nil {
		return errors.New("this server has no process with that id")
	}
	for _, variable := range spec.Env {
		if digits, ok := strings.CutPrefix(variable, "PORT="); ok {
			port, _ := strconv.Atoi(digits)
			m.Ports.Adopt(in, port)
		}
	}
	status, _ := folder.Status(ctx) // one that has died since is healed like any other
	describe(in, status)
	return m.admit(in.Token, true)
}

func vote(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	ballot := serviceOf(in.Properties).Vote
	if ballot.Path == "" {
		return nil
	}
	status, body, err := health.Get(ctx, ports.Loopback(portOf(in)), ballot.Path, ballot.Timeout)
	scrub := scrubber(in.Properties).Replace
	if err != nil {
		if _, gone := folder.Status(ctx); errors.Is(gone, keeper.ErrNotRunning) {
			return nil
		}
		return errors.New(scrub(err.Error()))
	}
	if status/100 == 2 {
		return nil
	}
	reason := strings.TrimSuffix(fmt.Sprintf("GET %s answered %d: %s", ballot.Path, status, strings.TrimSpace(body)), ": ")
	return fmt.Errorf("%.300s", strings.Join(strings.Fields(scrub(reason)), " "))
}
