package openstack

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearth/engine/hot"
)

// signIn gives the body of the request that an account signs in with.
func signIn(r rig, name string) any {
	a, err := readAccount(name)
	r.must(err)
	scope, err := a.auth.ToTokenV3ScopeMap()
	r.must(err)
	body, err := a.auth.ToTokenV3CreateMap(scope)
	r.must(err)
	return hot.ValueOf(body)
}

func withoutOSVariables(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
}

func TestReadsAnOpenrcFilesVariables(t *testing.T) {
	r := rig{T: t}
	withoutOSVariables(t)
	for name, value := range map[string]string{
		"AUTH_URL": fakeAddress, "USERNAME": "me", "PASSWORD": `pä"ss: #`, "USER_DOMAIN_NAME": "people", "PROJECT_NAME": "web", "PROJECT_DOMAIN_ID": "teams",
	} {
		t.Setenv("OS_"+name, value)
	}
	body := signIn(r, FromEnvironment)
	r.equal([]any{at(body, "auth.identity.password.user.password"), at(body, "auth.identity.password.user.domain.name"), at(body, "auth.scope.project.domain.id")},
		[]any{`pä"ss: #`, "people", "teams"})

	t.Setenv("OS_PASSWORD", "")
	t.Setenv("OS_APPLICATION_CREDENTIAL_ID", "id")
	t.Setenv("OS_APPLICATION_CREDENTIAL_SECRET", "secret")
	body = signIn(r, FromEnvironment)
	r.equal([]any{at(body, "auth.identity.application_credential.id"), at(body, "auth.scope")}, []any{"id", nil})
}

func TestBadCloudsFileIsRefusedWithoutItsText(t *testing.T) {
	r := rig{T: t}
	withoutOSVariables(t)
	file := filepath.Join(t.TempDir(), "clouds.yaml")
	t.Setenv("OS_CLIENT_CONFIG_FILE", file)
	for content, want := range map[string]string{
		"clouds:\n  mine:\n    auth: hunter2":               "malformed at line 3",
		"clouds: {mine: {auth: {password: *hunter2}}}":      "malformed",
		"clouds: {mine: {region_name: one}}":                "no auth",
		"clouds: {other: {auth: {password: hunter2}}}":      "not found",
		"clouds: {mine: {auth: {password: hunter2}}}":       "no auth_url",
		"clouds: {mine: {auth: {auth_url: x, user_id: y}}}": "password",
	} {
		r.must(os.WriteFile(file, []byte(content), 0o600))
		_, err := Types("mine")
		if r.fails(err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password is in %q", err)
		}
	}
	r.must(os.WriteFile(file, []byte("\uFEFFclouds:\r\n  mine:\r\n    auth: {auth_url: x, username: me, password: 123, project_name: web}\r\n"), 0o600))
	r.equal(at(signIn(r, "mine"), "auth.scope.project.domain.id"), "default")
}
