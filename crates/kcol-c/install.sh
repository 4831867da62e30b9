#!/usr/bin/env bash
# Builds kcol's C libraries, and installs them under a prefix with the header and the CMake and pkg-config files.
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 || $1 == -* ]]; then
    echo "usage: $0 PREFIX [CARGO_PROFILE]" >&2
    exit 2
fi
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
profile=${2:-release}
cd "$(dirname "$0")"

# Cargo says where it put the libraries, which depends on the user's settings.
messages=$(cargo build --locked --profile "$profile" --message-format json-render-diagnostics)
static=$(grep -o '[^"]*/libkcol_c\.a' <<<"$messages")
built=$(dirname "$static")
version=$(cargo pkgid | sed 's/.*[#@]//')

mkdir -p "$prefix/include" "$prefix/lib/pkgconfig" "$prefix/lib/cmake/kcol"
install -m 644 include/kcol.h "$prefix/include"
install -m 644 "$static" "$prefix/lib"
if [[ $(uname) == Darwin ]]; then
    install "$built/libkcol_c.dylib" "$prefix/lib"
    install_name_tool -id @rpath/libkcol_c.dylib "$prefix/lib/libkcol_c.dylib"
else
    install "$built/libkcol_c.so" "$prefix/lib"
fi
install -m 644 install/kcol-config.cmake "$prefix/lib/cmake/kcol"
sed "s/@VERSION@/$version/" install/kcol-config-version.cmake.in >"$prefix/lib/cmake/kcol/kcol-config-version.cmake"
sed "s/@VERSION@/$version/" install/kcol.pc.in >"$prefix/lib/pkgconfig/kcol.pc"
echo "installed kcol $version in $prefix"
