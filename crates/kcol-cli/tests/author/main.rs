//! The commands that make and inspect courses, run as a user runs them.

mod archives;
mod build;
mod inspect;
mod outputs;
mod play;
mod units;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

/// A road of two triangles, and a wall that pokes through it.
const COURSE: &str = "\
v 0 0 0\nv 0 0 700\nv 700 0 700\nv 700 0 0\nusemtl road_F0060.001\nf 1 2 3 4
v 300 -200 0\nv 300 20 0\nv 300 20 700\nv 300 -200 700\nusemtl fence_F000C\nf 5 6 7 8\n";

/// An empty working folder.
struct Folder(tempfile::TempDir);

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn run<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Run {
        let output =
            kcol_testkit::command(env!("CARGO_BIN_EXE_kcol")).args(args).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Runs a command line that must end with `status`.
    fn kcol(&self, line: &str, status: i32) -> Run {
        let run = self.run(line.split(' '));
        assert_eq!(run.status, Some(status), "{line}: {}", run.err);
        run
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
