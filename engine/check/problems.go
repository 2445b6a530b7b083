package check

import (
	"errors"
	"fmt"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

type severity int

const (
	refusal severity = iota
	late             // a fault that Heat finds only when it makes the resource
	warning
)

// maxProblems ends a check that has found enough.
const maxProblems = 1000

// finding is a problem without the path of its resource, so that a fault in a template is told once
// however often the template is used.
type finding struct {
	hot.Position
	message string
	severity
}

func (c *checker) add(at site, p hot.Problem, part string, weight severity) {
	if p.Warning {
		weight = warning
	}
	found := finding{p.Position, part + p.Message, weight}
	if c.seen[found] || weight != refusal && len(c.problems) >= maxProblems && len(c.late) > 0 {
		return
	}
	c.seen[found] = true
	if subject := strings.Trim(at.path+"."+part, "."); subject != "" {
		p.Message = subject + ": " + p.Message
	}
	p.Warning = weight != refusal
	if weight == late {
		c.late = append(c.late, len(c.problems))
	}
	c.problems = append(c.problems, p)
	c.halted = c.halted || weight == refusal && len(c.problems) >= maxProblems
}

// halt refuses the bundle for passing a limit, and ends the check.
func (c *checker) halt(at site, message string) {
	if !c.halted {
		c.add(at, hot.Problem{Position: at.locate(), Message: message, Kind: "RequestLimitExceeded"}, "", refusal)
		c.halted = true
	}
}

// report records each part of err at its own position, or else at the resource's.
// A bad name is a refusal wherever it is.
func (c *checker) report(at site, err error, weight severity) {
	switch err := err.(type) { //nolint:errorlint // it takes the error apart itself
	case nil:
	case hot.Problems:
		for _, problem := range err {
			c.report(at, problem, weight)
		}
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			c.report(at, inner, weight)
		}
	case hot.Problem:
		if err.Line == 0 {
			err.Position = at.locate()
		}
		c.add(at, err, "", weight)
	case schema.Fault:
		if err.Name && len(err.Path) == 2 {
			weight = refusal
		}
		c.add(at, hot.Problem{Position: at.locate(err.Path...), Message: err.Message}, strings.Join(err.Path, "."), weight)
	default:
		if missing, ok := errors.AsType[*hot.MissingFile](err); ok {
			c.reportMissing(at, missing)
			return
		}
		c.add(at, hot.Problem{Position: at.locate(), Message: err.Error()}, "", weight)
	}
}

func (c *checker) reportMissing(at site, missing *hot.MissingFile) {
	c.missing = append(c.missing, missing.Name)
	problem := hot.Problem{Position: at.locate("type"), Message: missing.Error()}
	if c.Partial && isRemote(missing.Name) {
		problem.Message, problem.Warning = fmt.Sprintf("%s was not fetched, so it is not checked", missing.Name), true
	}
	c.add(at, problem, "", refusal)
}

func isRemote(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}
