package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"hearth/web/webtest"
)

// TestMain lets the test binary stand in for hearth, whose arguments start with a command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		main()
		return
	}
	os.Exit(m.Run())
}

// machine is a data folder, and the commands that run on it.
type machine struct {
	*webtest.Client

	t            *testing.T
	data, token  string
	server       *exec.Cmd
	serverOutput *bufio.Reader
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	if testing.Short() {
		t.Skip("it drives whole programs")
	}
	parent, err := os.MkdirTemp("", "hearth") // t.TempDir is too long for a Unix socket
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{t: t, data: filepath.Join(parent, "data"), token: webtest.Token}
	t.Cleanup(func() {
		_ = m.command("stop").Run() // there may have been no server
		if m.server != nil {
			_ = m.server.Process.Kill()
			_ = m.server.Wait()
		}
		_ = os.RemoveAll(parent)
	})
	return m
}

func (m *machine) command(line string) *exec.Cmd {
	command := exec.Command(os.Args[0], strings.Fields(line)...) //nolint:noctx // it outlives the test's context, to clean up
	command.Env = append(os.Environ(), "HEARTH_DATA="+m.data, "HEARTH_TOKEN="+m.token, "HEARTH_URL=", "OS_ENDPOINT=", "GORACE=atexit_sleep_ms=0")
	return command
}

// run runs a command, checks its exit status and that its output has some texts, and gives the output.
func (m *machine) run(status int, line string, texts ...string) string {
	m.t.Helper()
	command := m.command(line)
	out, _ := command.CombinedOutput() // the status tells
	if got := command.ProcessState.ExitCode(); got != status {
		m.t.Fatalf("hearth %s: exit status %d, want %d\n%s", line, got, status, out)
	}
	for _, text := range texts {
		if !strings.Contains(string(out), text) {
			m.t.Errorf("hearth %s: want %q in:\n%s", line, text, out)
		}
	}
	return strings.TrimSpace(string(out))
}

var linkPattern = regexp.MustCompile(`(http://\S+)/signin\S+`)

// serve starts a server, and gives the sign-in link that it prints.
func (m *machine) serve(flags string) string {
	m.t.Helper()
	m.server = m.command("serve --listen 127.0.0.1:0 " + flags)
	m.server.Stderr = m.t.Output()
	out, err := m.server.StdoutPipe()
	if err := errors.Join(err, m.server.Start()); err != nil {
		m.t.Fatal(err)
	}
	for m.serverOutput = bufio.NewReader(out); ; {
		line, err := m.serverOutput.ReadString('\n')
		if err != nil {
			m.t.Fatal("serve printed no link: ", err)
		}
		if match := linkPattern.FindStringSubmatch(line); match != nil {
			m.Client = webtest.NewClient(m.t, match[1]+"/v1/admin", m.token)
			return match[0]
		}
	}
}

// exited waits for the server to end well, and gives its last words.
func (m *machine) exited() string {
	m.t.Helper()
	rest, err := io.ReadAll(m.serverOutput)
	if err := errors.Join(err, m.server.Wait()); err != nil {
		m.t.Fatal(err)
	}
	return string(rest)
}

func (m *machine) write(name, text string) string {
	m.t.Helper()
	file := filepath.Join(filepath.Dir(m.data), name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return file
}

func (m *machine) statusOf(url string) int {
	request, _ := http.NewRequestWithContext(m.t.Context(), http.MethodGet, url, http.NoBody)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestServeLoginTokensAndStop(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run(0, "version", "hearth ")
	m.run(1, "login", "no server is running")
	m.run(1, "backup "+m.data+".db", "holds no hearth data")
	m.run(1, "serve --tls-cert a.pem", "--tls-key")
	m.run(1, "serve --public-url https://hearth.invalid/below", "only a scheme and a host")
	for _, link := range []string{m.serve(""), m.run(0, "login --role viewer")} {
		if first, second := m.statusOf(link), m.statusOf(link); first != http.StatusSeeOther || second != http.StatusUnauthorized {
			t.Errorf("a link answered %d and then %d", first, second)
		}
	}
	m.run(1, "serve --listen 127.0.0.1:0", "another hearth server")

	m.run(1, "token create ci --role root", "viewer, operator or admin")
	token := m.run(0, "token create ci --role operator")
	m.run(1, "token create ci", "already has")
	m.run(0, "token list", "ci", "operator")
	client := webtest.NewClient(t, m.Endpoint, token)
	client.Must("GET", "/stacks", nil)
	checkPrivate(t, m.data, token, m.token)
	m.run(0, "token revoke ci")
	if status := client.Call("GET", "/stacks", nil).Status; status != http.StatusUnauthorized {
		t.Errorf("a revoked token got %d", status)
	}
	m.run(1, "token revoke ci", "no token")
	m.run(0, "stop", "Stopping the server")
	m.exited()
}

// checkPrivate checks that no one else can open a folder, and that it holds none of the secrets.
func checkPrivate(t *testing.T, folder string, secrets ...string) {
	t.Helper()
	if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data folder is not private: %v, %v", info, err)
	}
	files, _ := fs.Glob(os.DirFS(folder), "*.*")
	for _, file := range files {
		content, _ := os.ReadFile(filepath.Join(folder, file))
		for _, secret := range secrets {
			if strings.Contains(string(content), secret) {
				t.Errorf("%s holds a token", file)
			}
		}
	}
}

func TestMembersOutliveServeUntilStopAndABackupRestoresThem(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	// Other tests' servers use the default range, and could take the balancer's port while it is stopped.
	first := 12000 + os.Getpid()%90*20
	ports := fmt.Sprintf("--ports %d-%d", first, first+19)
	m.serve(ports)
	m.run(0, "apply shop examples/web-tier/template.yaml -P version=v7", "CREATE_COMPLETE")
	url, _ := m.Must("GET", "/stacks/shop", nil).Get("stack", "outputs", 0, "output_value").(string)
	backup := m.data + ".db"
	m.run(0, "backup "+backup)
	m.run(1, "backup "+backup, "exists")

	if err := m.server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if words := m.exited(); !strings.Contains(words, "keep running") || m.statusOf(url) != http.StatusOK {
		t.Errorf("after serve said %q, the balancer answers %d", words, m.statusOf(url))
	}
	m.run(0, "stop", "5 local programs")
	if status := m.statusOf(url); status != 0 {
		t.Errorf("after stop, the balancer answers %d", status)
	}

	if err := errors.Join(os.RemoveAll(m.data), os.Mkdir(m.data, 0o700), os.Rename(backup, filepath.Join(m.data, "hearth.db"))); err != nil {
		t.Fatal(err)
	}
	m.serve(ports)
	m.Until("the restored members", func() bool { return m.statusOf(url) == http.StatusOK })
	if page := webtest.NewClient(t, "", "").Must("GET", url, nil).Text; !strings.Contains(page, "v7") {
		t.Errorf("a restored member says %s", page)
	}
}

const approved = `heat_template_version: 2021-04-16
parameters:
  release: {type: string, default: v1}
  fail: {type: boolean, default: false}
resources:
  web:
    type: OS::Heat::ResourceGroup
    metadata: {hearth: {approve: first}}
    update_policy: {rolling_update: {max_batch_size: 2, min_in_service: 2}}
    properties:
      count: 4
      resource_def: {type: member.yaml, properties: {release: {get_param: release}, fail: {get_param: fail}}}
`

const approvedMember = `heat_template_version: 2021-04-16
parameters: {release: {type: string}, fail: {type: boolean}}
resources:
  server: {type: OS::Heat::TestResource, properties: {value: {get_param: release}, fail: {get_param: fail}}}
`

func TestPlanApplyContinueAndScale(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.serve("")
	template := m.write("web.yaml", approved)
	m.run(1, "plan shop "+template, "web.yaml:12:", "member.yaml")
	m.write("member.yaml", approvedMember)
	m.run(0, "plan shop "+template, "will be created", "create 0, 1, 2, 3")
	m.run(1, "apply shop -P release=v2", "shop")
	m.run(0, "apply shop -P release=v1 -e "+m.write("env.yaml", "parameters: {release: v0}")+" "+template, "CREATE_COMPLETE")
	m.run(0, "plan shop "+template, "No resource of shop changes")

	planned := strings.Fields(m.run(0, "plan shop -P release=v2", "Group web", "BATCH"))
	m.run(1, "apply shop -P release=v3 --plan "+planned[len(planned)-1], "plan")
	m.run(3, "apply shop -P release=v2 --plan "+planned[len(planned)-1], "web 1/2 batches, held")
	m.run(0, "scale shop web --by 2", "6 of 6 in service")
	m.run(0, "continue shop", "UPDATE_COMPLETE")
	m.run(1, "continue shop")

	m.run(0, "scale shop web --remove 1", "Removing 1", "5 of 5")
	m.run(0, "scale shop web 2", "2 of 2")
	m.run(1, "scale shop web +2", "--by")
	m.run(1, "scale shop wbe 2", "wbe")
	m.run(3, "apply shop --replace web/0", "replace 0")
	m.run(0, "continue shop", "UPDATE_COMPLETE")
	m.run(1, "apply shop -P fail=true --rollback", "ROLLBACK_COMPLETE", "member.yaml:4:")

	m.token = m.run(0, "token create reader")
	m.run(1, "scale shop web 3", "operator role")
}
