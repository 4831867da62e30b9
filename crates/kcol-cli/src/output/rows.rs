//! Rows of results, as a table, CSV or JSON.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Float, Stdout, stdout};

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
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Missing,
    Integer(u32),
    Float(f32),
    Bool(bool),
    Text(&'static str),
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

/// Streams rows of cells to standard output, in one of the formats.
pub enum RowWriter {
    Table { out: Stdout, page: Vec<Vec<String>>, widths: Vec<usize> },
    Csv { out: Box<csv::Writer<Stdout>>, field: String },
    Json { out: Stdout, columns: &'static [&'static str], is_empty: bool },
}

impl RowWriter {
    /// Starts the output. The header is printed even if no row follows.
    pub fn new(format: Format, columns: &'static [&'static str]) -> io::Result<Self> {
        let mut out = stdout();
        Ok(match format {
            Format::Table => {
                let header = columns.iter().map(ToString::to_string).collect();
                Self::Table { out, page: vec![header], widths: vec![0; columns.len()] }
            }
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

    pub fn push(&mut self, cells: &[Cell]) -> io::Result<()> {
        match self {
            Self::Table { out, page, widths } => {
                page.push(cells.iter().map(Cell::to_string).collect());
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
                Ok(serde_json::Serializer::new(out).collect_map(columns.iter().zip(cells))?)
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
fn print_page(out: &mut Stdout, page: &mut Vec<Vec<String>>, widths: &mut [usize]) -> io::Result<()> {
    for row in page.iter() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.len().max(*width));
    }
    for row in page.drain(..) {
        let padded: Vec<_> = row.iter().zip(&*widths).map(|(cell, &width)| format!("{cell:>width$}")).collect();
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
