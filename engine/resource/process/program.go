package process

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// inherited are the only variables that a program gets from hearth's environment.
var inherited = []string{"PATH", "HOME", "LANG", "TZ"}

const defaultStopTimeout = 10

// programProperties gives the properties that say what to run, with a type's own.
func programProperties(own schema.Properties) schema.Properties {
	maps.Copy(own, schema.Properties{
		"command": {
			Kind: schema.List, Required: true, MinLength: new(1),
			Doc: "The program and its arguments. No shell reads them. ${HEARTH} is the hearth binary, and in a process, ${PORT} is its port.",
		},
		"directory":    {Kind: schema.String, Doc: "The working directory. By default it is a new, empty one that goes with the resource."},
		"env":          {Kind: schema.Map, Doc: "Environment variables. Of hearth's own, only PATH, HOME, LANG and TZ are passed on."},
		"stop_timeout": health.Seconds(defaultStopTimeout, 0, "Seconds between SIGTERM and SIGKILL."),
	})
	return own
}

// program holds the properties that say what to run.
type program struct {
	command     []any
	env         *hot.Map
	directory   string
	stopTimeout time.Duration
}

func programOf(properties *hot.Map) program {
	var p program
	p.command, _ = hot.Reveal(properties.Get("command")).([]any)
	p.env, _ = hot.Reveal(properties.Get("env")).(*hot.Map)
	p.directory, _ = hot.Reveal(properties.Get("directory")).(string)
	p.stopTimeout = seconds(properties, "stop_timeout")
	return p
}

func seconds(properties *hot.Map, name string) time.Duration {
	n, _ := strconv.ParseFloat(text(hot.Reveal(properties.Get(name))), 64)
	return scaling.Seconds(n)
}

// text is a value as an argument or a variable. What is not a string is written as JSON.
func text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case nil:
		return ""
	}
	return string(hot.JSON(value))
}

func validateProgram(spec resource.Spec, _ time.Duration) error {
	p := programOf(spec.Properties)
	for i, word := range p.command {
		switch word := word.(type) {
		case []any, *hot.Map, nil:
			return schema.Bad(fmt.Sprint("command.", i), "must be a string or a number")
		case string:
			if strings.Contains(word, "\x00") || i == 0 && word == "" {
				return schema.Bad(fmt.Sprint("command.", i), "must not hold a NUL character, and the program's name must not be empty")
			}
		}
	}
	for name, value := range p.env.All() {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(text(value), "\x00") {
			return schema.Bad("env", `a variable's name must not be empty or hold "=", and neither name nor value may hold a NUL character`)
		}
		if name == keeper.Marker {
			return schema.Bad("env."+name, "is set by hearth")
		}
	}
	return nil
}

// spec says how a keeper runs the program. port is 0 for a program that has none.
func (m *Machine) spec(in *resource.Instance, folder keeper.Folder, port int) (keeper.Spec, error) {
	p := programOf(in.Properties)
	env := map[string]string{"HEARTH_RESOURCE": in.Path, "HEARTH_STACK": in.StackName}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	pairs := []string{"${HEARTH}", m.Executable}
	if port != 0 {
		env["PORT"] = strconv.Itoa(port)
		pairs = append(pairs, "${PORT}", env["PORT"])
	}
	expand := strings.NewReplacer(pairs...).Replace
	for name, value := range p.env.All() {
		env[name] = expand(text(value))
	}
	spec := keeper.Spec{Grace: p.stopTimeout.Milliseconds()}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		spec.Env = append(spec.Env, name+"="+env[name])
	}
	for _, word := range p.command {
		spec.Command = append(spec.Command, expand(text(word)))
	}
	// The default is not the keeper's folder itself, which a file server would then publish.
	var err error
	if spec.Directory, err = filepath.Abs(cmp.Or(p.directory, folder.Path("work"))); err != nil || p.directory != "" {
		return spec, err
	}
	return spec, os.MkdirAll(spec.Directory, 0o700)
}
