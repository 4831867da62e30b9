//! What the commands write: results to standard output, and everything else to standard error.
//!
//! Print through these rather than `println!`, which panics on a closed pipe.

pub mod findings;
mod rows;

use std::fmt::{self, Display};
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use kcol::author::{FileKind, Output};
pub use rows::{Cell, Format, RowWriter};
use serde::Serialize;

/// Whether an output file goes to standard output, where a report would corrupt it.
static STDOUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Standard output, buffered. Flush it, or a failed write goes unnoticed.
pub type Stdout = BufWriter<StdoutLock<'static>>;

fn stdout() -> Stdout {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Prints `text` and a new line.
pub fn line(text: impl Display) -> io::Result<()> {
    print(&without_control_codes(text))
}

/// Prints a JSON document.
pub fn json(value: &impl Serialize) -> io::Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

fn print(text: &str) -> io::Result<()> {
    if STDOUT_IS_TAKEN.load(Ordering::Relaxed) {
        return writeln!(io::stderr(), "{text}");
    }
    let mut out = stdout();
    writeln!(out, "{text}")?;
    out.flush()
}

/// Messages quote names and paths, whose control characters could be terminal escape sequences.
fn without_control_codes(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

/// Prints each name beside its value, with the values lined up.
pub fn fields(fields: &[(&str, String)]) -> io::Result<()> {
    let width = fields.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    fields.iter().try_for_each(|(name, value)| line(format_args!("{name:width$}  {value}")))
}

/// Tells the user of something that did not stop the command.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Prints warnings about one file.
pub fn warn_about(path: &Path, warnings: &[String]) {
    warnings.iter().for_each(|warning| warn(format_args!("{}: {warning}", kcol::printable(path))));
}

/// Prints a message to standard error.
pub fn note(message: impl Display) {
    // A failure to write to standard error cannot be reported.
    let _ = writeln!(io::stderr(), "{}", without_control_codes(message));
}

/// Prints the error that ended a command, and gives the exit status. A broken pipe counts as success.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let mut io_errors = error.chain().filter_map(|cause| {
        cause.downcast_ref::<io::Error>().or_else(|| cause.downcast_ref::<kcol::Error>()?.io_error())
    });
    if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error:#}"));
    ExitCode::from(2)
}

/// Sends reports to standard error from now on, if the file to be written at `path` is standard output.
pub fn make_way_for(path: &Path) {
    STDOUT_IS_TAKEN.fetch_or(kcol::author::is_standard_output(path), Ordering::Relaxed);
}

/// Checks that a PNG may be written at `path` by a command that read `inputs`.
pub fn picture(path: &Path, inputs: &[PathBuf]) -> kcol::Result<Output> {
    make_way_for(path);
    Output::new(path, FileKind::Png, inputs)
}

/// Does `work`, with a spinner on standard error if that is a terminal.
pub fn with_spinner<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(doing);
    if !spinner.is_hidden() && crate::threads::can_start() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    let result = work();
    spinner.finish_and_clear();
    result
}

/// A bar of `steps` on standard error if that is a terminal. It clears itself when dropped.
pub fn progress(doing: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(doing)
}

/// A float that prints with the fewest digits that read back to the same bits.
#[derive(Clone, Copy)]
pub struct Float(pub f32);

impl Display for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 == 0.0 || (1e-4..1e16).contains(&self.0.abs()) {
            true => Display::fmt(&self.0, formatter),
            false => fmt::LowerExp::fmt(&self.0, formatter),
        }
    }
}

/// A point as `X,Y,Z`, the form that arguments take.
pub fn text_point(point: [f32; 3]) -> String {
    let [x, y, z] = point.map(Float);
    format!("{x},{y},{z}")
}

/// An attribute in hex, with the name of its type if that is Mario Kart Wii's.
pub fn attribute(attribute: u16, has_wii_types: bool) -> String {
    let name = if has_wii_types { format!(" {}", kcol::Mask::type_name(attribute)) } else { String::new() };
    format!("{attribute:#06X}{name}")
}

/// The thickness and the sphere radius of a KCL's header.
pub fn margins(thickness: f32, sphere_radius: Option<f32>) -> String {
    let radius = sphere_radius.map(|radius| format!(", radius {}", Float(radius))).unwrap_or_default();
    format!("thickness {}{radius}", Float(thickness))
}
