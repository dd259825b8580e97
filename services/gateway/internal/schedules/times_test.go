package schedules

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func parse(t *testing.T, cron, zone string) Times {
	t.Helper()
	times, err := ParseTimes(&apiv1.Schedule{Cron: cron, TimeZone: zone})
	if err != nil {
		t.Fatal(err)
	}
	return times
}

func TestClockChanges(t *testing.T) {
	for _, test := range []struct{ cron, zone, from, want string }{
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:00 +02, 03-29 02:30 +02"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "10-31 02:30 +02, 11-01 02:30 +01"},
		{"30 * * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", "10-31 02:30 +02, 10-31 02:30 +01, 10-31 03:30 +01"},
		{"30 * * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", "03-28 01:30 +01, 03-28 03:30 +02"},
		{"@daily", "America/Havana", "2027-03-13T12:00:00Z", "03-14 01:00 -04, 03-15 00:00 -04"},
		// No zone's file lists the changes of 2040, which is a leap year.
		{"@yearly", "Europe/Berlin", "2040-06-01T00:00:00Z", "01-01 00:00 +01, 01-01 00:00 +01"},
		{"0 9 * * *", "America/New_York", "2040-12-30T00:00:00Z", "12-30 09:00 -05, 12-31 09:00 -05, 01-01 09:00 -05"},
		{"30 * * * *", "Australia/Sydney", "2040-12-31T23:00:00Z", "01-01 10:30 +11, 01-01 11:30 +11"},
		{"0 0 13 * FRI", "", "2027-04-08T00:00:00Z", "04-09 00:00 +00, 04-13 00:00 +00, 04-16 00:00 +00"},
		{"0 0 * * 7", "utc", "2027-04-08T00:00:00Z", "04-11 00:00 +00"},
	} {
		times := parse(t, test.cron, test.zone)
		at, _ := time.Parse(time.RFC3339, test.from)
		var got []string
		for range strings.Count(test.want, ",") + 1 {
			at = times.After(at)
			got = append(got, at.In(times.zone).Format("01-02 15:04 -07"))
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s in %s: got %q, want %s", test.cron, test.zone, got, test.want)
		}
	}
}

// The reference walks a clock minute by minute through the days around a change.
func TestTimesAreThoseOfAWatchedClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll"}
	for range 500 {
		minute, hour, hourly := random.IntN(4)*15, []int{0, 1, 2, 3, 23}[random.IntN(5)], random.IntN(4) == 0
		cron := fmt.Sprintf("%d %d * * *", minute, hour)
		if hourly {
			cron = fmt.Sprintf("%d * * * *", minute)
		}
		times := parse(t, cron, zones[random.IntN(len(zones))])
		_, change := time.Date(2027+random.IntN(5), time.Month(1+random.IntN(9)), 1, 0, 0, 0, 0, times.zone).ZoneBounds()
		shown := func(at time.Time) time.Time { return wallTime(at, at) }

		last := change.Add(-30 * time.Hour)
		latest := shown(last)
		for at := last.Add(time.Minute); at.Before(change.Add(30 * time.Hour)); at = at.Add(time.Minute) {
			fires := hourly && at.Minute() == minute
			for ; !hourly && latest.Before(shown(at)); latest = latest.Add(time.Minute) {
				passed := latest.Add(time.Minute)
				fires = fires || passed.Hour() == hour && passed.Minute() == minute
			}
			if !fires {
				continue
			}
			// The answer must be the same from any moment since the last time.
			for _, from := range []time.Time{last, last.Add(time.Duration(random.Int64N(int64(at.Sub(last))))), at.Add(-time.Millisecond)} {
				if got := times.After(from); !got.Equal(at) {
					t.Fatalf("%s in %s after %v: got %v, want %v", cron, times.zone, from, got.In(times.zone), at)
				}
			}
			last = at
		}
	}
}
