#!/usr/bin/env bash
# Makes sure that the programs for a task are installed: as root on Debian by
# installing them, and otherwise by printing the command that does.
#
#   scripts/setup.sh console | image | demo | test | bench | lint | sdk | cluster | platforms
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

missing=

# Where internal/stack/devdb looks.
have_postgres() {
	local dir
	have initdb && return
	for dir in /usr/lib/postgresql/* /usr/pgsql-* /opt/homebrew/opt/postgresql* /usr/local/opt/postgresql* \
		/home/linuxbrew/.linuxbrew/opt/postgresql* /Applications/Postgres.app/Contents/Versions/*; do
		[ -x "$dir/bin/initdb" ] && return
	done
	return 1
}

# install_seaweedfs provides the S3 server, where test/s3test looks for it.
install_seaweedfs() {
	local dir
	dir=$(user_cache)/seaweedfs
	if have weed || [ -x "$dir/bin/weed" ]; then return; fi
	if have micromamba; then
		say "Installing SeaweedFS"
		rm -rf "$dir"
		micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge seaweedfs >&2 && return
	fi
	die "the tests need SeaweedFS as an S3 server: put its weed program on PATH (brew install seaweedfs, or a release of it), or install micromamba"
}

# install_compose provides Compose 2 or newer, where test/compose looks for it. Debian 12 has only version 1.
install_compose() {
	local dir
	dir=$(user_cache)/docker-compose
	if docker compose version >/dev/null 2>&1 || [ -x "$dir/bin/docker-compose" ]; then return; fi
	if have micromamba; then
		say "Installing Docker Compose"
		rm -rf "$dir"
		micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge docker-compose=5.5.1 >&2 && return
	fi
	die "the tests need docker compose: install Docker's Compose plugin, or micromamba"
}

# install_pinned NAME PROGRAM installs conda_packages NAME. Without micromamba, a PROGRAM on PATH must do.
install_pinned() {
	local dir
	dir=$(conda_prefix "$1")
	if [ -x "$dir/bin/$2" ]; then
		return
	elif have micromamba; then
		say "Installing $(conda_packages "$1")"
		rm -rf "$dir"
		# shellcheck disable=SC2046 # one word for each package
		micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge $(conda_packages "$1") >&2
	else
		have "$2" || die "$2 is missing: install micromamba, or put these on PATH: $(conda_packages "$1")"
	fi
}

# install_current_docker unpacks the engine of Debian unstable into a directory, and installs
# nothing of it on the machine. Its runc needs a newer C library, so the machine's own is used.
install_current_docker() {
	local dir work mirror package options
	dir=$(current_docker)
	[ ! -x "$dir/usr/sbin/dockerd" ] || return 0
	say "Unpacking a current Docker into $dir"
	work=$dir.partial
	rm -rf "$dir" "$work"
	mkdir -p "$work/lists/partial" "$work/root"
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$' || true)
	[ -n "$mirror" ] || die "apt has no source of Debian's packages; unpack dockerd, docker and containerd below $dir/usr"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"
	options=(-qq -o APT::Sandbox::User=root -o Dir::Etc::SourceParts=- -o "Dir::Etc::SourceList=$work/sources.list"
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
	apt-get "${options[@]}" update --error-on=any >&2 || die "cannot read Debian unstable; if a key is missing, upgrade debian-archive-keyring"
	(cd "$work" && apt-get "${options[@]}" download docker.io/sid docker-cli/sid containerd/sid >&2)
	for package in "$work"/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
	"$work/root/usr/sbin/dockerd" --version >&2 || die "the Docker of Debian unstable does not run on this machine; use a newer Debian"
	mv "$work/root" "$dir"
	rm -rf "$work"
}

# install_node_modules DIRECTORY installs a package's dependencies, unless those of its lock file are there.
install_node_modules() {
	local dir=$ROOT/$1
	! cmp -s "$dir/package-lock.json" "$dir/node_modules/.installed" || return 0
	have_node || ! have micromamba || install_pinned node node
	# The shell may remember where an older Node was.
	hash -r
	have_node || die "$1 needs Node 20.19 or newer, with npm: install it, or micromamba"
	say "Installing the dependencies of $1"
	(cd "$dir" && npm ci --ignore-scripts --loglevel error >&2 && cp package-lock.json node_modules/.installed)
}

need() { missing="$missing $*"; }

case ${1:-} in
console) install_node_modules console ;;
image)
	# Without these the engine's registry serves, so only root is given them.
	if can_install; then
		have debootstrap || need debootstrap
		[ -n "${npm_config_registry:-}" ] || have npm || need npm
		[ -e /etc/ssl/certs/ca-certificates.crt ] || need ca-certificates
	fi
	;;
demo)
	# Without local binaries, Postgres runs in a container.
	if can_install; then have_postgres || need postgresql; fi
	;;
test)
	have_postgres || need postgresql
	have pgbouncer || need pgbouncer
	install_seaweedfs
	install_compose
	install_pinned gitea gitea
	# Debian's package would turn its filter on for every repository of this machine.
	install_pinned git-lfs git-lfs
	"$0" sdk
	have chromium || need chromium
	install_node_modules test/browser
	# These two go into a sandbox, as the workspace of a preview.
	install_node_modules test/browser/app
	install_pinned node node
	# Like npm, this is tried through the proxy.
	python3 -m pip --version >/dev/null 2>&1 || need python3-pip
	# The race detector needs cgo on Linux.
	is_macos || echo '#include <stdlib.h>' | "$(go env CC)" -E - >/dev/null 2>&1 || need gcc libc6-dev
	;;
bench)
	have_postgres || need postgresql
	have zstd || need zstd
	have chromium || need chromium
	install_node_modules test/browser
	;;
lint)
	have shellcheck || need shellcheck
	install_pinned helm helm
	install_node_modules test/browser
	;;
sdk)
	install_pinned python mypy
	install_node_modules sdk/typescript
	;;
cluster)
	have containerd || need containerd
	have ip || need iproute2
	have iptables || need iptables
	have ipset || need ipset
	have openssl || need openssl
	[ -x /usr/lib/cni/bridge ] || need containernetworking-plugins
	install_pinned helm helm
	install_pinned kubernetes kubelet
	;;
platforms)
	can_install || die "the test of current platforms needs root on Debian"
	have runc || need runc
	have ip || need iproute2
	have iptables || need iptables
	install_current_docker
	install_pinned postgres initdb
	install_pinned minio minio
	install_pinned podman podman
	;;
*) die "usage: $0 console | image | demo | test | bench | lint | sdk | cluster | platforms" ;;
esac

if [ -z "$missing" ]; then
	exit 0
elif can_install; then
	# shellcheck disable=SC2086 # one word for each package
	apt_install $missing
elif is_macos; then
	die "programs are missing; run: brew install${missing/postgresql/postgresql@17}"
else
	die "programs are missing; run (or use your system's equivalent): sudo apt-get install$missing"
fi
