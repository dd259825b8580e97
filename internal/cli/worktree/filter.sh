#!/bin/sh
# Stands in for a git filter that only the machine of this repository's owner has.
# Usage: filter clean|smudge NAME PATH
#
# Each line of `known` has the id of a file's bytes and the id of the blob that the
# owner's filter made of them. `smudged` has those bytes, under the blob's id.
direction=$1 name=$2 path=$3
here=${0%/*}
input=$(mktemp) || exit
trap 'rm -f "$input" "$input.out"' EXIT
cat >"$input" || exit
id=$(git hash-object --no-filters -- "$input") || exit

if [ "$direction" = clean ]; then
	blob=$(sed -n "/^$id /{s///p;q;}" "$here/known")
	if [ -n "$blob" ]; then
		git cat-file blob "$blob"
		exit
	fi
else
	# Git converts line endings before it calls a filter.
	unconverted=$(tr -d '\r' <"$input" | git hash-object --no-filters --stdin)
	large=$(head -c 1024 "$input" | sed -n 's|^oid sha256:\(\([0-9a-f]\{2\}\)\([0-9a-f]\{2\}\)[0-9a-f]*\).*|\2/\3/\1|p')
	for file in "$here/smudged/$id" "$here/smudged/$unconverted" "$here/../lfs/objects/$large"; do
		if [ -f "$file" ]; then
			cat "$file"
			exit
		fi
	done
fi

# The repository's own definition of the filter may work here too.
# shellcheck disable=SC2016 # the inner shell expands it
own=$(git config "turnstead-filter.$name.$direction" | sed 's/%f/"$1"/g')
if [ -n "$own" ] && sh -c "$own" sh "$path" <"$input" >"$input.out" 2>/dev/null; then
	cat "$input.out"
	exit
fi

# New content is stored as it is. The note keeps `turnstead branch` from publishing it in that form.
if [ "$direction" = clean ] && ! git cat-file -e "$id" 2>/dev/null; then
	mkdir -p "$here/unfiltered" && : >"$here/unfiltered/$id" || exit
fi
cat "$input"
