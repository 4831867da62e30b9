//! Times building and checking, as the best of five runs, and prints a Markdown table.
//!
//! With no arguments it builds generated hills of growing size. Given KCL files, it exports each, and then times
//! reading that OBJ and building it. The rebuilt files are left in the temporary folder.
//!
//! ```sh
//! cargo run --release -p kcol --example build_times [COURSE.kcl ...]
//! ```

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use kcol::author::{self, BuildOptions};
use kcol::{Dialect, Source};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// In growing order, since a process's peak memory only rises.
const HILLS: [(Dialect, usize); 4] =
    [(Dialect::Wii, 2_500), (Dialect::Wii, 25_000), (Dialect::WiiU, 100_000), (Dialect::WiiU, 1_000_000)];

fn main() -> Result<()> {
    let files: Vec<_> = env::args_os().skip(1).collect();
    if files.is_empty() {
        println!(
            "| hills | triangles | build, ms | memory, MB | tolerance used |\n| --- | ---: | ---: | ---: | ---: |"
        );
        return HILLS.into_iter().try_for_each(|(dialect, triangles)| time_hills(dialect, triangles));
    }
    println!(
        "| course | triangles | build, ms | size | check of the original, ms |\n| --- | ---: | ---: | ---: | ---: |"
    );
    files.iter().try_for_each(|file| time_course(file.as_ref()))
}

fn time_course(path: &Path) -> Result<()> {
    let original = Source::open(path)?;
    let name = path.file_stem().unwrap_or_default().display();
    let obj = env::temp_dir().join(format!("rebuilt-{name}.obj"));
    author::export(&original, &obj)?;
    let (built, build_ms) = best_of_five(|| author::build(&Source::open(&obj)?, &BuildOptions::default()))?;
    let (_, check_ms) = best_of_five(|| author::check(&original, &Default::default()))?;
    let rebuilt = obj.with_extension("kcl");
    built.save(&rebuilt)?;

    let size = built.bytes().len() as f64 / fs::metadata(path)?.len() as f64;
    println!("| {name} | {} | {build_ms:.0} | {size:.2} | {check_ms:.0} |", built.prism_count());
    Ok(())
}

fn time_hills(dialect: Dialect, triangles: usize) -> Result<()> {
    let source = Source::from_triangles(&hills(triangles), &[])?;
    let mut options = BuildOptions::default();
    options.dialect = Some(dialect);
    let (built, ms) = best_of_five(|| author::build(&source, &options))?;
    let memory = peak_megabytes().map_or(String::new(), |peak| format!("{peak:.0}"));
    println!("| `{dialect}` | {triangles} | {ms:.0} | {memory} | {} |", built.tolerance);
    Ok(())
}

/// Rolling ground in squares of 400 units, where hardly two normals are alike.
fn hills(triangles: usize) -> Vec<[[f32; 3]; 3]> {
    let side = (triangles / 2).isqrt() + 1;
    let point = |x: usize, z: usize| {
        let x = x as f32;
        let z = z as f32;
        [400.0 * x, 800.0 * (x / 7.0).sin() * (z / 9.0).cos(), 400.0 * z]
    };
    let halves = |square: usize| {
        let x = square % side;
        let z = square / side;
        [[point(x, z), point(x, z + 1), point(x + 1, z)], [point(x + 1, z + 1), point(x + 1, z), point(x, z + 1)]]
    };
    (0..).flat_map(halves).take(triangles).collect()
}

fn best_of_five<T>(work: impl Fn() -> kcol::Result<T>) -> Result<(T, f64)> {
    let timed = || {
        let start = Instant::now();
        work().map(|result| (result, start.elapsed().as_secs_f64() * 1e3))
    };
    let best = (0..4).try_fold(f64::INFINITY, |best, _| timed().map(|(_, ms)| best.min(ms)))?;
    Ok(timed().map(|(result, ms)| (result, best.min(ms)))?)
}

/// Only Linux has this file.
fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}
