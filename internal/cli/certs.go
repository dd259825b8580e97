package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnstead/turnstead/internal/platform/rpc"
)

func newCerts() *cobra.Command {
	var days uint16
	var ifMissing bool
	cmd := &cobra.Command{
		Use:   "certs DIRECTORY",
		Short: "Make the certificates with which services on several hosts know each other",
		Args:  argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			files := rpc.CertificateFiles(dir)
			if _, err := rpc.Credentials(files); ifMissing && err == nil {
				printf(cmd.OutOrStdout(), "# Keeping the certificates in %s.\n", dir)
				return nil
			}
			for _, path := range []string{files.GetCaFile(), files.GetCertFile(), files.GetKeyFile()} {
				if _, err := os.Lstat(path); err == nil {
					return fmt.Errorf("%s already exists: use those files, remove them if they have expired, or name another directory", path)
				}
			}
			if err := rpc.WriteCertificates(dir, time.Duration(days)*24*time.Hour); err != nil {
				return err
			}
			printf(cmd.OutOrStdout(), "# Copy the directory to every host, and add this to the config.\nservices:\n  tls:\n    ca_file: %q\n    cert_file: %q\n    key_file: %q\n",
				files.GetCaFile(), files.GetCertFile(), files.GetKeyFile())
			return nil
		},
	}
	cmd.Flags().Uint16Var(&days, "days", 3650, "how long they are valid")
	cmd.Flags().BoolVar(&ifMissing, "if-missing", false, "do nothing if the directory has valid ones")
	return cmd
}
