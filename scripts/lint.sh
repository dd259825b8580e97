#!/usr/bin/env bash
# Runs the static checks, quickest first.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$ROOT"

# sources lists the files that match and that git does not ignore, each ended by a NUL.
sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

say gofmt
unformatted=$(sources '*.go' | xargs -0 "$(go env GOROOT)/bin/gofmt" -l)
[ -z "$unformatted" ] || die "some files are not formatted; run: gofmt -w $(echo "$unformatted" | xargs)"

scripts/setup.sh lint
say shellcheck
sources '*.sh' .ci/run | xargs -0 shellcheck --external-sources

scripts/sdk.sh lint
scripts/console.sh lint
(cd test/browser && node_modules/.bin/eslint)

say "go vet"
go vet ./...
go vet -tags "$TEST_TAGS,helm,bench,platforms" ./...

say "helm lint, and the chart's rendering"
PATH=$(conda_prefix helm)/bin:$PATH scripts/clean-env.sh go test -count=1 -tags helm ./deploy/helm

scripts/tool.sh buf golangci-lint
say "buf lint"
.cache/bin/buf lint

say golangci-lint
.cache/bin/golangci-lint run ./...
