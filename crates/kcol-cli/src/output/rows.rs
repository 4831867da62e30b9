//! Rows of results, as a table, CSV or JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::{Float, Stdout, stdout};

/// A table is printed this many rows at a time, since its column widths depend on the rows.
const PAGE_ROWS: usize = 4096;
/// The blanks between its columns.
const GAP: usize = 2;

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

impl Cell {
    /// A cell for each coordinate. Unlike `array::map`, this is inlined into every codegen unit.
    #[inline]
    pub fn point([x, y, z]: [f32; 3]) -> [Self; 3] {
        [Self::Float(x), Self::Float(y), Self::Float(z)]
    }

    /// Writes it for a table or as CSV. No cell needs quotes.
    #[inline]
    fn write(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Missing => Ok(()),
            Self::Integer(value) => out.write_all(itoa::Buffer::new().format(value).as_bytes()),
            // `Display` is several times slower, and is left with the numbers that may take an exponent.
            Self::Float(value) if value == 0.0 || (1e-4..1e7).contains(&value.abs()) => {
                let mut buffer = zmij::Buffer::new();
                let text = buffer.format_finite(value).as_bytes();
                out.write_all(text.strip_suffix(b".0").unwrap_or(text))
            }
            Self::Float(value) => write!(out, "{}", Float(value)),
            Self::Bool(value) => out.write_all(if value { b"true" } else { b"false" }),
            Self::Text(text) => out.write_all(text.as_bytes()),
        }
    }
}

/// Streams rows of cells to standard output, in one of the formats.
pub struct RowWriter {
    out: Stdout,
    format: Format,
    columns: &'static [&'static str],
    is_empty: bool,
    page: Page,
}

impl RowWriter {
    /// Starts the output. The header is printed even if no row follows.
    pub fn new(format: Format, columns: &'static [&'static str]) -> io::Result<Self> {
        let page = Page { text: Vec::new(), lens: Vec::new(), widths: vec![0; columns.len()] };
        let mut writer = Self { out: stdout(), format, columns, is_empty: true, page };
        match format {
            Format::Table | Format::Csv => writer.push(&Vec::from_iter(columns.iter().map(|name| Cell::Text(name))))?,
            Format::Json => write!(writer.out, "[")?,
        }
        Ok(writer)
    }

    pub fn push(&mut self, cells: &[Cell]) -> io::Result<()> {
        let Self { out, format, columns, is_empty, page } = self;
        let is_first = std::mem::replace(is_empty, false);
        match format {
            Format::Table => {
                page.push(cells)?;
                if page.lens.len() == PAGE_ROWS * columns.len() { page.print(out) } else { Ok(()) }
            }
            Format::Csv => (1..).zip(cells).try_for_each(|(count, cell)| {
                cell.write(out)?;
                out.write_all(&[if count < cells.len() { b',' } else { b'\n' }])
            }),
            Format::Json => {
                out.write_all(if is_first { b"\n  " } else { b",\n  " })?;
                for (column, (name, cell)) in columns.iter().zip(cells).enumerate() {
                    out.write_all(if column == 0 { b"{\"" } else { b",\"" })?;
                    out.write_all(name.as_bytes())?;
                    out.write_all(b"\":")?;
                    serde_json::to_writer(&mut *out, cell)?;
                }
                out.write_all(b"}")
            }
        }
    }

    /// Ends the output.
    pub fn finish(mut self) -> io::Result<()> {
        match self.format {
            Format::Table => self.page.print(&mut self.out)?,
            Format::Csv => {}
            Format::Json => writeln!(self.out, "{}]", if self.is_empty { "" } else { "\n" })?,
        }
        self.out.flush()
    }
}

/// The rows of a table that are not printed yet.
struct Page {
    /// Its cells, end to end, and the length of each.
    text: Vec<u8>,
    lens: Vec<usize>,
    /// The longest cell of each column, on this page or an earlier one.
    widths: Vec<usize>,
}

impl Page {
    fn push(&mut self, cells: &[Cell]) -> io::Result<()> {
        for (cell, width) in cells.iter().zip(&mut self.widths) {
            let start = self.text.len();
            cell.write(&mut self.text)?;
            self.lens.push(self.text.len() - start);
            *width = (self.text.len() - start).max(*width);
        }
        Ok(())
    }

    /// Prints its rows, and empties it.
    fn print(&mut self, out: &mut Stdout) -> io::Result<()> {
        let mut text = &self.text[..];
        let mut line = Vec::new();
        for lens in self.lens.chunks(self.widths.len()) {
            line.clear();
            line.resize(self.widths.iter().map(|width| width + GAP).sum(), b' ');
            let mut end = 0;
            for (&len, width) in lens.iter().zip(&self.widths) {
                let cell = text.split_off(..len).expect("the text holds every cell");
                line[end + width - len..end + width].copy_from_slice(cell);
                end += width + GAP;
            }
            out.write_all(line.trim_ascii_end())?;
            out.write_all(b"\n")?;
        }
        self.text.clear();
        self.lens.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_reads_back_to_its_bits_and_is_as_short_as_displayed() {
        let edges = [0.0, -0.0, 1.0, 1e-4, 9_999_999.0, 1e7, 1e16, f32::INFINITY];
        let spread = (0..=u32::MAX).step_by(20_011).map(f32::from_bits).filter(|value| !value.is_nan());
        for value in spread.chain(edges) {
            let mut text = Vec::new();
            Cell::Float(value).write(&mut text).unwrap();
            let text = String::from_utf8(text).unwrap();
            assert_eq!(text.parse().map(f32::to_bits), Ok(value.to_bits()), "{text}");
            assert_eq!(text.len(), Float(value).to_string().len(), "{text}");
        }
    }
}
