package builtin

import (
	"reflect"
	"strings"
	"testing"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

func TestCloudConfigLayout(t *testing.T) {
	settings, _ := hot.ParseJSON([]byte(`{"write_files": [{"path": "/etc/motd", "permissions": "0644", "content": "one\ntwo\n"}],
		"runcmd": [["sh", "-c", "echo a: b"], "yes", "", "1e3", "12:30", "é"], "package_upgrade": true, "empty": {}, "none": null, "ratio": 1e+20,
		"long": "a long line of words that goes on and on until it passes the width of eighty columns and more"}`))
	want := `#cloud-config
empty: {}
long: a long line of words that goes on and on until it passes the width of eighty
  columns and more
none: null
package_upgrade: true
ratio: 1.0e+20
runcmd:
- - sh
  - -c
  - 'echo a: b'
- 'yes'
- ''
- 1e3
- '12:30'
- "\xE9"
write_files:
- content: |
    one
    two
  path: /etc/motd
  permissions: '0644'
`
	got, err := CloudConfig.Derive(hot.NewMap("cloud_config", settings))
	if err != nil || got.Get("config") != want {
		t.Errorf("got %v:\n%v\nwant:\n%s", err, got.Get("config"), want)
	}
}

func TestCloudConfigKeepsMarks(t *testing.T) {
	derive := func(password any) any {
		got, _ := CloudConfig.Derive(hot.NewMap("cloud_config", hot.NewMap("password", password)))
		return got.Get("config")
	}
	if got := derive(hot.Secret{Value: "p"}); got != (hot.Secret{Value: "#cloud-config\npassword: p\n"}) {
		t.Errorf("with a secret: %#v", got)
	}
	if got := derive(hot.Unknown{}); got != (hot.Unknown{}) {
		t.Errorf("with an unknown: %#v", got)
	}
}

func TestMultipartMimeGathersConfigsAndMessages(t *testing.T) {
	const id = "0b7e6ad5-6f0c-4d0f-9f43-3d2a1f1c9a11"
	h := newHost()
	h.resources[id] = stored{kind: &CloudConfig, in: &resource.Instance{
		Attributes: hot.NewMap("config", hot.Secret{Value: "#cloud-config\n"}),
	}}
	inner := joinMessage([]part{{Config: "café\n", Filename: "x-shellscript.sh"}}, "inner")
	in := instance(t, h, &MultipartMime, "parts", []any{
		hot.NewMap("config", id, "subtype", "cloud-config"),
		hot.NewMap("config", inner, "type", "multipart"),
		hot.NewMap("config", "text", "filename", "a\nInjected: yes"),
	})
	if err := MultipartMime.Create(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	message, secret := hot.Unwrap(in.Attributes.Get("config"))
	if !secret || strings.Contains(message.(string), "\nInjected") {
		t.Errorf("secret = %v, message:\n%s", secret, message)
	}
	got, err := splitMessage(message.(string))
	want := []part{
		{Config: "#cloud-config\n", Subtype: "cloud-config"},
		{Config: "café\n", Filename: "x-shellscript.sh", Subtype: "x-shellscript"},
		{Config: "text", Filename: "a\nInjected: yes", Subtype: "plain"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
