#!/usr/bin/env bash
# Regenerates the committed code. With --check, fails if that changed any file.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

checksums() {
	local file
	git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
		[ ! -f "$file" ] || printf '%s\0' "$file"
	done | xargs -0 cksum | sort -k 3
}

generate() {
	scripts/tool.sh buf protoc sqlc
	say "Generating code from the protos and the SQL"
	PATH=$ROOT/.cache/bin:$PATH
	buf generate
	sqlc generate
	scripts/sdk.sh generate
}

case ${1:-} in
'') generate ;;
--check)
	before=$(checksums)
	generate
	diff <(echo "$before") <(checksums) >&2 || die "generated code was out of date; it has been regenerated, so commit it"
	;;
*) die "usage: $0 [--check]" ;;
esac
