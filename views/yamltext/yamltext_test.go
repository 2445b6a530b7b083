package yamltext

import (
	"testing"

	"hearth/engine/hot"
)

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	for _, value := range []any{
		"yes", "No", "012", "1:30", "1e3", "1.0", "null", "~", "", " padded ", "a: b", "# no comment", "a, b", "{x}", "*star", "<<", "=", "привет",
		"two\nlines\n", " indented\nfirst", "trailing \nspace", "crlf\r\n", "\ttab\n", "\n",
		int64(-3), 0.5, 2.0, 1e21, 1e-9, true, nil, []any{}, hot.NewMap(),
	} {
		document := hot.NewMap("block", value, "flow", []any{value}, "call", hot.NewMap("get_param", value))
		if key, isText := value.(string); isText {
			document.Set(key, "as a key")
		}
		if again, problems := hot.ParseYAML("", Of(document)); !hot.Equal(again, document) {
			t.Errorf("%q was written as\n%s%v", value, Of(document), problems)
		}
	}
}
