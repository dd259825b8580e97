package visits

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/rpc"
)

// localDomain needs no DNS record, since browsers take every name below it for their own machine.
const localDomain = "localhost"

// Origins gives each preview an origin of its own: its id, below previews.domain.
type Origins struct {
	domain             config.PreviewDomain
	isSet              bool
	httpPort, grpcPort string
}

// NewOrigins takes a config that has been checked, and the addresses of the gateway's two ports.
func NewOrigins(cfg *configv1.Config, http, grpc net.Addr) Origins {
	written := cfg.GetPreviews().GetDomain()
	o := Origins{isSet: written != ""}
	o.domain, _ = config.ParsePreviewDomain(cmp.Or(written, localDomain))
	_, o.httpPort, _ = net.SplitHostPort(http.String())
	_, o.grpcPort, _ = net.SplitHostPort(grpc.String())
	if o.isLocal() && cfg.GetGateway().GetTls() == nil {
		o.domain.Scheme = cmp.Or(o.domain.Scheme, "http")
	}
	o.domain.Scheme = cmp.Or(o.domain.Scheme, "https")
	return o
}

func (o Origins) isLocal() bool { return strings.HasSuffix("."+o.domain.Name, "."+localDomain) }

// Check fails if a caller that has reached the gateway at this host could not open a preview.
func (o Origins) Check(apiHost string) error {
	if !o.isSet && !rpc.IsLoopback(apiHost) {
		return failure.New(failure.InvalidState, "previews have no address but localhost, which this call has not come to: set previews.domain")
	}
	return nil
}

// Of returns a preview's origin, for a caller that has reached the gateway at apiHost.
func (o Origins) Of(preview uuid.UUID, apiHost string) url.URL {
	port := o.domain.Port
	// Below localhost the port is the caller's, which differs from the gateway's own if it is published or forwarded.
	if port == "" && o.isLocal() {
		_, port, _ = net.SplitHostPort(apiHost)
		if port == o.grpcPort {
			port = o.httpPort
		}
	}
	return url.URL{Scheme: o.domain.Scheme, Host: strings.TrimSuffix(preview.String()+"."+o.domain.Name+":"+port, ":")}
}

// Pattern returns the expression that matches every preview in a content security policy.
func (o Origins) Pattern() string {
	port := o.domain.Port
	if port == "" && o.isLocal() {
		port = "*"
	}
	return strings.TrimSuffix(o.domain.Scheme+"://*."+o.domain.Name+":"+port, ":")
}

// previewAt returns the preview that a request's Host names, if any.
func (o Origins) previewAt(host string) (uuid.UUID, bool) {
	label, isBelow := strings.CutSuffix(hostname(host), "."+o.domain.Name)
	id, err := uuid.Parse(label)
	return id, isBelow && err == nil && id.String() == label
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}
