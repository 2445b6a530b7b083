package openstack

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"uuid"

	"github.com/gophercloud/gophercloud/v2"

	"hearth/engine/hot"
)

const (
	fakeAddress  = "http://cloud.invalid"
	fakePassword = "correct-horse"
	taskTime     = 3 * time.Second
)

// fake is a cloud in memory, reached without a socket. It knows only the behaviour that the steps depend on.
type fake struct {
	mu       sync.Mutex
	objects  map[string][]*hot.Map // by the key of their list
	tasks    []task
	token    string
	project  string
	pageSize int
	log      []string
	// meddle, if set, stands between the client and the cloud.
	meddle func(r *http.Request) (*http.Response, error)
}

type task struct {
	due time.Time
	run func()
}

// onFake runs a test in simulated time.
func onFake(t *testing.T, test func(r rig, f *fake)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fake{objects: map[string][]*hot.Map{}, token: "first", project: "ours", pageSize: 2}
		for k, names := range map[string]string{"images": "cirros debian twin twin", "flavors": "m1.tiny m1.small m1.huge", "networks": "private"} {
			for name := range strings.FieldsSeq(names) {
				f.add(k, hot.NewMap("name", name))
			}
		}
		test(f.rig(t), f)
	})
}

// rig is a newly started hearth.
func (f *fake) rig(t *testing.T) rig {
	auth := gophercloud.AuthOptions{IdentityEndpoint: fakeAddress + "/v3", UserID: "me", Password: fakePassword, AllowReauth: true}
	return newRig(t, account{auth: auth}, roundTripper(func(r *http.Request) (*http.Response, error) {
		f.mu.Lock()
		meddle := f.meddle
		f.mu.Unlock()
		if meddle != nil {
			return meddle(r)
		}
		return f.RoundTrip(r)
	}))
}

func (f *fake) set(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fake) all(many string) (list []*hot.Map) {
	f.set(func() { list = slices.Clone(f.objects[many]) })
	return list
}

// calls counts the requests whose method and path start in a given way.
func (f *fake) calls(prefix string) (n int) {
	f.set(func() {
		for _, call := range f.log {
			if strings.HasPrefix(call, prefix) {
				n++
			}
		}
	})
	return n
}

func (f *fake) add(many string, fields *hot.Map) *hot.Map {
	object := fields.With("id", uuid.New().String())
	f.objects[many] = append(f.objects[many], object)
	return object
}

func (f *fake) find(many, id string) *hot.Map {
	for _, object := range f.objects[many] {
		if idOf(object) == id || many == "keypairs" && text(object, "name") == id {
			return object
		}
	}
	return nil
}

func (f *fake) drop(many string, object *hot.Map) {
	f.objects[many] = slices.DeleteFunc(f.objects[many], func(other *hot.Map) bool { return other == object })
}

func refusal(status int, message string) (int, *hot.Map) {
	return status, hot.NewMap("error", hot.NewMap("message", message))
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	var sent []byte
	if r.Body != nil {
		sent, _ = io.ReadAll(r.Body)
	}
	body, _ := hot.ParseJSON(sent)
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.tasks) > 0 && !f.tasks[0].due.After(time.Now()) {
		f.tasks[0].run()
		f.tasks = f.tasks[1:]
	}
	f.log = append(f.log, r.Method+" "+r.URL.Path)
	status, answer := f.route(r, asMap(body))
	return reply(status, string(hot.JSON(answer)), "X-Subject-Token", f.token), nil
}

func (f *fake) route(r *http.Request, body *hot.Map) (int, *hot.Map) {
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "v3":
		var catalog []any
		for _, kind := range []string{"compute", "network", "image", "load-balancer"} {
			catalog = append(catalog, hot.NewMap("type", kind, "endpoints", []any{hot.NewMap("interface", "public", "url", fakeAddress+"/"+kind)}))
		}
		return 201, hot.NewMap("token", hot.NewMap("expires_at", "2999-01-01T00:00:00Z", "project", hot.NewMap("id", f.project), "catalog", catalog))
	case len(parts) == 1:
		return 200, hot.NewMap("versions", []any{hot.NewMap("id", "v2.0", "status", "CURRENT")})
	case r.Header.Get("X-Auth-Token") != f.token:
		return refusal(401, "the token has expired")
	}
	parts = slices.DeleteFunc(parts[1:], func(part string) bool { return part == "v2" || part == "v2.0" || part == "detail" })
	many := strings.ReplaceAll(strings.TrimPrefix(parts[0], "os-"), "-", "_")
	one := strings.TrimSuffix(many, "s")
	if len(parts) == 1 {
		if r.Method == http.MethodGet {
			return 200, f.page(many, r.URL.Query())
		}
		status, object := f.create(many, child(body, one))
		return status, hot.NewMap(one, object).Merge(pick(object, "error"))
	}
	object := f.find(many, parts[1])
	switch {
	case object == nil:
		return refusal(404, "no such "+one)
	case many == "servers" && (len(parts) > 2 || r.Method == http.MethodDelete):
		return f.act(object, parts[2:], body)
	case r.Method == http.MethodDelete:
		f.drop(many, object)
	case many == "images":
		return 200, object
	}
	for key, value := range child(body, one).All() {
		object.Set(key, value)
	}
	return 200, hot.NewMap(one, object)
}

func (f *fake) page(many string, query url.Values) *hot.Map {
	list := where(f.objects[many], func(object *hot.Map) bool {
		for _, key := range []string{"name", "description", "device_id"} {
			if query.Has(key) && text(object, key) != query.Get(key) {
				return false
			}
		}
		return true // the tags filter is ignored, as on a cloud that does not know it
	})
	list = list[slices.Index(idsOf(list), query.Get("marker"))+1:]
	if query.Has("offset") && query.Get("offset") != "0" {
		list = nil
	}
	page := hot.NewMap()
	if len(list) > f.pageSize {
		list = list[:f.pageSize]
		page.Set(many+"_links", []any{hot.NewMap("rel", "next", "href", "http://elsewhere.invalid/?marker="+idOf(list[len(list)-1]))})
	}
	return page.With(many, each(list, func(object *hot.Map) any { return object.Without("fault") }))
}

func (f *fake) create(many string, fields *hot.Map) (int, *hot.Map) {
	switch many {
	case "servers":
		return f.boot(fields)
	case "ports":
		address := cmp.Or(at(fields, "fixed_ips.0.ip_address"), any(fmt.Sprint("10.0.0.", len(f.log))))
		if slices.ContainsFunc(f.objects[many], func(p *hot.Map) bool { return at(p, "fixed_ips.0.ip_address") == address }) {
			return refusal(409, "the address is taken")
		}
		if len(f.objects["subnets"]) == 0 {
			f.add("subnets", hot.NewMap("cidr", "10.0.0.0/16"))
		}
		fields = fields.With("fixed_ips", []any{hot.NewMap("ip_address", address, "subnet_id", idOf(f.objects["subnets"][0]))})
	case "subnets":
		f.find("networks", text(fields, "network_id")).Set("subnets", []any{"one"})
	case "keypairs":
		if !fields.Has("public_key") {
			key := uuid.New().String()
			return 200, f.add(many, fields.With("public_key", "public "+key)).With("private_key", "private "+key)
		}
	}
	return 201, f.add(many, fields)
}

// busy gives a server a task, which ends a little later.
func (f *fake) busy(s *hot.Map, then func()) (int, *hot.Map) {
	s.Set("OS-EXT-STS:task_state", "busy")
	f.tasks = append(f.tasks, task{time.Now().Add(taskTime), func() {
		s.Set("OS-EXT-STS:task_state", nil)
		then()
	}})
	return 202, s
}

func (f *fake) flavor(id any) *hot.Map {
	return hot.NewMap("original_name", f.find("flavors", id.(string)).Get("name"))
}

func (f *fake) boot(fields *hot.Map) (int, *hot.Map) {
	if name := text(fields, "name"); strings.Contains(name, "!") {
		return refusal(400, "bad name: "+name)
	}
	for _, nic := range children(fields, "networks") {
		if given(f.find("ports", text(nic, "port")).Get("device_id")) {
			return refusal(409, "the port is in use")
		}
	}
	s := f.add("servers", fields.Merge(hot.NewMap("status", "BUILD", "flavor", f.flavor(fields.Get("flavorRef")), "image", hot.NewMap("id", fields.Get("imageRef")))))
	return f.busy(s, func() {
		if at(s, "flavor.original_name") == "m1.huge" {
			s.Set("status", "ERROR")
			s.Set("fault", hot.NewMap("message", "No valid host was found."))
			return
		}
		s.Set("status", "ACTIVE")
		for _, nic := range children(fields, "networks") {
			f.find("ports", text(nic, "port")).Set("device_id", idOf(s))
		}
	})
}

func (f *fake) act(s *hot.Map, parts []string, body *hot.Map) (int, *hot.Map) {
	become := func(status string) (int, *hot.Map) { return f.busy(s, func() { s.Set("status", status) }) }
	switch {
	case len(parts) == 0:
		return f.busy(s, func() {
			f.drop("servers", s)
			for _, p := range where(f.objects["ports"], func(p *hot.Map) bool { return text(p, "device_id") == idOf(s) }) {
				p.Set("device_id", "")
			}
		})
	case len(parts) == 2:
		f.tasks = append(f.tasks, task{time.Now().Add(taskTime), func() {
			if p := f.find("ports", parts[1]); text(p, "device_id") == idOf(s) {
				p.Set("device_id", "")
			}
		}})
	case parts[0] == "os-interface":
		p := f.find("ports", text(child(body, "interfaceAttachment"), "port_id"))
		if given(p.Get("device_id")) {
			return refusal(409, "the port is in use")
		}
		p.Set("device_id", idOf(s))
	case parts[0] != "action":
		s.Set(parts[0], body.Get(parts[0]))
	case !atRest(s), body.Has("confirmResize") != (state(s) == "VERIFY_RESIZE"):
		return refusal(409, "the server is busy")
	case body.Has("resize"):
		s.Set("flavor", f.flavor(at(body, "resize.flavorRef")))
		return become("VERIFY_RESIZE")
	case body.Has("rebuild"):
		s.Set("image", hot.NewMap("id", at(body, "rebuild.imageRef")))
		return become("ACTIVE")
	case body.Has("suspend"):
		return become("SUSPENDED")
	default:
		return become("ACTIVE")
	}
	return 200, nil
}
