package gateway

import (
	"context"
	"log/slog"

	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
	"github.com/turnstead/turnstead/services/gateway/internal/webhooks"
)

// Checks examines the gateway's keys and its certificate.
func Checks(s *doctor.Subject) []doctor.Check {
	return []doctor.Check{
		{Name: "auth", Run: func(ctx context.Context, r *doctor.Report) {
			switch authenticator, err := auth.New(ctx, s.Config.GetAuth(), s.Getenv); {
			case r.Failed(err):
			case authenticator.Mode == auth.None:
				r.Skip("not set, so the gateway listens only on loopback, and every caller is an admin")
			case authenticator.Mode == auth.SecurityKey:
				r.Pass("%s holds the shared key", s.Config.GetAuth().GetSecurityKeyEnv())
			case s.Config.GetAuth().GetJwt().GetAudience() == "":
				r.Warn("auth.jwt.audience is not set, so a token that was made for another application with the same keys is accepted too: set it")
			default:
				r.Pass("the keys of auth.jwt can be read")
			}
		}},
		{Name: "webhooks", Run: func(_ context.Context, r *doctor.Report) {
			if keys, err := webhooks.LoadKeys(s.Config, s.Getenv); !r.Failed(err) && len(keys) > 0 {
				r.Pass("each has its secret")
			}
		}},
		{Name: "gateway.tls", Run: func(_ context.Context, r *doctor.Report) {
			if files := s.Config.GetGateway().GetTls(); files != nil {
				if certificate, err := edge.LoadCertificate(files, slog.New(slog.DiscardHandler)); !r.Failed(err) {
					r.Lifetime(files.GetCertFile(), certificate.Current().Leaf)
				}
			}
		}},
	}
}
