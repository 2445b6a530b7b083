package openstack

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

const serverType = "OS::Nova::Server"

func TestLostRepliesAndRateLimitsChangeNothing(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		f.meddle = unreliable(f).RoundTrip
		r.endsAsItBegan(servers, ports)
		s := r.create(serverType, small+"networks: [{network: private}]")
		s.update("image: debian, flavor: m1.small, networks: [{network: private}, {network: private}]")
		r.equal([]any{len(f.all("servers")), len(f.all("ports")), f.calls("POST /compute/servers/"+s.in.ID+"/action") <= 4}, []any{1, 2, true})
	})
}

func TestServerInErrorFailsWithNovasReason(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		s := r.declare(serverType, "image: cirros, flavor: m1.huge")
		r.fails(s.try(s.Create), "No valid host was found.")
		s.do(s.Delete)
		r.equal(len(f.all("servers")), 0)
	})
}

func TestABatchSharesItsPollsAndBoundsItsCalls(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		var writing, most int
		f.pageSize = 1000
		f.meddle = func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodPost {
				f.set(func() { writing++; most = max(most, writing) })
				defer f.set(func() { writing-- })
			}
			time.Sleep(100 * time.Millisecond)
			return f.RoundTrip(request)
		}
		var batch sync.WaitGroup
		for range 100 {
			s := r.declare(serverType, small)
			batch.Go(func() { r.equal(s.try(s.Create) == nil, true) })
		}
		batch.Wait()
		if polls := f.calls("GET /compute/servers"); polls > 6 || most != maxCalls || f.calls("POST /v3") != 1 {
			r.Errorf("%d polls, %d writes at once, %d sign-ins", polls, most, f.calls("POST /v3"))
		}
	})
}

func TestWatchReportsOnlyWhatNovaConfirms(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		reasons := make(chan error, 3)
		for range 3 {
			s := r.declare(serverType, small)
			s.do(s.Create)
			go func() { reasons <- s.try(s.Watch) }()
		}
		for _, trouble := range []func(*http.Request) (*http.Response, error){
			func(*http.Request) (*http.Response, error) { return nil, errors.New("down") },
			func(request *http.Request) (*http.Response, error) { // an empty list, and a proxy's 404
				if strings.HasSuffix(request.URL.Path, "detail") {
					return reply(200, `{"servers": []}`), nil
				}
				return reply(404, "<html>"), nil
			},
			nil,
		} {
			f.set(func() { f.meddle = trouble })
			time.Sleep(20 * time.Minute)
			r.equal(len(reasons), 0)
		}
		listed := f.all("servers")
		f.set(func() { listed[0].Set("status", "SHUTOFF"); f.drop("servers", listed[1]) })
		r.fails(<-reasons, "deleted from the cloud")
		f.set(func() { listed[2].Set("status", "ERROR") })
		r.fails(<-reasons, "in ERROR")
	})
}

func TestSignsInAgainAndOutlastsAnOutage(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		back := time.Now().Add(5 * time.Minute)
		f.meddle = func(request *http.Request) (*http.Response, error) {
			if time.Now().Before(back) {
				return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
			}
			return f.RoundTrip(request)
		}
		s := r.declare(serverType, small)
		memo, asked := new(resource.Memo), time.Now()
		for _, properties := range []string{small, "image: debian, flavor: m1.small"} {
			r.fails(s.Prepare(r.Context(), r.spec(serverType, properties), memo), "no answer from Keystone")
		}
		r.equal(time.Since(asked) == planPatience, true)
		s.do(s.Create)
		f.set(func() { f.token = "second" })
		s.do(s.Delete)
		r.equal(f.calls("POST /v3"), 2)
	})
}

func TestErrorsHoldNoCredentialOrSecret(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		s := r.declare(serverType, small)
		s.in.Properties = s.in.Properties.With("name", hot.Secret{Value: "hush!"})
		r.fails(s.try(s.Create), "bad name: ******")
		hidden := resource.Spec{Properties: s.in.Properties.With("image", hot.Secret{Value: "hush"})}
		r.fails(s.Prepare(r.Context(), hidden, new(resource.Memo)), `no image "******"`)

		f.set(func() {
			f.meddle = func(*http.Request) (*http.Response, error) {
				return reply(401, `{"error": {"message": "`+fakePassword+` is wrong"}}`), nil
			}
		})
		r.equal(s.try(s.Create).Error(), "flavor: Keystone answered 401: hearth could not sign in to the cloud")
	})
}

func TestPlanLooksEachNameUpOnce(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		memo := new(resource.Memo)
		prepare := func(properties string) error {
			s := r.spec(serverType, properties)
			s.Properties = s.Properties.With("key_name", hot.Unknown{})
			return s.Kind.Prepare(r.Context(), s, memo)
		}
		for range 10 {
			r.must(prepare(small + "networks: [{network: private}]"))
		}
		exists := r.types.Type(serverType).Exists
		r.must(errors.Join(exists(r.Context(), "glance.image", "cirros", memo), exists(r.Context(), "cinder.volume", "any", memo)))
		r.fails(exists(r.Context(), "nova.keypair", "lost", memo), `no keypair "lost"`)
		r.equal([]any{f.calls("GET /image/v2"), f.calls("GET /network/v2.0")}, []any{1, 1})
		for properties, want := range map[string]string{
			"image: cirros, flavor: m1.smal":                      `no flavor "m1.smal"; did you mean "m1.small"?`,
			"image: twin, flavor: m1.tiny":                        "more than one image",
			"flavor: m1.tiny":                                     "give an image",
			small + "networks: [{network: ../servers}]":           `networks.0.network: the cloud has no network "../servers"`,
			small + "security_groups: [web]":                      `no security group "web"`,
			small + "networks: [{fixed_ip: 10.0.0.1}]":            "give a network",
			small + "block_device_mapping_v2: [{boot_index: 0}]":  "give one of",
			small + "security_groups: [a], networks: [{port: b}]": "set them on the port",
		} {
			r.fails(prepare(properties), want)
		}
		_, err := r.types.Type(serverType).Properties.Resolve(hot.NewMap("flavor", "x", "personality", hot.NewMap()))
		r.fails(err, "personality: this property is not supported")
	})
}

func TestDeletesNothingThatItDoesNotOwn(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		first := r.create("OS::Nova::KeyPair", "name: taken, public_key: same")
		second := r.declare("OS::Nova::KeyPair", "name: taken, public_key: same")
		r.fails(second.try(second.Create), "exists already")
		second.do(second.Delete)
		f.set(func() { f.objects["keypairs"][0].Set("public_key", "someone else's") })
		first.do(first.Delete)
		r.equal(len(f.all("keypairs")), 1)

		s := r.create(serverType, small)
		f.set(func() { f.project = "theirs" })
		elsewhere := f.rig(r.T).types.Type(serverType)
		r.fails(s.try(elsewhere.Delete), "another cloud project")
		f.set(func() { f.drop("servers", f.objects["servers"][0]) })
		ctx, cancel := context.WithTimeout(r.Context(), time.Hour)
		defer cancel()
		r.fails(elsewhere.Watch(ctx, &s.in), "deadline")
	})
}

func TestAnUnrelatedUpdateDoesNotFollowARenamedImage(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		s := r.create(serverType, small)
		f.set(func() { f.objects["images"][0].Set("name", "old"); f.objects["images"][1].Set("name", "cirros") })
		s.update(small + "name: renamed, user_data: new, user_data_update_policy: IGNORE")
		r.equal([]any{s.at("name"), f.calls("POST /compute/servers/")}, []any{"renamed", 0})
	})
}

func TestFailedUpdateIsUndoneInPlaceUnlessTheServerBroke(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		s := r.create(serverType, small)
		r.fails(s.change("image: missing, flavor: m1.small"), "no image")
		r.equal(s.Mendable(&s.in), true)
		s.update(small)
		r.equal(s.at("show.flavor.original_name"), "m1.tiny")

		f.set(func() { f.objects["servers"][0].Set("status", "ERROR") })
		r.fails(s.change(small+"name: new"), "in ERROR")
		r.equal(s.Mendable(&s.in), false)
	})
}

func TestFailedReplacementLetsGoOfTheOldServersAddress(t *testing.T) {
	onFake(t, func(r rig, _ *fake) {
		r.endsAsItBegan(servers, ports)
		p := r.create("OS::Neutron::Port", "network: private")
		old := r.create(serverType, small+portAndAddress, p)
		for _, properties := range []string{"image: cirros, flavor: m1.huge, ", small + "name: bad!, "} {
			next := r.declare(serverType, properties+portAndAddress, p)
			old.do(old.Release)
			r.equal(next.try(next.Create) != nil, true)
			old.do(old.Reclaim)
			next.do(next.Delete)
			r.equal(len(r.list(ports, "device_id", old.in.ID)), 2)
		}
	})
}

func TestPortWaitsForTheSubnetOfItsStack(t *testing.T) {
	onFake(t, func(r rig, _ *fake) {
		n := r.create("OS::Neutron::Net", "")
		p, sub := r.declare("OS::Neutron::Port", "network: $1", n), r.declare("OS::Neutron::Subnet", "network: $1, cidr: 10.1.0.0/24", n)
		p.host.own = n.in.ID
		time.AfterFunc(5*time.Second, func() { r.equal(sub.try(sub.Create) == nil, true) })
		p.do(p.Create)
		r.equal(p.at("subnets.0.cidr"), "10.1.0.0/24")
	})
}

func TestUpdateRulesAreHeatsWithoutACloudToo(t *testing.T) {
	r := rig{T: t, types: resource.NewCatalog(declare(nil))}
	const before = small + "user_data: a, networks: [{port: p}]"
	for after, want := range map[string][]any{ // replaced, and needs the old one's port
		"image: cirros, flavor: big, user_data: a":                                       {false, false},
		"image: cirros, flavor: big, user_data: a, flavor_update_policy: REPLACE":        {true, false},
		"image: other, flavor: m1.tiny, user_data: a, flavor_update_policy: REPLACE":     {false, false},
		"image: other, flavor: m1.tiny, user_data: a, image_update_policy: REPLACE":      {true, false},
		small + "user_data: b, networks: [{port: p}]":                                    {true, true},
		small + "user_data: b, user_data_update_policy: REBUILD, networks: [{port: p2}]": {false, false},
	} {
		old, next := r.declare(serverType, before), r.spec(serverType, after)
		r.equal([]any{after, old.Replaces(&old.in, next), old.Holds(&old.in, next)}, append([]any{after}, want...))
	}
}

func TestEverySupportedPropertyIsDocumented(t *testing.T) {
	for _, kind := range Schemas() {
		for name, property := range kind.Properties {
			if property.Doc == "" && !property.Unsupported {
				t.Errorf("%s.%s has no description", kind.Name, name)
			}
		}
	}
}

func TestOctaviaIsNeverAskedTwiceForOneDelete(t *testing.T) {
	onFake(t, func(r rig, f *fake) {
		var deletes int
		var done time.Time
		f.meddle = func(request *http.Request) (*http.Response, error) {
			switch {
			case !strings.Contains(request.URL.Path, "lbaas/pools/"):
				return f.RoundTrip(request)
			case request.Method == http.MethodDelete:
				deletes, done = deletes+1, time.Now().Add(taskTime)
				return nil, errors.New("the reply was lost")
			case deletes == 0:
				return reply(200, `{"pool": {"provisioning_status": "ACTIVE"}}`), nil
			case time.Now().Before(done):
				return reply(200, `{"pool": {"provisioning_status": "PENDING_DELETE"}}`), nil
			}
			return reply(404, `{"faultstring": "no such pool"}`), nil
		}
		pool := r.declare("OS::Octavia::Pool", "listener: front, protocol: HTTP, lb_algorithm: ROUND_ROBIN")
		pool.in.ID = "back"
		pool.do(pool.Delete)
		r.equal([]any{deletes, time.Now().Before(done)}, []any{1, false})
	})
}
