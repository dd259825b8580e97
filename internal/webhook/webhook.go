// Package webhook holds the rules of a webhook that the config file and the API share.
package webhook

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/hosts"
)

const maxURL = 2048

// Events are all that a webhook can be told of.
var Events = []string{"run.cancelled", "run.completed", "run.failed", "run.paused"}

// ParseEvents returns a list of events in one form. An empty one stands for all.
func ParseEvents(written []string) ([]string, error) {
	if len(written) == 0 {
		return Events, nil
	}
	var events []string
	for _, event := range written {
		event = strings.ToLower(strings.TrimSpace(event))
		if !slices.Contains(Events, event) {
			return nil, fmt.Errorf("cannot have %.40q: write any of %s", event, strings.Join(Events, ", "))
		}
		events = append(events, event)
	}
	slices.Sort(events)
	return slices.Compact(events), nil
}

// ParseURL returns a URL in one form, and where it leads. Its errors do not quote the URL, which may hold a token.
func ParseURL(written string) (string, hosts.Origin, error) {
	u, err := url.Parse(strings.TrimSpace(written))
	if err != nil || len(written) > maxURL {
		u = &url.URL{}
	}
	origin, ok := hosts.OriginOf(u)
	if !ok {
		return "", origin, fmt.Errorf("is not a URL: write one such as https://app.example.com/hooks, within %d bytes", maxURL)
	}
	if u.User != nil {
		return "", origin, errors.New("holds a user or a password, which anyone who lists webhooks would see: remove it, and verify the signature instead")
	}
	u.Host = origin.Entry()
	return u.String(), origin, nil
}
