//go:build openstack

package openstack_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/config"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"hearth/examples"
	"hearth/web/webtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// flakyProxy stands in front of every service of a cloud. It answers 429 to one request in 25, and drops the
// connection in place of the reply to one write in 7.
type flakyProxy struct {
	t                     *testing.T
	fronts                map[string]string
	requests, limit, lost atomic.Int64
}

var origins = regexp.MustCompile(`https?://[^/"]+`)

func (p *flakyProxy) front(origin string) string {
	if p.fronts[origin] == "" {
		behind := must(url.Parse(origin))
		forward := &httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(behind)
				r.Out = r.Out.WithContext(context.WithoutCancel(r.In.Context())) // a request outlives a killed hearth
			},
			ModifyResponse: p.meddle,
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.requests.Add(1)%25 == 0 {
				p.limit.Add(1)
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			forward.ServeHTTP(w, r)
		}))
		p.t.Cleanup(server.Close)
		p.fronts[origin] = server.URL
	}
	return p.fronts[origin]
}

func (p *flakyProxy) meddle(r *http.Response) error {
	if strings.HasSuffix(r.Request.URL.Path, "/auth/tokens") {
		catalog := origins.ReplaceAllFunc(must(io.ReadAll(r.Body)), func(origin []byte) []byte { return []byte(p.front(string(origin))) })
		r.Body = io.NopCloser(bytes.NewReader(catalog))
		r.Header.Del("Content-Length")
	} else if r.Request.Method != http.MethodGet && rand.N(7) == 0 {
		p.lost.Add(1)
		_ = r.Body.Close()
		panic(http.ErrAbortHandler)
	}
	return nil
}

// site is the hearth binary on a real cloud, with the cloud's own lists to compare with.
type site struct {
	*testing.T
	*webtest.Client
	binary, data, stack string
	environment         []string
	process             *exec.Cmd
	compute, network    *gophercloud.ServiceClient
}

func newSite(t *testing.T) *site {
	auth, endpoints, tls, err := clouds.Parse(clouds.WithCloudName(os.Getenv("HEARTH_TEST_CLOUD")))
	if err != nil {
		t.Fatal("set HEARTH_TEST_CLOUD to an entry of clouds.yaml: ", err)
	}
	provider := must(config.NewProviderClient(t.Context(), auth, config.WithTLSConfig(tls)))
	s := &site{T: t, binary: filepath.Join(t.TempDir(), "hearth"), data: t.TempDir()}
	s.compute, s.network = must(openstack.NewComputeV2(provider, endpoints)), must(openstack.NewNetworkV2(provider, endpoints))
	s.compute.Microversion = "2.52"
	if out, err := exec.Command("go", "build", "-o", s.binary, "hearth").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	proxy := &flakyProxy{t: t, fronts: map[string]string{}}
	s.environment = []string{
		"HEARTH_TOKEN=" + webtest.Token, "OS_AUTH_URL=" + origins.ReplaceAllStringFunc(auth.IdentityEndpoint, proxy.front),
		"OS_USERNAME=" + auth.Username, "OS_PASSWORD=" + auth.Password, "OS_PROJECT_NAME=" + auth.TenantName,
		"OS_USER_DOMAIN_NAME=" + auth.DomainName, "OS_PROJECT_DOMAIN_NAME=" + auth.Scope.DomainName,
	}
	s.start()
	t.Cleanup(func() {
		s.kill()
		t.Logf("%d requests, %d refused with 429, %d replies lost", proxy.requests.Load(), proxy.limit.Load(), proxy.lost.Load())
	})
	return s
}

func (s *site) start() {
	s.process = exec.Command(s.binary, "serve", "--listen", "127.0.0.1:0", "--data", s.data, "--os-cloud", "envvars")
	s.process.Env, s.process.Stderr = s.environment, s.T.Output()
	lines := bufio.NewScanner(must(s.process.StdoutPipe()))
	must(0, s.process.Start())
	for lines.Scan() {
		if origin := regexp.MustCompile(`http://[0-9.:]+`).FindString(lines.Text()); origin != "" {
			s.Client = webtest.NewClient(s.T, origin+"/v1/admin", webtest.Token)
			return
		}
	}
	s.Fatal("hearth did not start")
}

func (s *site) kill() {
	must(0, s.process.Process.Kill())
	_ = s.process.Wait() // it was killed
}

func (s *site) status() (status, reason string) {
	reply := s.Must(http.MethodGet, s.stack+"?resolve_outputs=false", nil)
	return reply.String("stack", "stack_status"), reply.String("stack", "stack_status_reason")
}

func (s *site) await(want string) {
	s.Helper()
	for started := time.Now(); ; time.Sleep(time.Second) {
		if status, reason := s.status(); status == want {
			s.Logf("%s after %s", want, time.Since(started).Round(time.Second))
			return
		} else if !strings.HasSuffix(status, "IN_PROGRESS") {
			s.Fatalf("the stack is %s, want %s: %s", status, want, reason)
		}
	}
}

func (s *site) servers() []servers.Server {
	return must(servers.ExtractServers(must(servers.List(s.compute, nil).AllPages(s.Context()))))
}

// disagreement compares the stack with the cloud: so many servers of a flavor, each with one of the stack's ports.
func (s *site) disagreement(size int, flavor string) string {
	var stack, cloud []string
	listed := s.Call(http.MethodGet, s.stack+"/resources?nested_depth=3", nil)
	for i := range listed.List("resources") {
		if kind := listed.String("resources", i, "resource_type"); kind == "OS::Nova::Server" || kind == "OS::Neutron::Port" {
			stack = append(stack, listed.String("resources", i, "physical_resource_id"))
		}
	}
	attached := map[string]int{}
	for _, port := range must(ports.ExtractPorts(must(ports.List(s.network, nil).AllPages(s.Context())))) {
		if !strings.HasPrefix(port.DeviceOwner, "network:") {
			cloud = append(cloud, port.ID)
			attached[port.DeviceID]++
		}
	}
	for _, server := range s.servers() {
		cloud = append(cloud, server.ID)
		if server.Status != "ACTIVE" || server.Flavor["original_name"] != flavor || attached[server.ID] != 1 {
			return "server " + server.Name + " is " + server.Status + ", or has the wrong flavor or ports"
		}
	}
	slices.Sort(stack)
	slices.Sort(cloud)
	if len(cloud) != 2*size || !slices.Equal(stack, cloud) {
		return "the stack has " + strings.Join(stack, " ") + ", and the cloud " + strings.Join(cloud, " ")
	}
	return ""
}

func (s *site) agrees(size int, flavor string) {
	s.Helper()
	if difference := s.disagreement(size, flavor); difference != "" {
		s.Fatal(difference)
	}
}

func (s *site) comesToAgree(size int, flavor string) {
	s.Helper()
	started := time.Now()
	for time.Since(started) < 5*time.Minute && s.disagreement(size, flavor) != "" {
		time.Sleep(3 * time.Second)
	}
	s.agrees(size, flavor)
	s.Logf("%d servers after %s", size, time.Since(started).Round(time.Second))
}

func (s *site) update(parameters webtest.Body) {
	s.Must(http.MethodPatch, s.stack, webtest.Body{"parameters": parameters})
}

// TestRollOfTwentyServers needs a project with no servers or ports of its own.
func TestRollOfTwentyServers(t *testing.T) {
	s := newSite(t)
	all := examples.All()
	source := all[slices.IndexFunc(all, func(e examples.Example) bool { return e.Name == "openstack" })].Source
	s.stack = s.Start("roll", webtest.Body{"template": source.Template, "files": source.Files, "parameters": webtest.Body{"size": 20, "batch_size": 5}})
	defer func() {
		s.Must(http.MethodDelete, s.stack, nil)
		s.await("DELETE_COMPLETE")
		s.agrees(0, "")
	}()
	s.await("CREATE_COMPLETE")
	s.agrees(20, "m1.tiny")
	addresses := s.Output(s.stack, "addresses").([]any)

	s.update(webtest.Body{"flavor": "m1.small"})
	for kill := range 10 {
		time.Sleep(rand.N(12 * time.Second))
		if status, reason := s.status(); status != "UPDATE_IN_PROGRESS" {
			t.Fatalf("%s before kill %d: %s", status, kill+1, reason)
		}
		s.kill()
		s.start()
	}
	s.await("UPDATE_COMPLETE")
	s.agrees(20, "m1.small")
	if after := s.Output(s.stack, "addresses").([]any); !slices.Equal(after, addresses) {
		t.Errorf("the addresses went from %v to %v", addresses, after)
	}

	for _, size := range []int{22, 3} {
		s.Must(http.MethodPost, s.stack+"/resources/servers/scale", webtest.Body{"size": size})
		s.comesToAgree(size, "m1.small")
	}
	victim := s.servers()[0].ID
	must(0, servers.Delete(t.Context(), s.compute, victim).ExtractErr())
	s.Until("the server to go", func() bool { return servers.Get(t.Context(), s.compute, victim).Err != nil })
	s.comesToAgree(3, "m1.small")

	s.Must(http.MethodPatch, s.stack, webtest.Body{"parameters": webtest.Body{"flavor": "m1.huge", "batch_size": 1}, "disable_rollback": false})
	s.await("ROLLBACK_COMPLETE")
	s.agrees(3, "m1.small")
}
