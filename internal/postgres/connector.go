package postgres

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// defaultTimeout serves a config that has not been given its defaults.
const defaultTimeout = 10 * time.Second

var strayAt = regexp.MustCompile(`^\w+://[^?]*[@/][^?]*@`)

var (
	errEncoding = errors.New("create one with ENCODING 'UTF8' TEMPLATE template0")
	errReadOnly = errors.New("Postgres is read-only: point database_url at the primary")
)

func poolConfigFor(cfg *configv1.Config) (*pgxpool.Config, error) {
	if cfg.GetDatabaseUrl() == "" {
		return nil, errors.New("no database is configured: set database_url or database_url_env, or use `turnstead dev` for an embedded Postgres")
	}
	// The driver would take the rest of such a password for the host, which errors name.
	if strayAt.MatchString(cfg.GetDatabaseUrl()) {
		return nil, errors.New("database_url has an @ or a / out of place: in the user and the password, write them as %40 and %2F")
	}
	poolConfig, err := pgxpool.ParseConfig(cfg.GetDatabaseUrl())
	if err != nil {
		// The driver's message begins by quoting the URL.
		cause := err.Error()
		if at := strings.LastIndex(cause, "`: "); at >= 0 {
			cause = cause[at+len("`: "):]
		}
		return nil, fmt.Errorf("database_url must look like postgres://user:password@host:5432/name: %s", cause)
	}
	poolConfig.MaxConns = cfg.GetDatabaseMaxConnections()
	conn := poolConfig.ConnConfig
	// The driver parses target_session_attrs=any to the same as no setting.
	if conn.ValidateConnect == nil && !strings.Contains(cfg.GetDatabaseUrl(), "target_session_attrs") {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "turnstead"
	}
	return poolConfig, nil
}

// connector makes a process's connections. Each is under the watchdog, and
// tries first the server that the last one reached.
type connector struct {
	settings *pgx.ConnConfig
	watchdog *watchdog
	// last is nil until a connection has been made over TCP.
	last atomic.Pointer[server]
	// onReadOnly is called when a server refuses a write because it is a standby.
	onReadOnly func()
}

// server is one address of the URL's hosts, with the names that led to it.
type server struct {
	names    []string
	ip, port string
}

// newConnector completes settings. The caller must start the watchdog.
func newConnector(settings *pgx.ConnConfig, cfg *configv1.Config, log *slog.Logger) *connector {
	timeout := cmp.Or(config.Seconds(cfg.GetDatabaseTimeoutSeconds()), defaultTimeout)
	// The hosts share the timeout, so that a silent one leaves time for the next.
	share := config.Seconds(timeout.Seconds() / float64(len(addresses(settings))))
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, share)
	c := &connector{settings: settings, onReadOnly: func() {}}
	c.watchdog = &watchdog{timeout: timeout, log: log, connect: c.connect, sockets: map[*socket]struct{}{}}
	return c
}

// connect makes a connection outside the pools.
func (c *connector) connect(ctx context.Context) (*pgx.Conn, error) {
	settings := c.settings.Copy()
	c.prepare(settings)
	return pgx.ConnectConfig(ctx, settings)
}

// prepare changes a copy of the settings that will serve for one connection.
func (c *connector) prepare(settings *pgx.ConnConfig) {
	settings.Tracer = c
	last := cmp.Or(c.last.Load(), &server{})
	tryFirst(settings, last)

	namesOf := map[string][]string{}
	lookUp := settings.LookupFunc
	settings.LookupFunc = func(ctx context.Context, name string) ([]string, error) {
		ctx, cancel := context.WithTimeout(ctx, settings.ConnectTimeout)
		defer cancel()
		ips, err := lookUp(ctx, name)
		for _, ip := range ips {
			namesOf[ip] = append(namesOf[ip], name)
		}
		return matchesFirst(ips, func(ip string) bool { return ip == last.ip }), err
	}

	abandoned, abandon := context.WithCancel(context.Background())
	dial := settings.DialFunc
	settings.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(abandoned, cancel)()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(abandoned, func() { _ = conn.Close() })
		return &socket{Conn: conn, watchdog: c.watchdog, abandon: abandon}, nil
	}

	settings.AfterConnect = func(_ context.Context, conn *pgconn.PgConn) error {
		c.watchdog.watch(socketOf(conn))
		if ip, port, err := net.SplitHostPort(conn.Conn().RemoteAddr().String()); err == nil {
			c.last.Store(&server{names: namesOf[ip], ip: ip, port: port})
		}
		return nil
	}
}

// TraceQueryStart implements pgx.QueryTracer. The driver calls it for every statement, BEGIN and COMMIT included.
func (c *connector) TraceQueryStart(ctx context.Context, conn *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	socketOf(conn.PgConn()).beginCall(query.SQL, ctx.Value(patientKey{}) != nil)
	return ctx
}

// TraceQueryEnd implements pgx.QueryTracer.
func (c *connector) TraceQueryEnd(ctx context.Context, conn *pgx.Conn, result pgx.TraceQueryEndData) {
	s := socketOf(conn.PgConn())
	if conn.IsClosed() {
		s.cancelCall()
	} else {
		s.endCall()
	}
	switch {
	case hasCode(result.Err, readOnlyTransaction):
		c.watchdog.noteOutage()
		c.onReadOnly()
	case conn.IsClosed() && ctx.Err() == nil:
		c.watchdog.noteOutage()
	}
}

// hosts lists what the driver tries, in order. A host comes twice if it is tried with and without TLS.
func hosts(settings *pgx.ConnConfig) []*pgconn.FallbackConfig {
	first := &pgconn.FallbackConfig{Host: settings.Host, Port: settings.Port, TLSConfig: settings.TLSConfig}
	return append([]*pgconn.FallbackConfig{first}, settings.Fallbacks...)
}

func addresses(settings *pgx.ConnConfig) (all []string) {
	for _, host := range hosts(settings) {
		all = append(all, fmt.Sprintf("%s:%d", host.Host, host.Port))
	}
	return slices.Compact(all)
}

func tryFirst(settings *pgx.ConnConfig, wanted *server) {
	ordered := matchesFirst(hosts(settings), func(host *pgconn.FallbackConfig) bool {
		return slices.Contains(wanted.names, host.Host) && strconv.Itoa(int(host.Port)) == wanted.port
	})
	settings.Host = ordered[0].Host
	settings.Port = ordered[0].Port
	settings.TLSConfig = ordered[0].TLSConfig
	settings.Fallbacks = ordered[1:]
}

// matchesFirst keeps the order among those that match, and among the others.
func matchesFirst[T any](all []T, matches func(T) bool) []T {
	var first, rest []T
	for _, one := range all {
		if matches(one) {
			first = append(first, one)
		} else {
			rest = append(rest, one)
		}
	}
	return append(first, rest...)
}

// greet makes a first connection. It checks the database's encoding, and reports whether a pooler is in between.
func (c *connector) greet(ctx context.Context, cfg *configv1.Config) (pooled bool, err error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return false, c.unreachable(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "" && encoding != "UTF8" {
		return false, fmt.Errorf("the database's encoding is %s, which cannot hold every text: %w", encoding, errEncoding)
	}
	if cfg.DatabasePooler != nil {
		return cfg.GetDatabasePooler(), nil
	}
	// A proxy such as PgBouncer greets its clients with a process id of its own making.
	var pid uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	if err != nil {
		return false, c.unreachable(socketOf(conn.PgConn()).explain(err))
	}
	return pid != conn.PgConn().PID(), nil
}

func (c *connector) unreachable(cause error) error {
	where := strings.Join(addresses(c.settings), ", ")
	if errors.Is(cause, pgconn.ErrReadOnlyConnection) {
		return fmt.Errorf("no server at %s takes writes: %w", where, errReadOnly)
	}
	remedy := "start it, or correct database_url"
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](cause); untrusted {
		remedy = "add sslrootcert=FILE to database_url, with the certificate of the server's authority"
	}
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	return fmt.Errorf("cannot reach Postgres at %s (%s): %s", where, lastLine(cause), remedy)
}
