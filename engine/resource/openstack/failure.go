package openstack

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"hearth/engine/hot"
)

// failure is a call that did not succeed.
type failure struct {
	service string
	// status is 0 when no answer came.
	status  int
	message string
	// kind is Neutron's name for the error.
	kind string
	// unsent is true when the request never left, and final when another try cannot help.
	unsent, final bool
	retryAfter    time.Duration
}

func (f *failure) Error() string {
	if f.status == 0 {
		return fmt.Sprintf("no answer from %s: %s", f.service, f.message)
	}
	return fmt.Sprintf("%s answered %d: %s", f.service, f.status, f.message)
}

// describe turns gophercloud's errors, which hold whole bodies, into a failure.
func describe(service string, err error) *failure {
	if again, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return signInFailure(again.ErrReauth)
	}
	f := &failure{service: service}
	if answer, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok {
		f.status = answer.Actual
		body, _ := hot.ParseJSON(answer.Body) // a proxy's page is not JSON, and leaves only the status
		f.message, f.kind = explanation(asMap(body))
		f.message = cmp.Or(f.message, http.StatusText(f.status))
		seconds, _ := strconv.Atoi(answer.ResponseHeader.Get("Retry-After"))
		f.retryAfter = time.Duration(min(seconds, 120)) * time.Second
		return f
	}
	network, ok := errors.AsType[*net.OpError](err)
	_, f.final = errors.AsType[*tls.CertificateVerificationError](err)
	f.message, f.unsent = err.Error(), f.final || ok && network.Op == "dial"
	return f
}

// signInFailure drops what Keystone said, since it may quote the credentials.
func signInFailure(err error) *failure {
	f := describe("Keystone", err)
	f.unsent = true
	if f.status != 0 {
		f.message = "hearth could not sign in to the cloud"
		f.final = f.status < 500 && f.status != http.StatusTooManyRequests
	}
	return f
}

// explanation finds the message in an error's body. Octavia has it at the top; Nova and Neutron one level down.
func explanation(body *hot.Map) (message, kind string) {
	for _, value := range body.All() {
		if message := text(asMap(value), "message"); message != "" {
			return message, text(asMap(value), "type")
		}
	}
	return cmp.Or(text(body, "faultstring"), text(body, "message")), ""
}

// answered reports whether a service itself answered with one of the statuses.
func answered(err error, statuses ...int) bool {
	f, ok := errors.AsType[*failure](err)
	for _, status := range statuses {
		if ok && !f.unsent && f.status == status {
			return true
		}
	}
	return false
}

func gone(err error) bool { return answered(err, http.StatusNotFound) }

// unlessGone drops the error of a call on something that no longer exists.
func unlessGone(err error) error {
	if gone(err) {
		return nil
	}
	return err
}

// unsure reports whether the cloud may have acted on a call that failed.
func unsure(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && !f.unsent && (f.status == 0 || f.status >= 500)
}

// How long a call is tried again.
const (
	outagePatience = 10 * time.Minute
	// A resource that the template does not order against this one may be about to come or go.
	orderPatience = 2 * time.Minute
	// A plain 500 is as likely to be lasting as passing.
	errorPatience = 30 * time.Second
)

// patience is how long to keep trying a request that fails in this way.
func (f *failure) patience(r request) time.Duration {
	switch {
	case f.final, unsure(f) && r.single:
		return 0
	case f.status == http.StatusInternalServerError:
		return errorPatience
	case f.status == 0, f.status == http.StatusTooManyRequests, f.status > http.StatusNotImplemented:
		return outagePatience
	case f.status == http.StatusConflict && r.service == octavia &&
		(strings.Contains(f.message, "immutable") || strings.Contains(f.message, "PENDING_")):
		return outagePatience // a balancer takes one change at a time
	case f.status == http.StatusConflict && r.method == http.MethodDelete,
		f.kind == "RouterInterfaceInUseByFloatingIP", f.kind == "ExternalGatewayForFloatingIPNotFound":
		return orderPatience
	}
	return 0
}

// is reports whether Neutron refused a call with a given kind of error.
func is(err error, kind string) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.kind == kind
}

// missing is gone for a verdict that leads to healing. It takes Nova's own word, and not a proxy's bare 404.
func missing(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && gone(err) && f.message != http.StatusText(http.StatusNotFound)
}
