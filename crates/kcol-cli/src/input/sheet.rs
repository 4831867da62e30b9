//! A table of numbers under named columns, as editors, scripts and spreadsheets save it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use csv::StringRecord;

use super::decimal::Convention;
use super::header::{Columns, Layout, is_named, reader, trim_cell, with_separator};
use crate::output;

/// The most bytes in a file of queries.
const MAX_SIZE: u64 = 1 << 30;

/// One row of a sheet.
pub struct Row<'a> {
    record: &'a StringRecord,
    layout: &'a Layout<'a>,
    convention: &'a Convention,
}

impl Row<'_> {
    /// The text in a column, or `None` if it is blank or the file has no such column.
    pub fn text(&self, name: &str) -> Option<&str> {
        let column = self.layout.columns.names.iter().position(|known| *known == name)?;
        self.record.get(self.layout.indices[column]?).map(trim_cell).filter(|cell| !cell.is_empty())
    }

    /// The number in a column, which must be within [`kcol::Sphere::LIMIT`].
    pub fn number(&self, name: &str) -> anyhow::Result<f32> {
        let text = self.text(name).with_context(|| format!("{name} is missing; give it a number"))?;
        let in_range = |value: &f32| value.abs() <= kcol::Sphere::LIMIT;
        let value = self.convention.parse(text).and_then(|value| {
            Some(value).filter(in_range).ok_or("is out of range; give a finite number from -1e18 to 1e18")
        });
        value.map_err(|fault| anyhow!("{name} `{text:.40}` {fault}"))
    }
}

/// Reads the file at `path`, or standard input for `-`, and gives each row to `parse`.
pub fn read<T>(
    path: &Path,
    columns: &Columns,
    parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let rows = || {
        let text = load(path)?;
        let (layout, body) = Layout::find(&text, columns)?;
        if !layout.ignored.is_empty() {
            let ignored = layout.ignored.join("`, `");
            let known = columns.names.join(",");
            output::warn(format_args!(
                "{}: ignoring `{ignored:.200}`; the columns read are {known}",
                kcol::printable(path)
            ));
        }
        let first_line = text[..text.len() - body.len()].matches('\n').count() + 1;
        layout.rows(&with_separator(body, layout.separator), first_line, parse)
    };
    rows().with_context(|| kcol::printable(path))
}

/// The file's text, with every line ending as LF.
fn load(path: &Path) -> anyhow::Result<String> {
    let input: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE, "it is over 1 GiB, which is the limit; split it");
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook or a zip archive; save the sheet as CSV");
    Ok(kcol_format::text::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

impl Layout<'_> {
    fn rows<T>(
        &self,
        body: &str,
        first_line: usize,
        parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let mut convention = Convention::default();
        self.for_each_record(body, first_line, |record| {
            let known = self.indices.iter().flatten().filter_map(|&index| record.get(index)).map(trim_cell);
            known.filter(|cell| is_numeric(cell)).for_each(|cell| convention.observe(cell));
            Ok(())
        })?;
        let mut rows = Vec::new();
        self.for_each_record(body, first_line, |record| {
            ensure!(
                record.iter().skip(self.width).all(|cell| trim_cell(cell).is_empty()),
                "there are {} values but {} columns; put quotes around a value that has a comma in it",
                record.len(),
                self.width
            );
            rows.push(parse(&Row { record, layout: self, convention: &convention })?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Visits each record that is not blank, a comment or the header again. An error gains its line.
    fn for_each_record(
        &self,
        body: &str,
        first_line: usize,
        mut visit: impl FnMut(&StringRecord) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut reader = reader(body, self.separator);
        let mut record = StringRecord::new();
        let mut start = 0;
        while reader.read_record(&mut record)? {
            let end = reader.position().byte() as usize;
            let raw = body[start..end].trim_start_matches('\n');
            let line = || format!("line {}", first_line + body[..end - raw.len()].matches('\n').count());
            let is_header = |(name, index): (&&str, &Option<usize>)| {
                index.is_none_or(|it| is_named(record.get(it).unwrap_or(""), name))
            };
            if raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1 {
                return Err(anyhow!("a quote is never closed; close or remove it").context(line()));
            }
            let skipped = record.iter().all(|cell| trim_cell(cell).is_empty())
                || is_comment(&record[0])
                || self.columns.names.iter().zip(&self.indices).all(is_header);
            if !skipped {
                visit(&record).with_context(line)?;
            }
            start = end;
        }
        Ok(())
    }
}

/// A spreadsheet's `#N/A` or `#REF!` is a failed value, and must not be taken for a comment.
fn is_comment(first_cell: &str) -> bool {
    let cell = trim_cell(first_cell);
    cell.starts_with('#') && !(cell == "#N/A" || cell.ends_with(['!', '?']) && !cell.contains(' '))
}

fn is_numeric(cell: &str) -> bool {
    cell.ends_with(|last: char| last.is_ascii_digit())
}
