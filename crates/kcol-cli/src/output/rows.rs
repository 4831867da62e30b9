//! Rows of results, as a table, CSV or JSON.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::Float;

/// A table is printed this many rows at a time, since its column widths depend on the rows.
const PAGE_ROWS: usize = 4096;

/// How to print rows.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Lined-up columns
    #[default]
    Table,
    /// A header, then comma-separated values
    Csv,
    /// An array with an object for each row
    Json,
}

/// One value in a row.
#[derive(Clone, Copy)]
pub enum Cell {
    Missing,
    Integer(u64),
    Float(f32),
    Bool(bool),
    Text(&'static str),
}

impl From<u16> for Cell {
    fn from(value: u16) -> Self {
        Self::Integer(value.into())
    }
}

impl From<u32> for Cell {
    fn from(value: u32) -> Self {
        Self::Integer(value.into())
    }
}

impl From<f32> for Cell {
    fn from(value: f32) -> Self {
        Self::Float(value)
    }
}

impl Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Missing => Ok(()),
            Self::Integer(value) => value.fmt(formatter),
            Self::Float(value) => Float(value).fmt(formatter),
            Self::Bool(value) => value.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Missing => serializer.serialize_none(),
            Self::Integer(value) => serializer.serialize_u64(value),
            Self::Float(value) => serializer.serialize_f32(value),
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

/// Streams rows of `N` cells in one of the formats.
pub enum RowWriter<W: Write, const N: usize> {
    Table { out: W, page: Vec<[String; N]>, widths: [usize; N] },
    Csv { out: Box<csv::Writer<W>>, field: String },
    Json { out: W, columns: [&'static str; N], is_empty: bool },
}

impl<W: Write, const N: usize> RowWriter<W, N> {
    /// Starts the output. The header is printed even if no row follows.
    pub fn new(mut out: W, format: Format, columns: [&'static str; N]) -> io::Result<Self> {
        Ok(match format {
            Format::Table => Self::Table { out, page: vec![columns.map(str::to_owned)], widths: [0; N] },
            Format::Csv => {
                let mut out = Box::new(csv::Writer::from_writer(out));
                out.write_record(columns).map_err(io_error)?;
                Self::Csv { out, field: String::new() }
            }
            Format::Json => {
                write!(out, "[")?;
                Self::Json { out, columns, is_empty: true }
            }
        })
    }

    pub fn push(&mut self, cells: [Cell; N]) -> io::Result<()> {
        match self {
            Self::Table { out, page, widths } => {
                page.push(cells.map(|cell| cell.to_string()));
                if page.len() == PAGE_ROWS { print_page(out, page, widths) } else { Ok(()) }
            }
            Self::Csv { out, field } => {
                for cell in cells {
                    field.clear();
                    write!(field, "{cell}").map_err(io::Error::other)?;
                    out.write_field(&field).map_err(io_error)?;
                }
                out.write_record(None::<&str>).map_err(io_error)
            }
            Self::Json { out, columns, is_empty } => {
                out.write_all(if *is_empty { b"\n  " } else { b",\n  " })?;
                *is_empty = false;
                let mut serializer = serde_json::Serializer::with_formatter(out, OneLine);
                Ok(serializer.collect_map(columns.iter().zip(cells))?)
            }
        }
    }

    /// Ends the output.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Table { mut out, mut page, mut widths } => {
                print_page(&mut out, &mut page, &mut widths)?;
                out.flush()
            }
            Self::Csv { mut out, .. } => out.flush(),
            Self::Json { mut out, is_empty, .. } => {
                writeln!(out, "{}]", if is_empty { "" } else { "\n" })?;
                out.flush()
            }
        }
    }
}

/// Widens the columns to fit `page`, then prints and empties it.
fn print_page<const N: usize>(
    out: &mut impl Write,
    page: &mut Vec<[String; N]>,
    widths: &mut [usize; N],
) -> io::Result<()> {
    for row in page.iter() {
        *widths = std::array::from_fn(|column| widths[column].max(row[column].len()));
    }
    for row in page.drain(..) {
        let padded: Vec<_> = row.iter().zip(*widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        writeln!(out, "{}", padded.join("  ").trim_end())?;
    }
    Ok(())
}

/// Unwraps an I/O error. csv's own conversion loses its kind, and so would hide a broken pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Formats a JSON object on one line, with a space after each colon and comma.
struct OneLine;

impl serde_json::ser::Formatter for OneLine {
    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        if is_first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
