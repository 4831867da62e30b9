//! `info`, `query`, `cast`, `slide` and `bench`, run as a user runs them.

mod bench;
mod commands;
#[cfg(target_os = "linux")]
mod memory;
mod real_files;
mod remarks;
mod sheets;

use std::io::Write;
use std::process::{Child, Stdio};

use tempfile::NamedTempFile;

/// A road of two triangles, and a wall along x = 0.
const COURSE: &str = "\
v 0 0 0\nv 0 0 700\nv 700 0 0\nv 700 0 700\nv 0 700 0\nusemtl road_F0060\nf 1 2 3\nf 4 3 2\nusemtl wall_F000C\nf 1 5 2";

fn start(args: &[&str]) -> Child {
    let mut command = kcol_testkit::command(env!("CARGO_BIN_EXE_kcol"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The standard output of a run that ends with 0, or the standard error of one that ends with 2 and prints no result.
fn kcol(args: &[&str], input: &[u8]) -> Result<String, String> {
    let mut child = start(args);
    // A command that refuses its arguments never reads its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(out),
        Some(2) if out.is_empty() => Err(err),
        other => panic!("{args:?} ended with {other:?}: {err}"),
    }
}

fn course_file() -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(COURSE.as_bytes()).unwrap();
    file
}

/// Runs a command line on [`COURSE`].
fn on_course(line: &str, input: impl AsRef<[u8]>) -> Result<String, String> {
    let course = course_file();
    kcol(&line.split(' ').chain(course.path().to_str()).collect::<Vec<_>>(), input.as_ref())
}
