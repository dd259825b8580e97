#!/usr/bin/env bash
# Runs test/platforms, with any arguments as flags of `go test`. It installs a
# current Docker, Postgres 18, MinIO and Podman beside the machine's own programs.
# The engine has its own socket, data and network, and is stopped afterwards.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

scripts/setup.sh platforms
PATH=$(current_docker)/usr/sbin:$(current_docker)/usr/bin:$PATH
# These come last, since their directories also hold other programs.
PATH=$PATH:$(conda_prefix postgres)/bin:$(conda_prefix minio)/bin:$(conda_prefix podman)/bin

export TURNSTEAD_ENGINE_RUN_DIR=/run/turnstead-platforms TURNSTEAD_ENGINE_DATA_DIR=/var/lib/turnstead-platforms
export TURNSTEAD_ENGINE_NAMESPACE=turnstead-platforms TURNSTEAD_ENGINE_SETTINGS='{"features": {"containerd-snapshotter": true}}'
export DOCKER_HOST=unix://$TURNSTEAD_ENGINE_RUN_DIR/docker.sock
unset DOCKER_CONTEXT DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_API_VERSION TURNSTEAD_TEST_IMAGE

# Each run starts with no image, so that it builds them all.
remove_engine() {
	scripts/engine.sh stop
	rm -rf "$TURNSTEAD_ENGINE_DATA_DIR"
}
remove_engine
trap remove_engine EXIT

make --no-print-directory image
# Downloads may need a proxy's variables, which the tests do not get.
go list -deps -test -tags platforms ./test/platforms >/dev/null
# The suite itself downloads the harnesses of the other architecture.
CGO_ENABLED=0 scripts/clean-env.sh env "npm_config_registry=${npm_config_registry:-}" \
	go test -v -count=1 -timeout 30m -tags platforms ./test/platforms "$@"
