package sandboxd

import (
	"context"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/platform/bom"
	"github.com/turnstead/turnstead/internal/postgres"
	"github.com/turnstead/turnstead/services/sandboxd/internal/vault"
)

// openVault warns of secrets that are under a key which this replica lacks, as after a restore without the key.
func openVault(ctx context.Context, cfg *configv1.Config, db *postgres.DB, log *slog.Logger, opts Options) (*vault.Vault, error) {
	keys, err := vault.LoadKeys(cfg, opts.Getenv, opts.SecretsKeyFile)
	if err != nil {
		return nil, err
	}
	v := &vault.Vault{Config: cfg, DB: db, Keys: keys}
	unreadable, err := v.CountUnreadable(ctx)
	if err != nil {
		return nil, fmt.Errorf("look at the stored secrets: %w", err)
	}
	if unreadable > 0 {
		log.Warn("some secrets are under a key that this sandboxd does not have: add that key, or have them put again",
			"secrets", unreadable, "variable", component.KeyVariable(cfg))
	}
	return v, nil
}

// loadAuthorities returns the system's with those of proxy.ca_file, or nil if that is not set.
func loadAuthorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%w: correct proxy.ca_file", err)
	}
	authorities, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !authorities.AppendCertsFromPEM(bom.Strip(text)) {
		return nil, fmt.Errorf("%s holds no PEM certificate: correct proxy.ca_file", file)
	}
	return authorities, nil
}
