#!/usr/bin/env bash
# Runs every suite. `make test` sets up what they need first.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

# Go's test cache cannot see a change in the image or the engine, hence -count=1.
go_test() { scripts/clean-env.sh go test -count=1 -timeout 20m -tags "$TEST_TAGS" "$@"; }

# Downloads may need a proxy's variables, which the tests do not get.
go list -deps -test -tags "$TEST_TAGS" ./... >/dev/null

[[ $TEST_TAGS == *engines* ]] || say "Leaving out the test of two engines, which needs root on Linux"

status=0
say "Running the tests with the race detector"
CGO_ENABLED=1 go_test -race ./... || status=1

bulk=$(find . -name '.?*' -prune -o -name '*_test.go' -exec grep -l '^func TestBulk' {} + | sed 's|/[^/]*$||' | sort -u) || true
if [ -n "$bulk" ]; then
	say "Running the bulk tests without it"
	# shellcheck disable=SC2086 # one word for each package
	go_test -run '^TestBulk' $bulk || status=1
fi
exit $status
