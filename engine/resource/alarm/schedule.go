package alarm

import (
	"context"
	"strings"
	"time"
	_ "time/tzdata" // a small container has no time zones

	cron "github.com/netresearch/go-cron"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/health"
	"hearth/engine/resource/schema"
)

var scheduleType = resource.Type{
	Name: "Hearth::Schedule",
	Doc:  "Signals a scaling policy at the times of a cron expression. A time that passes while hearth is down is skipped.",
	Properties: schema.Properties{
		"policy": policyProperty,
		"cron": {
			Kind: schema.String, Required: true, Update: schema.InPlace,
			Doc: `Minute, hour, day of month, month and day of week, as in "0 8 * * MON-FRI"; or @hourly, @daily or "@every 90s".`,
		},
		"timezone": {Kind: schema.String, Default: "UTC", Update: schema.InPlace, Doc: "An IANA time zone, such as Europe/Berlin."},
	},
	Validate: func(s resource.Spec, _ time.Duration) error {
		_, _, err := scheduleOf(s.Properties)
		return err
	},
	Create: checkReferences, Update: checkReferences,
	Watch: watchClock,
}

// parser reads what crontab does, where a day matches if either its date or its weekday does.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

// scheduleOf reads the properties that are known.
func scheduleOf(properties *hot.Map) (cron.Schedule, *time.Location, error) {
	name, _ := hot.Reveal(properties.Get("timezone")).(string)
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, nil, schema.Bad("timezone", "is not a time zone; write it like Europe/Berlin")
	}
	expression, known := hot.Reveal(properties.Get("cron")).(string)
	if !known {
		return nil, zone, nil
	}
	if strings.Contains(expression, "TZ=") {
		return nil, nil, schema.Bad("cron", "must not name a time zone; the property timezone does")
	}
	schedule, err := parser.Parse("TZ=" + zone.String() + " " + strings.TrimSpace(expression))
	switch {
	case err != nil && hot.HasSecret(properties.Get("cron")):
		return nil, nil, schema.Bad("cron", "is not a cron expression")
	case err != nil:
		return nil, nil, schema.Bad("cron", "is not a cron expression: %v", err)
	case schedule.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, zone)).IsZero():
		return nil, nil, schema.Bad("cron", "names a day that never comes")
	}
	return schedule, zone, nil
}

// watchClock looks at the wall clock at least once a minute, so that it follows a jump or a machine's sleep.
// Each time signals once, even if the clock is then set back.
func watchClock(ctx context.Context, in *resource.Instance) error {
	schedule, zone, err := scheduleOf(in.Properties)
	if err != nil {
		return err
	}
	policy, _ := hot.Reveal(in.Properties.Get("policy")).(string)
	wall := func() time.Time { return time.Now().Round(0) }
	for due := schedule.Next(wall()); health.Sleep(ctx, min(due.Sub(wall()), time.Minute)); {
		if !wall().Before(due) {
			signal(ctx, in, policy, hot.NewMap("schedule", in.Name, "time", due.In(zone).Format(time.RFC3339)))
			due = schedule.Next(wall())
		}
	}
	return ctx.Err()
}
