package pgtest

import (
	"net/url"
	"testing"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/test/wire"
)

// Wire makes cfg reach its database through a wire that the test can break.
func Wire(tb testing.TB, cfg *configv1.Config) *wire.Wire {
	tb.Helper()
	address, err := url.Parse(cfg.GetDatabaseUrl())
	if err != nil {
		tb.Fatal(err)
	}
	w := wire.To(tb, address.Host)
	address.Host = w.Address
	cfg.DatabaseUrl = address.String()
	return w
}
