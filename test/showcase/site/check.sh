#!/bin/sh
# Fails if the page names a file that is missing.
grep -oE '(src|href)="[^"]+"' index.html | cut -d '"' -f 2 | while read -r file; do
	[ -f "$file" ] || { echo "missing: $file"; exit 1; }
	echo "ok  $file"
done
