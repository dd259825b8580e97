package guest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/podlink"
)

// servePod is serve in a Kubernetes pod. Anyone may reach its port, the workload
// too, and only sandboxd gets through the handshake.
func servePod() error {
	security, err := podlink.Server(os.Getenv(layout.PodLinkVariable))
	if err != nil {
		return err
	}
	// The workload inherits what is left. The kubelet adds the API server's address to every container.
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if name == layout.PodLinkVariable || strings.HasPrefix(name, "KUBERNETES_SERVICE_") || strings.HasPrefix(name, "KUBERNETES_PORT") {
			_ = os.Unsetenv(name)
		}
	}
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}); err != nil {
		return fmt.Errorf("turn off core dumps: %w", err)
	}
	return serve(func() (net.Listener, error) { return net.Listen("tcp", ":"+strconv.Itoa(layout.PodLinkPort)) },
		grpc.Creds(credentials.NewTLS(security)),
		grpc.ConnectionTimeout(startTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: podlink.KeepaliveTime, Timeout: podlink.KeepaliveTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: podlink.KeepaliveTime / 2, PermitWithoutStream: true}))
}

// makePodMounts makes the directories that the guest's container mounts. A volume
// itself belongs to root, so the workload could not set its mode or its times.
func makePodMounts(volumes []string) error {
	unix.Umask(0)
	for _, volume := range volumes {
		if err := os.MkdirAll(filepath.Join(volume, layout.PodMountDir), 0o755); err != nil {
			return err
		}
	}
	return nil
}
