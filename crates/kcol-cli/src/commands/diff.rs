use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::author::{self, Diff, DiffOptions, FacePair};
use kcol::{Face, Mesh, Source};
use kcol_map::{Map, MapOptions};
use serde::Serialize;

use crate::input::{self, OpenArgs};
use crate::output::{self, Float};

/// The most triangles of each kind that are printed without `--all`.
const MAX_SHOWN: usize = 5;

/// Compare two courses: triangles added, removed and moved, and attributes changed
///
/// The order of the triangles does not matter. The exit status is 1 if the courses differ, and 0 if they do not.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  kcol diff old.szs new.szs --picture changes.png
  kcol diff course.obj track.szs --scale 100 --json")]
pub struct Args {
    /// The first course: a KCL of any dialect, an archive that holds one, an OBJ or a glTF
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The second course
    #[arg(value_name = "B")]
    after: PathBuf,
    /// How far apart two corners may be and still count as the same
    #[arg(long, value_name = "N", value_parser = input::length, default_value_t = DiffOptions::default().tolerance)]
    tolerance: f32,
    /// Print every difference, not only the first five of each kind
    #[arg(long)]
    all: bool,
    /// Print every difference as JSON
    #[arg(long)]
    json: bool,
    /// Draw a map of the differences
    #[arg(short = 'o', long, value_name = "OUT.png")]
    picture: Option<PathBuf>,
    /// The length of the map's longer side
    #[arg(long, value_name = "PIXELS", default_value_t = Map::DEFAULT_SIZE, requires = "picture")]
    #[arg(value_parser = clap::value_parser!(u32).range(64..=8192))]
    size: u32,
    #[command(flatten)]
    open: OpenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (before, after) = self.sources()?;
        let inputs = [before.files(), after.files()].concat();
        let picture = self.picture.as_deref().map(|path| output::picture(path, &inputs)).transpose()?;
        let mut options = DiffOptions::default();
        options.tolerance = self.tolerance;
        let diff = output::with_spinner("comparing", || author::diff(&before, &after, &options))?;
        if let Some(picture) = picture {
            picture.write(&output::with_spinner("drawing", || self.draw(&after, &diff)))?;
        }
        let json = Json { same: diff.is_empty(), diff: &diff };
        let printed = if self.json { output::json(&json) } else { self.print(&before, &after, &diff) };
        match printed {
            // The status is the answer, so a reader that has seen enough must not turn it into 0.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::from(u8::from(!diff.is_empty()))),
        }
    }

    /// Both courses. The scale and the up axis are for the models among them, and are an error if there is none.
    fn sources(&self) -> anyhow::Result<(Source, Source)> {
        let before = self.open.read.source(&self.before)?;
        let after = self.open.read.source(&self.after)?;
        let place = |source: &Source, other: &Source| match (source.dialect(), other.dialect()) {
            (Some(_), None) => Ok(source.clone()),
            _ => self.open.model.apply(source),
        };
        Ok((place(&before, &after)?, place(&after, &before)?))
    }

    fn draw(&self, after: &Source, diff: &Diff) -> Vec<u8> {
        let [from, to] = [&self.before, &self.after].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let title = format!("{from} to {to}");
        let options = MapOptions { title: &title, size: self.size, has_wii_types: after.has_wii_types() };
        Map::of_diff(&Mesh::new(after), diff, options).to_png()
    }

    fn print(&self, before: &Source, after: &Source, diff: &Diff) -> io::Result<()> {
        let attribute = |source: &Source, face: &Face| output::attribute(face.attribute, source.has_wii_types());
        let lone = |source: &Source, face: &Face| {
            format!("prism {} at {}: {}", face.prism, rounded(centroid(face)), attribute(source, face))
        };
        let moved = |change: &FacePair| format!("{}: {}", place(change), movement(change));
        let changed = |change: &FacePair| {
            format!("{}: {} to {}", place(change), attribute(before, &change.before), attribute(after, &change.after))
        };
        self.print_kind("added", diff.added.iter().map(|face| lone(after, face)))?;
        self.print_kind("removed", diff.removed.iter().map(|face| lone(before, face)))?;
        self.print_kind("moved", diff.moved.iter().map(moved))?;
        self.print_kind("changed", diff.changed.iter().map(changed))?;
        if let Some((old, new)) = header(before).zip(header(after)).filter(|(old, new)| old != new) {
            output::line(format_args!("header: {old} to {new}, which does not count as a difference"))?;
        }
        let [added, removed, moved, changed] =
            [diff.added.len(), diff.removed.len(), diff.moved.len(), diff.changed.len()];
        let unchanged = diff.unchanged;
        output::line(format_args!(
            "{added} added, {removed} removed, {moved} moved, {changed} changed, {unchanged} unchanged"
        ))
    }

    fn print_kind(&self, kind: &str, lines: impl ExactSizeIterator<Item = String>) -> io::Result<()> {
        let count = lines.len();
        let shown = if self.all { count } else { MAX_SHOWN };
        lines.take(shown).try_for_each(|line| output::line(format_args!("{kind}: {line}")))?;
        if count > shown {
            output::line(format_args!("{kind}: and {} more, which --all lists", count - shown))?;
        }
        Ok(())
    }
}

fn centroid(face: &Face) -> [f32; 3] {
    [0, 1, 2].map(|axis| face.corners.iter().map(|corner| corner[axis] / 3.0).sum())
}

/// A KCL's corners are rebuilt from its normals, so their last digits are noise.
fn round(length: f32) -> f32 {
    ((f64::from(length) * 100.0).round() / 100.0) as f32 + 0.0
}

fn rounded(point: [f32; 3]) -> String {
    output::text_point(point.map(round))
}

fn place(FacePair { before, after, .. }: &FacePair) -> String {
    let renumbered = if before.prism == after.prism { String::new() } else { format!(" (now {})", after.prism) };
    format!("prism {}{renumbered} at {}", before.prism, rounded(centroid(before)))
}

fn movement(FacePair { before, after, distance, .. }: &FacePair) -> String {
    let shift = [0, 1, 2].map(|axis| centroid(after)[axis] - centroid(before)[axis]);
    // The centroid moves as far as the farthest corner only if all three move alike.
    let is_shifted = shift[0].hypot(shift[1]).hypot(shift[2]) >= 0.99 * distance;
    if is_shifted { format!("by {}", rounded(shift)) } else { format!("a corner by {}", Float(round(*distance))) }
}

fn header(source: &Source) -> Option<String> {
    Some(format!("{} ({})", source.game()?, output::margins(source.thickness()?, source.sphere_radius())))
}

#[derive(Serialize)]
struct Json<'a> {
    same: bool,
    #[serde(flatten)]
    diff: &'a Diff,
}
