#!/usr/bin/env bash
# Builds the release archives and their checksums in dist/. The same source,
# version and Go give the same bytes.
#
#   scripts/dist.sh VERSION
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

version=${1:-}
[[ $version =~ ^[A-Za-z0-9][A-Za-z0-9._+-]*$ ]] || die "\"$version\" cannot be a version; run, for example: make dist VERSION=v1.0.0"
tar=tar
if have gtar; then tar=gtar; fi
[[ $($tar --version) == *GNU* ]] || die "the archives need GNU tar; run: brew install gnu-tar"
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || echo 946684800)}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
common=$work/common
mkdir -p "$work/dist" "$common/completions"

# build OS ARCH COMMAND OUTPUT
build() {
	say "Building $3 for $1/$2"
	CGO_ENABLED=0 GOOS=$1 GOARCH=$2 GOAMD64=v1 GOARM64=v8.0 GOFLAGS='' go build -trimpath -buildvcs=false \
		-ldflags "-s -w -X github.com/turnstead/turnstead/internal/platform/version.Version=$version" -o "$4" "./cmd/$3"
}

scripts/console.sh build
for arch in amd64 arm64; do
	# Every archive has both guests, since the engine's architecture need not be the machine's.
	build linux $arch turnstead-guest "$common/turnstead-guest-linux-$arch"
	build linux $arch turnstead "$work/linux_$arch/turnstead"
	build darwin $arch turnstead "$work/darwin_$arch/turnstead"
done

for shell in bash zsh fish; do
	"$work/$(go env GOHOSTOS)_$(go env GOHOSTARCH)/turnstead" completion $shell >"$common/completions/turnstead.$shell"
done
$tar -c LICENSE README.md docs docker-compose.yml deploy/compose deploy/helm deploy/monitoring | $tar -x -C "$common"

for platform in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64; do
	name=turnstead_${version}_$platform.tar.gz
	say "Packing dist/$name"
	cp -R "$common/." "$work/$platform"
	(cd "$work/$platform" && LC_ALL=C && $tar -c --format=gnu --sort=name --mtime="@$epoch" --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX -- *) |
		gzip -n >"$work/dist/$name"
done
say "Packing the clients"
scripts/sdk.sh pack-typescript "$version" "$work/dist"
SOURCE_DATE_EPOCH=$epoch scripts/sdk.sh pack-python "$version" "$work/dist"
(cd "$work/dist" && if have sha256sum; then sha256sum -- *; else shasum -a 256 -- *; fi) >"$work/checksums.txt"

rm -rf dist
mv "$work/dist" dist
mv "$work/checksums.txt" dist/
