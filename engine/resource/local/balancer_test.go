package local_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"hearth/engine/resource/local/localtest"
)

// serve puts a handler of this process behind a balancer.
func (r *rig) serve(lb *item, handler http.HandlerFunc) (*item, *httptest.Server) {
	server := httptest.NewServer(handler)
	r.Cleanup(server.Close)
	port := server.Listener.Addr().(*net.TCPAddr).Port
	return r.create("Hearth::PoolMember", props{"load_balancer": lb.ID, "address": "127.0.0.1", "port": port}), server
}

func (r *rig) roll(members []*item, properties props) {
	for i, old := range members {
		members[i] = r.create(process, properties)
		old.delete()
	}
}

func TestRollDropsNoSlowPost(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	members := []*item{r.demo(lb), r.demo(lb)}
	slow := localtest.Traffic{URL: lb.url() + "/?delay=150ms", Clients: 4, Body: "x"}.Start(t)
	large := localtest.Traffic{URL: lb.url(), Clients: 2, Body: strings.Repeat("x", 100<<10), Gap: time.Millisecond}.Start(t)
	for range 3 {
		r.roll(members, demo(lb))
	}
	slow().Allow(t, 0)
	large().Allow(t, 0)
}

func TestSmallBacklogDropsNoRequest(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	r := newRig(t)
	lb := r.balancer()
	python := props{"command": []any{"python3", "-m", "http.server", "-b", "127.0.0.1", "${PORT}"}, "load_balancer": lb.ID}
	members := []*item{r.create(process, python)}
	stop := localtest.Traffic{URL: lb.url(), Clients: 32}.Start(t)
	r.roll(members, python)
	stop().Allow(t, 0)
}

func TestRequestIsPassedOnAsItIs(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	r.equal("with no member", get(lb.url()), "503 No member is in service.")
	r.serve(lb, func(w http.ResponseWriter, q *http.Request) {
		body, _ := io.ReadAll(q.Body)
		h := q.Header.Get
		w.Header()["Content-Type"] = nil
		fmt.Fprintln(w, q.Method, q.Host, q.RequestURI, h("X-Forwarded-For"), h("X-Forwarded-Host"), h("X-Forwarded-Proto"), h("Cookie"), string(body))
	})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, lb.url()+"/a%2Fb//c?x=1;y=%zz", strings.NewReader("text"))
	request.Header.Set("Cookie", "hearth_session_8004=s; cart=1; b=2")
	request.Host = "shop.example"
	request.Header.Set("X-Forwarded-For", "192.0.2.1")
	response, err := http.DefaultClient.Do(request)
	r.must(err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	r.equal("request", string(body), "PUT shop.example /a%2Fb//c?x=1;y=%zz 127.0.0.1 shop.example http cart=1; b=2 text\n")
	r.equal("totals", [2]int64{lb.usage().Requests, lb.usage().Errors}, [2]int64{2, 1})
	r.equal("content type", response.Header.Get("Content-Type"), "")
}

func TestRefusedConnectionIsRetriedAndSentRequestIsNot(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	var crashes atomic.Int32
	handler := func(w http.ResponseWriter, q *http.Request) {
		if q.URL.Path == "/crash" {
			crashes.Add(1)
			panic(http.ErrAbortHandler)
		}
		_, _ = io.Copy(w, q.Body)
	}
	_, gone := r.serve(lb, handler)
	a, _ := r.serve(lb, handler)
	b, _ := r.serve(lb, handler)
	gone.Close()
	r.eventually("closed", func() bool { return strings.Contains(get(gone.URL), "refused") })
	for range 6 {
		r.equal("answer", fetch(http.MethodPost, lb.url(), "order"), "200 order")
	}
	for i, body := range []string{"order", ""} {
		r.equal("answer", fetch(http.MethodPost, lb.url()+"/crash", body), "502 The member gave no answer.")
		r.equal("times received", crashes.Load(), int32(i+1))
	}
	r.equal("errors", a.usage().Errors+b.usage().Errors, int64(2))
}

func TestUnusualExchangesPassThrough(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	cancelled := make(chan struct{})
	member, _ := r.serve(lb, func(w http.ResponseWriter, q *http.Request) {
		switch q.URL.Path {
		case "/early":
			http.Error(w, "too large", http.StatusRequestEntityTooLarge)
		case "/hang":
			<-q.Context().Done()
			close(cancelled)
		case "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "part")
		default:
			text, _ := io.ReadAll(q.Body)
			w.WriteHeader(http.StatusEarlyHints)
			w.Header().Set("Trailer", "Sum")
			fmt.Fprintf(w, "<%s>", text)
			w.Header().Set("Sum", "42")
		}
	})
	exchange := func(request string, want ...string) string {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", strings.TrimPrefix(lb.url(), "http://"))
		r.must(err)
		defer conn.Close()
		fmt.Fprint(conn, strings.Replace(request, "\r\n", "\r\nHost: a\r\nConnection: close\r\n", 1))
		if strings.Contains(request, "hang") {
			r.eventually("in flight", func() bool { return member.usage().InFlight == 1 })
			return ""
		}
		answer, _ := io.ReadAll(conn)
		for _, part := range want {
			r.equal(fmt.Sprintf("%q has %q", answer, part), strings.Contains(string(answer), part), true)
		}
		return string(answer)
	}
	exchange("POST / HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n",
		"100 Continue", "103 Early Hints", "<hi>", "Sum: 42")
	exchange("HEAD /early HTTP/1.1\r\n\r\n", "413")
	exchange("GET / HTTP/1.0\r\n\r\n", "200 OK", "<>")
	r.equal("a cut answer stays cut", strings.HasPrefix(get(lb.url()+"/cut"), "200"), false)
	r.equal("early answer", fetch(http.MethodPost, lb.url()+"/early", strings.Repeat("x", 100<<10)), "413 too large")
	r.eventually("idle", func() bool { return member.usage().InFlight == 0 })
	exchange("GET /hang HTTP/1.1\r\n\r\n")
	<-cancelled
	r.equal("afterwards", get(lb.url()), "200 <>")
	r.equal("errors", member.usage().Errors, int64(0))
}

func TestUploadGoesOnWhileTheAnswerStreams(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	r.serve(lb, func(w http.ResponseWriter, q *http.Request) {
		controller := http.NewResponseController(w)
		_ = controller.EnableFullDuplex()
		for lines := bufio.NewScanner(q.Body); lines.Scan(); _ = controller.Flush() {
			fmt.Fprintln(w, lines.Text())
		}
	})
	upload, send := io.Pipe()
	defer send.Close()
	go fmt.Fprintln(send, "one")
	response, err := http.Post(lb.url(), "text/plain", upload)
	r.must(err)
	defer response.Body.Close()
	fmt.Fprintln(send, "two")
	send.Close()
	echo, err := io.ReadAll(response.Body)
	r.must(err)
	r.equal("echo", string(echo), "one\ntwo\n")
}

func TestConnectionClosedWhileIdleFailsNoPost(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	kept := make(chan net.Conn, 1)
	r.serve(lb, func(w http.ResponseWriter, q *http.Request) {
		_, _ = io.Copy(io.Discard, q.Body)
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
		kept <- conn
	})
	for range 20 {
		r.equal("answer", fetch(http.MethodPost, lb.url(), "order"), "200 ok")
		conn := <-kept
		r.must(conn.(*net.TCPConn).CloseWrite()) // Close alone waits for any child that another test is forking
		conn.Close()
	}
}

func TestStreamsKeepTheirMemberBusyUntilDrained(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	release := make(chan struct{})
	streaming, _ := r.serve(lb, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-release
		fmt.Fprintln(w, "last")
	})
	response, err := http.Get(lb.url())
	r.must(err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	r.equal("line", lines.Scan() && lines.Text() == "first", true)

	r.serve(lb, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "idle") })
	for range 4 {
		r.equal("least busy", get(lb.url()), "200 idle")
	}
	deleted := make(chan error)
	go func() { deleted <- streaming.kind().Delete(t.Context(), streaming.Instance) }()
	select {
	case err := <-deleted:
		t.Fatal("deleted with a request in flight:", err)
	case <-time.After(200 * time.Millisecond):
	}
	close(release)
	r.must(<-deleted)
	r.equal("line", lines.Scan() && lines.Text() == "last", true)
}

func TestWebsocketPassesThroughAndDrainTimesOut(t *testing.T) {
	r := newRig(t)
	lb := r.create("Hearth::LoadBalancer", props{"drain_timeout": 0.1})
	member, _ := r.serve(lb, func(w http.ResponseWriter, q *http.Request) {
		if conn, err := (&websocket.Upgrader{}).Upgrade(w, q, nil); err == nil {
			defer conn.Close()
			for kind, text, err := conn.ReadMessage(); err == nil; kind, text, err = conn.ReadMessage() {
				_ = conn.WriteMessage(kind, text)
			}
		}
	})
	conn, _, err := websocket.DefaultDialer.Dial(strings.Replace(lb.url(), "http", "ws", 1), nil) //nolint:bodyclose // the library's
	r.must(err)
	defer conn.Close()
	r.must(conn.WriteMessage(websocket.TextMessage, []byte("hello")))
	_, text, err := conn.ReadMessage()
	r.must(err)
	r.equal("echo", string(text), "hello")
	r.equal("in flight", member.usage().InFlight, int64(1))
	member.delete()
}

func (r *rig) certificate(serial int64, roots *x509.CertPool) props {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	r.must(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	r.must(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	r.must(err)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	roots.AppendCertsFromPEM(certificate)
	return props{"certificate": string(certificate), "key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))}
}

func TestNewCertificateKeepsConnections(t *testing.T) {
	r := newRig(t)
	roots := x509.NewCertPool()
	first, second := r.certificate(1, roots), r.certificate(2, roots)
	lb := r.create("Hearth::LoadBalancer", first)
	r.serve(lb, func(w http.ResponseWriter, q *http.Request) { fmt.Fprint(w, q.Header.Get("X-Forwarded-Proto")) })
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	ask := func() string {
		response, err := client.Get(lb.url())
		r.must(err)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return fmt.Sprintf("%s %s %v", response.Proto, body, response.TLS.PeerCertificates[0].SerialNumber)
	}
	r.equal("before", ask(), "HTTP/2.0 https 1")
	lb.update(second)
	r.equal("same connection", ask(), "HTTP/2.0 https 1")
	client.CloseIdleConnections()
	r.equal("new connection", ask(), "HTTP/2.0 https 2")
}

func TestBalancerSurvivesKillsWithoutHearth(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	dead, member := r.demo(lb), r.demo(lb)
	answer := "200 v1 " + member.Path
	r.kill(dead.pid())
	r.must(dead.folder().Gone(t.Context()))
	r.equal("answer", get(lb.url()), answer)
	r.equal("requests", member.usage().Requests, int64(1))

	pid := lb.pid()
	r.kill(pid)
	r.eventually("killed", func() bool { return !localtest.Alive(pid) })
	r.equal("answer", get(lb.url()), answer) // not even refused
	r.equal("requests", member.usage().Requests, int64(2))

	lb.watch()
	pid = lb.pid()
	r.kill(lb.keeper())
	r.eventually("back", func() bool { return !localtest.Alive(pid) && get(lb.url()) == answer })
}

func TestTakeoverDropsNoRequest(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	r.demo(lb)
	stop := localtest.Traffic{URL: lb.url() + "/?delay=20ms", Clients: 4, Body: "x"}.Start(t)
	spec, err := lb.folder().Spec()
	r.must(err)
	old := lb.pid()
	r.must(lb.folder().Replace(t.Context(), "false"))
	r.equal("after a broken binary", lb.pid(), old)
	r.must(lb.folder().Replace(t.Context(), spec.Command[0]))
	r.equal("old one alive", localtest.Alive(old), false)
	stop().Allow(t, 0)
}

func TestPortInUseIsNamed(t *testing.T) {
	r := newRig(t)
	listener, _ := r.listen("127.0.0.1:0")
	address := listener.Addr().String()
	r.refused(r.define("Hearth::LoadBalancer", props{"listen": address}).create(), address, "in use")
}

func TestElasticLoadBalancer(t *testing.T) {
	r := newRig(t)
	web, raw := r.freePort(), r.freePort()
	elb := func(instances ...any) props {
		return props{
			"AvailabilityZones": []any{"nova"}, "Instances": instances,
			"Listeners": []any{
				props{"LoadBalancerPort": web, "InstancePort": 80, "Protocol": "HTTP"},
				props{"LoadBalancerPort": raw, "InstancePort": 80, "Protocol": "TCP"},
			},
			"HealthCheck": props{"Target": "HTTP:80/healthz", "Interval": 1, "Timeout": 5, "HealthyThreshold": 1, "UnhealthyThreshold": 1},
		}
	}
	old, next := r.demo(nil), r.demo(nil)
	lb := r.create("AWS::ElasticLoadBalancing::LoadBalancer", elb(old.ID))
	url := func(port int) string { return fmt.Sprintf("http://%s:%d/", lb.Attributes.Get("DNSName"), port) }
	r.equal("TCP", get(url(raw)), "200 v1 "+old.Path)

	slow := make(chan string)
	r.eventually("idle", func() bool { return old.usage().InFlight == 0 })
	go func() { slow <- fetch(http.MethodPost, url(web)+"?delay=1s", "x") }()
	r.eventually("in flight", func() bool { return old.usage().InFlight == 1 })
	lb.update(elb(next.ID))
	old.delete()
	r.equal("drained", <-slow, "200 v1 "+old.Path)
	r.equal("HTTP", get(url(web)), "200 v1 "+next.Path)

	next.do(next.kind().Suspend)
	r.eventually("out of service", func() bool { return strings.Contains(lb.log(), "out of service") })
	next.do(next.kind().Resume)
	r.eventually("back in service", func() bool { return get(url(web)) == "200 v1 "+next.Path })
}
