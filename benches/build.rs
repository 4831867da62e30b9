//! With the `jolt` feature, compiles the few calls into Jolt that `joltc-sys` lacks. With the `embree` feature, tells
//! the linker where that library is.

fn main() {
    println!("cargo::rerun-if-changed=src/peers/jolt.cpp");
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    if let Some(prefix) = std::env::var("EMBREE_DIR").ok().filter(|_| cfg!(feature = "embree")) {
        println!("cargo::rustc-link-search={prefix}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    }
    #[cfg(feature = "jolt")]
    jolt::compile();
}

#[cfg(feature = "jolt")]
mod jolt {
    use std::env;
    use std::path::{Path, PathBuf};
    use std::process::Command;

    /// As Jolt's release build sets them. The layout of its types depends on these, and it checks them on start.
    const DEFINES: [&str; 3] = ["NDEBUG", "JPH_DEBUG_RENDERER", "JPH_PROFILE_ENABLED"];
    const X86_FLAGS: [&str; 6] = ["-mavx2", "-mbmi", "-mpopcnt", "-mlzcnt", "-mf16c", "-mfma"];

    pub fn compile() {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").warnings(false).include(headers()).file("src/peers/jolt.cpp");
        for name in DEFINES {
            build.define(name, None);
        }
        if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64") {
            build.flags(X86_FLAGS);
        }
        build.compile("kcol_jolt");
    }

    /// `joltc-sys` does not say where its headers are, so cargo is asked.
    fn headers() -> PathBuf {
        let [cargo, target] = ["CARGO", "TARGET"].map(|name| env::var(name).expect("cargo sets it"));
        let arguments = ["metadata", "--format-version=1", "--features=jolt", "--filter-platform", &target];
        let output = Command::new(cargo).args(arguments).output().expect("cargo runs");
        assert!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
        let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let manifest = packages.find(|it| it["name"] == "joltc-sys").and_then(|it| it["manifest_path"].as_str());
        Path::new(manifest.expect("the feature brings in joltc-sys")).with_file_name("JoltC/JoltPhysics")
    }
}
