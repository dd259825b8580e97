#!/usr/bin/env bash
got=$(bash greet.sh Ada)
[ "$got" = "Hello, Ada!" ] || {
	echo "greet.sh Ada printed: $got"
	exit 1
}
