package devdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// oldestMajor is the oldest Postgres that a new cluster is made with.
const oldestMajor = 14

var errNoBinaries = errors.New("no Postgres server is installed")

// installDirs are where Debian, Red Hat, Homebrew and Postgres.app keep the server, off PATH.
var installDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var majorPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns the directory of the given major version of Postgres,
// or of the newest if major is 0. It passes over any that the user cannot run.
func findBinaries(ctx context.Context, major int, user account) (string, error) {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range installDirs {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	best := ""
	bestMajor := oldestMajor - 1
	for _, dir := range dirs {
		if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil || !filepath.IsAbs(dir) {
			continue
		}
		out, _ := user.command(ctx, filepath.Join(dir, "postgres"), "--version").Output()
		match := majorPattern.FindSubmatch(out)
		if match == nil {
			continue
		}
		found, _ := strconv.Atoi(string(match[1]))
		if found == major {
			return dir, nil
		}
		if major == 0 && found > bestMajor {
			best = dir
			bestMajor = found
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case major != 0:
		return "", fmt.Errorf("the data was made by Postgres %d, which is not installed; install it (postgresql-%[1]d on Debian, postgresql@%[1]d in Homebrew) or use a new data directory", major)
	case best == "":
		return "", errNoBinaries
	}
	return best, nil
}
