package hot

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the timezone constraint must not depend on the machine

	"github.com/netresearch/go-cron"
)

// localConstraints are the custom constraints that need no cloud.
var localConstraints = map[string]func(string) bool{
	"ip_addr":    isAddress,
	"net_cidr":   isNetwork,
	"ip_or_cidr": func(s string) bool { return isAddress(s) || isNetwork(s) },
	"mac_addr":   macAddress.MatchString,
	"dns_name":   isDNSName,
	"dns_domain": func(s string) bool { return s == "" || isDNSName(s) && strings.HasSuffix(s, ".") },
	"rel_dns_name": func(s string) bool {
		return isDNSName(s) && !strings.HasSuffix(s, ".") && len(s) <= 252
	},
	"iso_8601": func(s string) bool {
		_, ok := parseISOTime(s)
		return ok
	},
	"expiration": func(s string) bool {
		_, ok := parseISOTime(strings.TrimSpace(s))
		return ok || s == ""
	},
	"cron_expression": isCron,
	"timezone": func(s string) bool {
		_, err := time.LoadLocation(s)
		return err == nil && s != "Local" || strings.EqualFold(s, "UTC")
	},
}

// cloudConstraints name things in a cloud. Whoever has the cloud checks them: see Scope.Lookups.
var cloudConstraints = strings.Fields(`
	barbican.container barbican.secret blazar.reservation cinder.backup cinder.qos_specs cinder.snapshot cinder.volume
	cinder.vtype designate.zone glance.image ironic.node ironic.portgroup keystone.domain keystone.group keystone.project
	keystone.region keystone.role keystone.service keystone.user magnum.cluster_template manila.share_network
	manila.share_snapshot manila.share_type mistral.workflow monasca.notification neutron.address_scope
	neutron.flow_classifier neutron.lb.provider neutron.lbaas.listener neutron.lbaas.loadbalancer neutron.lbaas.pool
	neutron.lbaas.provider neutron.network neutron.port neutron.port_pair neutron.port_pair_group neutron.qos_policy
	neutron.router neutron.security_group neutron.segment neutron.subnet neutron.subnetpool neutron.taas.tap_flow
	neutron.taas.tap_service nova.flavor nova.host nova.keypair nova.network nova.server octavia.flavor
	octavia.flavorprofile octavia.l7policy octavia.listener octavia.loadbalancer octavia.pool sahara.cluster
	sahara.cluster_template sahara.data_source sahara.image sahara.job_binary sahara.job_type sahara.plugin
	senlin.cluster senlin.policy senlin.policy_type senlin.profile senlin.profile_type trove.flavor zaqar.queue`)

// CustomConstraints lists the names of all custom constraints, sorted.
func CustomConstraints() []string {
	names := slices.AppendSeq(slices.Clone(cloudConstraints), maps.Keys(localConstraints))
	slices.Sort(names)
	return names
}

// CheckCustom holds a text to a custom constraint that needs no cloud, such as ip_addr.
// For any other name, local is false.
func CheckCustom(name, text string) (valid, local bool) {
	check, local := localConstraints[name]
	return local && check(text), local
}

// checkedOnUse is true if a default is held to the constraint only when it is used.
func (c Constraint) checkedOnUse() bool {
	return c.Kind == CustomConstraint && !slices.Contains(cloudConstraints, c.Name)
}

func (c Constraint) admitsCustom(v any, in *Inputs) (bool, error) {
	text, isText := v.(string)
	valid, local := CheckCustom(c.Name, text)
	if !local && c.checkedOnUse() {
		return false, badArg("there is no custom constraint %s%s", c.Name, hint(DidYouMean(c.Name, CustomConstraints())))
	}
	if c.Name == "expiration" && in != nil && !in.Now.IsZero() {
		if moment, ok := parseISOTime(strings.TrimSpace(text)); ok && !moment.After(in.Now) {
			return false, badArg("the time of expiration has passed")
		}
	}
	return !local || valid && isText, nil
}

// Lookup is a value that must name something in a cloud.
type Lookup struct {
	Parameter  *Parameter
	Constraint string // such as nova.flavor
	Value      string // revealed: do not show it if Secret is set
	Secret     bool
}

// Lookups lists the known values of parameters whose custom constraints need a cloud. Bind lets those pass.
func (s *Scope) Lookups() (lookups []Lookup) {
	for _, p := range s.Template.Parameters {
		for _, c := range p.Constraints {
			if c.Kind != CustomConstraint || c.checkedOnUse() {
				continue
			}
			v := s.Parameters.Get(p.Name)
			items, isList := Reveal(v).([]any)
			if !isList {
				items = []any{Reveal(v)}
			}
			for _, item := range items {
				if Known(item) && item != "" {
					lookups = append(lookups, Lookup{p, c.Name, Text(item), HasSecret(v)})
				}
			}
		}
	}
	return lookups
}

func isAddress(s string) bool {
	address, err := netip.ParseAddr(s)
	return err == nil && address.Zone() == ""
}

func isNetwork(s string) bool {
	_, err := netip.ParsePrefix(s)
	return err == nil
}

var (
	macAddress = regexp.MustCompile(strings.ReplaceAll(
		`^(?:H{1,2}(?::H{1,2}){5}|H{1,2}(?:-H{1,2}){5}|H{1,4}(?::H{1,4}){2}|H{1,4}(?:-H{1,4}){2}|H{1,4}(?:\.H{1,4}){2}|H{5,6}[-:]H{5,6}|H{11,12})$`,
		"H", "[[:xdigit:]]"))
	dnsLabel = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)
	isoTime  = regexp.MustCompile(`^(\d{4})(?:(?:-(\d\d?)|(\d\d))(?:(?:-(\d\d?)|(\d\d))` +
		`(?:[ T](\d\d)(?::?(\d\d))?(?::?(\d\d?)(?:[.,]\d+)?)?(?:Z|([-+])(\d\d):?(\d\d)?)?)?)?)?$`)
)

func isDNSName(s string) bool {
	name, absolute := strings.CutSuffix(s, ".")
	labels := strings.Split(name, ".")
	numeric := absolute && len(labels) > 1 && strings.Trim(labels[len(labels)-1], "0123456789") == ""
	return s == "" || len(name) <= 255 && !numeric && !slices.ContainsFunc(labels, func(label string) bool { return !dnsLabel.MatchString(label) })
}

// parseISOTime reads the forms of ISO 8601 that Heat does, from "2030" to "20300102T030405.5+01:00".
func parseISOTime(s string) (time.Time, bool) {
	m := isoTime.FindStringSubmatch(s)
	if m == nil || m[3] != "" && m[4]+m[5] == "" {
		return time.Time{}, false
	}
	number := func(text string, absent int) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return absent
	}
	year, month, day := number(m[1], 0), time.Month(number(m[2]+m[3], 1)), number(m[4]+m[5], 1)
	hour, minute, second := number(m[6], 0), number(m[7], 0), number(m[8], 0)
	zone := time.FixedZone("", number(m[9]+"1", 1)*(number(m[10], 0)*3600+number(m[11], 0)*60))
	t := time.Date(year, month, day, hour, minute, second, 0, zone)
	return t, year > 0 && t.Month() == month && t.Day() == day && t.Hour() == hour && t.Minute() == minute && second < 60
}

var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowNth | cron.DomL | cron.DowLast)

// isCron takes five fields, or six, of which the last is the second.
func isCron(s string) bool {
	valid := func(fields ...string) bool {
		_, err := cronParser.Parse(strings.Join(fields, " "))
		return err == nil && !strings.Contains(s, "?")
	}
	fields := strings.Fields(s)
	if len(fields) == 6 {
		return valid(fields[:5]...) && valid(fields[5], "* * * *")
	}
	return s == "" || (len(fields) == 1 || len(fields) == 5) && valid(fields...)
}
