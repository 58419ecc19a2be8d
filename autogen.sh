#!/bin/sh
# Generates ./configure. It may be run from any folder.
set -eu
cd "$(dirname "$0")"
for tool in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
    if ! command -v "${tool%:*}" > /dev/null; then
        echo "autogen.sh: ${tool%:*} is missing; install the package ${tool#*:}" >&2
        exit 1
    fi
done
mkdir -p build-aux/m4
autoreconf --install --force
