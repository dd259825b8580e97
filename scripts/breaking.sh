#!/usr/bin/env bash
# Fails if the protos that outlive a release have changed in a way that breaks
# the last one. With --renew, they then become the baseline.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

case ${1:-} in '' | --renew) ;; *) die "usage: $0 [--renew]" ;; esac
baseline=proto/baseline.binpb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/tool.sh buf
paths=(--path proto/turnstead/v1 --path proto/turnstead/config --path proto/turnstead/guest --path proto/turnstead/stored)
.cache/bin/buf build "${paths[@]}" --output "$work/current.binpb"

if [ -f $baseline ]; then
	say "buf breaking"
	.cache/bin/buf breaking "$work/current.binpb" --against $baseline --config buf.yaml ||
		die "that breaks clients, configs, images or databases of the last release; keep what is there, and add what is new beside it"
elif [ -z "${1:-}" ]; then
	die "$baseline is missing; restore it, or run: make baseline"
fi

if [ -n "${1:-}" ]; then
	.cache/bin/buf build "${paths[@]}" --exclude-source-info --output $baseline
	say "Renewed $baseline; commit it"
fi
