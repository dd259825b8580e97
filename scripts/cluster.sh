#!/usr/bin/env bash
# A real one-node Kubernetes cluster, for tests. It needs root on Linux.
#
#   scripts/cluster.sh start            start it, unless it runs
#   scripts/cluster.sh load IMAGE...    copy images from the Docker engine to the node
#   eval "$(scripts/cluster.sh env)"    name its kubeconfig, and put kubectl and helm on PATH
#   scripts/cluster.sh run COMMAND...   run a command with those, in the cluster's network
#   scripts/cluster.sh stop             end it, and delete all that it holds
#
# It has network, mount and process namespaces of its own. Nothing leads in or
# out, and the machine's firewall, kernel settings and containerd stay as they are.
# NetworkPolicy is enforced if kube-router is on PATH.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

dir=$(user_cache)/cluster
programs=$(conda_prefix kubernetes)/bin:$(conda_prefix helm)/bin
PATH=$programs:$PATH
export KUBECONFIG=$dir/kubeconfig

node_ip=10.99.0.1
# public_ip stands for a host on the internet.
public_ip=198.51.100.1
pod_range=10.244.0.0/24
pause_image=turnstead-pause:local

# init_pid prints the cluster's first process. A pid file could name a reused pid.
init_pid() {
	local parent pid
	parent=$(cat "$dir/pid" 2>/dev/null) || return 1
	grep -qsaF -- "$dir" "/proc/$parent/cmdline" || return 1
	pid=$(grep -ls "^PPid:.$parent\$" /proc/[0-9]*/status || true)
	[ -n "$pid" ] && echo "${pid//[^0-9]/}"
}

inside() {
	local pid
	pid=$(init_pid) || die "the cluster is not running; run: $0 start"
	nsenter --target "$pid" --net "$@"
}

# await WHAT COMMAND... waits up to five minutes for the command to succeed.
await() {
	local what=$1 deadline=$((SECONDS + 300))
	shift
	until "$@" >/dev/null 2>&1; do
		[ $SECONDS -lt $deadline ] || die "$what did not come up; see the logs in $dir/log"
		sleep 0.5
	done
}

write_files() {
	local token
	mkdir -p "$dir/log" "$dir/lib" "$dir/cni" "$dir/sysctl"
	token=$(openssl rand -hex 16)
	echo "$token,admin,admin,system:masters" >"$dir/tokens"
	openssl genrsa -out "$dir/accounts.key" 2048 2>/dev/null
	echo "nameserver $node_ip" >"$dir/resolv.conf"
	cat >"$KUBECONFIG" <<-END
		{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		 "clusters": [{"name": "test", "cluster": {"server": "https://$node_ip:6443", "certificate-authority": "$dir/certs/apiserver.crt"}}],
		 "users": [{"name": "admin", "user": {"token": "$token"}}],
		 "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}]}
	END
	cat >"$dir/cni/pods.conflist" <<-END
		{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods", "isGateway": true, "isDefaultGateway": true,
		 "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$pod_range"}}]}
	END
	cat >"$dir/containerd.toml" <<-END
		version = 2
		disabled_plugins = ["io.containerd.internal.v1.opt"]
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "$pause_image"
		restrict_oom_score_adj = true
		disable_apparmor = true
		cni = {bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni"}
	END
	cat >"$dir/kubelet.json" <<-END
		{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
		 "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock", "volumePluginDir": "/var/lib/kubelet/volume-plugins",
		 "address": "127.0.0.1", "authentication": {"anonymous": {"enabled": true}, "webhook": {"enabled": false}}, "authorization": {"mode": "AlwaysAllow"},
		 "cgroupDriver": "cgroupfs", "cgroupsPerQOS": false, "enforceNodeAllocatable": [], "oomScoreAdj": 0, "failSwapOn": false,
		 "evictionHard": {"memory.available": "0%"}, "imageGCHighThresholdPercent": 100, "syncFrequency": "10s",
		 "clusterDNS": ["$node_ip"], "clusterDomain": "cluster.local", "resolvConf": "$dir/resolv.conf"}
	END
	cat >"$dir/Corefile" <<-END
		cluster.local {
		bind $node_ip
		kubernetes cluster.local {
		kubeconfig $KUBECONFIG test
		}
		}
	END
}

daemon() { "$@" >"$dir/log/$1" 2>&1 & }

# boot is the first process of the cluster's namespaces, which all end with it.
boot() {
	local setting
	mount -t tmpfs tmpfs /run
	mount -t tmpfs tmpfs /var/log
	mount --bind "$dir/lib" /var/lib
	mount --make-rshared /
	# kubelet would rewrite these for the whole machine.
	for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
		cat "/proc/sys/$setting" >"$dir/sysctl/${setting##*/}"
		mount --bind "$dir/sysctl/${setting##*/}" "/proc/sys/$setting"
	done
	ip link set lo up
	ip link add node type veth peer name nowhere
	ip address add "$node_ip/24" dev node
	ip address add "$public_ip/32" dev node
	ip link set node up
	ip link set nowhere up
	ip route add default dev node
	echo 1 >/proc/sys/net/ipv4/ip_forward

	daemon containerd --config "$dir/containerd.toml"
	daemon etcd --data-dir /run/etcd
	daemon kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$node_ip" --cert-dir "$dir/certs" \
		--token-auth-file "$dir/tokens" --authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/16 \
		--service-account-key-file "$dir/accounts.key" --service-account-signing-key-file "$dir/accounts.key" \
		--service-account-issuer https://kubernetes.default.svc --kubelet-preferred-address-types Hostname
	await "the API server" kubectl get --raw /readyz
	daemon kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 --root-ca-file "$dir/certs/apiserver.crt" \
		--service-account-private-key-file "$dir/accounts.key" --flex-volume-plugin-dir /var/lib/kubelet/volume-plugins --node-monitor-grace-period 5m
	daemon kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
	daemon kubelet --kubeconfig "$KUBECONFIG" --config "$dir/kubelet.json" --hostname-override localhost --node-ip "$node_ip"
	daemon coredns -conf "$dir/Corefile"
	await "the node" kubectl get node localhost
	# The zeros keep kube-proxy from changing the kernel's settings.
	daemon kube-proxy --kubeconfig "$KUBECONFIG" --hostname-override localhost --cluster-cidr "$pod_range" --oom-score-adj 0 \
		--conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
	if have kube-router; then
		daemon kube-router --kubeconfig "$KUBECONFIG" --hostname-override localhost --service-cluster-ip-range 10.96.0.0/16 \
			--run-firewall --run-router=false --run-service-proxy=false --enable-cni=false
	fi
	wait
}

load() {
	eval "$("$ROOT/scripts/engine.sh" env)"
	docker save "$@" | inside --mount ctr --namespace k8s.io images import - >/dev/null
}

# load_pause provides the image that holds a pod's namespaces: this machine's sleep, with its libraries.
load_pause() {
	local sleep
	sleep=$(command -v sleep)
	eval "$("$ROOT/scripts/engine.sh" env)"
	{ echo "$sleep" && ldd "$sleep" | grep -o '/[^ ]*'; } | tar --create --dereference --files-from - 2>/dev/null |
		docker import --change "ENTRYPOINT [\"$sleep\", \"infinity\"]" - "$pause_image" >/dev/null
	load "$pause_image"
	docker rmi "$pause_image" >/dev/null
}

start() {
	if init_pid >/dev/null; then return; fi
	"$ROOT/scripts/setup.sh" cluster
	stop
	say "Starting a one-node cluster (stop it with $0 stop)"
	(umask 077 && mkdir -p "$dir")
	write_files
	env -i PATH="$PATH" HOME="$dir" XDG_CACHE_HOME="$(dirname "$(user_cache)")" \
		setsid unshare --net --mount --pid --fork --kill-child --mount-proc "$ROOT/scripts/cluster.sh" boot "$dir" </dev/null >"$dir/log/boot" 2>&1 &
	echo $! >"$dir/pid"
	await "the cluster" init_pid
	await "the node" inside kubectl --cache-dir "$dir/kubectl" wait --for condition=Ready node/localhost
	await "the controllers" inside kubectl --cache-dir "$dir/kubectl" get serviceaccount default
	load_pause
}

stop() {
	local pid id
	if pid=$(init_pid); then
		say "Stopping the cluster"
		kill -KILL "$pid"
		await "the end of the cluster" test ! -e "/proc/$pid"
	fi
	[ -f "$dir/kubelet.json" ] || return 0
	# The cgroups of its containers outlive their processes.
	for id in "$dir"/lib/containerd/io.containerd.runtime.v2.task/k8s.io/*; do
		rmdir /sys/fs/cgroup/k8s.io/"${id##*/}" /sys/fs/cgroup/*/k8s.io/"${id##*/}" 2>/dev/null || true
	done
	rm -rf "$dir"
}

exports() {
	printf 'export KUBECONFIG=%q KUBECACHEDIR=%q PATH=%q:"%s"\n' "$KUBECONFIG" "$dir/kubectl" "$programs" "\$PATH"
	# Tests read these.
	printf 'export TURNSTEAD_CLUSTER_KUBECONFIG=%q TURNSTEAD_CLUSTER_NODE_IP=%q TURNSTEAD_CLUSTER_PUBLIC_IP=%q\n' "$KUBECONFIG" "$node_ip" "$public_ip"
	printf 'export TURNSTEAD_CLUSTER_PID=%q\n' "$(init_pid || true)"
	[ ! -e "$dir/log/kube-router" ] || echo 'export TURNSTEAD_CLUSTER_ENFORCES_POLICY=true'
}

[ "$(id -u)$(uname -s)" = 0Linux ] || die "the test cluster needs root on Linux"
command=${1:-}
shift || true
case $command in
start | stop | load) "$command" "$@" ;;
boot) [ $$ = 1 ] && boot ;;
env) exports ;;
run)
	eval "$(exports)"
	inside "$@"
	;;
*) die "usage: $0 start | load IMAGE... | env | run COMMAND... | stop" ;;
esac
