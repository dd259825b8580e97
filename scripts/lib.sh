# shellcheck shell=bash
# Shared by the scripts here. Works with bash 3.2, which macOS ships.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TEST_TAGS=integration,failpoints
# Only root on Linux can start a second engine.
[ "$(id -u)$(uname -s)" != 0Linux ] || TEST_TAGS+=,engines
export ROOT TEST_TAGS

# Messages go to stderr, so that a script's stdout can be evaluated.
say() { printf '==> %s\n' "$*" >&2; }

die() {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

is_macos() { [ "$(uname -s)" = Darwin ]; }

can_install() { [ "$(id -u)" = 0 ] && have apt-get; }

# user_cache prints the directory that Go's os.UserCacheDir gives Turnstead.
user_cache() {
	if is_macos; then
		echo "$HOME/Library/Caches/turnstead"
	else
		echo "${XDG_CACHE_HOME:-$HOME/.cache}/turnstead"
	fi
}

# conda_packages NAME prints the pinned conda-forge packages of a set of programs that Debian lacks.
conda_packages() {
	case $1 in
	helm) echo kubernetes-helm=4.2.0 ;;
	kubernetes) echo kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 coredns=1.8.4 ;;
	postgres) echo postgresql=18.6 ;;
	gitea) echo gitea=1.25.5 ;;
	git-lfs) echo git-lfs=3.7.1 ;;
	python) echo python=3.11 pip protobuf=5.29.3 grpcio-tools=1.71.0 httpx=0.28.1 mypy=2.3.0 types-protobuf=7.34.1.20260518 ruff=0.16.9 hatchling=1.32.4 ;;
	node) echo nodejs=22.22.3 ;;
	minio) echo minio-server=2025.01.20.14.49.07 ;;
	podman) echo podman=5.8.2 ;;
	esac
}

# conda_prefix NAME prints where scripts/setup.sh puts them.
conda_prefix() {
	local parent
	parent=$(user_cache)
	# Root runs Postgres and Gitea as another user, who cannot enter root's home.
	case $1 in postgres | gitea) [ "$(id -u)" != 0 ] || parent=/var/cache/turnstead ;; esac
	echo "$parent/$1-$(conda_packages "$1" | cksum | cut -d ' ' -f 1)"
}

# have_node succeeds if the Node on PATH is new enough for the console's tools.
have_node() {
	have npm && node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 1000 + b >= 20019 ? 0 : 1)' 2>/dev/null
}

# Otherwise every script, and whatever it starts, gets the Node that scripts/setup.sh installs.
have_node || PATH=$(conda_prefix node)/bin:$PATH

# current_docker prints where scripts/setup.sh unpacks a current Docker.
current_docker() { echo "$(user_cache)/current-docker"; }

# apt_install installs Debian packages without starting their services.
apt_install() {
	local log policy=/usr/sbin/policy-rc.d
	say "Installing $*"
	log=$(mktemp)
	if ! (
		if [ ! -e "$policy" ]; then
			trap 'rm -f "$policy"' EXIT
			printf '#!/bin/sh\nexit 101\n' >"$policy"
			chmod +x "$policy"
		fi
		export DEBIAN_FRONTEND=noninteractive
		# One unreachable source fails the update, but need not fail the install.
		apt-get update || true
		apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
	) >"$log" 2>&1 </dev/null; then
		tail -n 20 "$log" >&2
		die "could not install $*; the full log is $log"
	fi
	rm -f "$log"
}

# Root's PATH does not always hold the directories of Debian's daemons.
PATH=$PATH:/usr/sbin:/sbin
