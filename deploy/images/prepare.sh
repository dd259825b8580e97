#!/usr/bin/env bash
# Runs as root in the base image. It needs only bash and coreutils.
set -euo pipefail
search_path=$PATH
PATH=$PATH:/usr/bin:/bin

mkdir -p /etc /tmp /usr/local/bin /workspace /runtime /home/agent
chmod 1777 /tmp
chown 1000:1000 /workspace /runtime /home/agent
chmod 755 /workspace /runtime /home/agent
# Kubernetes mounts a writable file of the node in every container. In here it is out of reach.
mkdir -p /var/lib/turnstead
chmod 700 /var/lib/turnstead
touch /etc/passwd /etc/group

# ensure_entry FILE FIELDS gives id 1000 one entry. A name that it has already is kept.
ensure_entry() {
	local line name id ours='' free=agent others=''
	while IFS= read -r line || [ -n "$line" ]; do
		IFS=: read -r name _ id _ <<<"$line"
		if [ "$id" = 1000 ]; then
			ours=${ours:-$name}
			continue
		fi
		[ "$name" != agent ] || free=turnstead-agent
		others+=$line$'\n'
	done <"$1"
	printf '%s%s:x:1000:%s\n' "$others" "${ours:-$free}" "$2" >"$1"
}
ensure_entry /etc/passwd "1000:Turnstead agent:/home/agent:$BASH"
ensure_entry /etc/group ""

if command -v git >/dev/null; then
	git config --system user.name >/dev/null || git config --system user.name 'Turnstead agent'
	git config --system user.email >/dev/null || git config --system user.email agent@turnstead.invalid
	git config --system --add safe.directory '*'
else
	printf '\n[user]\n\tname = Turnstead agent\n\temail = agent@turnstead.invalid\n[safe]\n\tdirectory = *\n' >>/etc/gitconfig
fi

# The base's own copies must not come before the pinned ones on PATH.
IFS=: read -ra dirs <<<"$search_path"
for program in ${HARNESSES:?}; do
	rm -f "/usr/local/bin/$program"
	for dir in "${dirs[@]}"; do
		[ ! -e "$dir/$program" ] || ln -sf "/usr/local/bin/$program" "$dir/$program"
	done
done

rm "$0"
