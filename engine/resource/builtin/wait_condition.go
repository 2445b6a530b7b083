package builtin

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

var (
	// WaitCondition is OS::Heat::WaitCondition.
	WaitCondition = waitNames{"handle", "timeout", "count", "data"}.asType("OS::Heat::WaitCondition", schema.Number)
	// AWSWaitCondition is AWS::CloudFormation::WaitCondition.
	AWSWaitCondition = waitNames{"Handle", "Timeout", "Count", "Data"}.asType("AWS::CloudFormation::WaitCondition", schema.Integer)
)

// waitNames are the names of a wait condition's properties and attribute, which its two kinds spell differently.
type waitNames struct{ handle, timeout, count, data string }

func (n waitNames) asType(name string, timeout schema.Kind) resource.Type {
	return resource.Type{
		Name: name,
		Doc:  "Stays in progress until its handle has taken enough signals of success. It fails at the first signal of failure, or when the time is up.",
		Properties: schema.Properties{
			n.handle:  {Kind: schema.String, Required: true, Doc: "The reference of a wait condition handle."},
			n.timeout: {Kind: timeout, Required: true, Min: new(1.0), Max: new(43200.0), Doc: "Seconds to wait at most."},
			n.count:   {Kind: schema.Integer, Default: 1, Min: new(1.0), Update: schema.InPlace, Doc: "The number of signals to wait for."},
		},
		Attributes: schema.Attributes{n.data: "JSON text that maps the id of each signal counted to its data."},
		NoID:       true,
		Outside:    true,
		Create:     n.wait,
		Update:     n.wait,
		Adopt:      n.adopt,
	}
}

// adopt reads the signals that the handle has. It waits for none: the wait was over before the stack was given up.
func (n waitNames) adopt(_ context.Context, in *resource.Instance) error {
	reference, _ := property[string](in.Properties, n.handle)
	if handle, found := in.Host.Find(reference); found {
		data, _ := tally(signalsOf(handle.Instance()))
		in.Attributes = hot.NewMap(n.data, hot.Dumps(data))
	}
	return nil
}

func (n waitNames) wait(ctx context.Context, in *resource.Instance) error {
	reference, _ := property[string](in.Properties, n.handle)
	want := int(number(in.Properties, n.count))
	timeout := seconds(number(in.Properties, n.timeout))
	expired := time.After(timeout)
	for {
		changed := in.Host.Changed() // before the read, so that no commit is missed
		handle, ok := in.Host.Find(reference)
		if !ok || !isHandle(handle.Kind()) {
			return schema.Bad(n.handle, "is not the reference of a wait condition handle in this stack")
		}
		data, failures := tally(signalsOf(handle.Instance()))
		if failures != nil {
			return fmt.Errorf("%s was told of a failure: %s", handle.Name(), strings.Join(failures, "; "))
		}
		if data.Len() >= want {
			in.Attributes = hot.NewMap(n.data, hot.Dumps(data))
			return nil
		}
		select {
		case <-changed:
		case <-expired:
			return fmt.Errorf("timed out after %s: %d of %d signals received", timeout, data.Len(), want)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func isHandle(kind *resource.Type) bool {
	return kind.Name == WaitConditionHandle.Name || kind.Name == AWSWaitConditionHandle.Name
}

// tally gives the data of the signals of success by id, and the reasons of the others.
func tally(signals *hot.Map) (data *hot.Map, failures []string) {
	data = hot.NewMap()
	for id, value := range signals.All() {
		if signal, _ := value.(*hot.Map); signal.Get("status") == "SUCCESS" {
			data.Set(id, signal.Get("data"))
		} else {
			failures = append(failures, hot.Text(signal.Get("reason")))
		}
	}
	return data, failures
}
