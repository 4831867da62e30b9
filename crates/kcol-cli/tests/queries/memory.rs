//! Jobs that do not fit in memory.

use std::fs;
use std::process::Command;

#[test]
fn too_large_a_job_ends_with_status_2() {
    let folder = tempfile::tempdir().unwrap();
    let huge_sphere = [0.0, 1000.0, 0.0, 1e6].map(f32::to_le_bytes).concat();
    fs::write(folder.path().join("huge.f32"), huge_sphere.repeat(50_000)).unwrap();
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/demo.kcl");
    for job in ["bench $1 --queries huge.f32", "cast $1 --queries /dev/zero"] {
        let line = format!("ulimit -v 400000; RAYON_NUM_THREADS=1 exec $0 {job}");
        let mut shell = Command::new("sh");
        let run = shell.args(["-c", &line, env!("CARGO_BIN_EXE_kcol"), demo]).current_dir(&folder).output().unwrap();
        let message = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(2) && message.contains("memory"), "{job}: {message}");
    }
}
