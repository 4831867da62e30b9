//! Rows of results, as a table, CSV or JSON.

use std::fmt::{self, Display};
use std::io::{self, Write};

use super::Float;

/// A table's rows wait until there are this many, to learn how wide the columns are.
const PAGE: usize = 4096;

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
    /// One of the program's own words, which never needs quoting or escaping.
    Word(&'static str),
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
            Self::Word(word) => word.fmt(formatter),
        }
    }
}

/// Prints rows of `N` cells as they come.
pub struct Rows<W, const N: usize> {
    out: W,
    format: Format,
    columns: [&'static str; N],
    count: usize,
    page: Vec<[String; N]>,
    widths: [usize; N],
}

impl<W: Write, const N: usize> Rows<W, N> {
    /// Starts the output. The header is printed even if no row follows.
    pub fn new(mut out: W, format: Format, columns: [&'static str; N]) -> io::Result<Self> {
        let mut page = Vec::new();
        match format {
            Format::Table => page.push(columns.map(str::to_owned)),
            Format::Csv => writeln!(out, "{}", columns.join(","))?,
            Format::Json => write!(out, "[")?,
        }
        Ok(Self { out, format, columns, count: 0, page, widths: [0; N] })
    }

    pub fn push(&mut self, cells: [Cell; N]) -> io::Result<()> {
        self.count += 1;
        match self.format {
            Format::Table => {
                self.page.push(cells.map(|cell| cell.to_string()));
                if self.page.len() == PAGE { self.print_page() } else { Ok(()) }
            }
            Format::Csv => {
                for (column, cell) in cells.iter().enumerate() {
                    write!(self.out, "{cell}{}", if column + 1 < N { ',' } else { '\n' })?;
                }
                Ok(())
            }
            Format::Json => self.print_object(cells),
        }
    }

    /// Ends the output.
    pub fn finish(mut self) -> io::Result<()> {
        match self.format {
            Format::Table => self.print_page()?,
            Format::Csv => {}
            Format::Json => writeln!(self.out, "{}]", if self.count == 0 { "" } else { "\n" })?,
        }
        self.out.flush()
    }

    fn print_page(&mut self) -> io::Result<()> {
        for row in &self.page {
            self.widths = std::array::from_fn(|column| self.widths[column].max(row[column].len()));
        }
        for row in self.page.drain(..) {
            let padded: Vec<_> = row.iter().zip(self.widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
            writeln!(self.out, "{}", padded.join("  ").trim_end())?;
        }
        Ok(())
    }

    fn print_object(&mut self, cells: [Cell; N]) -> io::Result<()> {
        write!(self.out, "{}\n  {{", if self.count == 1 { "" } else { "," })?;
        for (column, (name, cell)) in self.columns.iter().zip(cells).enumerate() {
            write!(self.out, "{}\"{name}\": ", if column == 0 { "" } else { ", " })?;
            match cell {
                Cell::Missing => write!(self.out, "null")?,
                Cell::Float(value) => serde_json::to_writer(&mut self.out, &value)?,
                Cell::Word(word) => write!(self.out, "\"{word}\"")?,
                Cell::Integer(_) | Cell::Bool(_) => write!(self.out, "{cell}")?,
            }
        }
        write!(self.out, "}}")
    }
}
