package cli

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"hearth/engine/resource"
	"hearth/engine/resource/builtin"
)

func TestCheckPrintsPathsFromTheWorkingFolder(t *testing.T) {
	const version = "heat_template_version: 2021-04-16\n"
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"app/main.yaml":     {Data: []byte(version + "parameters: {size: {type: number}}\nresources: {key: {type: My::Key}}")},
		"app/lib/good.yaml": {Data: []byte(version + "resources: {it: {type: OS::Heat::RandomString}}")},
		"app/lib/bad.yaml":  {Data: []byte(version + "resources:\n  it: {type: OS::Heat::RandomString, properties: {lengt: 1, salt: {get_file: salt.txt}}}")},
		"good.env":          {Data: []byte("resource_registry: {My::Key: app/lib/good.yaml}")},
		"bad.env":           {Data: []byte("resource_registry: {My::Key: app/lib/bad.yaml}")},
	}); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) (string, error) {
		var out strings.Builder
		command := CheckCommand(func() (*resource.Catalog, error) { return resource.NewCatalog(builtin.Types()), nil })
		command.SilenceErrors = true
		command.SetOut(&out)
		command.SetArgs(args)
		err := command.Execute()
		return out.String(), err
	}
	if out, err := run("app/main.yaml", "-e", "bad.env", "-e", "good.env"); err != nil || out != "app/main.yaml is valid: 2 resources\n" {
		t.Errorf("got %q, %v", out, err)
	}
	out, err := run("app/main.yaml", "-e", "bad.env")
	first, second, _ := strings.Cut(out, "\n")
	if err == nil || first != `app/lib/bad.yaml:3:51: key/it.properties.lengt: no such property; did you mean "length"?` ||
		!strings.HasPrefix(second, "app/lib/bad.yaml:3:") || !strings.Contains(second, "salt.txt") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
