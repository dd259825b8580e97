package links

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
	"github.com/turnstead/turnstead/services/sandboxd/internal/store"
)

// ServeTunnel serves the tunnel of a computer that has no row in Postgres, and is
// never frozen or linked again. It closes conn and returns when ctx ends or the link breaks.
func ServeTunnel(ctx context.Context, conn provider.Conn, secret []byte, handler http.Handler, log *slog.Logger) {
	c := &computer{set: &Links{log: log}, row: store.ComputerGetRow{Secret: secret}, relay: handler}
	l := &link{conn: conn}
	l.ctx, l.close = context.WithCancel(ctx)
	defer l.close()
	c.serveTunnel(l)
}
