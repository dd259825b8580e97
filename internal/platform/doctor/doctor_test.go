package doctor_test

import (
	"context"
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func report(t *testing.T, s *doctor.Subject, checks ...doctor.Check) (text string) {
	for finding := range doctor.Run(t.Context(), s, checks) {
		text += fmt.Sprintf("%s %s: %s\n", finding.Status, finding.Check, finding.Message)
	}
	return text
}

func want(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func TestChecksRunTogetherAndCannotHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const key = "a-key-that-must-not-be-shown"
		s := &doctor.Subject{
			Config: &configv1.Config{Auth: &configv1.Auth{SecurityKeyEnv: "KEY"}}, Getenv: func(string) string { return key + "\r\n" }, Patience: 2 * time.Second,
		}
		began := time.Now()
		stuck := make(chan struct{})
		defer close(stuck)
		got := report(t, s,
			doctor.Check{Name: "deaf", Run: func(context.Context, *doctor.Report) { <-stuck }},
			doctor.Check{Name: "slow", Run: func(ctx context.Context, r *doctor.Report) { <-ctx.Done(); r.Failed(ctx.Err()) }},
			doctor.Check{Name: "careless", Run: func(_ context.Context, r *doctor.Report) { r.Warn("%s at https://me:pw@host/", key) }},
			doctor.Check{Name: "dates", Run: func(_ context.Context, r *doctor.Report) {
				for _, days := range []int{-1, 13, 15} {
					r.Lifetime("it", &x509.Certificate{NotAfter: began.AddDate(0, 0, days)})
				}
			}},
		)
		want(t, got, "fail deaf: no answer in 2s", "\nfail slow: context deadline exceeded\nwarn careless: *** at https://***@host/\n",
			"fail dates: it expired", "warn dates: it expires", "ok dates: it is valid")
		if took := time.Since(began); took != 3*time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestPostgres(t *testing.T) {
	cfg := pgtest.Config(t, "agents: [{id: coder, harness: claude}]")
	db := pgtest.Open(t, cfg)
	address := cfg.GetDatabaseUrl()
	examine := func(address, schema string) string {
		s := &doctor.Subject{Config: &configv1.Config{DatabaseUrl: address, DatabaseSchema: schema}, Getenv: func(string) string { return "" }, Patience: time.Minute}
		return report(t, s, doctor.Shared(s)...)
	}
	exec := func(statement string) {
		if _, err := db.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	want(t, examine(address, "turnstead"), "ok postgres", "is current")
	want(t, examine(address, "fresh"), "ok postgres", "will set up")
	// This fails if the check has made the schema.
	exec("CREATE SCHEMA fresh; CREATE TABLE fresh.theirs ()")
	want(t, examine(address, "fresh"), "fail postgres", "database_schema")
	want(t, examine(address+"&default_transaction_read_only=on", "turnstead"), "fail postgres", "primary")
	exec("CREATE ROLE doctor_visitor")
	want(t, examine(address+"&role=doctor_visitor", "other"), "fail postgres", "grant it CREATE")
	want(t, examine(address+"&role=doctor_visitor", "turnstead"), "fail postgres", "the role that owns it")
	exec("DROP TABLE turnstead.schema_version; DELETE FROM turnstead.migrations WHERE version > 1")
	want(t, examine(address, "turnstead"), "warn postgres", "back it up")
	exec("INSERT INTO turnstead.migrations (version) VALUES (9999)")
	want(t, examine(address, "turnstead"), "fail postgres", "upgrade Turnstead")
	exec("DROP ROLE doctor_visitor")

	for _, joint := range []string{"", "@", "/", " ", "%", "#"} {
		if got := examine("postgres://u:hunt"+joint+"er2@127.0.0.1:1/db", "turnstead"); !strings.Contains(got, "fail postgres") || strings.Contains(got, "hunt") || strings.Contains(got, "er2") {
			t.Errorf("a password with %q gave:\n%s", joint, got)
		}
	}
}
