package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const probeTimeout = 2 * time.Second

// Dependency is something without which a service cannot serve.
type Dependency struct {
	Name string
	Ping func(context.Context) error
}

// Server answers /metrics, /healthz and /readyz, to anyone.
type Server struct {
	web *http.Server
	log *slog.Logger
	// own holds the collectors that depend on which services run here.
	own *prometheus.Registry
	// needs is nil while the services start or stop.
	needs   atomic.Pointer[[]Dependency]
	failing atomic.Bool
}

// Serve answers on listener until Close. It is not ready until it is told so.
func Serve(listener net.Listener, log *slog.Logger) *Server {
	s := &Server{log: log, own: prometheus.NewRegistry()}
	errorLog := slog.NewLogLogger(log.Handler(), slog.LevelWarn)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{registry, s.own}, promhttp.HandlerOpts{
		// Compression is off, because a gzip writer needs far more memory than the page does.
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: errorLog, MaxRequestsInFlight: 8, DisableCompression: true,
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.readyz)
	s.web = &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10, ErrorLog: errorLog}
	go func() { _ = s.web.Serve(listener) }()
	return s
}

// Collect adds to what /metrics shows.
func (s *Server) Collect(collector prometheus.Collector) { s.own.MustRegister(collector) }

// Ready makes /readyz succeed whenever all of needs answer.
func (s *Server) Ready(needs []Dependency) { s.needs.Store(&needs) }

// Stopping makes /readyz fail.
func (s *Server) Stopping() { s.needs.Store(nil) }

// Close stops answering.
func (s *Server) Close() error { return s.web.Close() }

func (s *Server) readyz(w http.ResponseWriter, r *http.Request) {
	needs := s.needs.Load()
	if needs == nil {
		http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	for _, need := range *needs {
		if err := need.Ping(ctx); err != nil {
			// The cause may name hosts and users, so only the log gets it.
			if !s.failing.Swap(true) {
				s.log.Warn("not ready", "needs", need.Name, "error", err)
			}
			http.Error(w, need.Name+" cannot be reached: see this service's log, or run `turnstead doctor`", http.StatusServiceUnavailable)
			return
		}
	}
	if s.failing.Swap(false) {
		s.log.Info("serving again")
	}
	_, _ = fmt.Fprintln(w, "ok")
}
