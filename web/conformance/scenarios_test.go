package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
)

func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenario files: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			t.Parallel()
			for _, scenario := range readScenarios(t, file) {
				t.Run(text(scenario, "name"), func(t *testing.T) {
					t.Parallel()
					synctest.Test(t, func(t *testing.T) { run(t, scenario) })
				})
			}
		})
	}
}

// run plays a scenario up to its first wrong step, and then deletes its stack.
func run(t *testing.T, scenario *hot.Map) {
	p := &play{client: newClient(t), track: scenario.Get("track") == true, firstSeen: map[string]int{}}
	for i, step := range maps(scenario, "steps") {
		seen, message := p.step(i+1, step)
		wrong := differences(step.Get("expect"), seen, fmt.Sprint("step ", i+1))
		mentions, _ := step.Get("mentions").([]any)
		for _, word := range mentions {
			if !strings.Contains(message, word.(string)) {
				wrong = append(wrong, fmt.Sprintf("step %d: the message lacks %q", i+1, word))
			}
		}
		if wrong != nil {
			t.Fatalf("%s\nmessage: %.600s", strings.Join(wrong, "\n"), message)
		}
	}
	p.delete()
}

func differences(want, got any, where string) (found []string) {
	if want == "<any>" && got != nil && got != "<error>" && got != absent {
		return nil
	}
	wantMap, wantsMap := want.(*hot.Map)
	gotMap, isMap := got.(*hot.Map)
	wantList, wantsList := want.([]any)
	gotList, isList := got.([]any)
	switch {
	case wantsMap && isMap:
		for _, key := range slices.Sorted(slices.Values(wantMap.Merge(gotMap).Keys())) {
			found = append(found, differences(orAbsent(wantMap, key), orAbsent(gotMap, key), where+"."+key)...)
		}
	case wantsList && isList && len(wantList) == len(gotList):
		for i := range wantList {
			found = append(found, differences(wantList[i], gotList[i], fmt.Sprintf("%s[%d]", where, i))...)
		}
	case !hot.Equal(want, got):
		found = append(found, fmt.Sprintf("%s: want %.300s, got %.300s", where, hot.JSON(want), hot.JSON(got)))
	}
	return found
}

const absent = "<absent>"

func orAbsent(m *hot.Map, key string) any {
	if value, ok := m.Lookup(key); ok {
		return value
	}
	return absent
}

func readScenarios(t *testing.T, file string) []*hot.Map {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		t.Fatal(err)
	}
	return maps(hot.NewMap("all", valueOf(document.Content[0])), "all")
}

// literal matches the plain scalars of a scenario file that are not text. The files are not read with the
// template parser, since that is under test.
var literal = regexp.MustCompile(`^(null|true|false|-?(0|[1-9]\d*)(\.\d+(e[-+]\d+)?)?)$`)

func valueOf(node *yaml.Node) any {
	switch {
	case node.Kind == yaml.MappingNode:
		m := hot.NewMap()
		for pair := range slices.Chunk(node.Content, 2) {
			m.Set(pair[0].Value, valueOf(pair[1]))
		}
		return m
	case node.Kind == yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, valueOf(item))
		}
		return list
	case node.Style == 0 && literal.MatchString(node.Value):
		value, _ := hot.ParseJSON([]byte(node.Value))
		return value
	}
	return node.Value
}

func text(m *hot.Map, key string) string {
	s, _ := m.Get(key).(string)
	return s
}

func maps(m *hot.Map, key string) (items []*hot.Map) {
	list, _ := m.Get(key).([]any)
	for _, item := range list {
		items = append(items, item.(*hot.Map))
	}
	return items
}
