#!/usr/bin/env bash
# Puts the tools that tools/NAME/go.mod pins into .cache/bin.
#
#   scripts/tool.sh NAME...
#
# Each version is built once, in the user's cache, where other checkouts find it.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# -gt 0 ] || die "usage: $0 NAME..., where NAME is a directory of tools/"
mkdir -p "$ROOT/.cache/bin"
for name in "$@"; do
	module=$ROOT/tools/$name
	[ -f "$module/go.mod" ] || die "there is no tool $name; see the directories of tools/"
	key=$({ cat "$module/go.mod" "$module/go.sum" && go -C "$module" version; } | git hash-object --stdin)
	built=$(user_cache)/tools/$name-${key:0:16}
	if [ ! -d "$built" ]; then
		say "Building $name, which can take minutes the first time"
		mkdir -p "$built.$$"
		trap 'rm -rf "$built.$$"' EXIT
		CGO_ENABLED=0 GOOS='' GOARCH='' GOBIN=$built.$$ go -C "$module" install tool
		[ -d "$built" ] || mv "$built.$$" "$built"
		rm -rf "$built.$$"
	fi
	ln -sf "$built"/* "$ROOT/.cache/bin/"
done
