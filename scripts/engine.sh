#!/usr/bin/env bash
# Makes sure that a Docker engine is running.
#
#   eval "$(scripts/engine.sh env)"   ensure an engine and point this shell at it
#   scripts/engine.sh start           ensure an engine
#   scripts/engine.sh stop            stop the private engine; its images are kept
#
# A running engine is used as it is. As root with none, this starts a private
# one in a network namespace of its own, so that its bridge and firewall rules
# stay off the machine.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# Short, because a socket's path is limited to about 100 bytes.
run_dir=${TURNSTEAD_ENGINE_RUN_DIR:-/run/turnstead-engine}
data_dir=${TURNSTEAD_ENGINE_DATA_DIR:-/var/lib/turnstead-engine}
# The engine's daemon.json.
settings=${TURNSTEAD_ENGINE_SETTINGS:-'{}'}
# It keeps engines apart that share the machine's containerd, as they do if one is running.
namespace=${TURNSTEAD_ENGINE_NAMESPACE:-turnstead}
private_host=unix://$run_dir/docker.sock

answers() { have docker && docker version >/dev/null 2>&1; }

private_answers() { DOCKER_CONTEXT='' DOCKER_HOST=$private_host DOCKER_TLS_VERIFY='' answers; }

# private_pids NAME lists the processes whose name starts with NAME and that
# were given a path in run_dir. A pid file could name a reused pid.
private_pids() {
	local proc name
	for proc in /proc/[0-9]*; do
		read -r name 2>/dev/null <"$proc/comm" || continue
		if [[ $name == "$1"* ]] && grep -qsaF -- "$run_dir/" "$proc/cmdline"; then
			echo "${proc#/proc/}"
		fi
	done
}

# end_private SIGNAL NAME fails if they have not all ended after 30 seconds.
end_private() {
	local pid waited=0
	for pid in $(private_pids "$2"); do kill "-$1" "$pid" 2>/dev/null || true; done
	while [ -n "$(private_pids "$2")" ]; do
		waited=$((waited + 1))
		[ $waited -lt 150 ] || return 1
		sleep 0.2
	done
}

# clear_private ends what is left of the private engine and removes its runtime state.
clear_private() {
	local shim status mount
	end_private TERM dockerd || end_private KILL dockerd || die "the private engine does not end"
	# The containers of an engine that was killed live on as children of its shims.
	for shim in $(private_pids containerd-shim); do
		{ grep -ls "^PPid:.$shim\$" /proc/[0-9]*/status || true; } | while read -r status; do
			kill -KILL "${status//[^0-9]/}" 2>/dev/null || true
		done
	done
	end_private KILL containerd || die "the private engine's containerd does not end"
	awk -v run="$run_dir/" -v data="$data_dir/" '$2 "/" != data && (index($2, run) == 1 || index($2, data) == 1) { print $2 }' /proc/mounts |
		sort -r | while read -r mount; do umount -l "$mount"; done
	rm -rf "$run_dir/exec" "$run_dir/docker.pid" "$run_dir/docker.sock"
}

lock_private() {
	mkdir -p "$run_dir"
	exec 9>"$run_dir/lock"
	flock 9
}

start_private() {
	local pid waited=0
	lock_private
	private_answers && return
	if ! { have dockerd && have docker && have iptables && have ip; }; then
		can_install || die "no Docker engine is installed; install one: https://docs.docker.com/engine/install/"
		# Debian 13 moved the client into a package of its own.
		apt_install docker.io iptables iproute2
		have docker || apt_install docker-cli
	fi
	say "Starting a private Docker engine at $private_host (stop it with scripts/engine.sh stop)"
	clear_private
	mkdir -p "$data_dir"
	echo "$settings" >"$run_dir/daemon.json"
	env -i PATH="$PATH" setsid unshare --net sh -c 'ip link set lo up && exec dockerd "$@"' dockerd \
		--config-file "$run_dir/daemon.json" --host "$private_host" --pidfile "$run_dir/docker.pid" \
		--data-root "$data_dir" --exec-root "$run_dir/exec" \
		--containerd-namespace "$namespace" --containerd-plugins-namespace "$namespace-plugins" \
		</dev/null >"$run_dir/log" 2>&1 9>&- &
	pid=$!
	until private_answers; do
		waited=$((waited + 1))
		if ! kill -0 $pid 2>/dev/null || [ $waited -gt 450 ]; then
			tail -n 15 "$run_dir/log" >&2
			die "the private engine did not start; its log is $run_dir/log"
		fi
		sleep 0.2
	done
}

export_host() { printf 'export DOCKER_HOST=%q\n' "$1"; }

# ensure prints what a shell must export to reach a running engine.
ensure() {
	if [ "${DOCKER_HOST:-}" != "$private_host" ]; then
		if answers; then
			# A context with TLS cannot be put into DOCKER_HOST alone; it is followed as it is.
			local host
			host=${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}')}
			case $host in unix://*) export_host "$host" ;; esac
			return
		fi
		if [ -n "${DOCKER_HOST:-}" ]; then
			have docker || die "DOCKER_HOST is set, but the docker command is missing; install it, or run: unset DOCKER_HOST"
			die "no Docker engine answers at DOCKER_HOST=$DOCKER_HOST; start it, or run: unset DOCKER_HOST"
		fi
		[ -z "${DOCKER_CONTEXT:-}" ] || die "no Docker engine answers in the context $DOCKER_CONTEXT; start it, or run: unset DOCKER_CONTEXT"
	fi
	if ! private_answers; then
		if is_macos; then
			have docker && die "no Docker engine is running; run: open -a Docker"
			die "Docker is not installed; run: brew install --cask docker"
		elif [ "$(id -u)" != 0 ]; then
			have dockerd || die "Docker is not installed; run: sudo apt-get install docker.io"
			if [ -S /var/run/docker.sock ] && [ ! -w /var/run/docker.sock ]; then
				die "you may not use the Docker engine; run this, then log in again: sudo usermod -aG docker $(id -un)"
			fi
			die "no Docker engine is running; run: sudo systemctl start docker"
		fi
		start_private
	fi
	export_host "$private_host"
}

case ${1:-} in
env)
	# A failure must fail the caller's eval too.
	trap '[ $? = 0 ] || echo false' EXIT
	ensure
	;;
start)
	exports=$(set -e; ensure)
	if [ "${DOCKER_HOST:-}" != "$private_host" ] && [ "$exports" = "$(export_host "$private_host")" ]; then
		say "Using the private engine; to reach it from your shell, run: $exports"
	fi
	;;
stop)
	[ -d "$run_dir" ] || exit 0
	[ "$(id -u)" = 0 ] || die "the private engine belongs to root; run: sudo $0 stop"
	say "Stopping the private Docker engine; its images stay in $data_dir"
	lock_private
	clear_private
	;;
*) die "usage: $0 env | start | stop" ;;
esac
