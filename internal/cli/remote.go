package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/pkg/client"
)

// remote is what a command that calls a gateway works with.
type remote struct {
	*client.Client
	in       io.Reader
	out, err io.Writer
	json     bool
}

// remoteCommand makes cmd one that calls a gateway, and gives it the flags for that.
func remoteCommand(cmd *cobra.Command, run func(ctx context.Context, r *remote, args []string) error) *cobra.Command {
	var server, caFile string
	r := &remote{}
	cmd.Flags().StringVar(&server, "server", "", "the gateway's URL (default $TURNSTEAD_SERVER, or http://"+defaultListen+"); $TURNSTEAD_KEY holds the key or token")
	cmd.Flags().StringVar(&caFile, "ca-file", "", "the PEM authority to trust for an https server (default $TURNSTEAD_CA_FILE, or the system's)")
	cmd.Flags().BoolVar(&r.json, "json", false, "print JSON, one object a line")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		server = cmp.Or(server, os.Getenv("TURNSTEAD_SERVER"), "http://"+defaultListen)
		// The variable may be meant for another server, so it is ignored for one without TLS. The flag is not.
		if strings.HasPrefix(strings.ToLower(strings.TrimSpace(server)), "https://") {
			caFile = cmp.Or(caFile, os.Getenv("TURNSTEAD_CA_FILE"))
		}
		trusted, err := loadAuthority(caFile)
		if err != nil {
			return err
		}
		r.Client, err = client.New(server, client.WithToken(os.Getenv("TURNSTEAD_KEY")), client.WithTLS(trusted))
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		r.in = cmd.InOrStdin()
		r.out = cmd.OutOrStdout()
		r.err = cmd.ErrOrStderr()
		// A wrong address should fail now, and not after the client's patience with a restart.
		_, err = r.Agents.GetCaller(cmd.Context(), &apiv1.GetCallerRequest{})
		switch status.Code(err) {
		case codes.OK:
			return run(cmd.Context(), r, args)
		case codes.Unauthenticated:
			return fmt.Errorf("%s refused the token in TURNSTEAD_KEY: %s", server, status.Convert(err).Message())
		case codes.PermissionDenied:
			return err
		default:
			return connectionError(server, status.Convert(err).Message())
		}
	}
	return cmd
}

// loadAuthority returns TLS settings that trust the authority in a file, or nil if no file is named.
func loadAuthority(caFile string) (*tls.Config, error) {
	if caFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("%w: correct --ca-file or TURNSTEAD_CA_FILE", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(bom.Strip(text)) {
		return nil, fmt.Errorf("%s holds no PEM certificate: name the file of the authority that signed the gateway's", caFile)
	}
	return &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12}, nil
}

// connectionError explains a failure to connect, of which gRPC keeps only the text.
func connectionError(server, cause string) error {
	if _, why, refused := strings.Cut(cause, "x509: "); refused {
		return fmt.Errorf("the certificate of %s is not accepted (%s): use a name that it has, and give a private authority with --ca-file", server, strings.TrimRight(why, `"`))
	}
	switch {
	case strings.Contains(cause, "does not look like a TLS handshake"):
		return fmt.Errorf("%s does not serve TLS: write http://, or set gateway.tls", server)
	case strings.Contains(cause, "server preface"):
		return fmt.Errorf("no Turnstead gateway answers at %s, though something listens there: write https:// if it serves TLS, or name another with --server", server)
	}
	return fmt.Errorf("no Turnstead gateway answers at %s: start `turnstead dev`, or name another with --server", server)
}

// collect reads pages until it has limit items, or all if limit is 0.
func collect[T any](limit int, page func(size int32, token string) (items []T, next string, err error)) (all []T, err error) {
	const maxPage = 1000
	token := ""
	for {
		size := maxPage
		if limit > 0 {
			size = min(size, limit-len(all))
		}
		var items []T
		items, token, err = page(int32(size), token)
		all = append(all, items...)
		if err != nil || token == "" || (limit > 0 && len(all) >= limit) {
			return all, err
		}
	}
}

func addLimit(cmd *cobra.Command, limit *int) {
	cmd.Flags().IntVarP(limit, "limit", "n", 20, "how many to show; 0 for all")
}
