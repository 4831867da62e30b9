# shellcheck shell=bash
# What the other scripts share: running a step, and finding or installing tools. They source it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kcol

conda_rust_version=1.96.0
conda_rust_targets=(wasm32-unknown-unknown x86_64-pc-windows-msvc aarch64-apple-darwin)
conda_rust=$cache/rust-$conda_rust_version

# step COMMAND... prints a command and runs it.
step() { printf '\n== %s\n' "$*"; "$@"; }

# conda_install FOLDER PACKAGE...
conda_install() { micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"; }

# use_programs PROGRAM... puts each on the path. One that is missing is installed in the cache folder.
use_programs() {
    local program
    for program in "$@"; do
        PATH=$PATH:$cache/$program/bin
        command -v "$program" >/dev/null || conda_install "$cache/$program" "$program"
    done
}

# need PROGRAM DEBIAN_PACKAGES is for a program that the user must install.
need() {
    command -v "$1" >/dev/null && return
    echo "error: $1 is not on the path; on Debian, run \`apt-get install $2\`" >&2
    return 1
}

# has_targets RUSTC TARGET...
has_targets() {
    local rustc=$1 target
    for target in "${@:2}"; do
        [[ -d $("$rustc" --print target-libdir --target "$target" 2>/dev/null) ]] || return 1
    done
}

install_conda_rust() {
    local packages=("rust=$conda_rust_version") target
    for target in "${conda_rust_targets[@]}"; do
        packages+=("rust-std-$target=$conda_rust_version")
    done
    conda_install "$conda_rust" "${packages[@]}"
}

# use_targets TARGET... lets `cargo` and `rustc` compile for those targets.
#
# It takes the current toolchain if that has them, or if rustup can add them. Otherwise it installs conda-forge's, once,
# which takes 2 GB in the cache folder.
use_targets() {
    has_targets rustc "$@" && return
    # Where conda-forge's is already installed, rustup has failed before and is not asked again.
    if ! has_targets "$conda_rust/bin/rustc" "$@"; then
        command -v rustup >/dev/null && rustup target add "$@" && has_targets rustc "$@" && return
        if ! { command -v micromamba >/dev/null && install_conda_rust && has_targets "$conda_rust/bin/rustc" "$@"; }; then
            echo "error: no Rust toolchain has $*; run \`rustup target add $*\`, or install micromamba" >&2
            return 1
        fi
    fi
    export PATH=$conda_rust/bin:$PATH
}
