package main

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/web"
	"hearth/web/webtest"
)

const head = "heat_template_version: 2021-04-16\n"

func group(count int, member string) string {
	return fmt.Sprintf("{type: OS::Heat::ResourceGroup, properties: {count: %d, resource_def: %s}}", count, member)
}

func value(expression string) string {
	return head + "resources: {a: {type: OS::Heat::Value, properties: {value: " + expression + "}}}"
}

// pastLimits gives a request for each stated limit that passes it.
func pastLimits() map[string]webtest.Body {
	const none = "{type: OS::Heat::None}"
	aliases, doubled, product := "[&a0 [x, x, x, x, x, x, x, x, x]", "x", "a"
	for i := range 12 {
		aliases += fmt.Sprintf(", &a%d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
		doubled = "{str_replace: {template: xxxxxxxxxx, params: {x: " + doubled + "}}}"
		product += fmt.Sprintf(", <%c>: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]", 'a'+i)
	}
	itself, wide := head+"resources: {a: {type: self.yaml}}", webtest.Body{"5.yaml": head + "resources: {a: " + none + "}"}
	for level := range 5 {
		text := head + "resources:\n"
		for i := range 40 {
			text += fmt.Sprintf("  r%d: {type: %d.yaml}\n", i, level+1)
		}
		wide[fmt.Sprint(level, ".yaml")] = text
	}
	keys, many := webtest.Body{}, webtest.Body{}
	for i := range 10_001 {
		keys[strconv.Itoa(i)], many[strconv.Itoa(i)] = "", ""
	}
	environment := webtest.Body{"e": "#" + strings.Repeat("x", 1<<20)}
	return map[string]webtest.Body{
		"many keys":                 keys,
		"many files":                {"template": head, "files": many},
		"many tags":                 {"template": head, "tags": strings.Repeat("a,", 101)},
		"a repeated environment":    {"template": head, "files": environment, "environment_files": []string{"e", "e", "e"}},
		"alias expansion":           {"template": value(aliases + "]")},
		"deep YAML":                 {"template": value(strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000))},
		"deep parameters":           {"template": head + "parameters: {a: {type: json}}", "parameters": webtest.Body{"a": strings.Repeat("[", 100_000)}},
		"a template in itself":      {"template": itself, "files": webtest.Body{"self.yaml": itself}},
		"a count of a billion":      {"template": head + "resources: {a: " + group(1e9, none) + "}"},
		"a huge product":            {"template": head + "resources: {a: " + group(1000, group(1000, group(1000, none))) + "}"},
		"templates that fan out":    {"template": wide["0.yaml"], "files": wide},
		"a text that explodes":      {"template": value(doubled)},
		"a repeat that explodes":    {"template": value("{repeat: {template: <a>, for_each: {" + product[3:] + "}}}")},
		"a large template":          {"template": head + "#" + strings.Repeat("x", hot.MaxFileSize)},
		"a template of many values": {"template": value("[" + strings.Repeat("0,", hot.MaxNodes) + "]")},
		"too many processes":        {"template": head + "resources: {a: " + group(20, `{type: Hearth::Process, properties: {command: [sleep, "60"]}}`) + "}"},
	}
}

// It logs how long each refusal takes.
func TestEachLimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.serve("--max-processes 2")
	refused := func(name string, call func() webtest.Reply) {
		started := time.Now()
		reply := call()
		t.Logf("%-26s %d in %s", name, reply.Status, time.Since(started).Round(time.Millisecond))
		if reply.Status/100 != 4 || len(reply.Text) > 1<<20 {
			t.Errorf("%s: %d, %d bytes: %.300s", name, reply.Status, len(reply.Text), reply.Text)
		}
	}
	for name, body := range pastLimits() {
		body["stack_name"] = strings.ReplaceAll(name, " ", "-")
		refused(name, func() webtest.Reply { return m.Call("POST", "/stacks", body) })
	}
	stack := m.Create("small", webtest.Body{"template": head + "resources: {a: " + group(1, "{type: OS::Heat::None}") + "}"})
	refused("a scale to a billion", func() webtest.Reply { return m.Call("POST", stack+"/resources/a/scale", webtest.Body{"size": 1e9}) })
	refused("deep JSON", func() webtest.Reply {
		return m.Call("POST", "/stacks", []byte(`{"template":`+strings.Repeat("[", 1<<20)))
	})
	refused("a large signal", func() webtest.Reply { return m.Call("POST", stack+"/resources/a/signal", strings.Repeat("x", 1<<20)) })
	refused("a large body", func() webtest.Reply { return m.announceBody(web.MaxBodyBytes + 1) })

	m.run(0, "stop")
	m.exited()
	peak := m.server.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	if t.Logf("peak memory: %d MiB", peak>>20); peak > 1<<30 {
		t.Error("the server used more than 1 GiB")
	}
}

// announceBody offers a body of a size, and sends it only if the server asks for it.
func (m *machine) announceBody(size int) webtest.Reply {
	request, _ := http.NewRequestWithContext(m.t.Context(), http.MethodPost, m.Endpoint+"/stacks", strings.NewReader(strings.Repeat(" ", size)))
	request.Header = http.Header{"X-Auth-Token": {m.token}, "Expect": {"100-continue"}}
	response, err := (&http.Transport{ExpectContinueTimeout: time.Minute}).RoundTrip(request)
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusRequestEntityTooLarge {
		m.t.Errorf("a large body got %s", response.Status)
	}
	return webtest.Reply{Status: response.StatusCode, Text: string(text)}
}
