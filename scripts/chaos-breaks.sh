#!/usr/bin/env bash
# Shows that the fault suite's checker can fail. Each patch in test/chaos/breaks
# breaks one mechanism in a copy of the tree, and names what the checker must
# then report as broken. Arguments choose patches by name, such as `epoch`.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

copy=$(mktemp -d)
image=turnstead-broken:$$
trap 'rm -rf "$copy"; docker rmi "$image" >/dev/null 2>&1 || true' EXIT
cd "$ROOT"
cp -R Makefile go.mod go.sum cmd deploy internal pkg scripts services test "$copy"
# No break concerns the console, so the copy gets only its Go package.
mkdir "$copy/console"
cp -R console/*.go console/dist "$copy/console"
cd "$copy"

patches=()
for name in "$@"; do patches+=("test/chaos/breaks/$name.patch"); done
[ $# -gt 0 ] || patches=(test/chaos/breaks/*.patch)

for patch in "${patches[@]}"; do
	say "Breaking it on purpose: $(head -n 1 "$patch")"
	tests=$(sed -n 's/^Tests: //p' "$patch")
	broken=$(sed -n 's/^Breaks: //p' "$patch")
	git apply "$patch"
	make --silent --old-file=console build VERSION=broken >/dev/null
	bin/turnstead image build --tag "$image" 2>/dev/null
	TURNSTEAD_TEST_IMAGE=$image scripts/clean-env.sh go test -count=1 -tags "$TEST_TAGS" -run "$tests" ./test/chaos >output 2>&1 || true
	if ! grep -m 1 -o "$broken is broken.\{0,200\}" output; then
		cat output >&2
		die "the checker did not report $broken"
	fi
	git apply --reverse "$patch"
done
say "The checker reported every break"
