package devdb

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

const ownerDirVariable = "DEVDB_TEST_OWNER_DIR"

var quick = map[string]string{"fsync": "off", "max_connections": "17", "listen_addresses": "*"}

// TestMain doubles as an owner process for tests to kill.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	c, err := Start(context.Background(), Options{Dir: dir, Settings: quick})
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(c.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), Options{Dir: dir, Settings: quick})
	must(t, err)
	t.Cleanup(func() { must(t, c.Stop()) })
	return c
}

func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

const keepNote = "create table note as select 'kept é' as text; select text from note"

func wantNote(t *testing.T, c *Cluster) {
	t.Helper()
	if got := query(t, c.URL(), "select text from note"); got != "kept é" {
		t.Fatalf("note = %q", got)
	}
}

func wantError(t *testing.T, opts Options, text string) {
	t.Helper()
	c, err := Start(t.Context(), opts)
	if err == nil {
		must(t, c.Stop())
	}
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("error = %v, want one with %q", err, text)
	}
}

func wantPrivateAndDurable(t *testing.T, c *Cluster) {
	t.Helper()
	got := query(t, c.URL(), "select concat_ws(' ', current_setting('server_encoding'), current_setting('listen_addresses'), current_setting('max_connections'))")
	if got != "UTF8 127.0.0.1 17" {
		t.Errorf("settings = %q", got)
	}
	if _, err := pgx.Connect(t.Context(), connectionURL("wrong", c.port)); err == nil {
		t.Error("a wrong password was accepted")
	}
	query(t, c.URL(), keepNote)
	url := c.URL()
	started := query(t, c.URL(), "select pg_postmaster_start_time()")
	must(t, c.Restart(t.Context()))
	if query(t, url, "select pg_postmaster_start_time()") == started {
		t.Error("Restart kept the old server")
	}
	wantNote(t, c)
}

func TestLifeInAnAwkwardDirectory(t *testing.T) {
	private := t.TempDir()
	must(t, os.Chmod(private, 0o700))
	t.Chdir(private)
	dir := filepath.Join("it's a $dir", strings.Repeat("long ", 40), strings.Repeat("x", 200))
	c := start(t, dir)
	wantPrivateAndDurable(t, c)
	if info, err := os.Stat(private); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the parent was loosened: %v, %v", info, err)
	}
	if _, err := Start(t.Context(), Options{Dir: dir}); !errors.Is(err, ErrInUse) {
		t.Errorf("second Start: %v, want ErrInUse", err)
	}
	must(t, c.Stop())

	wantError(t, Options{Dir: dir, Settings: map[string]string{"no_such_setting": "1"}}, "no_such_setting")

	again := start(t, dir)
	if again.URL() != c.URL() {
		t.Error("the URL changed although the port was free")
	}
	must(t, again.Stop())

	squatter, err := net.Listen("tcp", loopback(c.port))
	must(t, err)
	defer squatter.Close()
	moved := start(t, dir)
	wantNote(t, moved)
	must(t, moved.Stop())

	must(t, os.Remove(filepath.Join(dir, "password")))
	wantError(t, Options{Dir: dir}, "refuses the password")
	must(t, os.WriteFile(filepath.Join(dir, "cluster/data/PG_VERSION"), []byte("99\n"), 0o600))
	wantError(t, Options{Dir: dir}, "postgresql-99")
}

func startOwner(t *testing.T, dir string) (kill func(), url string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), ownerDirVariable+"="+dir)
	_, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	url, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return func() { must(t, cmd.Process.Kill()); _ = cmd.Wait() }, strings.TrimSpace(url)
}

func TestCrashes(t *testing.T) {
	dir := t.TempDir()
	kill, url := startOwner(t, dir)
	query(t, url, keepNote)
	wantError(t, Options{Dir: dir}, "in use by another process")

	t.Log("a killed owner leaves no server")
	kill()
	lock, err := os.Open(filepath.Join(dir, "server.lock"))
	must(t, err)
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	must(t, unlock(lock))
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Fatal("the server outlived its owner")
	}

	t.Log("a start straight after the kill succeeds")
	kill, _ = startOwner(t, dir)
	kill()
	c := start(t, dir)
	wantNote(t, c)

	t.Log("so does one after the server itself was killed")
	pid, err := strconv.Atoi(query(t, c.URL(), `select split_part(pg_read_file('postmaster.pid'), E'\n', 1)`))
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	must(t, c.Restart(t.Context()))
	wantNote(t, c)

	t.Log("a server that was left running is replaced")
	must(t, unlock(c.lock))
	c.lock = nil
	wantNote(t, start(t, dir))
}

func TestNeitherBinariesNorEngine(t *testing.T) {
	dirs := installDirs
	t.Cleanup(func() { installDirs = dirs })
	installDirs = nil
	t.Setenv("PATH", "")
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none"))
	wantError(t, Options{Dir: t.TempDir()}, "apt-get install postgresql")
}
