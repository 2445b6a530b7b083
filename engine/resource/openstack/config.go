package openstack

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"

	"hearth/engine/hot"
)

// FromEnvironment is the name of the cloud that the OS_* variables describe, as in the openstack command.
const FromEnvironment = "envvars"

// account is how to reach a cloud. It holds credentials, and is never printed.
type account struct {
	auth      gophercloud.AuthOptions
	endpoints gophercloud.EndpointOpts
	tls       *tls.Config
}

func readAccount(name string) (account, error) {
	options := []clouds.ParseOption{clouds.WithCloudName(name)}
	if name == FromEnvironment {
		options = append(options, clouds.WithCloudsYAML(bytes.NewReader(environmentAsClouds())))
	}
	a, err := parseAccount(options)
	if err != nil {
		return account{}, fmt.Errorf("cloud %q: %w", name, withoutQuotes(err))
	}
	if a.auth.IdentityEndpoint == "" {
		return account{}, fmt.Errorf("cloud %q has no auth_url (OS_AUTH_URL)", name)
	}
	a.auth.AllowReauth = a.auth.TokenID == ""
	defaultDomains(&a.auth)
	if a.auth.ApplicationCredentialSecret != "" {
		// An application credential has its project built in, and Keystone refuses a second one.
		a.auth.Scope = &gophercloud.AuthScope{}
	}
	if _, err := a.auth.ToTokenV3CreateMap(nil); err != nil {
		return account{}, fmt.Errorf("cloud %q: %w", name, err)
	}
	return a, nil
}

func parseAccount(options []clouds.ParseOption) (a account, err error) {
	defer func() {
		if recover() != nil { // clouds.Parse follows a nil pointer when an entry has no auth
			err = errors.New("its entry has no auth section")
		}
	}()
	a.auth, a.endpoints, a.tls, err = clouds.Parse(options...)
	return a, err
}

// defaultDomains puts a user or a project that is named without a domain in the default one.
func defaultDomains(auth *gophercloud.AuthOptions) {
	switch {
	case auth.UserID != "" || auth.TokenID != "":
		auth.Username, auth.DomainID, auth.DomainName = "", "", ""
	case auth.DomainID != "":
		auth.DomainName = ""
	case auth.Username != "" && auth.DomainName == "":
		auth.DomainID = "default"
	}
	if scope := auth.Scope; scope != nil && scope.ProjectName != "" && scope.DomainName == "" && scope.DomainID == "" {
		scope.DomainID = "default"
	}
}

// environmentAsClouds writes the OS_* variables as a clouds.yaml. gophercloud's own reader of them
// lacks the user's and the project's domain, which every openrc file sets.
func environmentAsClouds() []byte {
	auth := hot.NewMap()
	for key := range strings.FieldsSeq(`auth_url token username user_id password project_name project_id
		user_domain_name user_domain_id project_domain_name project_domain_id domain_name domain_id
		application_credential_id application_credential_name application_credential_secret`) {
		if value := os.Getenv("OS_" + strings.ToUpper(key)); value != "" {
			auth.Set(key, value)
		}
	}
	return hot.JSON(hot.NewMap("clouds", hot.NewMap(FromEnvironment, hot.NewMap("auth", auth))))
}

var yamlLine = regexp.MustCompile(`line \d+`)

// withoutQuotes keeps only the position of a YAML error, whose text may quote a password.
func withoutQuotes(err error) error {
	if !strings.Contains(err.Error(), "yaml: ") {
		return err
	}
	return errors.New(strings.TrimSpace("clouds.yaml or secure.yaml is malformed " + yamlLine.ReplaceAllString(yamlLine.FindString(err.Error()), "at $0")))
}
