package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// A handle's Data holds its signed URL, and the signals that it has taken, by id.
const (
	urlKey     = "url"
	signalsKey = "signals"
)

// Limits on what one handle keeps, since whoever has its URL can write to it.
const (
	maxSignals     = 10_000
	maxSignalBytes = 1 << 20
)

// WaitConditionHandle is OS::Heat::WaitConditionHandle.
var WaitConditionHandle = resource.Type{
	Name: "OS::Heat::WaitConditionHandle",
	Doc: "Takes the signals that a wait condition counts, at a signed URL. A signal's body is a JSON object with the optional keys " +
		"`status` (SUCCESS or FAILURE), `reason`, `data` and `id`. A second signal with the same id takes the place of the first.",
	Properties: schema.Properties{
		"signal_transport": {
			Kind: schema.String, Default: "TOKEN_SIGNAL",
			Allowed: []any{"CFN_SIGNAL", "TEMP_URL_SIGNAL", "HEAT_SIGNAL", "NO_SIGNAL", "ZAQAR_SIGNAL", "TOKEN_SIGNAL"},
			Doc: "TOKEN_SIGNAL fills in every attribute, CFN_SIGNAL and HEAT_SIGNAL only signal, and NO_SIGNAL none. " +
				"The other two need Swift or Zaqar, and are refused.",
		},
	},
	Attributes: schema.Attributes{
		"curl_cli": "A curl command that signals success. Add --data-binary to send a body.",
		"endpoint": "The signed URL.",
		"token":    "Empty, since the signed URL needs no token.",
		"signal":   "JSON text with the signed URL under alarm_url.",
	},
	Prepare: func(_ context.Context, s resource.Spec, _ *resource.Memo) error {
		_, err := transportOf(s.Properties)
		return err
	},
	Create: createHandle,
	Adopt:  keepingSignals(createHandle),
	Signal: func(in *resource.Instance, body any) (string, error) {
		given, ok := body.(*hot.Map)
		if !ok && body != nil {
			return "", errors.New("the body of a signal must be a JSON object")
		}
		next := signalsOf(in).Len() + 1
		defaults := hot.NewMap("id", next, "status", "SUCCESS", "reason", fmt.Sprintf("Signal %d received", next), "data", nil)
		return record(in, defaults.Merge(given), "id", "status", "reason", "data")
	},
}

// AWSWaitConditionHandle is AWS::CloudFormation::WaitConditionHandle.
var AWSWaitConditionHandle = resource.Type{
	Name: "AWS::CloudFormation::WaitConditionHandle",
	Doc: "Takes the signals that a wait condition counts. Its reference is its signed URL. A signal's body is a JSON object " +
		"with the keys `Status` (SUCCESS or FAILURE), `Reason`, `Data` and `UniqueId`.",
	Create: createAWSHandle,
	Adopt:  keepingSignals(createAWSHandle),
	Reference: func(v resource.View) (any, error) {
		if url := v.Instance().Data.Get(urlKey); url != nil && hot.Known(v.ID()) {
			return url, nil
		}
		return v.ID(), nil
	},
	Signal: func(in *resource.Instance, body any) (string, error) {
		if body == nil {
			return "a signal with no body is not counted", nil
		}
		given, _ := body.(*hot.Map)
		return record(in, given, "UniqueId", "Status", "Reason", "Data")
	},
}

func transportOf(properties *hot.Map) (string, error) {
	transport, _ := property[string](properties, "signal_transport")
	if transport == "TEMP_URL_SIGNAL" || transport == "ZAQAR_SIGNAL" {
		return "", schema.Bad("signal_transport", "%s is not supported; use TOKEN_SIGNAL or CFN_SIGNAL", transport)
	}
	return transport, nil
}

func createHandle(_ context.Context, in *resource.Instance) error {
	transport, err := transportOf(in.Properties)
	if err != nil {
		return err
	}
	signed := in.Host.SignedURL()
	url, _ := hot.Reveal(signed).(string)
	in.Data = hot.NewMap(urlKey, signed)
	in.Attributes = hot.NewMap("signal", "{}")
	if transport != "NO_SIGNAL" {
		in.Attributes.Set("signal", hot.Secret{Value: hot.Dumps(hot.NewMap("alarm_url", url))})
	}
	if transport == "TOKEN_SIGNAL" {
		quoted := "'" + strings.ReplaceAll(url, "'", "%27") + "'"
		in.Attributes.Set("token", "")
		in.Attributes.Set("endpoint", signed)
		in.Attributes.Set("curl_cli", hot.Secret{Value: "curl -i -X POST -H 'Content-Type: application/json' -H 'Accept: application/json' " + quoted})
	}
	return nil
}

func createAWSHandle(_ context.Context, in *resource.Instance) error {
	in.Data = hot.NewMap(urlKey, in.Host.SignedURL())
	return nil
}

// keepingSignals gives a handle a URL of hearth's, and the signals that Heat kept in its metadata.
func keepingSignals(create resource.Step) resource.Step {
	return func(ctx context.Context, in *resource.Instance) error {
		taken, _ := in.Data.Get(resource.FromHeat).(*hot.Map)
		signals := hot.NewMap()
		for id, value := range taken.All() {
			if fields, isSignal := value.(*hot.Map); isSignal {
				signal := hot.NewMap()
				for key, field := range fields.All() {
					signal.Set(strings.ToLower(key), field)
				}
				signals.Set(id, signal)
			}
		}
		err := create(ctx, in)
		in.Data = in.Data.With(signalsKey, signals)
		return err
	}
}

func signalsOf(handle *resource.Instance) *hot.Map {
	signals, _ := handle.Data.Get(signalsKey).(*hot.Map)
	return signals
}

// record keeps a signal. The names are those of its four keys, which the two kinds of handle spell differently.
func record(in *resource.Instance, body *hot.Map, id, status, reason, data string) (string, error) {
	if keys := []string{id, status, reason, data}; body.Len() != len(keys) || body.Without(keys...).Len() > 0 {
		return "", fmt.Errorf("the body of a signal is a JSON object with the keys %s, and no others", strings.Join(keys, ", "))
	}
	outcome, _ := body.Get(status).(string)
	if !slices.Contains([]string{"SUCCESS", "FAILURE"}, outcome) {
		return "", fmt.Errorf("the %s of a signal is SUCCESS or FAILURE", status)
	}
	why := hot.Text(body.Get(reason))
	signals := signalsOf(in).With(hot.Text(body.Get(id)), hot.NewMap("status", outcome, "reason", why, "data", body.Get(data)))
	if signals.Len() > maxSignals || len(hot.JSON(signals)) > maxSignalBytes {
		return "", fmt.Errorf("a handle keeps at most %d signals and %d MiB", maxSignals, maxSignalBytes>>20)
	}
	in.Data = in.Data.With(signalsKey, signals)
	return fmt.Sprintf("status:%s reason:%s", outcome, why), nil
}
