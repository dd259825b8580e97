#!/usr/bin/env bash
# Runs the suites that need a cluster, with any arguments as flags of `go test`.
# `make test-helm` builds their images first. A cluster that was running is left so.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

suites=(./services/sandboxd/internal/provider/kubernetes ./test/helm)
# Nothing can be downloaded in the cluster's network.
go list -deps -test -tags helm "${suites[@]}" >/dev/null

scripts/cluster.sh run true 2>/dev/null || trap 'scripts/cluster.sh stop' EXIT
scripts/cluster.sh start
say "Loading the images"
scripts/cluster.sh load turnstead:helm-test turnstead-sandbox:helm-test
scripts/clean-env.sh scripts/cluster.sh run go test -v -count=1 -p 1 -timeout 30m -tags helm "${suites[@]}" "$@"
