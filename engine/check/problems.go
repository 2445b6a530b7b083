package check

import (
	"errors"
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

// kindLimit is Heat's error.type for a request that passes a limit.
const kindLimit = "RequestLimitExceeded"

// maxProblems is the most problems of each severity that one check tells.
const maxProblems = 1000

// finding is a problem without the path of its resource, so that a fault in a template is told once
// however often the template is used.
type finding struct {
	hot.Position
	message string
	severity
}

func (c *checker) add(at site, p hot.Problem, part string, weight severity) {
	if p.Missing != "" {
		c.missing = append(c.missing, p.Missing)
		if c.Partial && isRemote(p.Missing) {
			p.Message, p.Warning = p.Missing+" was not fetched, so it is not checked", true
		}
	}
	if weight = max(weight, at.gravest); p.Warning {
		weight = warning
	}
	found := finding{p.Position, part + p.Message, weight}
	if c.seen[found] || c.told[weight] >= maxProblems {
		return
	}
	c.seen[found] = true
	c.told[weight]++
	if subject := strings.Trim(at.path+"."+part, "."); subject != "" {
		p.Message = subject + ": " + p.Message
	}
	p.Warning = weight != refusal
	if weight == late {
		c.late = append(c.late, len(c.problems))
	}
	c.problems = append(c.problems, p)
	c.halted = c.halted || c.told[refusal] >= maxProblems
}

// halt refuses the bundle for passing a limit, and ends the check.
func (c *checker) halt(at site, message string) {
	if !c.halted {
		c.add(at.firm(), hot.Problem{Position: at.locate(), Message: message, Kind: kindLimit}, "", refusal)
		c.halted = true
	}
}

// report records each part of err at its own position, or else at the resource's.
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
		if misread, ok := errors.AsType[*noAttribute](err); ok {
			weight = misread.weight
		}
		c.add(at, err, "", weight)
	case schema.Fault:
		c.add(at, hot.Problem{Position: at.locate(err.Path...), Message: err.Message}, strings.Join(err.Path, "."), weight)
	default:
		problem := hot.Problem{Position: at.locate(), Message: err.Error()}
		if missing, ok := errors.AsType[*hot.MissingFile](err); ok {
			problem.Position, problem.Missing = at.locate("type"), missing.Name
		}
		c.add(at, problem, "", weight)
	}
}

func isRemote(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}
