package e2e

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"hearth/engine/resource/local/localtest"
	"hearth/web/webtest"
)

// binary is hearth, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		fmt.Println("skipped under -short: these tests drive a binary that is built apart")
		return
	}
	folder, err := os.MkdirTemp("", "hearth-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "hearth")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-o", binary, "hearth").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// server is `hearth serve` on a data folder of its own.
type server struct {
	*webtest.Client
	t            *testing.T
	binary, data string
	log          string // the path of the running server's output
	process      *exec.Cmd
}

// serve starts a server. When the test ends it stops everything, and sees that nothing is left.
func serve(t *testing.T) *server {
	t.Parallel()
	s := &server{t: t, binary: binary, data: filepath.Join(t.TempDir(), "data"), log: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		s.kill()
		if output, _ := os.ReadFile(s.log); t.Failed() {
			t.Logf("the server's output ends:\n%s", output[max(0, len(output)-4000):])
		}
		s.stop()
	})
	s.start()
	return s
}

func (s *server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func (s *server) start() {
	s.t.Helper()
	log, err := os.Create(s.log)
	s.must(err)
	defer log.Close()
	s.process = exec.CommandContext(context.Background(), s.binary, "serve", "--listen", "127.0.0.1:0", "--data", s.data)
	s.process.Env = append(os.Environ(), "HEARTH_TOKEN="+webtest.Token)
	s.process.Stdout, s.process.Stderr = log, log
	s.must(s.process.Start())
	localtest.Eventually(s.t, func() error {
		output, _ := os.ReadFile(s.log)
		url := address.Find(output)
		if url == nil {
			return fmt.Errorf("the server printed no address:\n%s", output)
		}
		s.Client = webtest.NewClient(s.t, string(url)+"/v1/admin", webtest.Token)
		return localtest.Want("health", s.Call(http.MethodGet, string(url)+"/healthz", nil).Status, http.StatusOK)
	})
}

// kill is kill -9.
func (s *server) kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

func (s *server) crash() {
	s.t.Helper()
	s.kill()
	s.start()
}

// stop is `hearth stop`.
func (s *server) stop() {
	s.t.Helper()
	if output, err := exec.CommandContext(context.Background(), s.binary, "stop", "--data", s.data).CombinedOutput(); err != nil {
		s.t.Errorf("hearth stop: %v\n%s", err, output)
	}
	s.kill()
	s.awaitNothingRunning()
}

func (s *server) awaitNothingRunning() {
	s.t.Helper()
	localtest.Eventually(s.t, func() error { return localtest.Want("keepers", len(localtest.Keepers(s.t, s.data)), 0) })
}

// killProcess is kill -9 of a process that the test's server started.
func (s *server) killProcess(pid int) {
	s.t.Helper()
	if pid <= 0 {
		s.t.Fatal("there is no process to kill")
	}
	s.must(syscall.Kill(pid, syscall.SIGKILL))
	s.Until("the process to die", func() bool { return !localtest.Alive(pid) })
}
