package schedules

import (
	"cmp"
	"strings"
	"time"
	// The service image has no zones of its own.
	_ "time/tzdata"

	cron "github.com/netresearch/go-cron"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// everyHour has the bit of each hour of the day.
const everyHour = 1<<24 - 1

// As in crontab, a day counts if either its date or its weekday matches.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

// Times are those at which a schedule fires.
type Times struct {
	// clock works on what a clock on the wall shows, written as if that were UTC.
	clock cron.SpecSchedule
	zone  *time.Location
}

// ParseTimes reads a schedule's cron and time_zone, and rewrites them in one form.
func ParseTimes(s *apiv1.Schedule) (Times, error) {
	s.Cron = strings.ToLower(strings.Join(strings.Fields(s.GetCron()), " "))
	s.TimeZone = cmp.Or(strings.TrimSpace(s.GetTimeZone()), "UTC")
	if strings.EqualFold(s.GetTimeZone(), "UTC") {
		s.TimeZone = "UTC"
	}
	zone, err := time.LoadLocation(s.GetTimeZone())
	if err != nil || zone == time.Local {
		return Times{}, failure.Invalid("time_zone", "cannot be %.60q: write a zone's name as it is spelled, such as Europe/Berlin or America/New_York", s.GetTimeZone())
	}
	const form = "write minute, hour, day, month and weekday, such as `30 9 * * mon-fri`"
	parsed, err := parser.Parse(s.GetCron())
	if err != nil {
		return Times{}, failure.Invalid("cron", "cannot be read (%.100s): %s", err, form)
	}
	clock, isCalendar := parsed.(*cron.SpecSchedule)
	if !isCalendar {
		return Times{}, failure.Invalid("cron", "names no time of day: %s", form)
	}
	times := Times{clock: *clock, zone: zone}
	times.clock.Location = time.UTC
	// The 29th of February can be eight years away.
	times.clock.MaxSearchYears = 9
	if times.After(time.Now()).IsZero() {
		return Times{}, failure.Invalid("cron", "names a day that never comes: check the day and the month")
	}
	return times, nil
}

// After returns the first time after t, or the zero time if there is none.
//
// Where the clocks change, a schedule for certain hours fires once for each time of day: a time that is
// skipped fires at the change, and one that is repeated only the first time. One for every hour keeps its rhythm.
func (times Times) After(t time.Time) time.Time {
	fixedHours := times.clock.Hour&everyHour != everyHour
	t = t.In(times.zone)
	// Each round looks within one stretch of time in which the zone's offset stays the same.
	for from := t; ; {
		start, end := zoneBounds(from)
		shown := wallTime(t, from)
		if t.Before(start) {
			shown = wallTime(start, from).Add(-time.Second)
		}
		if before := start.Add(-time.Second); fixedHours && !start.IsZero() && (t.Before(start) || wallTime(before, before).After(shown)) {
			// The clock goes on from what it showed before the change.
			shown = wallTime(before, before)
		}
		next := times.clock.Next(shown)
		if next.IsZero() {
			return next
		}
		_, offset := from.Zone()
		at := next.Add(-time.Duration(offset) * time.Second)
		switch {
		case at.Before(start):
			return start
		case end.IsZero() || at.Before(end):
			return at
		}
		from = end
	}
}

// zoneBounds is t.ZoneBounds, but its end is never t or earlier. Beyond the changes that a zone's file lists, Go
// works them out year by year, and takes each year for 365 days. So on a leap year's last day it gives an end that has passed.
func zoneBounds(t time.Time) (start, end time.Time) {
	start, end = t.ZoneBounds()
	if !end.IsZero() && !end.After(t) {
		end = end.Add(24 * time.Hour)
	}
	return start, end
}

// wallTime returns what a clock shows at t, if it has the offset that the zone has at another time.
func wallTime(t, offsetAt time.Time) time.Time {
	_, offset := offsetAt.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}
