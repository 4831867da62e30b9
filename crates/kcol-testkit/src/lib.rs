//! What the tests of kcol share: the folder of real files, the command, and seeded property tests.

pub mod kmp;
pub mod pack;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::test_runner::{Config, RngSeed};

/// The two full-size Mario Kart Wii courses among the samples.
pub const REAL_COURSES: [&str; 2] = ["courses/wii/hellish-mario-circuit.kcl", "courses/wii/desert.kcl"];

/// The folder of real files: `KCOL_SAMPLES`, or else `shared` beside the checkout.
///
/// Where it is absent this reports the calling test as skipped, and returns `None`.
///
/// # Panics
///
/// If `KCOL_SAMPLES` names a folder with no courses, so that a wrong setting cannot pass for a success.
pub fn samples() -> Option<PathBuf> {
    if let Some(folder) = std::env::var_os("KCOL_SAMPLES").map(PathBuf::from) {
        assert!(folder.join("courses").is_dir(), "KCOL_SAMPLES is {}, which has no `courses`", folder.display());
        return Some(folder);
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if folder.join("courses").is_dir() {
        return Some(folder);
    }
    // The test harness hides `eprintln!` in a test that passes, but not a direct write.
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let _ = writeln!(std::io::stderr(), "skipped {test}: no real files; set KCOL_SAMPLES to their folder");
    None
}

/// The command to test: the one that `KCOL_COMMAND` names, such as a release's, or else the one that cargo `built`.
pub fn command(built: &str) -> Command {
    Command::new(std::env::var_os("KCOL_COMMAND").unwrap_or_else(|| built.into()))
}

/// Settings for a property test that tries the same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x6B63_6F6C), failure_persistence: None, ..Config::default() }
}
