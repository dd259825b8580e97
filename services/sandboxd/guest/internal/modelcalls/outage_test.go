package modelcalls

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestDayLongOutage(t *testing.T) {
	a := newAgent("", patient(86400))
	first := time.Now()
	now := first
	tries := 1
	next := a.noteFault(&fault{cause: "down"}, now)
	for ; next.giveUp == ""; tries++ {
		wait := next.at.Sub(now)
		if wait <= 0 || wait > maxBackoff || tries == 1 && wait > firstBackoff {
			t.Fatalf("wait %d is %v", tries, wait)
		}
		now = next.at
		next = a.noteFault(&fault{cause: "down"}, now)
	}
	if now.Sub(first) != 24*time.Hour || tries > 86400/15+10 || !strings.Contains(next.giveUp, "(down) after model_retry_seconds") {
		t.Errorf("after %v and %d tries: %s", now.Sub(first), tries, next.giveUp)
	}
}

func TestWhatEndsAnOutage(t *testing.T) {
	for name, test := range map[string]struct {
		gap           time.Duration
		success, ends bool
	}{
		"the harness's repeat": {gap: 20 * time.Second},
		"a success":            {gap: 20 * time.Second, success: true, ends: true},
		"a time with no call":  {gap: 2 * outageGap, ends: true},
	} {
		a := newAgent("", patient(10))
		now := time.Now()
		a.beginCall(now)
		a.noteFault(&fault{}, now)
		if test.success {
			a.noteSuccess()
		}
		a.endCall(now)
		now = now.Add(test.gap)
		_, inOutage := a.beginCall(now)
		if next := a.noteFault(&fault{}, now); inOutage == test.ends || (next.giveUp == "") != test.ends {
			t.Errorf("%s: in an outage is %v, and then %+v", name, inOutage, next)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const date = "Mon, 01 Jan 2001 00:00:0"
	for _, test := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"25"}}, 25 * time.Second},
		{http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1500"}}, 1500 * time.Millisecond},
		{http.Header{"Retry-After": {date + "7 GMT"}, "Date": {date + "0 GMT"}}, 7 * time.Second},
		{http.Header{"Retry-After": {date + "7 GMT"}}, 0},
		{http.Header{"Retry-After": {"Inf"}}, 1e9 * time.Second},
		{http.Header{"Retry-After": {"-1"}, "Retry-After-Ms": {"NaN"}}, 0},
	} {
		if got := retryAfter(test.header); got != test.want {
			t.Errorf("%v gave %v", test.header, got)
		}
	}
	now := time.Now()
	if next := newAgent("", patient(600)).noteFault(&fault{retryAfter: 25 * time.Second}, now); next.at.Sub(now) < 25*time.Second {
		t.Errorf("the wait is %v", next.event)
	}
}
