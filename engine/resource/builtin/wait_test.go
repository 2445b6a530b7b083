package builtin

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

func TestWaitConditionCountsSignals(t *testing.T) {
	for want, bodies := range map[string][]any{
		`{"1": null, "b": [2]}`:                        {nil, hot.NewMap("id", "b", "data", []any{int64(2)})},
		"timed out after 30s: 1 of 2 signals received": {hot.NewMap("id", 7), hot.NewMap("id", "7")},
		"it was told of a failure: disk full":          {nil, hot.NewMap("status", "FAILURE", "reason", "disk full")},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHost()
			handle := instance(t, h, &WaitConditionHandle)
			h.commit("h", &WaitConditionHandle, *handle)
			go func() {
				for _, body := range bodies {
					time.Sleep(time.Second)
					if _, err := WaitConditionHandle.Signal(handle, body); err != nil {
						t.Error(err)
					}
					h.commit("h", &WaitConditionHandle, *handle)
				}
			}()
			in := instance(t, h, &WaitCondition, "handle", "h", "timeout", 30, "count", 2)
			err := WaitCondition.Create(t.Context(), in)
			if in.Attributes.Get("data") != want && fmt.Sprint(err) != want {
				t.Errorf("got %v, %v; want %s", in.Attributes, err, want)
			}
		})
	}
}

func TestWaitConditionNeedsAHandle(t *testing.T) {
	h := newHost()
	h.commit("value", &Value, *instance(t, h, &Value, "value", 1))
	for _, reference := range []string{"value", "nothing"} {
		if err := WaitCondition.Create(t.Context(), instance(t, h, &WaitCondition, "handle", reference, "timeout", 1)); err == nil {
			t.Errorf("%s passed for a handle", reference)
		}
	}
}

func TestHandlesRefuseBadSignals(t *testing.T) {
	in := instance(t, newHost(), &WaitConditionHandle)
	for _, body := range []any{"text", hot.NewMap("status", "ok"), hot.NewMap("colour", 1), hot.NewMap("data", strings.Repeat("x", maxSignalBytes))} {
		if _, err := WaitConditionHandle.Signal(in, body); err == nil {
			t.Errorf("%.40v passed", body)
		}
	}
	if _, err := AWSWaitConditionHandle.Signal(in, hot.NewMap("Status", "SUCCESS")); err == nil || signalsOf(in).Len() > 0 {
		t.Errorf("got %v, and the signals %v", err, signalsOf(in))
	}
}

func TestHandleKeepsItsURLSecret(t *testing.T) {
	in := instance(t, newHost(), &WaitConditionHandle)
	if err := WaitConditionHandle.Create(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	command, _ := hot.Reveal(in.Attributes.Get("curl_cli")).(string)
	if strings.Contains(in.Attributes.String(), "hearth.test") || !strings.HasSuffix(command, ` 'http://hearth.test/signal?a=1&b=2'`) {
		t.Errorf("shown: %v\ncommand: %s", in.Attributes, command)
	}
}

func TestAdoptedWaitConditionHasTheSignalsThatHeatTook(t *testing.T) {
	h := newHost()
	handle := instance(t, h, &AWSWaitConditionHandle)
	handle.Data = hot.NewMap(resource.FromHeat, hot.NewMap("a", hot.NewMap("Status", "SUCCESS", "Reason", "up", "Data", "ready")))
	err := AWSWaitConditionHandle.Adopt(t.Context(), handle)
	h.commit("h", &AWSWaitConditionHandle, *handle)
	in := instance(t, h, &WaitCondition, "handle", "h", "timeout", 30, "count", 2)
	if err := errors.Join(err, WaitCondition.Adopt(t.Context(), in)); err != nil || in.Attributes.Get("data") != `{"a": "ready"}` {
		t.Errorf("got %v, %v", in.Attributes, err)
	}
}
