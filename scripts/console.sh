#!/usr/bin/env bash
# Builds the console into console/dist/app, where the Go build embeds it, or lints it.
#
#   scripts/console.sh build | lint
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

source_checksum() {
	find console sdk/typescript/src \( -name node_modules -o -name dist \) -prune -o -type f -exec cksum {} + | sort -k 3 | cksum
}

enter_console() {
	scripts/setup.sh console
	PATH=$ROOT/console/node_modules/.bin:$PATH
	cd console
}

case ${1:-} in
build)
	checksum=$(source_checksum)
	[ "$checksum" != "$(cat .cache/console 2>/dev/null)" ] || [ ! -f console/dist/app/index.html ] || exit 0
	say "Building the console"
	enter_console
	vite build --logLevel warn
	mkdir -p ../.cache
	echo "$checksum" >../.cache/console
	;;
lint)
	say "ESLint and tsc, on the console"
	enter_console
	eslint
	tsc --noEmit
	;;
*) die "usage: $0 build | lint" ;;
esac
