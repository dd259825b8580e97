#!/usr/bin/env bash
# Runs a command with only the variables that Go and Docker need, so that no
# test or demo can pick up a model key or cloud credentials.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

allowed="PATH HOME USER LOGNAME TMPDIR TERM LANG NO_COLOR CI XDG_CACHE_HOME XDG_CONFIG_HOME SSL_CERT_FILE SSL_CERT_DIR
	GOROOT GOPATH GOCACHE GOMODCACHE GOTMPDIR GOENV GOFLAGS GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOTOOLCHAIN GOMAXPROCS CGO_ENABLED CC
	DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_API_VERSION
	TURNSTEAD_TEST_IMAGE"

# The AWS SDK would otherwise look in the home directory and at the metadata service.
kept=(AWS_EC2_METADATA_DISABLED=true AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null)
for name in $allowed; do
	[ -z "${!name:-}" ] || kept+=("$name=${!name}")
done
exec env -i "${kept[@]}" "$@"
