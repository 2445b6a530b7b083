package check

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"hearth/engine/hot"
)

// inFolder makes a folder of files the working one.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	dir, fsys := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, fsys); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func load(t *testing.T, files map[string]string, template string, environments ...string) (hot.Source, error) {
	t.Helper()
	inFolder(t, files)
	return LoadDisk(template, environments...)
}

func TestLoadFollowsNamesFromTheirOwnFile(t *testing.T) {
	source, err := load(t, map[string]string{
		"app/main.yaml": version + `resources:
  a: {type: lib/middle.yaml}
  b: {type: My::Leaf}
  c: {type: OS::Heat::ResourceChain, properties: {resources: [link.yaml]}}
  d: {type: OS::Heat::Value, properties: {value: private.yaml}}`,
		"app/lib/middle.yaml": version + "outputs: {o: {value: {get_file: ../../note.txt}}}",
		"app/link.yaml":       version,
		"app/private.yaml":    "password: p",
		"app/unnamed.yaml":    version,
		"env/site.yaml":       "resource_registry: {My::Leaf: leaf.yaml}",
		"env/leaf.yaml":       version,
		"note.txt":            "note",
	}, "app/main.yaml", "env/site.yaml")
	want := []string{"../env/leaf.yaml", "../env/site.yaml", "../note.txt", "lib/middle.yaml", "link.yaml"}
	if got := slices.Sorted(maps.Keys(source.Files)); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
	expect(t, inspect(t, source, Options{}))
}

func TestLoadTellsFilesOfOneNameApart(t *testing.T) {
	leaf := func(parameter string) string { return version + "parameters: {" + parameter + ": {type: string}}" }
	source, err := load(t, map[string]string{
		"main.yaml":       version + "resources: {a: {type: lib/middle.yaml}, b: {type: leaf.yaml, properties: {top: x}}}",
		"lib/middle.yaml": version + "resources: {é: {type: leaf.yaml, properties: {lib: leaf.txt}}}",
		"leaf.yaml":       leaf("top"),
		"lib/leaf.yaml":   leaf("lib"),
	}, "main.yaml")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, inspect(t, source, Options{Strict: true}))
	source.Name = "" // as it arrives through the API
	expect(t, inspect(t, source, Options{Strict: true}))
}

func TestLoadReadsByteOrderMarks(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(version)
	for _, text := range []string{wide, "\ufeff" + version} {
		if source, err := load(t, map[string]string{"t.yaml": text}, "t.yaml"); err != nil || source.Template != version {
			t.Errorf("got %q, %v", source.Template, err)
		}
	}
}

func TestLoadNamesAFileThatItCannotUse(t *testing.T) {
	for cause, text := range map[string]string{"not UTF-8": "caf\xe9", "larger than": strings.Repeat("x", hot.MaxFileSize+1)} {
		_, err := load(t, map[string]string{"t.yaml": version + "outputs: {o: {value: {get_file: f}}}", "f": text}, "t.yaml")
		if err == nil || !strings.HasPrefix(err.Error(), "t.yaml: f is "+cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestLoadGlobalTellsEnvironmentsFromTemplates(t *testing.T) {
	first, second := "resource_registry: {My::Leaf: leaf.yaml}", "parameter_defaults: {size: 1}"
	inFolder(t, map[string]string{"1.yaml": first, "2.env": second, "leaf.yaml": version, "spare.yaml": version, "README": "x"})
	source, err := LoadGlobal(".")
	if err != nil || !slices.Equal(source.Global, []string{first, second}) || !maps.Equal(source.Files, map[string]string{"leaf.yaml": version}) {
		t.Errorf("got %+v, %v", source, err)
	}
}
