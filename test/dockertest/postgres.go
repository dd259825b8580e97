package dockertest

import (
	"archive/tar"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/turnstead/turnstead/internal/platform/engine"
)

// postgresEntrypoint keeps the official image's contract: POSTGRES_USER,
// POSTGRES_PASSWORD and POSTGRES_DB set up an empty volume, the socket is
// trusted, and TCP needs the password.
const postgresEntrypoint = `#!/bin/bash
set -eu
if [ ! -s "$PGDATA/PG_VERSION" ]; then
	initdb --no-sync --encoding UTF8 --username "$POSTGRES_USER" --pwfile <(echo "$POSTGRES_PASSWORD")
	echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
	echo "CREATE DATABASE \"$POSTGRES_DB\"" | postgres --single postgres
fi
exec postgres -c "listen_addresses=*"
`

// PostgresImage returns the official image of this name if the engine has it or
// can pull it, and otherwise a stand-in made of this machine's Debian packages.
func PostgresImage(t testing.TB, official string) string {
	t.Helper()
	if _, err := engine.EnsureImage(t.Context(), Client(t), official, func() {}); err == nil {
		return official
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("make a stand-in for %s: %v", official, err)
		}
	}
	versions, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(versions) == 0 {
		t.Fatalf("run `docker pull %s`, or install Debian's postgresql", official)
	}
	bin := filepath.Dir(versions[0])
	programs := []string{"/bin/sh", "/bin/bash", "/bin/cat", "/bin/rm", "/bin/mv", "/bin/sleep"}
	for _, name := range []string{"initdb", "postgres", "pg_isready", "pg_dump", "pg_restore", "psql"} {
		programs = append(programs, filepath.Join(bin, name))
	}
	libraries, err := exec.CommandContext(t.Context(), "ldd", programs...).Output()
	must(err)
	paths := append(programs, filepath.Join(bin, "../lib/plpgsql.so"), filepath.Join(bin, "../lib/dict_snowball.so"), "/usr/share/postgresql", "/usr/share/zoneinfo/UTC")
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(string(libraries), -1) {
		paths = append(paths, match[1])
	}
	const data = "/var/lib/postgresql/data"
	return Import(t, func(w *tar.Writer) {
		added := map[string]bool{}
		add := func(path string, content []byte) {
			added[path] = true
			must(w.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}))
			_, err := w.Write(content)
			must(err)
		}
		for _, root := range paths {
			must(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
				if content, err := os.ReadFile(path); err == nil && !added[path] {
					add(path, content)
				}
				return err
			}))
		}
		add("/etc/passwd", []byte("postgres:x:999:999::/:/bin/sh\n"))
		add("/bin/docker-entrypoint.sh", []byte(postgresEntrypoint))
		for _, dir := range []string{data, "/var/run/postgresql"} {
			must(w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir[1:], Mode: 0o700, Uid: 999, Gid: 999}))
		}
	}, "ENV PATH=/bin:"+bin+" PGDATA="+data, "USER postgres", `ENTRYPOINT ["docker-entrypoint.sh"]`)
}
