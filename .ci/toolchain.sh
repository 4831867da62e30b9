# shellcheck shell=bash
# Source this and call `use_targets TARGET...`. Afterwards `cargo` and `rustc` can compile for those targets.
#
# It takes the current toolchain if that has them, or if rustup can add them. Otherwise it installs conda-forge's, once,
# which takes 2 GB in the user's cache folder.

conda_rust_version=1.96.0
conda_rust_targets=(wasm32-unknown-unknown x86_64-pc-windows-msvc aarch64-apple-darwin)
conda_rust=${XDG_CACHE_HOME:-$HOME/.cache}/kcol/rust-$conda_rust_version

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
    micromamba create --yes --quiet --prefix "$conda_rust" --override-channels --channel conda-forge "${packages[@]}"
}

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
